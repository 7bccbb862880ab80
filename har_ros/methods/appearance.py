"""Interactions from how they look: bags of words, shape and motion, chosen by grey wolves, judged by XGBoost."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from har_ros.methods.parts.grey_wolf import select_features
from har_ros.methods.parts.trees import Trees
from har_ros.methods.parts.words import PARTS, Vocabulary
from har_ros.observations import IDLE
from har_ros.recognition.expert import Expert, Progress
from har_ros.recognition.glimpse import APPEARANCE, SCENE, Glimpse
from har_ros.skeleton import Array

if TYPE_CHECKING:
    from har_ros.training.course import Course
    from har_ros.training.take import Take

ROUNDS = 60
VIEWS, IDLE_VIEWS = 60, 15  # of each take
BOX_JITTER, PACE_JITTER = 0.05, 0.2


@dataclass
class AppearanceExpert(Expert):
    """Its rows are `Glimpse` objects, each of which holds its own history."""

    vocabulary: Vocabulary
    columns: Array  # the features that were selected
    trees: Trees

    method = "appearance"
    context_ticks = 1
    sources = (APPEARANCE, SCENE)

    @classmethod
    def fit(cls, course: "Course", progress: Progress) -> "AppearanceExpert":
        seed, without, labels = course.recipe.seed, course.recipe.without, [IDLE, *course.classes]
        takes = [take for take in course.takes if take.source == course.source]
        vocabulary = Vocabulary.fit([one.appearances[-1] for take in takes for one in take.rows], seed)
        described, groups, classes = zip(*_examples(takes, labels, vocabulary, seed, progress), strict=True)
        features, truth = np.array([_joined(one) for one in described]), np.array(classes)

        columns = np.flatnonzero(np.concatenate([[name not in without] * len(described[0][name]) for name in PARTS]))
        if "gwo" not in without:
            columns = columns[select_features(features[:, columns], truth, np.array(groups), seed)]
        trees = Trees.fit(features[:, columns], truth, len(labels), ROUNDS, seed)
        progress(1)
        prior = np.bincount(truth, minlength=len(labels)) / len(truth)
        return cls(course.source, labels, prior, vocabulary, columns, trees)

    def predict(self, windows: Array) -> Array:
        both_ways = [
            _joined(self.vocabulary.describe(glimpse, mirror)) for glimpse in windows[:, -1] for mirror in (False, True)
        ]
        return self.trees.predict(np.array(both_ways)[:, self.columns]).reshape(len(windows), 2, -1).mean(axis=1)

    def save(self, stem: Path) -> None:
        np.savez_compressed(f"{stem}.npz", columns=self.columns, **self.vocabulary.centres)  # type: ignore[arg-type]
        self.trees.save(stem)

    @classmethod
    def load(cls, stem: Path, source: str, labels: list[str], prior: Array) -> "AppearanceExpert":
        with np.load(f"{stem}.npz") as stored:
            arrays = dict(stored)
        columns = arrays.pop("columns")
        return cls(source, labels, prior, Vocabulary(arrays), columns, Trees.load(stem))


def _examples(
    takes: list["Take"], labels: list[str], vocabulary: Vocabulary, seed: int, progress: Progress
) -> Iterator[tuple[dict[str, Array], int, int]]:
    """Descriptions, each with its take's and its label's number. A hug outlasts a punch, but counts no more."""
    rng = np.random.default_rng(seed)
    for number, take in enumerate(takes):
        for label in (label for label in labels if label in take.marks):
            shown = rng.permutation(take.rows[take.marks == label])
            for glimpse in np.resize(shown, IDLE_VIEWS if label == IDLE else VIEWS):
                described = vocabulary.describe(_seen_anew(glimpse, rng), mirror=rng.random() < 0.5)
                yield described, number, labels.index(label)
        progress(0.5 * number / len(takes))


def _seen_anew(glimpse: Glimpse, rng: np.random.Generator) -> Glimpse:
    """In a slightly different box, at another pace, and perhaps with less of its past."""
    nudge = rng.normal(0, BOX_JITTER, 4) * np.tile(glimpse.box[2:] - glimpse.box[:2], 2)
    pace = np.float32(np.exp(rng.normal(0, PACE_JITTER)))
    kept = glimpse.appearances[-int(rng.integers(4, 30)) :]
    played = [replace(one, stamp_s=one.stamp_s / float(pace), flow=one.flow * pace) for one in kept]
    return Glimpse(played, (glimpse.box + nudge).clip(0, 1))


def _joined(parts: dict[str, Array]) -> Array:
    return np.concatenate([parts[name] for name in PARTS], dtype=np.float32)


EXPERT = AppearanceExpert
