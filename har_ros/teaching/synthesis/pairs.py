"""Two people who do nothing to each other, composed from single ones: they talk, pass by, or are busy."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from har_ros.features.geometry import GROUND, neck, placed
from har_ros.features.sequences import last_ticks
from har_ros.labels import LABELS, ON_FOOT, Label
from har_ros.observations import IDLE
from har_ros.skeleton import WRISTS, Array, length
from har_ros.sources.skeletons import PAIR, PERSON
from har_ros.teaching.annotation import idle, other_motion
from har_ros.teaching.example import Example
from har_ros.teaching.synthesis import motions
from har_ros.teaching.synthesis.gestures import TALKING, flail, gesture
from har_ros.teaching.synthesis.motions import Rng
from har_ros.teaching.synthesis.people import TICKS, PeopleComposer


class PairComposer:
    def __init__(self, people: PeopleComposer, labels: Mapping[str, Label], rng: Rng) -> None:
        self._people, self._rng = people, rng
        by_label: dict[str, list[Example]] = defaultdict(list)
        for example in people.measured:
            if not example.annotation.aimed and example.label != IDLE:
                by_label[example.label].append(example)
        self._solos = list(by_label.values())
        self._gestures = [own for label, own in by_label.items() if label in LABELS and LABELS[label].needs == "hands"]

    def can_make(self, label: str) -> bool:
        return label == IDLE

    def make(self, label: str) -> Example:
        return self._peaceful(self._rng.random())

    def _peaceful(self, chance: float) -> Example:
        if chance < 0.26:
            return self._touching() if chance < 0.2 else self._side_by_side()
        return self._talking() if chance < 0.5 else self._busy() if chance < 0.78 else self._passing()

    def _pick(self, groups: list[list[Example]]) -> Example:
        group = groups[self._rng.integers(len(groups))]
        return group[self._rng.integers(len(group))]

    def _touching(self) -> Example:
        """One steps up and lays a hand on the other's shoulder or arm. Only its pace tells it from a blow."""
        rng = self._rng
        share = motions.there_and_back(rng.uniform(0.6, 1.3), rng.uniform(0.1, 2), rng.uniform(0.5, 1.3))[:, None]
        apart_m, side = rng.uniform(0.55, 1.2), int(rng.integers(2))
        toucher = placed(self._people.bystander(len(share)), heading=rng.normal(0, 0.5))
        other = placed(self._people.bystander(len(share)), (apart_m, 0, 0), rng.normal(np.pi, 0.9))
        come = np.maximum.accumulate(share) if rng.random() < 0.5 else share
        motions.step(toucher, come * (max(apart_m - rng.uniform(0.45, 0.7), 0), 0, 0), side)
        wrist = toucher["joints"][:, 0, WRISTS[side]]
        spot = neck(other)[:, 0] + rng.uniform((-0.25, -0.25, -0.3), (0.05, 0.25, 0.12))
        motions.reach(toucher, side, wrist + share * (spot - wrist) + 0.15 * np.sin(np.pi * share) * (0, 0, 1))
        return Example.throughout(PAIR, self._together(toucher, other), other_motion(*ON_FOOT))

    def _side_by_side(self) -> Example:
        """Both face one way, and one gestures. Without depth, their hands seem to meet."""
        rng = self._rng
        first = self._pick(self._gestures).sequence if self._gestures else flail(self._people.pose(), rng)
        beside_m = rng.uniform(0.5, 1.2) * rng.choice([-1, 1])
        second = placed(self._people.bystander(len(first)), (rng.normal(0, 0.15), beside_m, 0), rng.normal(0, 0.2))
        return self._idle(placed(first), second)

    def _talking(self) -> Example:
        """One talks with their hands, on a real idling body, while the other listens or folds their arms."""
        rng, people = self._rng, self._people
        pose = people.pose()
        talk = np.concatenate([gesture(pose, TALKING[rng.integers(len(TALKING))], rng) for _ in range(2)])
        talker = people.on_another_body(Example.throughout(PERSON, talk, idle()), may_walk=False).sequence
        reach_m = np.fmax.reduce((talk["joints"][:, 0, WRISTS, 0] - neck(talk)[..., 0]).ravel())
        apart_m = max(rng.uniform(0.6, 1.3), reach_m + 0.2)
        listener = placed(people.bystander(len(talk)), (apart_m, 0, 0), rng.normal(np.pi, 0.4))
        return self._idle(placed(talker, heading=rng.normal(0, 0.4)), listener)

    def _busy(self) -> Example:
        """One who is busy with something else. Only a gesture may be made within the other's reach."""
        rng, people = self._rng, self._people
        chance, apart_m, heading = rng.random(), rng.uniform(0.95, 2.3), rng.normal(0, 0.4)
        if chance < 0.15:
            first, apart_m = flail(people.pose(), rng), rng.uniform(0.95, 1.6)
        elif chance < 0.4 and self._gestures:
            first = self._pick(self._gestures).sequence
        elif chance < 0.75:
            first = self._pick(self._solos).sequence if self._solos else flail(people.pose(), rng)
            apart_m, heading = rng.uniform((1.8, -0.5), (2.6, 0.5)) if chance < 0.55 else (apart_m, rng.uniform(1.2, 5))
        else:
            first, apart_m, heading = people.bystander(TICKS, may_sit=True), rng.uniform(0.55, 2), rng.normal(0, 1)
        second = (
            self._pick(self._gestures).sequence if self._gestures and rng.random() < 0.15 and apart_m > 1.4 else None
        )
        second = people.bystander(len(first), may_sit=True) if second is None else second
        facing_rad = rng.normal(np.pi, 0.3 if rng.random() < 0.6 else 2)
        return self._idle(placed(first, heading=heading), placed(second, (apart_m, 0, 0), facing_rad))

    def _passing(self) -> Example:
        """One who passes someone who stands, comes the other way, or goes the same way."""
        rng = self._rng
        beside_m, run_up_m = rng.uniform(0.55, 1.6) * (1 if rng.random() < 0.5 else -1), rng.uniform(1.2, 3)
        if (chance := rng.random()) < 0.55:
            other = placed(self._people.bystander(TICKS), heading=rng.uniform(-np.pi, np.pi))
        elif chance < 0.85:
            other = placed(self._walk(2 * run_up_m), (run_up_m, 0, 0), np.pi)
        else:
            other = placed(self._walk(2 * run_up_m), (rng.uniform(-1, 1) - run_up_m, 0, 0))
        walker = placed(self._walk(run_up_m + rng.uniform(1, 3)), (-run_up_m, beside_m, 0))
        return Example.throughout(PAIR, self._together(walker, other), idle())

    def _walk(self, distance_m: float) -> Array:
        return motions.stroll(self._people.pose(), distance_m, self._rng.uniform(0.5, 1.5), self._rng)

    def _idle(self, first: Array, second: Array) -> Example:
        poses = self._together(first, second)
        return Example.throughout(PAIR, poses, idle(*ON_FOOT) if np.ptp(apart_m_of(poses)) > 0.5 else idle())

    def _together(self, first: Array, second: Array) -> Array:
        """Whoever ends first holds their last pose. They differ in height as people do."""
        ticks = max(len(first), len(second))
        poses = np.concatenate([last_ticks(one[::-1], ticks)[::-1] for one in (first, second)], axis=1)
        poses["joints"][:, 1, :, 2] += self._rng.normal(0, 0.08)
        return poses


def apart_m_of(poses: Array) -> Array:
    necks = neck(poses)
    return length((necks[:, 0] - necks[:, 1]) * GROUND)
