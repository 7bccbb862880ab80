"""An example planner for a reception robot. It prints each event, and acts on /har/attention.

It goes to whoever has fallen or wants the robot, halts when they signal `stop`, leaves conversations alone, reaches for
what is held out, and backs away from a fight. Its outputs are in /har, so it moves no robot until you remap `goal_pose`
and `cmd_vel`.
"""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from time import monotonic

from geometry_msgs.msg import PointStamped, Pose
from rclpy.node import Node
from std_msgs.msg import String

import har_ros.msg as msg
from har_ros.labels import FALL
from har_ros.nodes.inputs import LATCHED
from har_ros.nodes.main import Stopped, run, spin
from har_ros.nodes.navigation import Base, Navigator
from har_ros.observations import Event, track_open
from har_ros.parameter_file import NAMESPACE
from har_ros.recordings.events_file import event_line
from har_ros.recordings.recorded_events import event_from
from har_ros.sensors.stamps import seconds

RETREAT_M_S, RETREAT_S, LINGER_S, SEARCH_S, NEW_GOAL_M = 0.2, 3.0, 3.0, 60.0, 0.5


@dataclass(frozen=True)
class Goal:
    person: int
    frame_id: str
    pose: Pose
    reason: str

    def is_like(self, other: "Goal") -> bool:
        here, there = ((one.x, one.y, one.z) for one in (self.pose.position, other.pose.position))
        return self.reason == other.reason and math.dist(here, there) <= NEW_GOAL_M


@dataclass(frozen=True)
class Search:
    """For a wearer who fell out of view."""

    wearer: str
    event_id: int
    goal: Goal
    until_s: float


