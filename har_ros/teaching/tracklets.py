"""A recording as the experts see it: on the same tick clock as live data."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from har_ros.features.appearance import AppearanceFrame
from har_ros.features.poses import Poses, relevelled
from har_ros.features.sequences import TICK_HZ
from har_ros.observations import Evidence
from har_ros.settings import RecognizerSettings
from har_ros.skeleton import Array
from har_ros.sources.catalogue import Histories
from har_ros.sources.clock import Clock, Tick

NEW_CROP_S, SAME_CROP_S = 1.0, 3.0


@dataclass(frozen=True)
class Tracklet:
    """Consecutive ticks of the same people, or of one wearable."""

    first: int  # tick
    sequence: Array  # (T, people) poses or (T, 5, 6)

    def tick_of(self, time_s: float) -> int:
        return min(max(round(time_s * TICK_HZ) - self.first, 0), len(self.sequence))

    def between(self, start_s: float, end_s: float) -> Array:
        return self.sequence[self.tick_of(start_s) : self.tick_of(end_s)]


@dataclass(frozen=True)
class Tracklets:
    people: dict[int, Tracklet]
    wearables: dict[str, Tracklet]  # by placement
    appearances: list[AppearanceFrame]
    crops: dict[int, dict[float, Array]] = field(default_factory=dict, kw_only=True)  # embeddings, by id and time

    def together(self, ids: Iterable[int]) -> Tracklet | None:
        """The ticks at which all of `ids` were tracked."""
        tracklets = [self.people[person] for person in ids]
        first = max(one.first for one in tracklets)
        end = min(one.first + len(one.sequence) for one in tracklets)
        if end - first < 3:
            return None
        shared = [one.sequence[first - one.first : end - one.first] for one in tracklets]
        return Tracklet(first, np.concatenate(shared, axis=1))


def tracklets_of(evidence: Iterable[Evidence]) -> Tracklets:
    people: dict[int, dict[int, tuple[Poses, Array]]] = {}  # by id and tick: a pose, and the axes that it is in
    wearables: dict[str, dict[int, Array]] = {}
    crops: dict[int, dict[float, Array]] = {}
    histories, appearances, axes = Histories(RecognizerSettings().sensor_timeout_s), [], np.eye(3)
    for tick in _ticks(histories.clock, evidence):
        appearances += histories.appearances.newest
        axes = histories.people.frame.axes if histories.people.frame else axes
        if (number := round(tick.stamp_s * TICK_HZ)) >= 0:
            for person, poses in histories.people.items():
                people.setdefault(person, {})[number] = poses[-1:].copy(), axes
                if (crop := histories.crops.of(person, "body", NEW_CROP_S)) and not _is_last(
                    crop.embedding, crops.setdefault(person, {}), tick.stamp_s
                ):
                    crops[person][tick.stamp_s - crop.age_s] = crop.embedding
            for wearer, placement in histories.wearables.late_s:
                wearables.setdefault(placement, {})[number] = histories.wearables[wearer, placement][-1].copy()
    # Which way is up may be found only some way in, so the last axes serve throughout.
    levelled = {person: {tick: relevelled(*one, axes) for tick, one in own.items()} for person, own in people.items()}
    return Tracklets(
        {person: _tracklet(poses) for person, poses in levelled.items()},
        {placement: _tracklet(samples) for placement, samples in wearables.items()},
        appearances,
        crops=crops,
    )


def _is_last(embedding: Array, earlier: dict[float, Array], now_s: float) -> bool:
    """The crop of someone who keeps still is not cut anew, so it counts again every few seconds."""
    last_s = next(reversed(earlier), -math.inf)
    return now_s - last_s < SAME_CROP_S and np.array_equal(earlier[last_s], embedding)


def _ticks(clock: Clock, evidence: Iterable[Evidence]) -> Iterator[Tick]:
    for one in evidence:
        clock.add(one, one.received_s)
        yield from clock.ticks(one.received_s)
    yield from clock.ticks(math.inf)


def _tracklet(by_tick: dict[int, Array]) -> Tracklet:
    """A missing tick repeats the one before."""
    numbers = np.array(sorted(by_tick))
    held = numbers[np.searchsorted(numbers, np.arange(numbers[0], numbers[-1] + 1), "right") - 1]
    return Tracklet(int(numbers[0]), np.array([by_tick[number] for number in held.tolist()]))
