"""An example planner for a reception robot. It prints each event.

It goes to whoever needs help or calls it, asks whether it can help, and waits for a thumb. It halts at `stop`, leaves
conversations alone, reaches for what is held out, and backs away from a fight. Its outputs are in /har, so it moves no
robot until you set `navigate_action` and remap `cmd_vel`.
"""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from time import monotonic

from geometry_msgs.msg import PointStamped, Pose
from rclpy.action import ActionClient
from rclpy.node import Node
from std_msgs.msg import String

import har_ros.msg as msg
from har_ros.action import WaitForEvent
from har_ros.nodes.inputs import LATCHED
from har_ros.nodes.main import Stopped, run, spin
from har_ros.nodes.navigation import Base, Errand, Navigator
from har_ros.observations import Event, track_open
from har_ros.parameter_file import NAMESPACE
from har_ros.recordings.events_file import event_line
from har_ros.recordings.recorded_events import event_from
from har_ros.sensors.stamps import seconds

RETREAT_M_S, RETREAT_S, LINGER_S, ANSWER_S, NEW_GOAL_M = 0.2, 3.0, 3.0, 10.0, 0.5
REPLIES = {"thumbs_up": "I will fetch someone for you.", "thumbs_down": "Have a good day."}


@dataclass
class Goal:
    person: int
    frame_id: str
    pose: Pose
    reason: str = ""
    is_urgent: bool = False

    def is_like(self, other: "Goal") -> bool:
        here, there = ((one.x, one.y, one.z) for one in (self.pose.position, other.pose.position))
        return self.reason == other.reason and math.dist(here, there) <= NEW_GOAL_M


