"""An executor that spends little on each message.

rclpy's goes through every service, timer and QoS event handler before each wait. Five lifecycle nodes have over a
hundred, and that cost more than the pose network.
"""

import math
from time import monotonic
from typing import Any

from rclpy.executors import SingleThreadedExecutor

SERVING_PERIOD_S = 0.125


class DataFirstExecutor(SingleThreadedExecutor):  # type: ignore[misc]
    """Of a node that has `urgent_subscriptions`, all else is looked at only every SERVING_PERIOD_S.

    So wait no longer than that in `spin_once`.
    """

    _served_s = -math.inf

    def get_nodes(self) -> list[Any]:
        nodes: list[Any] = super().get_nodes()
        if monotonic() - self._served_s < SERVING_PERIOD_S:
            return [_UrgentPart(node) if hasattr(node, "urgent_subscriptions") else node for node in nodes]
        self._served_s = monotonic()
        return nodes


class _UrgentPart:
    services = waitables = timers = clients = guards = ()

    def __init__(self, node: Any) -> None:
        self._node, self.subscriptions = node, node.urgent_subscriptions()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._node, name)
