"""What har_ros adds to TF, where that is installed: frames for each person, and optical axes for a frame with z up."""

from collections.abc import Iterator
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
from har_ros.sensors.transforms import optical_link
from har_ros.skeleton import HIPS, Joint, centre


class PersonFrames:
    def __init__(self, node: Node) -> None:
        self._tf: Any = installed.optional("tf2_msgs.msg")
        if self._tf:
            topics = {"/tf", in_robot(node.get_namespace(), "/tf")}
            self._publishers = {topic: node.create_publisher(self._tf.TFMessage, topic, 30) for topic in topics}

    def publish(self, named: dict[str, Person], people: People, head: Header, topic: str) -> None:
        if self._tf and named and head.frame_id:
            frames = [frame for name, person in named.items() for frame in _frames(head, name, person, people)]
            self._publishers[topic].publish(self._tf.TFMessage(transforms=frames))


class OpticalFrames:
    def __init__(self, node: Node) -> None:
        self._node, self._announced = node, ""
        self._publishers: list[Any] = []

    def announce(self, frame_id: str) -> None:
        """If it is one of our names, so that others can place what is published in it."""
        tf: Any = installed.optional("tf2_msgs.msg")
        if tf and frame_id != self._announced and (link := optical_link(frame_id)):
            topics, self._announced = {"/tf_static", in_robot(self._node.get_namespace(), "/tf_static")}, frame_id
            self._publishers = self._publishers or [
                self._node.create_publisher(tf.TFMessage, one, LATCHED) for one in topics
            ]
            turn = Transform(rotation=Quaternion(**dict(zip("xyzw", link[1].tolist(), strict=True))))
            parent = Header(frame_id=link[0])
            for publisher in self._publishers:
                publisher.publish(
                    tf.TFMessage(transforms=[TransformStamped(header=parent, child_frame_id=frame_id, transform=turn)])
                )


def _frames(head: Header, name: str, person: Person, people: People) -> Iterator[TransformStamped]:
    """ROS4HRI's body at mid-hip, and its person at the head. Both have x forward and z up."""
    axes, heading = people.upright(np.eye(3)), unit(facing(people.upright(person.joints)))
    forward, up = axes @ heading if heading.any() else axes[:, 0], axes[:, 2]
    matrix = np.eye(4)
    matrix[:3, :3] = np.column_stack([forward, np.cross(up, forward), up])
    rotation = convert.pose(matrix).orientation
    for kind, joints, above_shoulders_m in (("body", HIPS, -0.5), ("person", [int(Joint.HEAD)], 0.2)):
        origin = centre(person.joints, joints)
        origin = person.position + above_shoulders_m * up if np.isnan(origin).any() else origin
        transform = Transform(translation=convert.MESSAGES.xyz(origin), rotation=rotation)
        yield TransformStamped(header=head, child_frame_id=f"{kind}_{name}", transform=transform)