class PlannerNode(Node):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("planner", namespace=NAMESPACE)
        self._navigator = Navigator(self, self.declare_parameter("navigate_action", "navigate_to_pose").value)
        self._events, self._base = ActionClient(self, WaitForEvent, "wait_for_event"), Base(self)
        self._speech = self.create_publisher(String, "say", 10)
        self._reach = self.create_publisher(PointStamped, "hand_target", 10)
        self.create_subscription(msg.ActivityEvent, "events", self._on_event, 100)
        self._attention = self.create_subscription(msg.Attentions, "attention", self._on_attention, 1)
        self.create_subscription(msg.Activities, "activities", self._on_activities, 1)
        self.create_subscription(msg.Alarms, "alarms", self._on_alarms, LATCHED)
        self.create_subscription(msg.LabelRoles, "label_roles", self._on_roles, LATCHED)
        self._steering = self.create_timer(0.1, self._steer)
        self._fights: list[str] = []
        self._alarms: list[msg.Alarm] = []
        self._open: dict[int, Event] = {}
        self._retreat_until_s: dict[int, float] = {}  # for each fight
        self._person_of: dict[str, int] = {}  # each wearer
        self._last_seen: dict[int | str, Goal] = {}  # by id and by wearer
        self._goal: Goal | None = None  # of the visit that is under way, or was the last
        self._driving_there: Errand | None = None  # Nav2 replaces it with the next by itself
        self._asking: Errand | None = None
        self._doing: set[str] = set()
        self._origin_s, self._driving = 0.0, False

    def finish(self) -> None:
        """Leave the robot standing, and hear the recognizer, which is stopped with us, end its events."""
        self.destroy_timer(self._steering)
        self.destroy_subscription(self._attention)
        self._halt()
        if self._driving:
            self._base.drive(0.0)
        until_s = monotonic() + LINGER_S
        spin([self], lambda: not self._open or monotonic() > until_s)

    async def _visit(self, goal: Goal) -> None:
        """Go, ask and wait. Without Nav2 it asks from where it stands. A newer goal cuts it short."""
        if self._driving_there and self._goal is goal and await self._driving_there.result() is None:
            return
        if self._goal is not goal or goal.is_urgent or not self._events.server_is_ready():
            return
        self._say("Can I help you? Thumbs up for yes, and down for no.")
        question = WaitForEvent.Goal(labels=list(REPLIES), person=goal.person, timeout_s=ANSWER_S)
        self._asking = Errand(self._events, question)
        if answer := await self._asking.result():
            self._say(REPLIES[answer.event.label])

    def _go(self, goal: Goal) -> None:
        has_asked = self._asking and self._goal and goal.reason == self._goal.reason
        if self._retreat_until_s or has_asked or (self._goal and goal.is_like(self._goal)):
            return
        if not self._goal or goal.reason != self._goal.reason:
            self.get_logger().info(goal.reason)
        if self._asking:
            self._asking.cancel()
        self._goal, self._driving_there, self._asking = goal, self._navigator.go(goal.frame_id, goal.pose), None
        self.executor.create_task(self._visit, goal)

    def _halt(self) -> None:
        for errand in filter(None, (self._driving_there, self._asking)):
            errand.cancel()
        self._goal = self._driving_there = self._asking = None

    def _on_attention(self, message: msg.Attentions) -> None:
        self._origin_s, people = self._origin_s or seconds(message.header.stamp), message.people
        doing = {f"keeping out of group {one.group_id}" for one in people if one.group_id}
        welcoming = [one for one in people if one.has_approach and one.gesture_at_robot != "stop"]
        goals = {one.id: Goal(one.id, message.header.frame_id, one.approach) for one in welcoming}
        self._remember(goals)
        if self._goal and self._goal.person in {one.id for one in people} - goals.keys():
            doing.add(f"keeping away from #{self._goal.person}")
            self._halt()
        calling = [one for one in welcoming if one.engagement == one.ENGAGED]
        if calling and not self._urgent():
            caller = max(calling, key=lambda one: one.engaged_s).id
            self._go(replace(goals[caller], reason=f"going to #{caller}, who wants the robot"))
        elif self._goal and not self._goal.is_urgent:  # their next call is a new one, even from the same place
            self._goal.reason = ""
        if giver := next((one for one in people if one.has_offered_hand), None):
            doing.add(f"taking what #{giver.id} holds out")
            self._reach.publish(PointStamped(header=message.header, point=giver.offered_hand))
        for job in sorted(doing - self._doing):
            self.get_logger().info(job)
        self._doing = doing

    def _remember(self, goals: dict[int, Goal]) -> None:
        """Where to go for each wearer, and for each person who is in view or has an alarm."""
        kept = {*self._person_of, *(one.person for one in self._alarms)}
        self._last_seen = {key: one for key, one in self._last_seen.items() if key in kept}
        for person, goal in goals.items():
            self._last_seen[person] = goal
            self._last_seen.update((wearer, goal) for wearer, own in self._person_of.items() if own == person)

    def _urgent(self) -> Goal | None:
        for alarm in self._alarms:
            if known := next(
                (self._last_seen[key] for key in (alarm.person, *alarm.wearers) if key in self._last_seen), None
            ):
                return replace(known, reason=f"going to {_name_of(alarm)}, who needs help", is_urgent=True)
        return None

    def _on_alarms(self, message: msg.Alarms) -> None:
        for alarm in (one for one in message.alarms if one.id not in {known.id for known in self._alarms}):
            self._say(f"Help! {_name_of(alarm)} has fallen.")
        self._alarms = message.alarms
        if self._goal and self._goal.is_urgent and not self._urgent():
            self._halt()

    def _on_activities(self, message: msg.Activities) -> None:
        self._person_of |= {one.wearer: one.people[0] for one in message.activities if one.wearer and one.people}

    def _on_roles(self, message: msg.LabelRoles) -> None:
        self._fights = message.fights

    def _on_event(self, message: msg.ActivityEvent) -> None:
        event = event_from(message)
        track_open(self._open, [event])
        shown = replace(event, start_s=event.start_s - self._origin_s, end_s=event.end_s - self._origin_s)
        with suppress(OSError):  # the terminal may be gone
            print(event_line(shown), flush=True)
        if event.phase == "started" and event.label == "wave":
            self._say("Hello!")
        elif event.phase == "started" and event.label in self._fights:
            self._retreat_until_s[event.id] = monotonic() + RETREAT_S
            self._halt()  # or Nav2's commands would alternate with ours
            self.get_logger().info(f"backing away from a {event.label}")
        elif event.phase == "withdrawn":  # it was a mistake, so undo what it caused
            self._retreat_until_s.pop(event.id, None)

    def _say(self, words: str) -> None:
        self._speech.publish(String(data=words))
        self.get_logger().info(f'saying "{words}"')

    def _steer(self) -> None:
        self._base.update()
        self._retreat_until_s = {id_: s for id_, s in self._retreat_until_s.items() if s > monotonic()}
        if self._retreat_until_s or self._driving:  # the last command is a stop
            self._driving = bool(self._retreat_until_s)
            self._base.drive(-RETREAT_M_S if self._driving else 0.0)
        if goal := self._urgent():
            self._go(goal)


def _name_of(alarm: msg.Alarm) -> str:
    return next(iter(alarm.wearers), f"#{alarm.person}" if alarm.person else "someone")


def main() -> None:
    def work(nodes: list[PlannerNode], stopped: Stopped) -> None:
        spin(nodes, stopped)
        nodes[0].finish()

    run({"planner": PlannerNode}, work)
