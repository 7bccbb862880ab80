"""Tracked skeletons, which speak of one person or of a pair. A sequence is (T, people) poses."""

import math
from collections.abc import Collection
from typing import Any

import numpy as np

from har_ros.features import falls
from har_ros.features.geometry import GROUND, are_on_one_floor, neck, same_distance
from har_ros.features.inputs import bicubic
from har_ros.features.poses import Poses, pose_of, relevelled
from har_ros.features.sequences import TICK_HZ, blend, last_ticks, median3
from har_ros.features.skeleton import (
    LOOK_BACK_TICKS,
    centred_joints,
    guess_features,
    joined,
    pair_features,
    person_features,
)
from har_ros.observations import CAMERA, Evidence, People
from har_ros.skeleton import Array, length
from har_ros.sources.clock import KEPT_TICKS, MAX_GAP_TICKS, Clock, Feed, Stream
from har_ros.sources.source import SequenceSource, Source
from har_ros.sources.subjects import Subject

PERSON, PAIR = "person", "pair"
Pair = tuple[int, ...]  # two ids, the lower first
MAX_PARTNERS = 2  # in a crowd, only each person's nearest are watched, so that cost grows with people, not pairs
TOGETHER_TICKS = 4
JITTER_M = 0.12


class SkeletonFeed(Feed, dict[int, Poses]):
    """Each person's last (T,) poses, by id. Frames are interpolated onto the ticks, and the camera leads the clock."""

    def __init__(self) -> None:
        self.frame: People | None = None  # the one that the latest poses are from, or the one just after
        self.stream = Stream(leads=True)
        self._last: tuple[People, dict[int, Poses]] | None = None

    def streams(self) -> list[Stream]:
        return [self.stream]

    def add(self, evidence: Evidence, now_s: float, clock: Clock) -> None:
        if not isinstance(evidence, People):
            return
        stream, stamp_s, poses = (
            self.stream,
            evidence.stamp_s,
            {one.id: pose_of(one, evidence) for one in evidence.people},
        )
        reach = math.floor(stamp_s * TICK_HZ + 1e-3)
        if clock.reference is not stream or (self._last and stamp_s < self._last[0].stamp_s):
            if clock.done is not None and abs(reach - clock.done) > MAX_GAP_TICKS:
                clock.restart()
            clock.reference, self._last = stream, None
        if self._last is None or reach - stream.reach > MAX_GAP_TICKS:
            self._last, stream.own_reach = (evidence, poses), reach - 1
        earlier, before = self._last
        before = before if (earlier.axes == evidence.axes).all() else poses
        first = stream.reach if clock.done is None else max(stream.reach, clock.done)
        for tick in range(first + 1, reach + 1):
            share = min(max((tick / TICK_HZ - earlier.stamp_s) / max(stamp_s - earlier.stamp_s, 1e-6), 0), 1)
            stream.ticks[tick] = evidence, {id_: blend(before.get(id_, one), one, share) for id_, one in poses.items()}
        self._last, stream.own_reach = (evidence, poses), reach
        stream.hear(stamp_s, evidence.received_s, now_s)

    def advance(self, tick: int) -> None:
        if tick not in self.stream.ticks:
            self.interrupt()
            return
        frame, poses = self.stream.ticks.pop(tick)
        axes = (self.frame or frame).axes
        earlier = {id_: relevelled(self[id_][1 - KEPT_TICKS :], axes, frame.axes) for id_ in poses if id_ in self}
        self.clear()
        self.update({id_: np.append(earlier[id_], one) if id_ in earlier else one[None] for id_, one in poses.items()})
        self.frame = frame

    def interrupt(self) -> None:
        self.clear()
        self.frame = None

    def window(self, people: tuple[int, ...], count: int) -> Poses:
        """(count, people) poses, going back no further than all of them were in view."""
        shared = min(len(self[person]) for person in people)
        return last_ticks(np.stack([self[person][-shared:] for person in people], axis=1), count)

    def shows(self, people: tuple[int, ...], joints: list[int]) -> bool:
        """Whether any of those joints of any of them was seen in the last second."""
        return any(not np.isnan(self[person]["joints"][-TICK_HZ:, joints]).all() for person in people)

    def has_moved(self, people: tuple[int, ...]) -> bool:
        """Whether any joint of any of them went further than a pose estimator's jitter would take it."""
        [steady] = median3(self.window(people, KEPT_TICKS)["joints"][None])
        return bool((length(np.fmax.reduce(steady) - np.fmin.reduce(steady)) > JITTER_M).any())

    def near_pairs(self, distance_m: float, busy: set[Pair]) -> list[Pair]:
        """Those within `distance_m`, and those in `busy` for as long as both are there."""
        ids = sorted(self)
        pairs = {pair for pair in busy if set(pair) <= set(ids)}
        if len(ids) > 1:
            poses = np.array([self[person][-1] for person in ids])
            first, second = (neck(joints) for joints in same_distance(poses[:, None], poses[None]))
            apart_m = length((first - second) * GROUND) + np.diag([np.inf] * len(ids))
            for own, distances_m in enumerate(apart_m):
                near = (other for other in np.argsort(distances_m)[:MAX_PARTNERS] if distances_m[other] < distance_m)
                beside = (other for other in near if are_on_one_floor(poses[[own, other]]["joints"]))
                pairs |= {(ids[min(own, other)], ids[max(own, other)]) for other in beside}
        return sorted(pair for pair in pairs if pair in busy or self._seen_together(pair))

    def _seen_together(self, pair: Pair) -> bool:
        """Both must have been visible at once, or a newcomer would be paired with a hidden person's last position."""
        shared = min(len(self[person]) for person in pair)
        hidden = np.maximum(*(self[person][-shared:]["hidden"] for person in pair))
        return bool((hidden < 0.5).sum() >= min(shared, TOGETHER_TICKS))


