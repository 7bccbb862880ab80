"""Tracked skeletons, which speak of one person or of a pair. A sequence is (T, people) poses."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from har_ros.features import falls
from har_ros.features.geometry import necks_apart_m, share_a_floor
from har_ros.features.inputs import bicubic
from har_ros.features.poses import Poses, from_numbers, numbers_of, poses_of, relevelled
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
TOGETHER_TICKS, RECENT_TICKS = 4, 20
JITTER_M = 0.12


class SkeletonFeed(Feed, dict[int, Poses]):
    """Each person's last (T,) poses, by id. Frames are interpolated onto the ticks, and the camera leads the clock."""

    def __init__(self) -> None:
        self.frame: People | None = None  # the one that the latest poses are from, or the one just after
        self.stream = Stream(leads=True)
        self._last: People | None = None
        self._numbers: dict[int, Array] = {}  # the same poses, since numpy joins plain arrays far sooner than records
        self._moved_ticks: dict[int, int] = {}  # for how long yet the motion that was found stays in their history

    def streams(self) -> list[Stream]:
        return [self.stream]

    def add(self, evidence: Evidence, now_s: float, clock: Clock) -> None:
        if not isinstance(evidence, People):
            return
        stream, stamp_s = self.stream, evidence.stamp_s
        reach = math.floor(stamp_s * TICK_HZ + 1e-3)
        if clock.reference is not stream or (self._last and stamp_s < self._last.stamp_s):
            if clock.done is not None and abs(reach - clock.done) > MAX_GAP_TICKS:
                clock.restart()
            clock.reference, self._last = stream, None
        if self._last is None or reach - stream.reach > MAX_GAP_TICKS:
            self._last, stream.own_reach = evidence, reach - 1
        first = stream.reach if clock.done is None else max(stream.reach, clock.done)
        for tick in range(first + 1, reach + 1):
            stream.ticks[tick] = evidence, _between(self._last, evidence, tick / TICK_HZ)
        self._last, stream.own_reach = evidence, reach
        stream.hear(stamp_s, evidence.received_s, now_s)

    def advance(self, tick: int) -> None:
        if tick not in self.stream.ticks:
            self.interrupt()
            return
        frame, newest = self.stream.ticks.pop(tick)
        earlier = self._numbers
        if self.frame and not np.array_equal(self.frame.axes, frame.axes):
            earlier = {id_: numbers_of(relevelled(poses, self.frame.axes, frame.axes)) for id_, poses in self.items()}
        self._numbers = {
            one.id: np.concatenate([earlier[one.id][1 - KEPT_TICKS :], pose]) if one.id in earlier else pose
            for one, pose in zip(frame.people, newest[:, None], strict=True)
        }
        self.clear()
        self.update({id_: from_numbers(numbers) for id_, numbers in self._numbers.items()})
        self._moved_ticks = {id_: ticks - 1 for id_, ticks in self._moved_ticks.items() if ticks > 1 and id_ in self}
        self.frame = frame

    def interrupt(self) -> None:
        self.clear()
        self.frame, self._numbers, self._moved_ticks = None, {}, {}

    def window(self, people: tuple[int, ...], count: int) -> Poses:
        """(count, people) poses, going back no further than all of them were in view."""
        shared = min(count, *(len(self[person]) for person in people))
        numbers = np.array([self._numbers[person][-shared:] for person in people]).swapaxes(0, 1)
        return from_numbers(numbers if shared == count else last_ticks(numbers, count))

    def shows(self, people: tuple[int, ...], joints: list[int]) -> bool:
        """Whether any of those joints of any of them was seen in the last second."""
        return any(not np.isnan(self[person]["joints"][-TICK_HZ:, joints, 0]).all() for person in people)

    def has_moved(self, people: tuple[int, ...]) -> bool:
        """Whether any joint of any of them went further than a pose estimator's jitter would take it."""
        return any(map(self._has_moved, people))

    def near_pairs(self, distance_m: float, busy: set[Pair]) -> list[Pair]:
        """Those within `distance_m`, and those in `busy` for as long as both are there."""
        ids = sorted(self)
        pairs = {pair for pair in busy if pair[0] in self and pair[1] in self}
        if len(ids) > 1:
            poses = from_numbers(np.array([self._numbers[person][-1] for person in ids]))
            apart_m = necks_apart_m(poses) + np.diag([np.inf] * len(ids))
            is_beside = ((apart_m < distance_m) & share_a_floor(poses["joints"])).tolist()
            nearest = enumerate(np.argsort(apart_m)[:, :MAX_PARTNERS].tolist())
            near = {
                (ids[min(own, other)], ids[max(own, other)])
                for own, others in nearest
                for other in others
                if is_beside[own][other]
            }
            pairs |= set(filter(self._seen_together, near))
        return sorted(pairs)

    def _has_moved(self, person: int) -> bool:
        for ticks in () if person in self._moved_ticks else (RECENT_TICKS, KEPT_TICKS):
            [steady] = median3(self.window((person,), ticks)["joints"][None])
            if (length(np.fmax.reduce(steady) - np.fmin.reduce(steady)) > JITTER_M).any():
                self._moved_ticks[person] = KEPT_TICKS + 1 - ticks
                break
        return person in self._moved_ticks

    def _seen_together(self, pair: Pair) -> bool:
        """Both must have been visible at once, or a newcomer would be paired with a hidden person's last position."""
        shared = min(len(self[person]) for person in pair)
        hidden = np.maximum(*(self[person]["hidden"][-shared:] for person in pair))
        return bool(np.count_nonzero(hidden < 0.5) >= min(shared, TOGETHER_TICKS))


def _between(earlier: People, later: People, stamp_s: float) -> Array:
    """The numbers of the poses of `later`'s people, at a moment between the two frames."""
    poses = numbers_of(poses_of(later))
    share = min(max((stamp_s - earlier.stamp_s) / max(later.stamp_s - earlier.stamp_s, 1e-6), 0), 1)
    if share > 0.999 or not np.array_equal(earlier.axes, later.axes):
        return poses
    before = dict(zip((one.id for one in earlier.people), numbers_of(poses_of(earlier)), strict=True))
    return blend(
        np.reshape([before.get(one.id, own) for one, own in zip(later.people, poses, strict=True)], poses.shape),
        poses,
        share,
    )


class SkeletonSource(SequenceSource[SkeletonFeed]):
    feed, modality, leads, look_back_ticks = SkeletonFeed, "skeletons", True, LOOK_BACK_TICKS

    def window(self, feed: SkeletonFeed, subject: Subject, wearers: Collection[str], ticks: int) -> Poses:
        return feed.window(subject.people, ticks)

    def stacked(self, windows: Sequence[Poses]) -> Poses:
        return from_numbers(np.array(list(map(numbers_of, windows))))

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
        return from_numbers(np.concatenate([numbers_of(windows), numbers_of(windows)[:, :, ::-1]]))

    def tick_features(self, windows: Poses) -> Array:
        """Those of the first person, then those of both."""
        return joined([person_features(windows), pair_features(windows), guess_features(windows)])


SOURCES: list[Source[Any]] = [SkeletonSource(PERSON, ("person",), CAMERA), PairSource(PAIR, ("pair",), CAMERA)]
SKELETON_SOURCES = (PERSON, PAIR)
