"""Give each of a model's experts the recent history of each subject, and fuse what they predict."""

from collections.abc import Collection, Mapping
from functools import partial

import numpy as np

from har_ros.features.appearance import AppearanceFrame, appearance_window
from har_ros.features.histories import Histories
from har_ros.features.sequences import APPEARANCE, IMAGE_SOURCES, SCENE, SKELETON_SOURCES, kind_of, last_ticks
from har_ros.models.experts import Expert
from har_ros.models.model import Model
from har_ros.recognition.fusion import Prediction, fuse
from har_ros.recognition.subjects import Subject
from har_ros.skeleton import Array


class Ensemble:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._newest: AppearanceFrame | None = None
        self._by_appearance: dict[Subject, Array] = {}  # these stand until there is a newer frame

    def classify(
        self, histories: Histories, subjects: Mapping[Subject, Collection[str]], known_idle: Collection[Subject] = ()
    ) -> dict[Subject, Prediction]:
        """`subjects` gives the wearers that each stands for. One of which no expert can speak is left out."""
        by_skeleton: dict[tuple[Expert, Subject], Array] = {}
        for expert in (*self._model.experts.values(), *self._model.heads):
            if expert.source in SKELETON_SOURCES:
                seen = [one for one in subjects if one.people and one.kind == kind_of(expert.source)]
                by_skeleton |= {(expert, one): np.eye(len(expert.labels))[0] for one in seen if one in known_idle}
                if asked := [one for one in seen if one not in known_idle]:
                    windows = np.array([histories.window(one.people, expert.context_ticks) for one in asked])
                    by_skeleton |= {(expert, one): p for one, p in zip(asked, expert.predict(windows), strict=True)}

        def classify(subject: Subject, expert: Expert) -> Array | None:
            if expert.source in SKELETON_SOURCES:
                return by_skeleton.get((expert, subject))
            if expert.source in IMAGE_SOURCES:
                return self._classify_appearance(histories, subject, expert)
            worn = (histories.wearables.get((wearer, expert.source)) for wearer in subjects[subject])
            samples = next((one for one in worn if one is not None), None)
            if samples is None or not expert.can_use(samples):
                return None
            return expert.predict(last_ticks(samples, expert.context_ticks)[None])[0]

        fused = {subject: fuse(self._model, subject.kind, partial(classify, subject)) for subject in subjects}
        return {subject: prediction for subject, prediction in fused.items() if prediction}

    def _classify_appearance(self, histories: Histories, subject: Subject, expert: Expert) -> Array | None:
        if expert.source != (APPEARANCE if subject.people else SCENE):
            return None
        if (window := appearance_window(histories.appearances, subject.people, histories.stamp_s)) is None:
            return None
        if histories.appearances[-1] is not self._newest:
            self._newest, self._by_appearance = histories.appearances[-1], {}
        if subject not in self._by_appearance:
            self._by_appearance[subject] = expert.predict(np.array([[window]]))[0]
        return self._by_appearance[subject]
