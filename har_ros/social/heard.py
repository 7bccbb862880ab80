"""What the recognizer has said lately, and where each of its events took place."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from har_ros.labels import FALL, ON_FLOOR, Roles
from har_ros.observations import Activity, Event
from har_ros.skeleton import Array

EVENT_MEMORY_S, STALE_S, LONGEST_FRAME_S = 5.0, 1.0, 0.2


@dataclass(frozen=True)
class PlacedEvent:
    event: Event
    position: Array
    at_robot: bool = False


class Heard:
    def __init__(self) -> None:
        self.roles = Roles()
        self._events: dict[int, PlacedEvent] = {}
        self._activities: list[Activity] = []
        self._stamp_s = self._unheard_s = math.inf

    def add(self, activities: list[Activity] | None, events: Iterable[Event], now_s: float) -> None:
        if activities is not None:
            self._activities, self._unheard_s = activities, 0.0
            # A recognizer that was killed could not end its events.
            still_open = {one.event_id for one in activities}
            for number, one in self._events.items():
                if one.event.phase == "started" and number not in still_open and now_s - one.event.stamp_s > STALE_S:
                    self._events[number] = replace(one, event=replace(one.event, phase="ended", stamp_s=now_s))
        for event in events:
            before = self._events.get(event.id, PlacedEvent(event, np.full(3, np.nan)))
            self._events[event.id] = replace(before, event=event)

    def forget(self, now_s: float) -> None:
        """A stall of the camera is not the recognizer's silence, so it counts as one frame."""
        self._stamp_s, self._unheard_s = now_s, self._unheard_s + min(abs(now_s - self._stamp_s), LONGEST_FRAME_S)
        self._activities = self._activities if self._unheard_s < STALE_S else []
        self._events = {
            number: one
            for number, one in self._events.items()
            if one.event.phase == "started" or abs(now_s - one.event.stamp_s) < EVENT_MEMORY_S
        }

    def place(self, positions: Mapping[int, Array], gestures_at_robot: Mapping[int, str]) -> None:
        """An event follows its people while it is open."""
        for number, one in self._events.items():
            seen = [person for person in one.event.people if person in positions]
            if seen and (one.event.phase == "started" or np.isnan(one.position[0])):
                at_robot = one.at_robot or gestures_at_robot[seen[0]] == one.event.label
                self._events[number] = PlacedEvent(one.event, np.mean([positions[id_] for id_ in seen], 0), at_robot)

    def placed(self) -> list[PlacedEvent]:
        return [one for one in self._events.values() if not np.isnan(one.position[0])]

    def doing(self, person: int, now_s: float) -> set[str]:
        """The labels of their open actions."""
        return {one.label for one in self._current(person, now_s) if one.phase == "started"}

    def signal(self, person: int, now_s: float) -> Event | None:
        """The latest gesture that they make for someone."""
        signals = (one for one in self._current(person, now_s) if one.label in self.roles.signals)
        return max(signals, key=lambda one: one.id, default=None)

    def was_withdrawn(self, event: Event) -> bool:
        return event.id in self._events and self._events[event.id].event.phase == "withdrawn"

    def down(self, now_s: float) -> set[int]:
        """Between a `fall` and its `on_floor` neither is open, so this has everyone whose fall is still remembered."""
        fallen = {person for one in self._events.values() if one.event.label == FALL for person in one.event.people}
        return fallen | {person for one in self._activities for person in one.people if self.on_floor_s(person, now_s)}

    def is_down(self, person: int, now_s: float) -> bool:
        """From a fall until they are up again, whatever their skeleton looks like."""
        return any(one.label == FALL for one in self._current(person, now_s)) or self.on_floor_s(person, now_s) > 0

    def on_floor_s(self, person: int, now_s: float) -> float:
        own = {one.event_id for one in self._activities if one.people == (person,)}
        events = (one.event for number, one in self._events.items() if number in own and one.event.phase == "started")
        return max((now_s - one.start_s for one in events if one.label == ON_FLOOR), default=0.0)

    def _current(self, person: int, now_s: float) -> list[Event]:
        """Their open events, and those just over, since a brief one may be known only then."""
        own = (one.event for one in self._events.values() if one.event.people == (person,))
        return [
            one for one in own if one.phase == "started" or (one.phase == "ended" and now_s - one.stamp_s < STALE_S)
        ]
