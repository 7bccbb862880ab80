"""Send a clip through the tracker, the IMU windows and the tick clock that live data goes through."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from har_ros.datasets.clip import Clip
from har_ros.faults import Faults
from har_ros.inertial.windows import ImuWindower
from har_ros.observations import IMU_RATE_HZ, Evidence, ImuSample
from har_ros.recognition.alignment import Aligner, Tick
from har_ros.recognition.glimpse import APPEARANCE, SCENE, Look, glimpse_of
from har_ros.recognition.motion import HIDDEN, JOINTS, TICK_HZ
from har_ros.settings import Settings
from har_ros.skeleton import SHOULDERS, Array, centre, length
from har_ros.tracking.tracker import Tracker

LEAD_IN_S = 0.3  # a clip's first frame is shown this much early, so that tracks are confirmed by then


@dataclass(frozen=True)
class Stretch:
    """Consecutive ticks of the same people, or of one wearable."""

    first: int  # tick
    rows: Array  # (T, people, 15, 3) or (T, 5, 6)

    def tick_of(self, time_s: float) -> int:
        return min(max(round(time_s * TICK_HZ) - self.first, 0), len(self.rows))


@dataclass(frozen=True)
class Tracked:
    clip: Clip
    people: dict[int, Stretch]
    bands: dict[str, Stretch]  # by placement
    looks: list[Look]

    @classmethod
    def of(cls, clip: Clip) -> "Tracked":
        return cls.from_observations(clip, sorted(_observations(clip), key=lambda one: one.received_s))

    @classmethod
    def from_observations(cls, clip: Clip, observations: Iterable[Evidence]) -> "Tracked":
        people: dict[int, dict[int, Array]] = {}
        bands: dict[str, dict[int, Array]] = {}
        looks = []
        for tick in _ticks(observations):
            looks += tick.looks
            if (number := round(tick.stamp_s * TICK_HZ)) >= 0:
                for person, row in tick.people.items():
                    people.setdefault(person, {})[number] = row[None]
                for (_, placement), samples in tick.bands.items():
                    bands.setdefault(placement, {})[number] = samples
        return cls(
            replace(clip, frames=[], appearances=()),
            {person: _stretch(rows) for person, rows in people.items()},
            {placement: _stretch(rows) for placement, rows in bands.items()},
            looks,
        )

    def together(self, ids: Iterable[int]) -> Stretch | None:
        """The ticks at which all of `ids` were tracked."""
        stretches = [self.people[person] for person in ids]
        first = max(one.first for one in stretches)
        end = min(one.first + len(one.rows) for one in stretches)
        if end - first < 3:
            return None
        return Stretch(
            first, np.concatenate([one.rows[first - one.first : end - one.first] for one in stretches], axis=1)
        )

    def main_ids(self, count: int) -> tuple[int, ...]:
        """The person or pair that a clip is about: seen the longest, most wholly and, for a pair, closest."""
        scores: Counter[tuple[int, ...]] = Counter()
        for ids in combinations(self.people, count):
            if stretch := self.together(ids):
                seen = (~np.isnan(stretch.rows[JOINTS][..., 0])).mean(axis=2) * (1 - 0.5 * stretch.rows[HIDDEN])
                necks = centre(stretch.rows[JOINTS], SHOULDERS)
                scores[ids] = seen.prod(axis=1).sum() / (1 + 0.5 * length(necks[:, 0] - necks[:, -1]).min())
        return scores.most_common(1)[0][0] if scores else ()

    def main(self, count: int) -> Stretch | None:
        return self.together(ids) if (ids := self.main_ids(count)) else None

    def glimpses(self, source: str) -> tuple[Array, Array]:
        """The ticks at which the main pair, or the scene, was looked at, and a `Glimpse` for each."""
        ids = self.main_ids(2) if source == APPEARANCE else ()
        stamps_s = [
            look.appearance.stamp_s for look in self.looks if look.appearance.has_skeletons == (source == APPEARANCE)
        ]
        found = {
            round(s * TICK_HZ): one
            for s in stamps_s
            if (ids or source == SCENE) and (one := glimpse_of(self.looks, ids, s))
        }
        return np.array(list(found), int), np.array(list(found.values()), object)


def _observations(clip: Clip) -> Iterator[Evidence]:
    yield from clip.appearances
    tracker = Tracker(Settings().tracker)
    early = [
        replace(frame, stamp_s=s, received_s=s) for frame in clip.frames[:1] for s in np.arange(-LEAD_IN_S, -0.01, 0.1)
    ]
    yield from filter(None, map(tracker.update, early + clip.frames))
    if clip.imu is not None:
        windower = ImuWindower(clip.name, Faults())
        for index in range(-6, len(clip.imu) + 6):
            stamp_s, reading = index / IMU_RATE_HZ, clip.imu[min(max(index, 0), len(clip.imu) - 1)]
            if window := windower.update(ImuSample(stamp_s, stamp_s, "wearer", clip.placement, reading)):
                yield window


def _ticks(observations: Iterable[Evidence]) -> Iterator[Tick]:
    aligner = Aligner(Settings().recognizer.sensor_timeout_s)
    for one in observations:
        aligner.add(one, one.received_s)
        yield from aligner.take(one.received_s)
    yield from aligner.take(math.inf)


def _stretch(rows: dict[int, Array]) -> Stretch:
    """A missing tick repeats the one before."""
    numbers = np.array(sorted(rows))
    held = numbers[np.searchsorted(numbers, np.arange(numbers[0], numbers[-1] + 1), "right") - 1]
    return Stretch(int(numbers[0]), np.array([rows[number] for number in held.tolist()]))
