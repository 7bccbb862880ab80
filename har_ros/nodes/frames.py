"""The camera node's latest images, subscribed to only while they are wanted."""

from collections import deque
from typing import Any

from rclpy.node import Node
from std_msgs.msg import Header

import har_ros.msg as msg
from har_ros.sensors.images import unpack
from har_ros.skeleton import Array


class RecentFrames:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._frames: deque[msg.Frame] = deque(maxlen=20)
        self._subscription: Any = None

    @property
    def are_wanted(self) -> bool:
        return self._subscription is not None

    def want(self, wanted: bool) -> None:
        if wanted and self._subscription is None:
            self._subscription = self._node.create_subscription(
                msg.Frame, "frame", lambda one: self._frames.append(one), 5
            )
        elif not wanted and self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
            self._subscription = None
            self._frames.clear()

    def at(self, head: Header) -> Array | None:
        """The colour image of that stamp, or else the latest."""
        frame = next((one for one in self._frames if one.header.stamp == head.stamp), None)
        frame = frame or (self._frames[-1] if self._frames else None)
        return unpack(frame.colour) if frame else None
