"""Interactions, composed from single people. The same strike is aimed at someone, or past them."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from har_ros.features.geometry import GROUND, neck, placed, unit
from har_ros.features.sequences import TICK_S
from har_ros.labels import LABELS, LIMBS, ON_FOOT, Label
from har_ros.observations import IDLE, UNKNOWN
from har_ros.skeleton import MIRRORED, WRISTS, length
from har_ros.sources.skeletons import PAIR
from har_ros.teaching.annotation import idle, shows
from har_ros.teaching.example import Example, frame_labels_of
from har_ros.teaching.synthesis import motions
from har_ros.teaching.synthesis.motions import Rng
from har_ros.teaching.synthesis.pairs import PairComposer, apart_m_of
from har_ros.teaching.synthesis.people import PeopleComposer

# From the striking limb to the other's neck. Acted blows stop short, and people keep well clear of real ones.
HIT_GAP_M, MISS_GAP_M = (0.05, 0.55), (1.0, 1.6)
STEPPING_SHARE = 0.5
HANDSHAKE = "handshake"
SHOVES = ("push",)  # these throw the other back; from a blow people may hardly flinch
YIELDING = np.array([1.2, *np.repeat([1.1, 1.0, 0.9, 0.9, 0.7, 0.6], 2)], np.float32)[:, None]  # by joint


class InteractionComposer(PairComposer):
    def __init__(self, people: PeopleComposer, labels: Mapping[str, Label], rng: Rng) -> None:
        """Only the interactions among `labels` are made."""
        super().__init__(people, labels, rng)
        by_aim: dict[str, dict[str, list[Example]]] = defaultdict(lambda: defaultdict(list))
        for example in people.measured:
            if example.annotation.aimed in labels:
                by_aim[example.annotation.aimed][example.dataset].append(example)
        self._strikes = {label: list(by_dataset.values()) for label, by_dataset in by_aim.items()}

    def can_make(self, label: str) -> bool:
        return label in (IDLE, UNKNOWN, HANDSHAKE, *ON_FOOT, *self._strikes)

    def make(self, label: str) -> Example:
        if label == HANDSHAKE:
            return self._handshake()
        if label == UNKNOWN:
            return self._touching()
        if label != IDLE:
            return self._on_foot(label) if label in ON_FOOT else self._strike(label, hits=True)
        return super().make(label)

    def _peaceful(self, chance: float) -> Example:
        if chance < 0.2 and self._strikes:  # in place of touches, which are drawn as unknown
            return self._strike(list(self._strikes)[self._rng.integers(len(self._strikes))], hits=False)
        return super()._peaceful(chance)

    def _strike(self, label: str, hits: bool) -> Example:
        rng, example = self._rng, self._pick(self._strikes[label])
        own = np.flatnonzero(example.frame_labels == example.annotation)
        striker = example.sequence[max(own[0] - 3, 0) : own[-1] + 4].copy()
        start, end = min(int(own[0]), 3), len(striker)
        reaches = (striker["joints"][start:, 0, LIMBS[LABELS[label].actor][-2:]] - neck(striker[:1])) * GROUND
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
        other["joints"] += (back_m * share)[:, None, None, None] * direction * YIELDING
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
            second = motions.seated(second, rng)
            second["joints"][..., 2] -= 0.4
        people = (
            placed(first, heading=rng.normal(0, 0.35)),
            placed(second, neck(second[0, 0]) + (apart_m, 0, 0), rng.normal(np.pi, 0.35)),
        )
        hands = np.mean([neck(one)[:, 0] for one in people], axis=0) - (0, 0, rng.uniform(0.2, 0.45))
        hands = hands + (0, 0, rng.uniform(0, 0.07)) * share**4 * np.sin(2 * np.pi * rng.uniform(1.2, 3) * times_s)
        for poses, side in zip(people, (-1, 1), strict=True):
            wrist = poses["joints"][:, 0, WRISTS[1]]
            motions.reach(poses, 1, wrist + share * (hands + (side * rng.uniform(0.02, 0.1), 0, 0) - wrist))
        return Example.throughout(PAIR, np.concatenate(people, axis=1), shows(HANDSHAKE))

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
            walker["joints"] = walker["joints"][..., MIRRORED, :] if rng.random() < 0.5 else walker["joints"]
        poses = self._together(walker, placed(self._people.bystander(len(walker)), heading=rng.normal(np.pi, 0.3)))
        near = np.flatnonzero(apart_m_of(poses) < near_m + 1.0 + rng.uniform(0, 0.2))
        annotation = shows(label, share=0.8)
        spans = [
            (2, len(poses), idle(label)),
            (max(int(near[0]), 3), min(int(near[-1]) + 1, len(poses) - 2), annotation),
        ]
        return Example(PAIR, poses, annotation, frame_labels_of(len(poses), spans))
