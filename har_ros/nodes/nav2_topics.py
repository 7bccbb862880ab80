"""What a costmap reads. None is computed unless someone listens."""

import array
from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import Header

from har_ros.bringup.graph import in_robot
from har_ros.nodes import convert, installed
from har_ros.observations import People, Person
from har_ros.sensors.pacing import Pacer
from har_ros.skeleton import Array, level
from har_ros.social.costmap import Trail, marking_points, ring_points

SPACE_HZ = 5  # a costmap is updated no faster
FIELDS = [PointField(name=name, offset=4 * n, datatype=PointField.FLOAT32, count=1) for n, name in enumerate("xyz")]


class Nav2Topics:
    def __init__(self, node: Node) -> None:
        self._node, self._pacer, self._trail = node, Pacer(SPACE_HZ), Trail()
        self._space = node.create_publisher(PointCloud2, "space", 2)
        self._vacated = node.create_publisher(PointCloud2, "vacated", 2)
        self._nav: Any = installed.optional("people_msgs.msg")
        if self._nav:
            self._people = node.create_publisher(self._nav.People, in_robot(node.get_namespace(), "/people"), 2)

    def wants_discs(self, stamp_s: float) -> bool:
        is_heard = self._space.get_subscription_count() or self._vacated.get_subscription_count()
        return bool(is_heard) and self._pacer.take(stamp_s)

    def publish_discs(self, discs: Array, people: People, head: Header, is_body_frame: bool) -> None:
        """`head` names the camera's frame, since a costmap traces its rays from the origin of the cloud's frame."""
        camera = people.camera_position
        vacated = self._trail.clearing_points(discs, camera, self._node.get_clock().now().nanoseconds * 1e-9)
        if people.ground.camera_moves:  # without TF, so the earlier marks may be anywhere
            vacated = ring_points(camera)
        for publisher, upright in ((self._vacated, vacated), (self._space, marking_points(discs, camera))):
            points = people.in_camera(upright @ people.axes)
            publisher.publish(_cloud(level(points) if is_body_frame else points, head))

    def publish_people(self, people: People, head: Header) -> None:
        if self._nav and self._people.get_subscription_count():
            self._people.publish(self._nav.People(header=head, people=list(map(self._person, people.people))))

    def _person(self, person: Person) -> Any:
        position, velocity = convert.point(person.position), convert.point(person.velocity)
        return self._nav.Person(
            name=f"p{person.id}", position=position, velocity=velocity, reliability=1.0 if person.visible else 0.5
        )


def _cloud(points: Array, head: Header) -> PointCloud2:
    data = array.array("B", points.astype("<f4").tobytes())
    size = {"height": 1, "width": len(points), "point_step": 12, "row_step": len(data)}
    return PointCloud2(header=head, fields=FIELDS, data=data, is_dense=True, **size)
