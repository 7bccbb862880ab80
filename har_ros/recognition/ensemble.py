"""Give each of a model's experts the recent history of each subject, and fuse what they predict."""

from collections.abc import Collection, Mapping

import numpy as np

from har_ros.models.experts import Expert
from har_ros.models.model import Model
from har_ros.recognition.fusion import Prediction, fuse
from har_ros.skeleton import Array
from har_ros.sources.catalogue import Histories
from har_ros.sources.subjects import Subject


class Ensemble:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._standing: dict[Expert, tuple[object, dict[Subject, Array]]] = {}  # with their source's version

    def classify(
        self, histories: Histories, subjects: Mapping[Subject, Collection[str]], known_idle: Collection[Subject] = ()
    ) -> dict[Subject, Prediction]:
        """`subjects` gives the wearers that each stands for. One of which no expert can speak is left out."""

        def classify(expert: Expert, asked: list[Subject]) -> dict[Subject, Array]:
            source, feed = expert.evidence, histories.feed_of(expert.evidence)
            found = {one: source.window(feed, one, subjects[one], expert.context_ticks) for one in asked}
            windows = {one: window for one, window in found.items() if window is not None and expert.can_use(window)}
            idle = {one: np.eye(len(expert.labels))[0] for one in windows if one in known_idle}
            busy = {one: window for one, window in windows.items() if one not in idle}
            return idle | (self._predict(expert, busy, source.version(feed)) if busy else {})

        return fuse(self._model, subjects, classify)

    def _predict(self, expert: Expert, windows: dict[Subject, Array], version: object) -> dict[Subject, Array]:
        earlier, standing = self._standing.get(expert, (None, {}))
        standing = standing if version is earlier else {}
        if new := [one for one in windows if one not in standing]:
            standing |= zip(new, expert.predict(np.array([windows[one] for one in new])), strict=True)
        self._standing[expert] = version, standing
        return {one: standing[one] for one in windows}
