"""People in the forms that other packages read: a TF frame each, and ROS4HRI's body topics."""

from typing import Any

import numpy as np
from geometry_msgs.msg import Transform, TransformStamped
from rclpy.node import Node
from std_msgs.msg import Header

from har_ros.features.geometry import facing, unit
from har_ros.nodes import convert, installed
from har_ros.observations import People, Person
from har_ros.skeleton import HIPS, SHOULDERS, Joint, centre

HRI_NAMES = {joint: "NOSE" if joint is Joint.HEAD else joint.name for joint in Joint}
HRI_JOINT_COUNT = 18


class PersonTopics:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._root = node.get_namespace().rpartition("/")[0]
        self._tf: Any = installed.optional("tf2_msgs.msg")
        self._hri: Any = installed.optional("hri_msgs.msg")
        self._publishers: dict[str, tuple[Any, Any]] = {}
        if self._tf:
            topics = {"/tf", f"{self._root}/tf"}
            self._frames = {topic: node.create_publisher(self._tf.TFMessage, topic, 30) for topic in topics}
        if self._hri:
            self._tracked = node.create_publisher(self._hri.IdsList, f"{self._root}/humans/bodies/tracked", 1)

    def publish(self, people: People, head: Header, tf_topic: str) -> None:
        # ROS4HRI ids cannot start with a digit, and two robots must not share a TF frame.
        named = {f"{self._root.replace('/', '_')}_p{person.id}".lstrip("_"): person for person in people.people}
        if self._tf and named and head.frame_id:
            frames = [_frame(head, f"body_{name}", person, people) for name, person in named.items()]
            self._frames[tf_topic].publish(self._tf.TFMessage(transforms=frames))
        if self._hri:
            self._publish_hri(named, people, head)

    def _publish_hri(self, named: dict[str, Person], people: People, head: Header) -> None:
        hri = self._hri
        self._tracked.publish(hri.IdsList(header=head, ids=list(named)))
        for name in self._publishers.keys() - named.keys():
            for publisher in self._publishers.pop(name):
                self._node.destroy_publisher(publisher)
        if people.lens is None:
            return
        for name, person in named.items():
            if name not in self._publishers:
                topic = f"{self._root}/humans/bodies/{name}"
                self._publishers[name] = (
                    self._node.create_publisher(hri.NormalizedRegionOfInterest2D, f"{topic}/roi", 1),
                    self._node.create_publisher(hri.Skeleton2D, f"{topic}/skeleton2d", 1),
                )
            roi, skeleton = self._publishers[name]
            if not (roi.get_subscription_count() or skeleton.get_subscription_count()):
                continue
            at = np.clip(
                people.lens.project(people.in_camera(person.joints)) / (people.lens.width, people.lens.height), 0, 1
            )
            (xmin, ymin), (xmax, ymax) = np.nanmin(at, axis=0).tolist(), np.nanmax(at, axis=0).tolist()
            sure = float(person.confidence.mean())
            roi.publish(
                hri.NormalizedRegionOfInterest2D(header=head, xmin=xmin, ymin=ymin, xmax=xmax, ymax=ymax, c=sure)
            )
            scored = np.nan_to_num(np.column_stack([at, person.confidence]))
            joints = {HRI_NAMES[joint]: scored[joint] for joint in Joint} | {"NECK": scored[SHOULDERS].mean(axis=0)}
            points = [hri.NormalizedPointOfInterest2D() for _ in range(HRI_JOINT_COUNT)]
            for joint, (x, y, c) in joints.items():
                points[getattr(hri.Skeleton2D, joint)] = hri.NormalizedPointOfInterest2D(
                    x=float(x), y=float(y), c=float(c)
                )
            skeleton.publish(hri.Skeleton2D(header=head, skeleton=points))


def _frame(head: Header, name: str, person: Person, people: People) -> TransformStamped:
    """At mid-hip, with x forward and z up."""
    axes, heading = people.upright(np.eye(3)), unit(facing(people.upright(person.joints)))
    forward, up = axes @ heading if heading.any() else axes[:, 0], axes[:, 2]
    hips, matrix = centre(person.joints, HIPS), np.eye(4)
    matrix[:3, :3] = np.column_stack([forward, np.cross(up, forward), up])
    origin = person.position - 0.5 * up if np.isnan(hips).any() else hips
    transform = Transform(translation=convert.MESSAGES.xyz(origin), rotation=convert.pose(matrix).orientation)
    return TransformStamped(header=head, child_frame_id=name, transform=transform)
