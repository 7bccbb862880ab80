"""A clip as the experts see it: sent through the same perception and tick clock as live data."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from har_ros.features.alignment import Aligner, Tick
from har_ros.features.appearance import AppearanceFrame, appearance_window
from har_ros.features.geometry import neck
from har_ros.features.sequences import APPEARANCE, HIDDEN, JOINTS, SCENE, TICK_HZ, relevelled
from har_ros.lab.datasets.clip import Clip
from har_ros.observations import IMU_RATE_HZ, Evidence, ImuSample, Thumbnail
from har_ros.pipeline import Input, Perception
from har_ros.settings import Settings
from har_ros.skeleton import Array, length

LEAD_IN_S = 0.3  # a clip's first frame is shown this much early, so that tracks are confirmed by then
LEAD_IN_SAMPLES = 6  # likewise, for a wearable's first and last window


@dataclass(frozen=True)
class Tracklet:
    """Consecutive ticks of the same people, or of one wearable."""

    first: int  # tick
    sequence: Array  # (T, people, 15, 3) or (T, 5, 6)

    def tick_of(self, time_s: float) -> int:
        return min(max(round(time_s * TICK_HZ) - self.first, 0), len(self.sequence))

    def between(self, start_s: float, end_s: float) -> Array:
        return self.sequence[self.tick_of(start_s) : self.tick_of(end_s)]


@dataclass(frozen=True)
class TrackedClip:
    clip: Clip  # without its frames
    people: dict[int, Tracklet]
    wearables: dict[str, Tracklet]  # by placement
    appearances: list[AppearanceFrame]

    @classmethod
    def of(cls, clip: Clip) -> "TrackedClip":
        perception, inputs = Perception(Settings()), sorted(_inputs(clip), key=lambda one: one.received_s)
        return cls.of_evidence(clip, (one for sensed in inputs for one in perception.update(sensed)))

    @classmethod
    def of_evidence(cls, clip: Clip, evidence: Iterable[Evidence]) -> "TrackedClip":
        people: dict[int, dict[int, Array]] = {}
        wearables: dict[str, dict[int, Array]] = {}
        appearances, ticks = [], list(_ticks(evidence))
        # Which way is up may be found only some way in.
        axes = next((tick.frame.axes for tick in ticks[::-1] if tick.frame), np.eye(3))
        for tick in ticks:
            appearances += tick.appearances
            if (number := round(tick.stamp_s * TICK_HZ)) >= 0:
                for person, pose in tick.people.items():
                    assert tick.frame is not None
                    people.setdefault(person, {})[number] = relevelled(pose, tick.frame.axes, axes)[None]
                for (_, placement), samples in tick.wearables.items():
                    wearables.setdefault(placement, {})[number] = samples[-1]
        return cls(
            replace(clip, frames=[], appearances=()),
            {person: _tracklet(poses) for person, poses in people.items()},
            {placement: _tracklet(samples) for placement, samples in wearables.items()},
            appearances,
        )

    def together(self, ids: Iterable[int]) -> Tracklet | None:
        """The ticks at which all of `ids` were tracked."""
        tracklets = [self.people[person] for person in ids]
        first = max(one.first for one in tracklets)
        end = min(one.first + len(one.sequence) for one in tracklets)
        if end - first < 3:
            return None
        shared = [one.sequence[first - one.first : end - one.first] for one in tracklets]
        return Tracklet(first, np.concatenate(shared, axis=1))

    def main_ids(self, count: int) -> tuple[int, ...]:
        """The person or pair that a clip is about: seen the longest, most wholly and, for a pair, closest."""
        scores: Counter[tuple[int, ...]] = Counter()
        for ids in combinations(self.people, count):
            if tracklet := self.together(ids):
                poses, necks = tracklet.sequence, neck(tracklet.sequence)
                seen = (~np.isnan(poses[JOINTS][..., 0])).mean(axis=2) * (1 - 0.5 * poses[HIDDEN])
                scores[ids] = seen.prod(axis=1).sum() / (1 + 0.5 * length(necks[:, 0] - necks[:, -1]).min())
        return scores.most_common(1)[0][0] if scores else ()

    def main(self, count: int) -> Tracklet | None:
        return self.together(ids) if (ids := self.main_ids(count)) else None

    def appearance_windows(self, source: str) -> tuple[Array, Array]:
        """The ticks at which the main pair's appearance, or the scene's, was described, and a window for each."""
        ids = self.main_ids(2) if source == APPEARANCE else ()
        frames = (frame.appearance for frame in self.appearances)
        found = {
            round(one.stamp_s * TICK_HZ): window
            for one in (frames if ids or source == SCENE else ())
            if one.has_skeletons == bool(ids) and (window := appearance_window(self.appearances, ids, one.stamp_s))
        }
        return np.array(list(found), int), np.array(list(found.values()), object)


def _inputs(clip: Clip) -> Iterator[Input]:
    yield from clip.appearances
    for frame in clip.frames[:1]:
        yield from (replace(frame, stamp_s=s, received_s=s) for s in np.arange(-LEAD_IN_S, -0.01, 0.1))
    yield from clip.frames
    if clip.imu is not None:
        for index in range(-LEAD_IN_SAMPLES, len(clip.imu) + LEAD_IN_SAMPLES):
            stamp_s, reading = index / IMU_RATE_HZ, clip.imu[min(max(index, 0), len(clip.imu) - 1)]
            yield ImuSample(stamp_s, stamp_s, "wearer", clip.placement, reading)


def _ticks(evidence: Iterable[Evidence]) -> Iterator[Tick]:
    aligner = Aligner(Settings().recognizer.sensor_timeout_s)
    for one in evidence:
        if not isinstance(one, Thumbnail):
            aligner.add(one, one.received_s)
        yield from aligner.take(one.received_s)
    yield from aligner.take(math.inf)


def _tracklet(by_tick: dict[int, Array]) -> Tracklet:
    """A missing tick repeats the one before."""
    numbers = np.array(sorted(by_tick))
    held = numbers[np.searchsorted(numbers, np.arange(numbers[0], numbers[-1] + 1), "right") - 1]
    return Tracklet(int(numbers[0]), np.array([by_tick[number] for number in held.tolist()]))
