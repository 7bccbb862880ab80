"""What the image model made of crops. It speaks of a person's hands, of two who touch, and of described labels."""

from abc import abstractmethod
from collections import deque
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from har_ros.features.sequences import TICK_HZ
from har_ros.observations import Crop, CropKind, Crops, Evidence, People
from har_ros.skeleton import Array, length
from har_ros.sources.clock import Clock, Feed
from har_ros.sources.pool import ClassProbabilities, with_head
from har_ros.sources.skeletons import SkeletonFeed
from har_ros.sources.source import Source
from har_ros.sources.subjects import Subject

IMAGE = "image"
HAND_CROPS, PAIR_CROPS, DESCRIBED = "hand_crops", "pair_crops", "described"
SAME_PERSON_M = 0.35  # across the line of sight
SILENT_S = 2.0  # crops that are not repeated for this long no longer stand
# For how long after its pixels have changed a crop still tells what is going on. One of a pair stands while they touch.
INTERACTION_S: dict[CropKind, float] = {"pair": 6.0, "body": 1.2, "patch": 1.2}
HANDS_S, DESCRIBED_S = 8.0, 30.0


class CropFeed(Feed):
    """The crops that stand, each with the ids of those in it. It is never waited for."""

    def __init__(self, people: SkeletonFeed) -> None:
        self.placed: list[tuple[tuple[int, ...], Crop]] = []
        self.pairs: list[tuple[int, ...]] = []  # those that the recognizer watches
        self._people = people
        self._pending: deque[Crops] = deque(maxlen=30)
        self._latest: tuple[float, list[tuple[tuple[int, ...], Crop]]] = (0.0, [])

    def add(self, evidence: Evidence, now_s: float, clock: Clock) -> None:
        if isinstance(evidence, Crops):
            if self._pending and evidence.stamp_s < self._pending[-1].stamp_s:  # time has jumped back
                self._pending.clear()
            self._pending.append(evidence)

    def advance(self, tick: int) -> None:
        now_s, frame = tick / TICK_HZ, self._people.frame
        while self._pending and self._pending[0].stamp_s <= now_s + 1e-3:
            found = self._pending.popleft()
            self._latest = found.stamp_s, [(_ids_in(crop, frame), crop) for crop in found.crops] if frame else []
        stamp_s, placed = self._latest
        self.placed = [
            (tuple(one for one in ids if one in self._people), replace(crop, age_s=crop.age_s + now_s - stamp_s))
            for ids, crop in placed
            if abs(now_s - stamp_s) < SILENT_S
        ]

    def interrupt(self) -> None:
        self.placed, self._latest = [], (0.0, [])

    def of(self, person: int, kind: CropKind, max_age_s: float) -> Crop | None:
        own = (crop for ids, crop in self.placed if ids == (person,) and crop.kind == kind)
        return next((crop for crop in own if crop.age_s < max_age_s), None)

    def interacting(self) -> dict[Subject, Crop]:
        """The best crop of each subject: one that was cut for a pair, else the newest."""
        fresh = [(ids, crop) for ids, crop in self.placed if crop.age_s < INTERACTION_S.get(crop.kind, 0)]
        return {
            self._subject(ids): crop
            for ids, crop in sorted(fresh, key=lambda one: (one[1].kind == "pair", -one[1].age_s))
        }

    def _subject(self, ids: tuple[int, ...]) -> Subject:
        if not ids:
            return Subject("scene")
        pair = next((pair for pair in self.pairs if set(ids) <= set(pair)), None)
        return Subject("pair", pair) if pair else Subject("merged", ids)


def apart_m(first: Array, second: Array) -> Array:
    """Between (..., 3) optical points, across the line of sight, at the first one's distance."""
    return length(first[..., :2] - second[..., :2] * first[..., 2:] / np.maximum(second[..., 2:], 0.1))


def _ids_in(crop: Crop, frame: People) -> tuple[int, ...]:
    if crop.kind == "patch" or not frame.people:
        return ()
    gaps_m = apart_m(crop.positions[:, None], frame.in_camera(np.array([one.position for one in frame.people])))
    gaps_m += 0.1 * np.array([not one.visible for one in frame.people])
    return tuple(sorted({frame.people[row.argmin()].id for row in gaps_m if row.min() < SAME_PERSON_M}))


class CropSource(Source[CropFeed]):
    """A window is one embedding."""

    feed, modality = CropFeed, "images"

    @abstractmethod
    def crop_of(self, feed: CropFeed, subject: Subject) -> Crop | None: ...

    def window(self, feed: CropFeed, subject: Subject, wearers: Collection[str], ticks: int) -> Array | None:
        crop = self.crop_of(feed, subject)
        return None if crop is None else crop.embedding

    def is_silent(self, feed: CropFeed) -> bool:
        return not feed.placed

    def pooled(self, belief: Array, labels: Sequence[str], said: ClassProbabilities, weight: float) -> Array:
        """Its prior is what a skeleton may hide. The image's evidence multiplies that, and the belief.

        `weight` is the least that it leaves of the belief.
        """
        places = [labels.index(name) for name in said.labels[1:] if name in labels]
        own = [name in labels for name in said.labels[1:]]
        odds, hidden = (one[1:][own] / max(one[0], 1e-6) for one in (said.values, said.prior))
        pooled = belief.copy()
        pooled[places] = belief[places] * np.maximum(odds / hidden, weight) + odds
        return pooled / pooled.sum()


class HandCropSource(CropSource):
    def crop_of(self, feed: CropFeed, subject: Subject) -> Crop | None:
        return feed.of(subject.people[0], "hands", HANDS_S)


class PairCropSource(CropSource):
    def crop_of(self, feed: CropFeed, subject: Subject) -> Crop | None:
        return feed.interacting().get(subject)


class DescribedSource(CropSource):
    def crop_of(self, feed: CropFeed, subject: Subject) -> Crop | None:
        return feed.of(subject.people[0], "body", DESCRIBED_S)

    def window(self, feed: CropFeed, subject: Subject, wearers: Collection[str], ticks: int) -> Array | None:
        """(2, EMBEDDING_WIDTH): of the body, and of the hands if they were looked at, since those show small things."""
        if (body := self.crop_of(feed, subject)) is None:
            return None
        return np.array([body.embedding, (feed.of(subject.people[0], "hands", HANDS_S) or body).embedding])

    def pooled(self, belief: Array, labels: Sequence[str], said: ClassProbabilities, weight: float) -> Array:
        """A class that was taught may be known by the skeleton too. Either is enough."""
        return with_head(belief, labels, said)


SOURCES: list[CropSource] = [
    HandCropSource(HAND_CROPS, ("person",), IMAGE),
    PairCropSource(PAIR_CROPS, ("pair", "merged", "scene"), IMAGE),
    DescribedSource(DESCRIBED, ("person",), IMAGE),
]
