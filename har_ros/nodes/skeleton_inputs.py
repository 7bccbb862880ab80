"""Another package's skeletons, in whichever of the known message types their publisher uses."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node

from har_ros.errors import HarError
from har_ros.nodes import installed
from har_ros.nodes.inputs import FOLLOW_PERIOD_S, Input
from har_ros.nodes.stage import StageNode
from har_ros.nodes.tf_inputs import TfInputs
from har_ros.observations import MAX_PEOPLE
from har_ros.sensors.formats import ros4hri, yolo
from har_ros.sensors.transforms import Transforms
from har_ros.vision.foreign import SKELETON_TYPES

TOPIC = "body_markers"


def skeleton_classes() -> list[Any]:
    return list(filter(None, map(installed.message_class, SKELETON_TYPES)))


def skeleton_transforms(node: StageNode[Any]) -> Transforms:
    """TF, kept up to date. Reading it is costly, so it stays empty without yolo_ros, whose skeletons alone need it."""
    transforms = Transforms()
    if any(map(installed.message_class, yolo.TYPES)):
        tf = TfInputs(node, lambda message, static: node.guarded("tf", lambda: transforms.add_tf(message, static)))
        node.every(FOLLOW_PERIOD_S, tf.follow)
    return transforms


class SkeletonRouter:
    """Passes on each message of TOPIC with its type and topic, and for ROS4HRI also those of each body's own topic."""

    def __init__(self, node: Node, callback: Callable[[str, str, Any], None]) -> None:
        self._node, self._callback = node, callback
        self._topic = node.resolve_topic_name(TOPIC)
        self._bodies: dict[str, Input] = {}

    def receive(self, message: Any) -> None:
        kind = installed.type_of(message)
        self._callback(kind, self._topic, message)
        if kind == ros4hri.IDS_TYPE:
            if len(message.ids) > MAX_PEOPLE:
                raise HarError(f"more than {MAX_PEOPLE} bodies in one message")
            self.follow(set(message.ids))

    def follow(self, names: set[str]) -> None:
        for name in self._bodies.keys() - names:
            self._bodies.pop(name).close()
        for name in names - self._bodies.keys():
            topic, skeleton = ros4hri.skeleton_topic(self._topic, name), installed.message_class(ros4hri.SKELETON_TYPE)
            self._bodies[name] = Input(
                self._node, skeleton, topic, partial(self._callback, ros4hri.SKELETON_TYPE, topic), 5
            )
