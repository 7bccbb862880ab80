"""Attention, groups, and what Nav2 reads. None is computed unless someone listens."""

import array
from typing import Any

from geometry_msgs.msg import Point, Pose
from rclpy.node import Node
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import Header

import har_ros.msg as msg
from har_ros.bringup.graph import in_robot
from har_ros.nodes import convert, installed
from har_ros.observations import People, Person
from har_ros.sensors.pacing import Pacer
from har_ros.skeleton import level
from har_ros.social.observer import RATE_HZ, Attention, Observer
from har_ros.social.space import costmap_points

SPACE_HZ = 5  # a costmap is updated no faster
FIELDS = [PointField(name=name, offset=4 * n, datatype=PointField.FLOAT32, count=1) for n, name in enumerate("xyz")]


class SocialTopics:
    def __init__(self, node: Node, observer: Observer) -> None:
        self._observer, self._pacer, self._space_pacer = observer, Pacer(RATE_HZ), Pacer(SPACE_HZ)
        self._attention = node.create_publisher(msg.Attentions, "attention", 10)
        self._groups = node.create_publisher(msg.Groups, "groups", 10)
        self._space = node.create_publisher(PointCloud2, "space", 2)
        self._nav: Any = installed.optional("people_msgs.msg")
        if self._nav:
            self._people = node.create_publisher(self._nav.People, in_robot(node.get_namespace(), "/people"), 2)

    def publish(self, people: People, head: Header, camera_frame: str, is_body_frame: bool) -> None:
        if not self._pacer.take(people.stamp_s):
            return
        if self._attention.get_subscription_count():
            self._attention.publish(self._attentions(people, head))
        if self._groups.get_subscription_count():
            groups = [
                msg.Group(id=one.id, members=one.members, centre=convert.point(one.centre), radius_m=one.radius_m)
                for one in self._observer.groups()
            ]
            self._groups.publish(msg.Groups(header=head, groups=groups))
        if self._space.get_subscription_count() and self._space_pacer.take(people.stamp_s):
            self._space.publish(self._cloud(people, Header(stamp=head.stamp, frame_id=camera_frame), is_body_frame))
        if self._nav and self._people.get_subscription_count():
            self._people.publish(self._nav.People(header=head, people=list(map(self._nav_person, people.people))))

    def _attentions(self, people: People, head: Header) -> msg.Attentions:
        events = [
            msg.PlacedEvent(
                event=convert.event_message(one.event, head.frame_id),
                position=convert.point(one.position),
                at_robot=one.at_robot,
            )
            for one in self._observer.events()
        ]
        own = [_attention(*one) for one in zip(people.people, self._observer.attention(), strict=True)]
        return msg.Attentions(header=head, people=own, events=events)

    def _cloud(self, people: People, head: Header, is_body_frame: bool) -> PointCloud2:
        """In the camera's frame, since a costmap traces its rays from the origin of the cloud's frame."""
        points = people.in_camera(costmap_points(self._observer.discs(), people.camera_position) @ people.axes)
        points = level(points) if is_body_frame else points
        data = array.array("B", points.astype("<f4").tobytes())
        size = {"height": 1, "width": len(points), "point_step": 12, "row_step": len(data)}
        return PointCloud2(header=head, fields=FIELDS, data=data, is_dense=True, **size)

    def _nav_person(self, person: Person) -> Any:
        position, velocity = convert.point(person.position), convert.point(person.velocity)
        return self._nav.Person(
            name=f"p{person.id}", position=position, velocity=velocity, reliability=1.0 if person.visible else 0.5
        )


def _attention(person: Person, one: Attention) -> msg.Attention:
    return msg.Attention(
        id=person.id,
        position=convert.point(person.position),
        heading=convert.MESSAGES.xyz(one.heading),
        heading_deviation_rad=one.heading_deviation_rad,
        engagement=one.engagement,
        engaged_s=float(one.engaged_s),
        on_floor_s=float(one.on_floor_s),
        gesture_at_robot=one.gesture_at_robot,
        group_id=one.group_id,
        has_offered_hand=one.offered_hand is not None,
        offered_hand=Point() if one.offered_hand is None else convert.point(one.offered_hand),
        has_pointed_at=one.pointed_at is not None,
        pointed_at=Point() if one.pointed_at is None else convert.point(one.pointed_at),
        has_approach=one.approach is not None,
        approach=Pose() if one.approach is None else convert.pose(one.approach),
    )
