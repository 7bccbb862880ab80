"""The lens's distortion, which `Lens.msg` has no room for. The camera node latches it for all who use pixels."""

from dataclasses import replace
from typing import TypeVar

from rclpy.node import Node

import har_ros.msg as msg
from har_ros.lens import Distortion
from har_ros.nodes.inputs import LATCHED
from har_ros.observations import Bodies, Frame, People, Thumbnail

TOPIC = "distortion"
T = TypeVar("T", Frame, Bodies, People, Thumbnail)


class DistortionOutput:
    def __init__(self, node: Node) -> None:
        self._publisher = node.create_publisher(msg.Distortion, TOPIC, LATCHED)
        self._published: msg.Distortion | None = None

    def publish(self, distortion: Distortion | None) -> None:
        message = (
            msg.Distortion(model=distortion.model, coefficients=distortion.coefficients)
            if distortion
            else msg.Distortion()
        )
        if message != self._published:
            self._publisher.publish(message)
            self._published = message


class DistortionInput:
    def __init__(self, node: Node) -> None:
        self._distortion: Distortion | None = None
        node.create_subscription(msg.Distortion, TOPIC, self._receive, LATCHED)

    def added_to(self, seen: T) -> T:
        if seen.lens is None or self._distortion is None:
            return seen
        return replace(seen, lens=replace(seen.lens, distortion=self._distortion))

    def _receive(self, message: msg.Distortion) -> None:
        self._distortion = Distortion(message.model, tuple(message.coefficients)) if message.model else None
