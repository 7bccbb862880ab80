"""Hands, which speak of their person. A sequence is (T, 2, WIDTH) readings."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from har_ros.features.hands import RELAXED, SHAPE, STILL_M, TIP, WIDTH, reading_of
from har_ros.observations import CAMERA, Evidence
from har_ros.skeleton import Array
from har_ros.sources.clock import KEPT_TICKS, Clock, Feed
from har_ros.sources.pool import ClassProbabilities
from har_ros.sources.skeletons import SkeletonFeed
from har_ros.sources.source import Source
from har_ros.sources.subjects import Subject
from har_ros.sources.tiers import marginals_of

HANDS = "hands"
UNSEEN = np.full((KEPT_TICKS, 2, WIDTH), np.nan, np.float32)
FINDING_TICKS = 25  # a hand that was there all along is found within this
REMEMBERED_TICKS = 3  # a hand that is lost for longer has nothing to say


class HandFeed(Feed, dict[int, Array]):
    """The last KEPT_TICKS readings of each person whose hand was seen in them. Hands come with their people."""

    def __init__(self, people: SkeletonFeed) -> None:
        self._people = people

    def add(self, evidence: Evidence, now_s: float, clock: Clock) -> None:
        pass

    def advance(self, tick: int) -> None:
        frame, kept = self._people.frame, {}
        for person in frame.people if frame else ():
            if frame and (any(person.hands) or not np.isnan(self.get(person.id, UNSEEN[:1])[..., RELAXED]).all()):
                kept[person.id] = np.concatenate([self.get(person.id, UNSEEN)[1:], reading_of(person, frame)[None]])
        self.clear()
        self.update(kept)

    def interrupt(self) -> None:
        self.clear()

    def has_moved(self, person: int) -> bool:
        """Whether a hand of theirs moved, changed its shape or came into view, as none does on a poster."""
        if (readings := self.get(person)) is None:
            return False
        spans = np.fmax.reduce(readings) - np.fmin.reduce(readings)
        unseen_ticks = np.isnan(readings[-len(self._people[person]) :, :, RELAXED]).argmin(axis=0)
        return bool(
            (spans[:, TIP] > STILL_M).any() or (spans[:, SHAPE] > 0.8).any() or unseen_ticks.max() > FINDING_TICKS
        )


class HandSource(Source[HandFeed]):
    feed, modality, spans_tiers = HandFeed, "hands", True

    def window(self, feed: HandFeed, subject: Subject, wearers: Collection[str], ticks: int) -> Array | None:
        readings = feed.get(subject.people[0], UNSEEN)
        return None if np.isnan(readings[-REMEMBERED_TICKS:, :, RELAXED]).all() else readings[-ticks:]

    def is_silent(self, feed: HandFeed) -> bool:
        return not feed

    def is_consulted(self, belief: Array | None, weight: float) -> bool:
        return belief is not None

    def as_probabilities(self, said: ClassProbabilities) -> ClassProbabilities:
        return ClassProbabilities(said.labels, marginals_of(said.values[:1]), said.prior)

    def pooled(self, belief: Array, labels: Sequence[str], said: ClassProbabilities, weight: float) -> Array:
        """What the hand shows is believed. The rest is shared out as the skeleton would, less what the hand denies."""
        own = [number for number, name in enumerate(said.labels) if number and name in labels]
        places, (shown, suits, yields) = [labels.index(said.labels[number]) for number in own], said.values[:, own]
        shown, belief = shown * max(1 - belief[places] @ (1 - yields), 0), belief.copy()
        belief[places] = shown + (1 - yields * shown.sum()) * belief[places] * suits
        return marginals_of(belief[None])


SOURCES: list[Source[Any]] = [HandSource(HANDS, ("person",), CAMERA)]
