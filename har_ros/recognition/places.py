"""Where events happen, and the one that is about a place: leaving a bed."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from har_ros.areas import BED, SOFA, Area
from har_ros.features.posture import posture_of
from har_ros.features.sequences import TICK_S
from har_ros.labels import LEAVE_BED
from har_ros.observations import CAMERA, Event, People
from har_ros.skeleton import Array

IN_BED_S, LEFT_S = 2.0, 0.7
LEAVING_S, CONFIDENCE = 2.0, 0.9  # it is geometry, so this is not a calibrated one


def is_restful(areas: list[Area]) -> bool:
    """Whether lying there is no alarm."""
    return any(one.kind in (BED, SOFA) for one in areas)


def is_resting(person: int | None, frame: People | None) -> bool:
    return bool(
        frame and frame.areas and any(is_restful(frame.areas_of(one)) for one in frame.people if one.id == person)
    )


class Locator:
    def __init__(self) -> None:
        self._open: dict[int, Event] = {}

    def located(self, event: Event, frame: People | None, spot: Array | None = None) -> Event:
        """`spot` is where it is without a skeleton. Once its people are gone, it stays where it was."""
        before = self._open.pop(event.id, event)
        people = [one for one in frame.people if one.id in event.people] if frame else []
        areas = [area for one in people for area in frame.areas_of(one)] if frame else []
        if frame and not people and spot is not None and not np.isnan(spot).any():
            event, areas = replace(event, position=tuple(spot.tolist())), frame.areas_at(spot)
        position = tuple(np.mean([one.position for one in people], axis=0).tolist()) if people else event.position
        names = tuple(dict.fromkeys([*before.areas, *(one.name for one in areas)]))
        event = replace(event, position=position or before.position, areas=names)
        if event.phase == "started":
            self._open[event.id] = event
        return event


class Beds:
    def __init__(self, ids: Iterator[int]) -> None:
        self._ids = ids
        self._in_s: dict[tuple[int, str], float] = {}  # for how long they have lain or sat in it, by person and bed
        self._out_s: dict[tuple[int, str], float] = {}

    def update(self, frame: People | None, poses: Mapping[int, Array], now_s: float) -> list[Event]:
        """Someone who is lost from view has not left. They must be seen outside it, or on their feet."""
        events = []
        self._in_s = {key: in_s for key, in_s in self._in_s.items() if key[0] in poses}
        self._out_s = {key: out_s for key, out_s in self._out_s.items() if key in self._in_s}
        for person in (one for one in frame.people if one.visible) if frame and frame.areas else ():
            assert frame is not None
            posture = posture_of(poses[person.id][-1]["joints"])
            beds = {one.name for one in frame.areas_of(person) if one.kind == BED and posture != "standing"}
            for key in ((person.id, bed) for bed in beds):
                self._in_s[key], self._out_s[key] = self._in_s.get(key, 0) + TICK_S * (posture != "unknown"), 0
            for key in [key for key in self._in_s if key[0] == person.id and key[1] not in beds]:
                self._out_s[key] += TICK_S
                if self._out_s[key] >= LEFT_S and self._in_s.pop(key) >= IN_BED_S:
                    times_s = (now_s - LEAVING_S, now_s, now_s, now_s)
                    started = Event(
                        next(self._ids), "started", "action", LEAVE_BED, CONFIDENCE, *times_s, (person.id,), person.id
                    )
                    started = replace(started, sensors=(CAMERA,), areas=key[1:])
                    events += [started, replace(started, phase="ended")]
        return events
