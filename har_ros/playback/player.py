"""The `player` node: plays a bag, a video or the simulated rig into the graph, in real time."""

from collections.abc import Callable
from contextlib import ExitStack
from itertools import takewhile
from time import monotonic, sleep, time
from typing import Any

import rclpy
from rclpy.node import Node
from rosgraph_msgs.msg import Clock

import har_ros.msg as msg
from har_ros.bringup.graph import PLAYED_ODOMETRY, in_robot
from har_ros.errors import HarError
from har_ros.nodes import convert
from har_ros.nodes.inputs import ALL_LATCHED, LATCHED
from har_ros.nodes.main import run
from har_ros.parameter_file import NAMESPACE
from har_ros.playback.playlists import playlist_of
from har_ros.playback.wiring import SETTLE_S, is_heard, stages_are_linked
from har_ros.recordings.topics import Topics
from har_ros.settings import ImuSettings, Settings

START_TIMEOUT_S = 120.0
OPTIONAL = ("/tf", "/tf_static", PLAYED_ODOMETRY)  # a tracker with no fixed frame does not listen to them
DRAIN_S = 1.8  # for the recognizer to notice the silence and end its events


class PlayerNode(Node):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("player", namespace=NAMESPACE)
        self._source = self.declare_parameter("source", "").value
        self._rate = self.declare_parameter("rate", 1.0).value
        self._loop = self.declare_parameter("loop", False).value
        self._chosen = Topics(**{role: self.declare_parameter(f"{role}_topic", "").value for role in vars(Topics())})
        if not self._rate > 0:
            raise HarError(f"rate must be above 0, not {self._rate}")
        self._wearables: tuple[str, ...] | None = None
        self.create_subscription(msg.Wearables, "wearables", self._on_wearables, LATCHED)
        self._switches: tuple[str, ...] | None = None
        self.create_subscription(msg.Switches, "switches", self._on_switches, LATCHED)

    def play(self, stopped: Callable[[], bool]) -> None:
        self._stopped = stopped
        self._wait(lambda: self._wearables is not None and self._switches is not None)
        with ExitStack() as stack:
            settings = Settings(imu=ImuSettings(self._wearables or ())).changed(
                "recognizer", {"switch_topics": self._switches}
            )
            playlist = playlist_of(self._source, settings, self._chosen, stack)
            publishers = {
                topic: self.create_publisher(kind, self._named(topic), ALL_LATCHED if topic == "/tf_static" else 50)
                for topic, kind in playlist.types.items()
            }
            clock = self.create_publisher(Clock, "/clock", 10) if self.get_parameter("use_sim_time").value else None
            self._wait_for_listeners(publishers)
            self.get_logger().info(f"playing {self._source or 'a synthetic scene of class-average motions'}")
            while not stopped():
                began_s, start_s = monotonic(), playlist.start_s or time()
                for time_s, topic, message in takewhile(lambda _: not stopped(), playlist.messages(start_s)):
                    self._pause(began_s + time_s / self._rate)
                    if clock:
                        clock.publish(Clock(clock=convert.time(start_s + time_s)))
                    publishers[topic].publish(message)
                if not self._loop:
                    self._pause(monotonic() + DRAIN_S)
                    return

    def _wait_for_listeners(self, publishers: dict[str, Any]) -> None:
        events = self.resolve_topic_name("events")
        self._wait(lambda: stages_are_linked(self, self.get_namespace()) and self.count_subscribers(events))
        needed = [
            one for topic, one in publishers.items() if topic not in OPTIONAL or self.count_subscribers(one.topic_name)
        ]
        self._wait(lambda: all(is_heard(self, one) for one in needed))
        self._pause(monotonic() + SETTLE_S)

    def _wait(self, ready: Callable[[], bool]) -> None:
        deadline_s = monotonic() + START_TIMEOUT_S
        while not ready() and not self._stopped():
            rclpy.spin_once(self, timeout_sec=0.1)
            if monotonic() > deadline_s:
                raise HarError(f"the nodes did not become active within {START_TIMEOUT_S:.0f} s")

    def _pause(self, until_s: float) -> None:
        while (left_s := until_s - monotonic()) > 0 and not self._stopped():
            sleep(min(left_s, 0.1))

    def _on_wearables(self, message: msg.Wearables) -> None:
        self._wearables = tuple(message.topics)

    def _on_switches(self, message: msg.Switches) -> None:
        self._switches = tuple(f"/{topic.lstrip('/')}" for topic in message.topics)

    def _named(self, topic: str) -> str:
        is_the_robots = topic in (*(self._wearables or ()), *(self._switches or ()))
        return in_robot(self.get_namespace(), topic) if is_the_robots else topic


def main() -> None:
    run({"player": PlayerNode}, lambda nodes, stopped: nodes[0].play(stopped))
