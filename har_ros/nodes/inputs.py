"""A subscription that follows its publisher's reliability and transport, and keeps count for diagnostics."""

import math
from collections.abc import Callable
from time import monotonic
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
ALL_LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
SILENT_S = 2.0
TRANSPORTS = ("/compressedDepth", "/compressed")


def reliability_for(publishers: list[Any]) -> ReliabilityPolicy:
    """Best effort hears every publisher but loses large images, so it gives way to reliable where that can be had."""
    offered = {info.qos_profile.reliability for info in publishers}
    return ReliabilityPolicy.RELIABLE if offered == {ReliabilityPolicy.RELIABLE} else ReliabilityPolicy.BEST_EFFORT


class Input:
    def __init__(self, node: Node, kind: Any, topic: str, callback: Callable[[Any], None], depth: int) -> None:
        self._node, self._callback, self._depth = node, callback, depth
        self.name = topic
        self.topic = node.resolve_topic_name(topic)
        self._offers = [(self.topic, kind)]
        if kind is Image and self.topic.endswith(TRANSPORTS):
            self._offers = [(self.topic, CompressedImage)]
        elif kind is Image:
            self._offers += [(self.topic + transport, CompressedImage) for transport in TRANSPORTS]
        self.count = 0
        self._heard_s = -math.inf
        self._opened_s = monotonic()
        self._publishers: list[Any] = []
        self._choice: tuple[str, Any, ReliabilityPolicy] | None = None
        self._subscription: Any = None
        self.follow()

    @property
    def alive(self) -> bool:
        return monotonic() - self._heard_s < SILENT_S

    def follow(self) -> None:
        offers = [(*offer, self._node.get_publishers_info_by_topic(offer[0])) for offer in self._offers]
        topic, kind, self._publishers = next((offer for offer in offers if offer[2]), offers[0])
        reliability = reliability_for(self._publishers)
        if (topic, kind, reliability) != self._choice:
            self.close()
            qos = QoSProfile(depth=self._depth, reliability=reliability)
            self._subscription = self._node.create_subscription(kind, topic, self._receive, qos)
            self._choice, self.topic = (topic, kind, reliability), topic

    def close(self) -> None:
        if self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
        self._subscription = self._choice = None

    def trouble(self, needed: bool) -> str | None:
        """Why nothing arrives, in words. An input that is not `needed` may be absent, but not stop."""
        if self.alive or monotonic() - self._opened_s < SILENT_S or self._choice is None:
            return None
        expected = self._choice[1].__name__
        if wrong := [info.topic_type for info in self._publishers if info.topic_type.rpartition("/")[2] != expected]:
            return f"{self.topic} carries {wrong[0]}, not {expected}"
        if self.count:
            return f"{self.topic} has stopped"
        if self._publishers and needed:
            return f"{self.topic} has a publisher that sends nothing"
        return f"nobody publishes {self.topic}" if needed else None

    def _receive(self, message: Any) -> None:
        self.count += 1
        self._heard_s = monotonic()
        self._callback(message)
