"""TF, from /tf and from a robot's own /NAMESPACE/tf, where Nav2 keeps it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node

from har_ros.bringup.graph import in_robot
from har_ros.nodes import installed
from har_ros.nodes.inputs import ALL_LATCHED, Input
from har_ros.sensors.transforms import PERSON_FRAME


class TfInputs:
    """Passes on TF messages without our own frames. Of a frame on both topics, the robot's own counts."""

    def __init__(self, node: Node, callback: Callable[[Any, bool], None]) -> None:
        """`callback` takes a message, and whether it is static."""
        self._callback = callback
        self._own_topic = in_robot(node.get_namespace(), "/tf")
        self._own_frames: set[str] = set()
        self._inputs: list[Input] = []
        if tf := installed.optional("tf2_msgs.msg"):
            for topic in {"/tf", self._own_topic}:
                self._inputs.append(Input(node, tf.TFMessage, topic, partial(self._receive, topic, False), 100))
                on_static = partial(self._receive, topic, True)
                node.create_subscription(tf.TFMessage, f"{topic}_static", on_static, ALL_LATCHED)

    @property
    def topic(self) -> str:
        """Where this robot's TF is."""
        return self._own_topic if self._own_frames else "/tf"

    def follow(self) -> None:
        for one in self._inputs:
            one.follow()

    def _receive(self, topic: str, static: bool, message: Any) -> None:
        by_frame = {one.child_frame_id.lstrip("/"): one for one in message.transforms}
        frames = {frame for frame in by_frame if not PERSON_FRAME.fullmatch(frame)}
        if topic == "/tf":
            frames -= self._own_frames
        else:
            self._own_frames |= frames
        if frames:
            message.transforms = [one for frame, one in by_frame.items() if frame in frames]
            self._callback(message, static)
