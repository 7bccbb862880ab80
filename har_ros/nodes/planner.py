"""An example planner for a reception robot. It prints each event, and acts on /har/attention.

It goes to whoever lies on the floor or wants the robot, leaves conversations alone, reaches for what is held out, and
backs away from a fight. Its outputs are in /har, so it moves no robot until you remap `goal_pose` and `cmd_vel`.
"""

import math
from contextlib import suppress
from dataclasses import replace
from time import monotonic

from geometry_msgs.msg import PointStamped, PoseStamped, Twist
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

RETREAT_M_S, RETREAT_S, LINGER_S, NEW_GOAL_M = 0.2, 3.0, 3.0, 0.5


class PlannerNode(Node):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("planner", namespace=NAMESPACE)
        self._say, self._drive = self.create_publisher(String, "say", 10), self.create_publisher(Twist, "cmd_vel", 10)
        self._go = self.create_publisher(PoseStamped, "goal_pose", 10)  # as Nav2 takes it
        self._reach = self.create_publisher(PointStamped, "hand_target", 10)
        self.create_subscription(msg.ActivityEvent, "events", self._on_event, 100)
        self.create_subscription(msg.Attentions, "attention", self._on_attention, 1)
        self._steering = self.create_timer(0.1, self._steer)
        self._open: dict[int, Event] = {}
        self._retreat_until_s: dict[int, float] = {}  # for each fight
        self._doing: set[str] = set()
        self._goal, self._origin_s, self._driving = (math.inf, math.inf, math.inf), 0.0, False

    def finish(self) -> None:
        """Leave the robot standing, and hear the recognizer, which is stopped with us, end its events."""
        self.destroy_timer(self._steering)
        self._retreat_until_s.clear()
        self._steer()
        until_s = monotonic() + LINGER_S
        spin([self], lambda: not self._open or monotonic() > until_s)

    def _on_attention(self, message: msg.Attentions) -> None:
        self._origin_s, people = self._origin_s or seconds(message.header.stamp), message.people
        doing = {f"keeping out of group {one.group_id}" for one in people if one.group_id}
        fallen = [one for one in people if one.on_floor_s]
        calling = sorted((one for one in people if one.engagement == one.ENGAGED), key=lambda one: -one.engaged_s)
        if person := next((one for one in fallen + calling if one.has_approach), None):
            doing.add(f"going to #{person.id}, who {'lies on the floor' if person.on_floor_s else 'wants the robot'}")
            spot = person.approach.position
            if math.dist(self._goal, (spot.x, spot.y, spot.z)) > NEW_GOAL_M or doing - self._doing:
                self._goal = (spot.x, spot.y, spot.z)
                self._go.publish(PoseStamped(header=message.header, pose=person.approach))
        if giver := next((one for one in people if one.has_offered_hand), None):
            doing.add(f"taking what #{giver.id} holds out")
            self._reach.publish(PointStamped(header=message.header, point=giver.offered_hand))
        for job in sorted(doing - self._doing):
            self.get_logger().info(job)
        self._doing = doing

    def _on_event(self, message: msg.ActivityEvent) -> None:
        event = event_from(message)
        track_open(self._open, [event])
        shown = replace(event, start_s=event.start_s - self._origin_s, end_s=event.end_s - self._origin_s)
        with suppress(OSError):  # the terminal may be gone
            print(event_line(shown), flush=True)
        if event.phase == "started" and event.label == "wave":
            self._say.publish(String(data="Hello!"))
            self.get_logger().info("greeting the one who waves")
        elif event.phase == "started" and event.label in FIGHTS:
            self._retreat_until_s[event.id] = monotonic() + RETREAT_S
            self.get_logger().info(f"backing away from a {event.label}")
        elif event.phase == "withdrawn":
            self._retreat_until_s.pop(event.id, None)  # it was a mistake, so undo what it caused

    def _steer(self) -> None:
        self._retreat_until_s = {id_: s for id_, s in self._retreat_until_s.items() if s > monotonic()}
        if self._retreat_until_s or self._driving:  # the last command is a stop
            self._driving, command = bool(self._retreat_until_s), Twist()
            command.linear.x = -RETREAT_M_S if self._driving else 0.0
            self._drive.publish(command)


def main() -> None:
    def work(nodes: list[PlannerNode], stopped: Stopped) -> None:
        spin(nodes, stopped)
        nodes[0].finish()

    run({"planner": PlannerNode}, work)
