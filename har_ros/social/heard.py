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
        self._by_person: dict[int, list[Event]] = {}
        self._on_floor_s: dict[int, float] = {}  # since when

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
        if activities is not None or events:
            self._index()

    def forget(self, now_s: float) -> None:
        """A stall of the camera is not the recognizer's silence, so it counts as one frame."""
        self._stamp_s, self._unheard_s = now_s, self._unheard_s + min(abs(now_s - self._stamp_s), LONGEST_FRAME_S)
        self._activities = self._activities if self._unheard_s < STALE_S else []
        self._events = {
            number: one
            for number, one in self._events.items()
            if one.event.phase == "started" or abs(now_s - one.event.stamp_s) < EVENT_MEMORY_S
        }
        self._index()

    def place(self, positions: Mapping[int, Array], gestures_at_robot: Mapping[int, str]) -> None:
        """An event follows its people while it is open."""
        for number, one in self._events.items():
            seen = [person for person in one.event.people if person in positions]
            if seen and (one.event.phase == "started" or np.isnan(one.position[0])):
                at_robot = one.at_robot or gestures_at_robot[seen[0]] == one.event.label
                self._events[number] = PlacedEvent(one.event, (positions[seen[0]] + positions[seen[-1]]) / 2, at_robot)

    def placed(self) -> list[PlacedEvent]:
        return [one for one in self._events.values() if not math.isnan(one.position[0])]

    def doing(self, person: int, now_s: float) -> set[str]:
        """The labels of their open actions."""
        return {one.label for one in self._current(person, now_s) if one.phase == "started"}

    def signal(self, person: int, now_s: float) -> Event | None:
        """The latest gesture that they make for someone."""
        signals = (one for one in self._current(person, now_s) if one.label in self.roles.signals)
        return max(signals, key=lambda one: one.id, default=None)

    def was_withdrawn(self, event: Event) -> bool:
        return event.id in self._events and self._events[event.id].event.phase == "withdrawn"

    def down(self) -> set[int]:
        """Between a `fall` and its `on_floor` neither is open, so this has everyone whose fall is still remembered."""
        fallen = {person for one in self._events.values() if one.event.label == FALL for person in one.event.people}
        return fallen | self._on_floor_s.keys()

    def is_down(self, person: int, now_s: float) -> bool:
        """From a fall until they are up again, whatever their skeleton looks like."""
        return person in self._on_floor_s or any(one.label == FALL for one in self._current(person, now_s))

    def on_floor_since_s(self, person: int) -> float:
        """Infinite if they are not."""
        return self._on_floor_s.get(person, math.inf)

    def _index(self) -> None:
        """An `on_floor` may have begun under another id, or none, so the activities say whose it is."""
        self._by_person = {}
        for event in (one.event for one in self._events.values() if len(one.event.people) == 1):
            self._by_person.setdefault(event.people[0], []).append(event)
        own = (one.event for one in self._events.values())
        starts_s = {one.id: one.start_s for one in own if one.label == ON_FLOOR and one.phase == "started"}
        self._on_floor_s = {
            one.people[0]: starts_s[one.event_id] for one in self._activities if one.people and one.event_id in starts_s
        }

    def _current(self, person: int, now_s: float) -> list[Event]:
        """Their open events, and those just over, since a brief one may be known only then."""
        own = self._by_person.get(person, ())
        return [
            one for one in own if one.phase == "started" or (one.phase == "ended" and now_s - one.stamp_s < STALE_S)
        ]
