"""An example planner: it prints each event, greets a wave, and backs away from a fight.

Its outputs `say` and `cmd_vel` are in /har, so it moves no robot until you remap them.
"""

from contextlib import suppress
from dataclasses import replace
from time import monotonic

from geometry_msgs.msg import Twist
from rclpy.node import Node
from std_msgs.msg import String

import har_ros.msg as msg
from har_ros.labels import FIGHTS
from har_ros.nodes.main import Stopped, run, spin
from har_ros.observations import Event, track_open
from har_ros.parameter_file import NAMESPACE
from har_ros.recordings.events_file import event_line
from har_ros.recordings.recorded_events import event_from
from har_ros.sensors.stamps import seconds

RETREAT_M_S, RETREAT_S = 0.2, 3.0
LINGER_S = 3.0


class PlannerNode(Node):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("planner", namespace=NAMESPACE)
        self._say = self.create_publisher(String, "say", 10)
        self._drive = self.create_publisher(Twist, "cmd_vel", 10)
        self._retreat_until_s: dict[int, float] = {}  # for each fight
        self._driving = False
        self._open: dict[int, Event] = {}
        self._origin_s: float | None = None
        self.create_subscription(msg.ActivityEvent, "events", self._on_event, 100)
        self.create_subscription(msg.Activities, "activities", self._on_activities, 1)
        self._steering = self.create_timer(0.1, self._steer)

    def finish(self) -> None:
        """Leave the robot standing, and hear the recognizer, which is stopped with us, end its events."""
        self.destroy_timer(self._steering)
        self._retreat_until_s.clear()
        self._steer()
        until_s = monotonic() + LINGER_S
        spin([self], lambda: not self._open or monotonic() > until_s)

    def _on_activities(self, message: msg.Activities) -> None:
        self._origin_s = self._origin_s or seconds(message.header.stamp)

    def _on_event(self, message: msg.ActivityEvent) -> None:
        event, origin_s = event_from(message), self._origin_s or 0
        track_open(self._open, [event])
        line = event_line(replace(event, start_s=event.start_s - origin_s, end_s=event.end_s - origin_s))
        with suppress(OSError):  # the terminal may be gone
            print(line, flush=True)
        if event.phase == "started" and event.label == "wave":
            self._say.publish(String(data="Hello!"))
            self.get_logger().info("greeting the one who waves")
        elif event.phase == "started" and event.label in FIGHTS:
            self._retreat_until_s[event.id] = monotonic() + RETREAT_S
            self.get_logger().info(f"backing away from a {event.label}")
        elif event.phase == "withdrawn":
            self._retreat_until_s.pop(event.id, None)  # it was a mistake, so undo what it caused

    def _steer(self) -> None:
        self._retreat_until_s = {
            id_: until_s for id_, until_s in self._retreat_until_s.items() if until_s > monotonic()
        }
        if self._retreat_until_s or self._driving:  # the last command is a stop
            self._driving, command = bool(self._retreat_until_s), Twist()
            command.linear.x = -RETREAT_M_S if self._driving else 0.0
            self._drive.publish(command)


def main() -> None:
    def work(nodes: list[PlannerNode], stopped: Stopped) -> None:
        spin(nodes, stopped)
        nodes[0].finish()

    run({"planner": PlannerNode}, work)