class SkeletonSource(SequenceSource[SkeletonFeed]):
    feed, modality, leads, look_back_ticks = SkeletonFeed, "skeletons", True, LOOK_BACK_TICKS

    def window(self, feed: SkeletonFeed, subject: Subject, wearers: Collection[str], ticks: int) -> Poses:
        return feed.window(subject.people, ticks)

    def measurements(self, sequence: Poses) -> Array:
        return sequence["joints"]

    def tick_features(self, windows: Poses) -> Array:
        return joined([person_features(windows), guess_features(windows)])

    def raw_inputs(self, windows: Poses) -> Array:
        return centred_joints(windows)

    def resampled(self, sequence: Poses, ticks: int) -> Array:
        from scipy.signal import savgol_filter  # slow to load, and no other method needs it

        frames = centred_joints(sequence[None]).reshape(len(sequence), -1)
        frames /= np.linalg.norm(frames, axis=1, keepdims=True) + 1e-6
        return savgol_filter(bicubic(frames, ticks), 5, 2, axis=0).ravel()

    def may_be_fall(self, windows: Poses) -> Array:
        return falls.has_dropped(windows)

    def fall_features(self, windows: Poses) -> Array:
        return falls.descent_features(windows)


class PairSource(SkeletonSource):
    orders = 2
    clip_lateness = 3  # an interaction shows what it is only near its end

    def in_each_order(self, windows: Poses) -> Poses:
        return np.concatenate([windows, windows[:, :, ::-1]])

    def tick_features(self, windows: Poses) -> Array:
        """Those of the first person, then those of both."""
        return joined([person_features(windows), pair_features(windows), guess_features(windows)])


SOURCES: list[Source[Any]] = [SkeletonSource(PERSON, ("person",), CAMERA), PairSource(PAIR, ("pair",), CAMERA)]
SKELETON_SOURCES = (PERSON, PAIR)
