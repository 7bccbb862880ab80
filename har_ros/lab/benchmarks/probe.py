"""Stands in for the drivers and the planner around a running graph, for benchmarks and tests."""

import os
from collections.abc import Callable, Iterable
from time import monotonic
from typing import Any

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile

from har_ros.bringup.environment import for_executable
from har_ros.errors import HarError
from har_ros.parameter_file import NAMESPACE
from har_ros.playback.wiring import SETTLE_S, is_heard, stages_are_linked
from har_ros.simulation.messages import TimedMessage


class Probe:
    def __init__(self, environment: dict[str, str]) -> None:
        """Joins the graph that runs with `environment`, by making it this process's own."""
        os.environ.update(for_executable("driver") | environment)
        self._context = rclpy.Context()
        rclpy.init(context=self._context)
        self.node = rclpy.create_node("probe", context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self.publishers: dict[str, Any] = {}

    def close(self) -> None:
        self.node.destroy_node()
        rclpy.shutdown(context=self._context)

    def hear(self, kind: Any, topic: str, qos: QoSProfile | int = 1000, raw: bool = False) -> list[tuple[float, Any]]:
        """A list that fills with each message and the `monotonic` time of its arrival."""
        heard: list[tuple[float, Any]] = []
        self.node.create_subscription(kind, topic, lambda message: heard.append((monotonic(), message)), qos, raw=raw)
        return heard

    def wait_for_links(self, namespace: str = f"/{NAMESPACE}") -> None:
        self.until(lambda: stages_are_linked(self.node, namespace), "the nodes to find each other")

    def offer(self, types: dict[str, Any], qos: QoSProfile | int = 50) -> None:
        """Create publishers, and wait until the nodes have subscribed to them and matched their reliability."""
        self.publishers |= {topic: self.node.create_publisher(kind, topic, qos) for topic, kind in types.items()}
        self.until(lambda: all(is_heard(self.node, self.publishers[topic]) for topic in types), "subscribers")
        self.wait(SETTLE_S)

    def play(self, messages: Iterable[TimedMessage], rate: float = 1.0) -> list[tuple[float, str]]:
        """Publish in real time. Returns when each message left, and on which topic."""
        began_s, sent = monotonic(), []
        for time_s, topic, message in messages:
            self.wait(began_s + time_s / rate - monotonic())
            sent.append((monotonic(), topic))
            self.publishers[topic].publish(message)
        return sent

    def wait(self, seconds: float) -> None:
        until_s = monotonic() + seconds
        while (left_s := until_s - monotonic()) > 0:
            self._executor.spin_once(left_s)

    def until(self, ready: Callable[[], object], what: str, timeout_s: float = 60) -> None:
        until_s = monotonic() + timeout_s
        while not ready():
            if monotonic() > until_s:
                raise HarError(f"waited {timeout_s:.0f} s for {what}")
            self._executor.spin_once(0.05)
