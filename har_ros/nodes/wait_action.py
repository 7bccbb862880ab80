"""The action `wait_for_event`."""

from dataclasses import dataclass, field
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future

import har_ros.msg as msg
from har_ros.action import WaitForEvent
from har_ros.errors import HarError
from har_ros.nodes import convert
from har_ros.observations import Event, People, track_open
from har_ros.social.observer import Observer
from har_ros.social.waiting import Wait

FEEDBACK_S, MAX_GOALS, RESULT_S = 0.45, 100, 60
Result = WaitForEvent.Result


@dataclass(eq=False)
class Waiting:
    handle: Any
    wait: Wait
    began_s: float
    result: Future = field(default_factory=Future)
    told_s: float = 0.0


class WaitAction:
    """Its node keeps `labels`, `signals`, `areas`, `activities` and `people` up to date, and calls `update` often."""

    def __init__(self, node: Any, observer: Observer) -> None:
        self._node, self._observer = node, observer
        self.labels = msg.Labels()
        self.signals: tuple[str, ...] = ()
        self.areas: list[str] = []
        self.activities = msg.Activities()
        self.people: People | None = None
        self._open: dict[int, Event] = {}
        self._waiting: dict[bytes, Waiting] = {}
        self._frame_id = ""
        ActionServer(
            node,
            WaitForEvent,
            "wait_for_event",
            self._execute,
            callback_group=ReentrantCallbackGroup(),
            handle_accepted_callback=self._accept,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            result_timeout=RESULT_S,
        )

    def hear(self, message: msg.LocatedEvent) -> None:
        event, self._frame_id = convert.located_from(message), message.event.header.frame_id
        track_open(self._open, [event])
        for one in self._waiting.values():
            one.wait.hear(event)
        self.update()

    def update(self) -> None:
        waiting = [one for one in self._waiting.values() if not one.result.done()]
        aimed = {one.event.id for one in self._observer.events() if one.at_robot} if waiting else set()
        for one in waiting:
            one.began_s = min(one.began_s or self._node.now_s(), self._node.now_s())  # simulated time may be reset
            waited_s = self._node.now_s() - one.began_s
            if one.handle.is_cancel_requested:
                one.result.set_result(Result(outcome=Result.CANCELLED))
            elif refusal := self._refusal(one.wait):
                one.result.set_result(Result(outcome=Result.REFUSED, message=refusal))
            elif event := one.wait.met_by(aimed, self.people):
                located = convert.MESSAGES.located(event, self._frame_id)
                one.result.set_result(Result(outcome=Result.FOUND, at_robot=event.id in aimed, **located))
            elif 0 < one.wait.timeout_s <= waited_s:
                one.result.set_result(Result(outcome=Result.TIMED_OUT))
            elif abs(waited_s - one.told_s) >= FEEDBACK_S:
                one.told_s = waited_s
                one.handle.publish_feedback(self._feedback(one.wait, waited_s))

    def _accept(self, handle: Any) -> None:
        goal = handle.request
        wait = Wait(list(goal.labels), goal.person, goal.area, goal.at_robot, goal.timeout_s)
        for event in (
            one for one in self._open.values() if goal.already_open and one.id in self.activities.open_events
        ):
            wait.hear(event)
        self._waiting[bytes(handle.goal_id.uuid)] = Waiting(handle, wait, self._node.now_s())
        handle.execute()
        self.update()

    async def _execute(self, handle: Any) -> Any:
        result = await self._waiting[key := bytes(handle.goal_id.uuid)].result
        del self._waiting[key]
        {Result.FOUND: handle.succeed, Result.CANCELLED: handle.canceled}.get(result.outcome, handle.abort)()
        return result

    def _refusal(self, wait: Wait) -> str:
        """Until the recognizer has said which labels there are, any may be."""
        if (
            sum(not one.result.done() for one in self._waiting.values()) > MAX_GOALS
            and wait is [*self._waiting.values()][-1].wait
        ):
            return f"{MAX_GOALS} goals are waiting already"
        try:
            wait.check(self.labels.enabled or wait.labels, self.signals or wait.labels, self.areas)
        except HarError as error:
            return str(error)
        return ""

    def _feedback(self, wait: Wait, waited_s: float) -> Any:
        fitting = wait.fitting(self.people) if self.activities.camera_alive else []
        activities = (convert.activity_from(one, self.labels) for one in self.activities.activities)
        return WaitForEvent.Feedback(
            waited_s=waited_s,
            camera_alive=self.activities.camera_alive,
            people=fitting,
            belief=float(wait.belief(activities, fitting)),
        )
