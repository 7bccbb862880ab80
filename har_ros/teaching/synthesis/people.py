"""New examples of one person: synthetic idling, and one person's real gesture on another's real body."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from har_ros.features.geometry import facing, in_axes, neck, placed, unit
from har_ros.features.sequences import TICK_HZ
from har_ros.observations import IDLE, UNKNOWN
from har_ros.skeleton import ANKLES, ELBOWS, HIPS, KNEES, MIRRORED, SHOULDERS, WRISTS, Array, centre, length
from har_ros.sources.skeletons import PERSON
from har_ros.teaching.annotation import idle, shows
from har_ros.teaching.example import Example
from har_ros.teaching.synthesis import motions
from har_ros.teaching.synthesis.gestures import HANDLING, gesture
from har_ros.teaching.synthesis.motions import Rng

TICKS = 60
ON_THE_SPOT_SHARE = 0.3
HANDLING_SHARE = 0.4
GAITS_M_S = {"walk": (0.35, 1.5), "jog": (1.9, 3.0)}


class PeopleComposer:
    def __init__(self, examples: list[Example], classes: Collection[str], rng: Rng) -> None:
        """`examples` begin at the origin, facing along x. `classes` are those that are being learned."""
        self._rng, self._classes = rng, classes
        self.measured = [one for one in examples if one.source == PERSON and not one.sequence["no_depth"].any()]
        whole = [one for one in self.measured if not np.isnan(one.sequence["joints"]).any()]
        self._poses = [motions.POSE_AT_EASE]
        self._poses += [pose for one in whole if _is_at_ease(pose := placed(one.sequence[-1:])[0, 0])]
        still = [one for one in whole if one.label == IDLE and UNKNOWN not in one.annotation.also and _stays(one)]
        self._idlers = [one.sequence for one in still if len(one.sequence) > 10]
        self._standers = [poses for poses in self._idlers if _is_standing(poses[0, 0])]

    def can_make(self, label: str) -> bool:
        return label == IDLE

    def make(self, label: str) -> Example:
        rng, pose = self._rng, self.pose()
        if rng.random() < HANDLING_SHARE:
            return Example.throughout(PERSON, gesture(pose, HANDLING[rng.integers(len(HANDLING))], rng), idle())
        if (chance := rng.random()) < 0.15:
            return Example.throughout(PERSON, motions.turn_about(pose, rng), idle("walk"))
        if chance < 0.3 and "walk" not in self._classes:
            return Example.throughout(PERSON, self._gait("walk"), idle())
        return Example.throughout(PERSON, motions.fidget(pose, TICKS, rng), idle("drink", "phone"))

    def pose(self) -> Array:
        """Of someone real who stands at ease."""
        return self._poses[self._rng.integers(len(self._poses))]

    def bystander(self, ticks: int, may_sit: bool = False) -> Array:
        """Someone's real idling, played to and fro for as long as is needed."""
        rng, choices = self._rng, self._idlers if may_sit else self._standers
        if not choices or rng.random() < 0.3:
            return motions.fidget(self.pose(), ticks, rng)
        poses = choices[rng.integers(len(choices))]
        last = len(poses) - 1
        return placed(poses[last - np.abs((rng.integers(2 * last) + np.arange(ticks)) % (2 * last) - last)])

    def on_another_body(self, example: Example, may_walk: bool = True) -> Example:
        """What the arms do, by someone else who stands, sits or walks. An example that needs its legs is left alone."""
        rng, poses = self._rng, example.sequence
        if poses["no_depth"].any() or not _stays(example) or not (sides := _busy_arms(poses)):
            return example
        if (chance := rng.random()) < 0.25 and may_walk and "walk" in self._classes and not example.keeps_view:
            speed_m_s = rng.uniform(0.4, 1.2)
            host = motions.stroll(self.pose(), speed_m_s * len(poses) / TICK_HZ, speed_m_s, rng, 0.3)[4:]
            walking = {one: replace(one, also=(*one.also, "walk")) for one in set(example.frame_labels)}
            if rng.random() < 0.4:  # an annotation insists on one label, so these insist on the walk
                walking = dict.fromkeys(walking, shows("walk", also=example.annotation.loosened().also))
            frame_labels = np.array([walking[one] for one in example.frame_labels])
            example = replace(example, frame_labels=frame_labels, annotation=frame_labels[len(poses) // 2])
        else:
            host = self.bystander(len(poses), may_sit=True)
            host = motions.seated(host, rng) if chance < 0.45 and _is_standing(host[0, 0]) else host
        grafted = poses.copy()
        grafted["joints"] = host[: len(poses)]["joints"]
        size = length(centre(grafted["joints"][0, 0], HIPS)) / length(
            neck(poses[0, 0]) - centre(poses["joints"][0, 0], HIPS)
        )
        own, other = (
            unit(facing(poses["joints"][:, 0]).mean(axis=0)),
            unit(facing(grafted["joints"][:, 0]))[:, None] * (1, -1, 1),
        )
        for side in sides:
            arm = poses["joints"][:, 0, [ELBOWS[side], WRISTS[side]]] - poses["joints"][:, 0, [SHOULDERS[side]]]
            arm = in_axes(in_axes(arm, own), other) * np.nan_to_num(size, nan=1).clip(0.9, 1.2)
            grafted["joints"][:, 0, [ELBOWS[side], WRISTS[side]]] = grafted["joints"][:, 0, [SHOULDERS[side]]] + arm
        return replace(example, sequence=grafted)

    def _gait(self, label: str) -> Array:
        rng = self._rng
        speed_m_s = rng.uniform(*GAITS_M_S[label])
        distance_m = speed_m_s * rng.uniform(1.0, 4.5)
        if label in self._classes and rng.random() < ON_THE_SPOT_SHARE:
            return motions.stroll(self.pose(), distance_m, speed_m_s, rng, on_the_spot=True)
        poses = motions.stroll(self.pose(), distance_m, speed_m_s, rng, rng.uniform(0, 1.6))
        turned_away = motions.wander(rng, len(poses), (), 2.0) > 0.6  # body trackers then swap left and right
        poses["joints"][turned_away] = poses["joints"][turned_away][..., MIRRORED, :]
        return poses


def _is_standing(pose: Array) -> bool:
    hips, knees = (centre(pose["joints"], which) for which in (HIPS, KNEES))
    return bool(min(unit(neck(pose) - hips)[2], unit(hips - knees)[2]) > 0.9)


def _is_at_ease(pose: Array) -> bool:
    return _is_standing(pose) and bool(unit(pose["joints"][WRISTS] - pose["joints"][SHOULDERS])[:, 2].max() < -0.85)


def _stays(example: Example) -> bool:
    """Whether trunk and feet keep about still."""
    spans_m = length(np.ptp(example.sequence["joints"][:, 0, SHOULDERS + ANKLES], axis=0))
    return bool(spans_m[:2].mean() < 0.25 and not spans_m[2:].min() > 0.2)


def _busy_arms(poses: Array) -> list[int]:
    """The sides whose hands get well away from where they end."""
    hands = poses["joints"][len(poses) // 4 :, 0, WRISTS] - neck(poses[len(poses) // 4 :])
    away_m = np.fmax.reduce(length(hands - hands[-1]), initial=0)
    return [side for side in (0, 1) if away_m[side] > max(0.35 * away_m.max(), 0.15) and away_m.max() > 0.3]
