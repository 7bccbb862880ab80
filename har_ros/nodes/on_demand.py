"""A topic that is subscribed to only while it is wanted, since its publisher computes it only for listeners."""

from collections import deque
from typing import Any, Generic, TypeVar

from rclpy.node import Node

M = TypeVar("M")


class OnDemand(Generic[M]):
    def __init__(self, node: Node, kind: type[M], topic: str, kept: int = 1) -> None:
        self._node, self._kind, self._topic = node, kind, topic
        self.messages: deque[M] = deque(maxlen=kept)
        self._subscription: Any = None

    @property
    def is_wanted(self) -> bool:
        return self._subscription is not None

    def want(self, wanted: bool) -> None:
        if wanted and self._subscription is None:
            self._subscription = self._node.create_subscription(
                self._kind, self._topic, lambda one: self.messages.append(one), 5
            )
        elif not wanted and self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
            self._subscription = None
            self.messages.clear()
