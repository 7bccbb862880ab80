"""How people look in the image. It speaks of a pair or, with no pose model at all, of the whole scene."""

from collections import deque
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from har_ros.features.appearance import WINDOW_S, AppearanceFrame, appearance_window, box_of
from har_ros.features.sequences import TICK_HZ
from har_ros.observations import IDLE, Appearance, Evidence, People
from har_ros.skeleton import Array
from har_ros.sources.clock import Clock, Feed
from har_ros.sources.pool import ClassProbabilities, redistributed
from har_ros.sources.source import Source
from har_ros.sources.subjects import Subject

APPEARANCE, SCENE = "appearance", "scene"
DOUBT = 0.03  # bounds how far an expert that is sure, and wrong, can move a belief
BUSY_BELOW = 0.7  # of belief in idle


class AppearanceFeed(Feed):
    """It is never waited for: a frame that comes late is used a tick late."""

    def __init__(self) -> None:
        self.frames: list[AppearanceFrame] = []  # of the last seconds
        self.newest: list[AppearanceFrame] = []  # those that came with the last tick
        self.stamp_s = 0.0
        self._pending: deque[Appearance] = deque(maxlen=20)
        self._people: deque[People] = deque(maxlen=60)

    def add(self, evidence: Evidence, now_s: float, clock: Clock) -> None:
        if isinstance(evidence, People):
            self._people.append(evidence)
        elif isinstance(evidence, Appearance):
            if self._pending and evidence.stamp_s < self._pending[-1].stamp_s:  # time has jumped back
                self._pending.clear()
            self._pending.append(evidence)

    def advance(self, tick: int) -> None:
        self.stamp_s, self.newest = tick / TICK_HZ, []
        while self._pending and self._pending[0].stamp_s <= self.stamp_s + 1e-3:
            appearance = self._pending.popleft()
            self.newest += [
                AppearanceFrame(appearance, {person.id: box_of(person, people) for person in people.people})
                for people in self._people
                if people.lens and abs(people.stamp_s - appearance.stamp_s) < 1e-4
            ]
        frames = self.frames + self.newest
        self.frames = [one for one in frames if 0 <= self.stamp_s - one.appearance.stamp_s + 1e-3 < WINDOW_S]

    def interrupt(self) -> None:
        self.frames, self.newest = [], []


class SceneSource(Source[AppearanceFeed]):
    feed, modality, weight = AppearanceFeed, "images", 0.0

    def window(self, feed: AppearanceFeed, subject: Subject, wearers: Collection[str], ticks: int) -> Array | None:
        """One `AppearanceWindow`, which holds its own history."""
        window = appearance_window(feed.frames, subject.people, feed.stamp_s)
        return None if window is None else np.array([window])

    def pooled(self, belief: Array, labels: Sequence[str], said: ClassProbabilities, weight: float) -> Array:
        """Appearance may say which of its labels it is, but never whether anything is going on."""
        return redistributed(belief, labels, said.labels, (said.values + DOUBT) ** weight, IDLE)

    def is_silent(self, feed: AppearanceFeed) -> bool:
        return not feed.frames

    def version(self, feed: AppearanceFeed) -> object:
        return feed.frames[-1] if feed.frames else None


class PairAppearanceSource(SceneSource):
    def is_consulted(self, belief: Array | None, weight: float) -> bool:
        return belief is not None and belief[0] < BUSY_BELOW and weight > 0


SOURCES: list[Source[Any]] = [
    PairAppearanceSource(APPEARANCE, ("pair",), APPEARANCE),
    SceneSource(SCENE, ("scene",), APPEARANCE),
]
IMAGE_SOURCES = (APPEARANCE, SCENE)
