"""What har_ros adds to TF, where that is installed: a frame for each person, and optical axes for a frame with z up."""

from typing import Any

import numpy as np
from geometry_msgs.msg import Quaternion, Transform, TransformStamped
from rclpy.node import Node
from std_msgs.msg import Header

from har_ros.bringup.graph import in_robot
from har_ros.features.geometry import facing, unit
from har_ros.nodes import convert, installed
from har_ros.nodes.inputs import LATCHED
from har_ros.observations import People, Person
from har_ros.sensors.transforms import AS_OPTICAL, OPTICAL_QUATERNION
from har_ros.skeleton import HIPS, centre


class PersonFrames:
    def __init__(self, node: Node) -> None:
        self._tf: Any = installed.optional("tf2_msgs.msg")
        if self._tf:
            topics = {"/tf", in_robot(node.get_namespace(), "/tf")}
            self._publishers = {topic: node.create_publisher(self._tf.TFMessage, topic, 30) for topic in topics}

    def publish(self, named: dict[str, Person], people: People, head: Header, topic: str) -> None:
        if self._tf and named and head.frame_id:
            frames = [_frame(head, f"body_{name}", person, people) for name, person in named.items()]
            self._publishers[topic].publish(self._tf.TFMessage(transforms=frames))


class OpticalFrames:
    def __init__(self, node: Node) -> None:
        self._node, self._announced = node, ""
        self._publishers: list[Any] = []

    def announce(self, frame_id: str) -> None:
        """If it is one of our names, so that others can place what is published in it."""
        tf: Any = installed.optional("tf2_msgs.msg")
        if tf and frame_id.endswith(AS_OPTICAL) and frame_id != self._announced:
            topics, self._announced = {"/tf_static", in_robot(self._node.get_namespace(), "/tf_static")}, frame_id
            self._publishers = self._publishers or [
                self._node.create_publisher(tf.TFMessage, one, LATCHED) for one in topics
            ]
            turn = Transform(rotation=Quaternion(**dict(zip("xyzw", OPTICAL_QUATERNION.tolist(), strict=True))))
            parent = Header(frame_id=frame_id.removesuffix(AS_OPTICAL))
            for publisher in self._publishers:
                publisher.publish(
                    tf.TFMessage(transforms=[TransformStamped(header=parent, child_frame_id=frame_id, transform=turn)])
                )


def _frame(head: Header, name: str, person: Person, people: People) -> TransformStamped:
    """At mid-hip, with x forward and z up."""
    axes, heading = people.upright(np.eye(3)), unit(facing(people.upright(person.joints)))
    forward, up = axes @ heading if heading.any() else axes[:, 0], axes[:, 2]
    hips, matrix = centre(person.joints, HIPS), np.eye(4)
    matrix[:3, :3] = np.column_stack([forward, np.cross(up, forward), up])
    origin = person.position - 0.5 * up if np.isnan(hips).any() else hips
    transform = Transform(translation=convert.MESSAGES.xyz(origin), rotation=convert.pose(matrix).orientation)
    return TransformStamped(header=head, child_frame_id=name, transform=transform)
