"""New examples of two people, composed from single ones. The same motion is aimed at someone, or past them."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from har_ros.features.geometry import GROUND, neck, placed, unit
from har_ros.features.sequences import JOINTS, PAIR, PERSON, TICK_S, last_ticks
from har_ros.labels import LABELS, LIMBS, ON_FOOT, Label
from har_ros.observations import IDLE
from har_ros.skeleton import MIRRORED, WRISTS, Array, length
from har_ros.teaching.annotation import idle, shows
from har_ros.teaching.example import Example, frame_labels_of
from har_ros.teaching.synthesis import motions
from har_ros.teaching.synthesis.gestures import TALKING, flail, gesture
from har_ros.teaching.synthesis.motions import Rng
from har_ros.teaching.synthesis.people import TICKS, PeopleComposer

# From the striking limb to the other's neck. Acted blows stop short, and people keep well clear of real ones.
HIT_GAP_M, MISS_GAP_M = (0.05, 0.55), (1.0, 1.6)
STEPPING_SHARE = 0.5
HANDSHAKE = "handshake"
SHOVES = ("push",)  # these throw the other back; from a blow people may hardly flinch
YIELDING = np.array([1.2, *np.repeat([1.1, 1.0, 0.9, 0.9, 0.7, 0.6], 2)], np.float32)[:, None]  # by joint


class PairComposer:
    def __init__(self, people: PeopleComposer, labels: Mapping[str, Label], rng: Rng) -> None:
        """Only the interactions among `labels` are made."""
        self._people, self._rng = people, rng
        by_aim: dict[str, dict[str, list[Example]]] = defaultdict(lambda: defaultdict(list))
        by_label: dict[str, list[Example]] = defaultdict(list)
        for example in people.measured:
            if example.annotation.aimed in labels:
                by_aim[example.annotation.aimed][example.dataset].append(example)
            elif not example.annotation.aimed and example.label != IDLE:
                by_label[example.label].append(example)
        self._strikes = {label: list(by_dataset.values()) for label, by_dataset in by_aim.items()}
        self._solos = list(by_label.values())
        self._gestures = [own for label, own in by_label.items() if label in LABELS and LABELS[label].needs == "hands"]

    def can_make(self, label: str) -> bool:
        return label in (IDLE, HANDSHAKE, *ON_FOOT, *self._strikes)

    def make(self, label: str) -> Example:
        if label == HANDSHAKE:
            return self._handshake()
        if label != IDLE:
            return self._on_foot(label) if label in ON_FOOT else self._strike(label, hits=True)
        if (chance := self._rng.random()) < 0.2 and self._strikes:
            return self._strike(list(self._strikes)[self._rng.integers(len(self._strikes))], hits=False)
        if chance < 0.34:
            return self._touching()
        return self._talking() if chance < 0.54 else self._busy() if chance < 0.78 else self._passing()

    def _pick(self, groups: list[list[Example]]) -> Example:
        group = groups[self._rng.integers(len(groups))]
        return group[self._rng.integers(len(group))]

    def _strike(self, label: str, hits: bool) -> Example:
        rng, example = self._rng, self._pick(self._strikes[label])
        own = np.flatnonzero(example.frame_labels == example.annotation)
        striker = example.sequence[max(own[0] - 3, 0) : own[-1] + 4].copy()
        start, end = min(own[0], 3), len(striker)
        reaches = (striker[start:, 0, LIMBS[LABELS[label].actor][-2:]] - neck(striker[:1])) * GROUND
        peak, limb = np.unravel_index(np.nan_to_num(length(reaches)).argmax(), reaches.shape[:2])
        reach, peak = np.nan_to_num(reaches[peak, limb]), start + peak
        heading = np.arctan2(reach[1], reach[0]) + rng.normal(0, 0.12)
        if LABELS[label].actor == "hands" and rng.random() < STEPPING_SHARE:
            travel = unit(reach) * rng.uniform(0.1, 0.5)
            shares = np.interp(
                np.arange(end), [peak - rng.uniform(3, 8), peak, peak + 3, peak + 12], [0, 1, 1, rng.random()]
            )
            motions.step(striker, shares[:, None] * travel, int(rng.integers(2)))
            reach = reach + travel
        distance_m = max(length(reach) + rng.uniform(*HIT_GAP_M), 0.65)
        if not hits and rng.random() < 0.5:
            distance_m = length(reach) + rng.uniform(*MISS_GAP_M)
        elif not hits:
            heading += rng.uniform(1.1, 2 * np.pi - 1.1)
        direction = np.array([np.cos(heading), np.sin(heading), 0])
        facing_rad = heading + np.pi + rng.normal(0, 0.3 if rng.random() < 0.8 else 2)
        other = placed(self._people.bystander(end + 6), neck(striker[0, 0]) + distance_m * direction, facing_rad)
        if not hits:
            return self._idle(striker, other)
        back_m = rng.uniform(0, 0.8) if label in SHOVES else max(rng.uniform(-0.3, 0.35), 0)
        share = 1 - np.exp(-np.maximum(np.arange(len(other)) - peak + 1, 0) / rng.uniform(2, 5))
        other[JOINTS] += (back_m * share)[:, None, None, None] * direction * YIELDING
        annotation = shows(label, share=0.55)
        spans = [(0, len(other), idle(label, *ON_FOOT)), (start, end, annotation)]
        return Example(PAIR, self._together(striker, other), annotation, frame_labels_of(len(other), spans))

    def _handshake(self) -> Example:
        """Two real idlers, of whom one may sit, whose right hands meet and stay together."""
        rng = self._rng
        share = motions.there_and_back(rng.uniform(0.5, 1), rng.uniform(1.3, 4), rng.uniform(0.5, 1))[:, None]
        apart_m, times_s = rng.uniform(0.6, 1.05), np.arange(len(share))[:, None] * TICK_S
        first, second = (self._people.bystander(len(share)) for _ in range(2))
        if rng.random() < 0.15:
            second = motions.seated(second, rng) - np.array([0, 0, 0.4], np.float32) * (np.arange(15) < 13)[:, None]
        people = (
            placed(first, heading=rng.normal(0, 0.35)),
            placed(second, neck(second[0, 0]) + (apart_m, 0, 0), rng.normal(np.pi, 0.35)),
        )
        hands = np.mean([neck(one)[:, 0] for one in people], axis=0) - (0, 0, rng.uniform(0.2, 0.45))
        hands = hands + (0, 0, rng.uniform(0, 0.07)) * share**4 * np.sin(2 * np.pi * rng.uniform(1.2, 3) * times_s)
        for poses, side in zip(people, (-1, 1), strict=True):
            wrist = poses[:, 0, WRISTS[1]]
            motions.reach(poses, 1, wrist + share * (hands + (side * rng.uniform(0.02, 0.1), 0, 0) - wrist))
        return Example.throughout(PAIR, np.concatenate(people, axis=1), shows(HANDSHAKE))

    def _touching(self) -> Example:
        """One steps up and lays a hand on the other's shoulder or arm. Only its pace tells it from a blow."""
        rng = self._rng
        share = motions.there_and_back(rng.uniform(0.6, 1.3), rng.uniform(0.1, 2), rng.uniform(0.5, 1.3))[:, None]
        apart_m, side = rng.uniform(0.55, 1.2), int(rng.integers(2))
        toucher = placed(self._people.bystander(len(share)), heading=rng.normal(0, 0.5))
        other = placed(self._people.bystander(len(share)), (apart_m, 0, 0), rng.normal(np.pi, 0.9))
        come = np.maximum.accumulate(share) if rng.random() < 0.5 else share
        motions.step(toucher, come * (max(apart_m - rng.uniform(0.45, 0.7), 0), 0, 0), side)
        wrist = toucher[:, 0, WRISTS[side]]
        spot = neck(other)[:, 0] + rng.uniform((-0.25, -0.25, -0.3), (0.05, 0.25, 0.12))
        motions.reach(toucher, side, wrist + share * (spot - wrist) + 0.15 * np.sin(np.pi * share) * (0, 0, 1))
        return self._idle(toucher, other)

    def _talking(self) -> Example:
        """One talks with their hands, on a real idling body, while the other listens or folds their arms."""
        rng, people = self._rng, self._people
        pose = people.pose()
        talk = np.concatenate([gesture(pose, TALKING[rng.integers(len(TALKING))], rng) for _ in range(2)])
        talker = people.on_another_body(Example.throughout(PERSON, talk, idle()), may_walk=False).sequence
        reach_m = np.fmax.reduce((talk[:, 0, WRISTS, 0] - neck(talk)[..., 0]).ravel())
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

    def _on_foot(self, label: str) -> Example:
        """Only the metre nearest the partner surely counts."""
        rng = self._rng
        near_m, walk_m = rng.uniform(0.45, 0.9), rng.uniform(0.7, 2.5)
        if label == ON_FOOT[0]:
            walker = placed(self._walk(walk_m), (-walk_m - near_m, rng.normal(0, 0.08), 0))
        elif rng.random() < 0.4:  # backwards
            walker = placed(self._walk(walk_m)[::-1], (-near_m, 0, 0), rng.normal(0, 0.2))
        else:
            walker = placed(self._walk(walk_m), (-near_m, 0, 0), rng.normal(np.pi, 0.3))
            walker[JOINTS] = walker[..., MIRRORED, :] if rng.random() < 0.5 else walker[JOINTS]
        poses = self._together(walker, placed(self._people.bystander(len(walker)), heading=rng.normal(np.pi, 0.3)))
        near = np.flatnonzero(_apart_m(poses) < near_m + 1.0 + rng.uniform(0, 0.2))
        annotation = shows(label, share=0.8)
        spans = [(2, len(poses), idle(label)), (max(near[0], 3), min(near[-1] + 1, len(poses) - 2), annotation)]
        return Example(PAIR, poses, annotation, frame_labels_of(len(poses), spans))

    def _walk(self, distance_m: float) -> Array:
        return motions.stroll(self._people.pose(), distance_m, self._rng.uniform(0.5, 1.5), self._rng)

    def _idle(self, first: Array, second: Array) -> Example:
        poses = self._together(first, second)
        return Example.throughout(PAIR, poses, idle(*ON_FOOT) if np.ptp(_apart_m(poses)) > 0.5 else idle())

    def _together(self, first: Array, second: Array) -> Array:
        """Whoever ends first holds their last pose. They differ in height as people do."""
        ticks = max(len(first), len(second))
        poses = np.concatenate([last_ticks(one[::-1], ticks)[::-1] for one in (first, second)], axis=1)
        poses[:, 1, :13, 2] += self._rng.normal(0, 0.08)
        return poses


def _apart_m(poses: Array) -> Array:
    necks = neck(poses)
    return length((necks[:, 0] - necks[:, 1]) * GROUND)
