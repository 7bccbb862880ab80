"""`fall` and `on_floor`. They are followed apart from other actions, so that nothing silences or replaces them."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from har_ros.features.falls import WINDOW_TICKS
from har_ros.features.geometry import GROUND, neck, unit
from har_ros.features.histories import Histories
from har_ros.features.posture import is_lying, is_upright
from har_ros.features.sequences import FALLS, HIDDEN, JOINTS, PERSON, TICK_S, falls_of, last_ticks, part_of
from har_ros.labels import FALL, ON_FLOOR
from har_ros.models.model import Model
from har_ros.observations import CAMERA, Event, Phase
from har_ros.skeleton import HIPS, Array, centre, length

AGREEING_BELIEF = 0.35  # enough from each, if the camera and a wearable both say so
STEADY_TICKS = 2
FALL_BEFORE_S, FALL_AFTER_S, SAME_FALL_S = 1.3, 0.7, 4.0  # around the moment at which it is noticed
FLOOR_M, FURNITURE_M = 0.38, 0.5  # above the floor, of a trunk's middle
LYING_S, RISING_S, UNSEEN_S = 1.5, 0.8, 10.0
RISEN_M, SAME_PLACE_M = 0.4, 1.0
TRUNK_PARTS, TRUNK_TURNED = ("waist", "chest", "thigh"), math.cos(math.radians(55))


@dataclass
class Watched:
    """One person, or a wearer who is out of view."""

    person: int | None
    wearers: tuple[str, ...] = ()
    open: dict[str, Event] = field(default_factory=dict)  # by label
    streak: int = 0  # of ticks that look like a fall
    fell_s: float = -math.inf
    lying_s: float = 0.0  # for how long they have seemed to be down; negative: up
    neck: Array | None = None  # where they were last seen
    lowest_m: float = math.inf  # of the neck, since they fell
    seen_s: float = 0.0
    upright: dict[str, Array] = field(default_factory=dict)  # by placement: gravity before they fell


class FallDetector:
    def __init__(self, ids: Iterator[int]) -> None:
        self._ids = ids
        self.watched: list[Watched] = []
        self._now_s = 0.0

    def configure(self, model: Model, enabled: list[str], belief: float) -> None:
        self._model, self._belief = model, belief
        # A user of an earlier release may have taught classes of these names, which are then like any other.
        has_experts = any(source.endswith(FALLS) for source in model.experts)
        self._enabled = {FALL, ON_FLOOR} & set(enabled) if has_experts else set()

    @property
    def down(self) -> set[int]:
        """The people who are falling or lie on the floor."""
        return {one.person for one in self.watched if one.person and (one.open or one.streak)}

    def update(self, histories: Histories, person_of: Mapping[str, int]) -> list[Event]:
        self._now_s = histories.stamp_s
        if not self._enabled:
            return self.close()
        events = self._follow_subjects(histories, person_of)
        for one in self.watched:
            events += self._follow_fall(one, histories) + self._follow_floor(one, histories)
        return events

    def close(self) -> list[Event]:
        events = [self._finish(one, label) for one in self.watched for label in list(one.open)]
        self.watched = []
        return events

    def _follow_subjects(self, histories: Histories, person_of: Mapping[str, int]) -> list[Event]:
        """Someone who is down stays watched for a while after they vanish, and whoever appears there is them."""
        known = {one.person for one in self.watched}
        for person in histories.people.keys() - known:
            place = neck(histories.people[person][-1])
            lost = (one for one in self.watched if one.person not in histories.people and one.neck is not None)
            if same := next((one for one in lost if length((one.neck - place) * GROUND) < SAME_PLACE_M), None):
                same.person = person
            else:
                self.watched.append(Watched(person))
        wearers, events = {wearer for wearer, _ in histories.wearables}, []
        for one in self.watched:
            if one.person in histories.people:
                one.wearers = tuple(wearer for wearer, person in person_of.items() if person == one.person)
                one.neck, one.seen_s = neck(histories.people[one.person][-1]), self._now_s
        claimed = {wearer for one in self.watched if one.person in histories.people for wearer in one.wearers}
        for one in list(self.watched):
            is_down = bool(one.open) or self._now_s - one.fell_s < SAME_FALL_S
            if one.person in histories.people or (is_down and one.person and self._now_s - one.seen_s < UNSEEN_S):
                continue
            one.person, one.neck = None, None
            one.wearers = tuple(name for name in one.wearers if name in wearers and (is_down or name not in claimed))
            if not one.wearers:
                events += [self._finish(one, label) for label in list(one.open)]
                self.watched.remove(one)
        unwatched = wearers - {wearer for one in self.watched for wearer in one.wearers}
        self.watched += [Watched(None, (wearer,)) for wearer in sorted(unwatched)]
        return events

    def _follow_fall(self, one: Watched, histories: Histories) -> list[Event]:
        beliefs = self._beliefs(one, histories)
        ranked = sorted(beliefs.values(), reverse=True)
        is_agreed = min(beliefs.get(CAMERA, 0), sum(ranked[1:2])) > AGREEING_BELIEF
        is_fall = sum(ranked[:1]) >= self._belief or is_agreed
        one.streak = one.streak + 1 if is_fall else 0
        if FALL in one.open:
            return [self._finish(one, FALL)] if self._now_s - one.open[FALL].first_seen_s >= FALL_AFTER_S else []
        if one.streak < STEADY_TICKS or self._now_s - one.fell_s < SAME_FALL_S or ON_FLOOR in one.open:
            return []
        one.fell_s, one.lowest_m = self._now_s, math.inf
        worn = ((placement, own) for (wearer, placement), own in histories.wearables.items() if wearer in one.wearers)
        one.upright = {placement: _gravity(own[-45:-25]) for placement, own in worn if len(own) > 25}
        # A wearer who was not recognised in view falls once, not twice.
        others = (other for other in self.watched if other is not one and self._now_s - other.fell_s < SAME_FALL_S / 2)
        if same := next((other for other in others if (other.person is None) != (one.person is None)), None):
            for label, event in same.open.items():
                people = event.people or ((one.person,) if one.person else ())
                same.open[label] = replace(event, people=people, wearers=event.wearers or one.wearers)
            (one if one.person is None else same).upright = {}
            return []
        sensors = tuple(name for name, belief in beliefs.items() if belief > AGREEING_BELIEF)
        return self._start(one, FALL, ranked[0], self._now_s - FALL_BEFORE_S, sensors)

    def _beliefs(self, one: Watched, histories: Histories) -> dict[str, float]:
        """By sensor. While the camera sees someone upright, a jolt of their wearable is no fall."""
        sequences = {placement: own for (name, placement), own in histories.wearables.items() if name in one.wearers}
        if one.person in histories.people:
            poses = histories.people[one.person]
            if sequences and not poses[-1][HIDDEN] and is_upright(poses[-1][JOINTS]):
                sequences = {}
            sequences[PERSON] = poses[:, None]
        return {
            CAMERA if source == PERSON else source: float(expert.predict(last_ticks(own, WINDOW_TICKS)[None])[0, 1])
            for source, own in sequences.items()
            if (expert := self._model.experts.get(falls_of(source)))
        }

    def _follow_floor(self, one: Watched, histories: Histories) -> list[Event]:
        is_down = self._is_on_floor(one, histories)
        if is_down is not None:
            one.lying_s = max(one.lying_s, 0) + TICK_S if is_down else min(one.lying_s, 0) - TICK_S
        if one.lying_s < -RISING_S:
            one.upright, one.lowest_m = {}, math.inf
            return [self._finish(one, ON_FLOOR)] if ON_FLOOR in one.open else []
        if one.lying_s < LYING_S or ON_FLOOR in one.open or FALL in one.open:
            return []
        sensors = (CAMERA,) if one.person else tuple(one.upright)
        return self._start(one, ON_FLOOR, self._belief, self._now_s - LYING_S, sensors)

    def _is_on_floor(self, one: Watched, histories: Histories) -> bool | None:
        """None: there is nothing new to go by."""
        has_fallen = ON_FLOOR in one.open or self._now_s - one.fell_s < SAME_FALL_S + LYING_S
        if one.person not in histories.people or histories.frame is None:
            worn = {placement: own for (name, placement), own in histories.wearables.items() if name in one.wearers}
            turns = [
                up @ _gravity(worn[at][-5:])
                for at, up in one.upright.items()
                if at in worn and part_of(at) in TRUNK_PARTS
            ]
            return (
                has_fallen and bool(min(turns) < TRUNK_TURNED) if turns else (has_fallen and bool(one.person)) or None
            )
        pose = histories.people[one.person][-1]
        if pose[HIDDEN] > 0.5:
            return has_fallen or None
        joints, neck_m = pose[JOINTS], float(neck(pose)[2])
        middle = np.nanmean([neck(pose), centre(joints, HIPS)], axis=0)
        height_m = float(histories.frame.height_m(middle @ histories.frame.axes))
        if not has_fallen:
            return bool(height_m < FLOOR_M and is_lying(joints))
        # After a fall the skeleton is often garbled, so only rising counts as being up.
        one.lowest_m = min(one.lowest_m + 0.002, neck_m)
        return not (neck_m > one.lowest_m + RISEN_M or height_m > FURNITURE_M or is_upright(joints))

    def _start(self, one: Watched, label: str, belief: float, start_s: float, sensors: tuple[str, ...]) -> list[Event]:
        if label not in self._enabled:
            return []
        times_s, people = (start_s, self._now_s, self._now_s, self._now_s), (one.person,) if one.person else ()
        one.open[label] = Event(
            next(self._ids), "started", "action", label, belief, *times_s, people, one.person, one.wearers, sensors
        )
        return [one.open[label]]

    def _finish(self, one: Watched, label: str, phase: Phase = "ended") -> Event:
        event = one.open.pop(label)
        people = (one.person,) if one.person else event.people
        wearers = tuple(dict.fromkeys(event.wearers + one.wearers))
        return replace(
            event,
            phase=phase,
            end_s=self._now_s,
            stamp_s=self._now_s,
            people=people,
            actor=people[0] if people else None,
            wearers=wearers,
        )


def _gravity(samples: Array) -> Array:
    return unit(samples[..., :3].mean(axis=(0, 1)))
