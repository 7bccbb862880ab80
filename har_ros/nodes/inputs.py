"""A subscription that follows its publisher's reliability and transport, and keeps count for diagnostics."""

import math
from collections.abc import Callable
from time import monotonic
from typing import Any

from nav_msgs.msg import OccupancyGrid
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Bool

from har_ros.nodes import installed

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
ALL_LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
WINDOWS_DEPTH = 600  # of `imu_windows`: room for several wearables' longest batches
FOLLOW_PERIOD_S, SETTLED_FOLLOW_PERIOD_S = 0.25, 0.9  # the second while messages arrive
SILENT_S = 2.0
MIXED = "several publishers send"
STATE_TYPES = (OccupancyGrid, Bool)  # they are sent when they change, so silence is no fault
TRANSPORTS = ("/compressedDepth", "/compressed")


def steady_timer(node: Node, period_s: float, callback: Callable[[], None]) -> None:
    """It runs on when simulated time stands still."""
    node.create_timer(period_s, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


def reliability_for(publishers: list[Any]) -> ReliabilityPolicy:
    """Best effort hears every publisher but loses large images, so it gives way to reliable where that can be had."""
    offered = {info.qos_profile.reliability for info in publishers}
    return ReliabilityPolicy.RELIABLE if offered == {ReliabilityPolicy.RELIABLE} else ReliabilityPolicy.BEST_EFFORT


class Input:
    def __init__(
        self, node: Node, kind: Any, topic: str, callback: Callable[[Any], None], depth: int, one_source: bool = False
    ) -> None:
        """With `one_source`, nothing is passed on while two publishers send: their mixture would look like motion.

        `kind` is a message class, or a list of those that are understood.
        """
        self._node, self._callback, self._depth, self._one_source = node, callback, depth, one_source
        self.topic = node.resolve_topic_name(topic)
        self._kinds = {installed.type_of(one): one for one in kind} if isinstance(kind, list) else {}
        self._offers = [(self.topic, kind[0] if self._kinds else kind)]
        if kind is Image and self.topic.endswith(TRANSPORTS):
            self._offers = [(self.topic, CompressedImage)]
        elif kind is Image:
            self._offers += [(self.topic + transport, CompressedImage) for transport in TRANSPORTS]
        self.count = 0
        self._heard_s = self._followed_s = self._stepped_back_s = self._mixed_s = -math.inf
        self._number = -1
        self._opened_s = monotonic()
        self._publishers: list[Any] = []
        self._choice: tuple[str, Any, ReliabilityPolicy, bool] | None = None
        self.subscription: Any = None
        self.follow()

    @property
    def alive(self) -> bool:
        return monotonic() - self._heard_s < SILENT_S

    @property
    def is_remapped(self) -> bool:
        """Whether it leads out of the nodes' own namespace, which only the player publishes in."""
        return not self.topic.startswith(f"{self._node.get_namespace()}/")

    def follow(self) -> None:
        if self.alive and monotonic() - self._followed_s < SETTLED_FOLLOW_PERIOD_S:
            return
        self._followed_s = monotonic()
        offers = [(*offer, self._node.get_publishers_info_by_topic(offer[0])) for offer in self._offers]
        topic, kind, self._publishers = next((offer for offer in offers if offer[2]), offers[0])
        kind = self._kinds.get(self._publishers[0].topic_type, kind) if self._publishers else kind
        reliability = reliability_for(self._publishers)
        # A map or a door may have said all that it has to say before we listened.
        is_latched = kind in STATE_TYPES and {one.qos_profile.durability for one in self._publishers} == {
            DurabilityPolicy.TRANSIENT_LOCAL
        }
        if (topic, kind, reliability, is_latched) != self._choice:
            self.close()
            qos = QoSProfile(depth=self._depth, reliability=reliability)
            if is_latched:
                qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
            self.subscription = self._node.create_subscription(kind, topic, installed.numbered(self._receive), qos)
            self._choice, self.topic = (topic, kind, reliability, is_latched), topic

    def close(self) -> None:
        if self.subscription is not None:
            self._node.destroy_subscription(self.subscription)
        self.subscription = self._choice = None

    def why_silent(self, needed: bool) -> str | None:
        """Why nothing arrives, in words. An input that is not `needed` may be absent, but not stop."""
        if self.alive or monotonic() - self._opened_s < SILENT_S or self._choice is None:
            return None
        expected = self._choice[1].__name__
        if wrong := [info.topic_type for info in self._publishers if info.topic_type.rpartition("/")[2] != expected]:
            hint = "; if that is a known type of skeleton, install its package" if self._kinds else ""
            return f"{self.topic} carries {wrong[0]}, not {expected}{hint}"
        if self.count and not (self._choice[1] in STATE_TYPES and self._publishers):
            return f"{self.topic} has stopped"
        if self._publishers and needed:
            return f"{self.topic} has a publisher that sends nothing"
        return f"nobody publishes {self.topic}" if needed else None

    def why_mixed(self) -> str | None:
        if monotonic() - self._mixed_s > SILENT_S:
            return None
        names = sorted(f"{one.node_namespace.rstrip('/')}/{one.node_name}" for one in self._publishers)
        return f"{MIXED} on {self.topic} ({', '.join(names)}), so it is not used; give each a namespace"

    def _receive(self, message: Any, number: int | None) -> None:
        self.count += 1
        self._heard_s = now_s = monotonic()
        if self._one_source and number is not None:
            # Each publisher numbers its own messages. One that restarts steps back once; two do so again and again.
            if number <= self._number and len(self._publishers) > 1:
                self._mixed_s = now_s if now_s - self._stepped_back_s < SILENT_S else self._mixed_s
                self._stepped_back_s = now_s
            self._number = number
        if now_s - self._mixed_s > SILENT_S:
            self._callback(message)
