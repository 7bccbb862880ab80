"""Give each of a model's experts the recent history of each subject, and fuse what they predict."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np

from har_ros.features.sequences import TICK_S
from har_ros.models.experts import Expert, Memory
from har_ros.models.model import Model
from har_ros.recognition.fusion import Prediction, fuse
from har_ros.skeleton import Array
from har_ros.sources.catalogue import Histories
from har_ros.sources.subjects import Subject


@dataclass
class Asked:
    """When an expert was last asked about a subject, and what came of it."""

    memory: Memory = field(default_factory=Memory)
    stamp_s: float = 0.0
    version: object = None  # of the expert's source
    probabilities: Array = field(default_factory=lambda: np.empty(0))


class Ensemble:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._asked: dict[tuple[Expert, Subject], Asked] = {}

    def classify(
        self, histories: Histories, subjects: Mapping[Subject, Collection[str]], known_idle: Collection[Subject] = ()
    ) -> dict[Subject, Prediction]:
        """`subjects` gives the wearers that each stands for. One of which no expert can speak is left out."""
        now_s = histories.clock.stamp_s
        self._asked = {key: one for key, one in self._asked.items() if 0 <= now_s - one.stamp_s < 1.5 * TICK_S}

        def classify(expert: Expert, asked: list[Subject]) -> dict[Subject, Array]:
            source, feed = expert.evidence, histories.feed_of(expert.evidence)
            spans = {
                one: expert.update_ticks if (expert, one) in self._asked else expert.context_ticks for one in asked
            }
            found = {one: source.window(feed, one, subjects[one], ticks) for one, ticks in spans.items()}
            windows = {one: window for one, window in found.items() if window is not None and expert.can_use(window)}
            idle = {one: expert.nothing for one in windows if one in known_idle}
            busy = {one: window for one, window in windows.items() if one not in idle}
            return idle | self._predict(expert, busy, source.version(feed), now_s)

        return fuse(
            self._model, subjects, classify, lambda one: one.evidence.is_silent(histories.feed_of(one.evidence))
        )

    def _predict(
        self, expert: Expert, windows: dict[Subject, Array], version: object, now_s: float
    ) -> dict[Subject, Array]:
        asked = {subject: self._asked.get((expert, subject)) or Asked() for subject in windows}
        self._asked |= {(expert, subject): one for subject, one in asked.items()}
        by_length = defaultdict(list)
        for subject in (
            subject for subject, one in asked.items() if one.version is not version or not len(one.probabilities)
        ):
            by_length[len(windows[subject])].append(subject)
        for new in by_length.values():
            found = expert.predict_next(
                expert.evidence.stacked([windows[one] for one in new]), [asked[one].memory for one in new]
            )
            for subject, probabilities in zip(new, found, strict=True):
                asked[subject].probabilities = probabilities
        for one in asked.values():
            one.stamp_s, one.version = now_s, version
        return {subject: one.probabilities for subject, one in asked.items()}