class PlannerNode(Node):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("planner", namespace=NAMESPACE)
        self._navigator, self._base = Navigator(self), Base(self)
        self._say = self.create_publisher(String, "say", 10)
        self._reach = self.create_publisher(PointStamped, "hand_target", 10)
        self.create_subscription(msg.ActivityEvent, "events", self._on_event, 100)
        self._attention = self.create_subscription(msg.Attentions, "attention", self._on_attention, 1)
        self.create_subscription(msg.Activities, "activities", self._on_activities, 1)
        self.create_subscription(msg.LabelRoles, "label_roles", self._on_roles, LATCHED)
        self._fights: list[str] = []
        self._steering = self.create_timer(0.1, self._steer)
        self._open: dict[int, Event] = {}
        self._retreat_until_s: dict[int, float] = {}  # for each fight
        self._person_of: dict[str, int] = {}  # each wearer
        self._last_seen: dict[str, Goal] = {}  # likewise
        self._goal: Goal | None = None  # as sent to Nav2
        self._search: Search | None = None
        self._doing: set[str] = set()
        self._origin_s, self._driving = 0.0, False

    def finish(self) -> None:
        """Leave the robot standing, and hear the recognizer, which is stopped with us, end its events."""
        self.destroy_timer(self._steering)
        self.destroy_subscription(self._attention)
        if self._goal:
            self._halt()
        if self._driving:
            self._base.drive(0.0)
        until_s = monotonic() + LINGER_S
        spin([self], lambda: not self._open or monotonic() > until_s)

    def _on_activities(self, message: msg.Activities) -> None:
        self._person_of |= {one.wearer: one.people[0] for one in message.activities if one.wearer and one.people}

    def _on_attention(self, message: msg.Attentions) -> None:
        self._origin_s, people = self._origin_s or seconds(message.header.stamp), message.people
        doing = {f"keeping out of group {one.group_id}" for one in people if one.group_id}
        welcoming = [one for one in people if one.has_approach and one.gesture_at_robot != "stop"]
        goals = {one.id: _goal_at(one, message.header.frame_id) for one in welcoming}
        self._last_seen |= {wearer: goals[id_] for wearer, id_ in self._person_of.items() if id_ in goals}
        if self._goal and self._goal.person in {one.id for one in people} - goals.keys():
            doing.add(f"keeping away from #{self._goal.person}")
            self._search = None
            self._halt()
        fallen = [one for one in welcoming if one.on_floor_s]
        calling = sorted((one for one in welcoming if one.engagement == one.ENGAGED), key=lambda one: -one.engaged_s)
        if self._search and (fallen or self._person_of.get(self._search.wearer) in goals):
            self._search = None
        if not self._search and (person := next(iter(fallen + calling), None)):
            self._go(goals[person.id])
        elif not self._search and self._goal:  # their next call is a new one, even from the same place
            self._goal = replace(self._goal, reason="")
        if giver := next((one for one in people if one.has_offered_hand), None):
            doing.add(f"taking what #{giver.id} holds out")
            self._reach.publish(PointStamped(header=message.header, point=giver.offered_hand))
        for job in sorted(doing - self._doing):
            self.get_logger().info(job)
        self._doing = doing

    def _on_roles(self, message: msg.LabelRoles) -> None:
        self._fights = message.fights

    def _on_event(self, message: msg.ActivityEvent) -> None:
        event = event_from(message)
        track_open(self._open, [event])
        shown = replace(event, start_s=event.start_s - self._origin_s, end_s=event.end_s - self._origin_s)
        with suppress(OSError):  # the terminal may be gone
            print(event_line(shown), flush=True)
        if event.phase == "started" and event.label == "wave":
            self._say.publish(String(data="Hello!"))
            self.get_logger().info("greeting the one who waves")
        elif event.phase == "started" and event.label in self._fights:
            self._retreat_until_s[event.id] = monotonic() + RETREAT_S
            self._halt()  # or Nav2's commands would alternate with ours
            self.get_logger().info(f"backing away from a {event.label}")
        elif event.phase == "started" and event.label == FALL and event.wearers and not event.people:
            self._look_for(event.wearers[0], event.id)
        elif event.phase == "withdrawn":  # it was a mistake, so undo what it caused
            self._retreat_until_s.pop(event.id, None)
            if self._search and self._search.event_id == event.id:
                self._search = None
                self._halt()

    def _look_for(self, wearer: str, event_id: int) -> None:
        self._say.publish(String(data=f"Help! {wearer} has fallen."))
        self.get_logger().warning(f"calling for help: {wearer} has fallen out of view")
        if goal := self._last_seen.get(wearer):
            goal = replace(goal, reason=f"going to where {wearer} was last seen")
            self._search = Search(wearer, event_id, goal, monotonic() + SEARCH_S)

    def _go(self, goal: Goal) -> None:
        if self._retreat_until_s or not self._navigator.is_ready or (self._goal and goal.is_like(self._goal)):
            return
        if not self._goal or goal.reason != self._goal.reason:
            self.get_logger().info(goal.reason)
        self._goal = goal
        self._navigator.go(goal.frame_id, goal.pose)

    def _halt(self) -> None:
        self._goal = None
        self._navigator.cancel()

    def _steer(self) -> None:
        self._navigator.update()
        self._base.update()
        self._retreat_until_s = {id_: s for id_, s in self._retreat_until_s.items() if s > monotonic()}
        if self._retreat_until_s or self._driving:  # the last command is a stop
            self._driving = bool(self._retreat_until_s)
            self._base.drive(-RETREAT_M_S if self._driving else 0.0)
        self._search = self._search if self._search and monotonic() < self._search.until_s else None
        if self._search:
            self._go(self._search.goal)


def _goal_at(person: msg.Attention, frame_id: str) -> Goal:
    reason = f"going to #{person.id}, who {'lies on the floor' if person.on_floor_s else 'wants the robot'}"
    return Goal(person.id, frame_id, person.approach, reason)


def main() -> None:
    def work(nodes: list[PlannerNode], stopped: Stopped) -> None:
        spin(nodes, stopped)
        nodes[0].finish()

    run({"planner": PlannerNode}, work)
