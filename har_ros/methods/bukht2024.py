"""Bukht et al. 2024: distances between joints, chosen by grey wolves, judged by XGBoost.

Its other steps are stages that every method can use: HSI in `camera`, silhouettes, BRISK and SIFT in
`body`, the appearance expert, and the recognizer's EKF.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from har_ros.methods.parts.grey_wolf import select_features
from har_ros.methods.parts.trees import SUMMARY_TICKS, Trees, sample_ticks, summarise
from har_ros.recognition.channels import PAIR, PERSON, same_distance
from har_ros.recognition.expert import Expert, Progress
from har_ros.recognition.motion import JOINTS
from har_ros.skeleton import ANKLES, HIPS, JOINT_COUNT, SHOULDERS, WRISTS, Array, centre, length

if TYPE_CHECKING:
    from har_ros.training.course import Course

ROWS, ROUNDS = 16_000, 70
EVERY_JOINT = [[joint] for joint in range(JOINT_COUNT)]
KEY_JOINTS = [SHOULDERS, HIPS, *([joint] for joint in WRISTS + ANKLES)]  # two people's every joint would be too many


@dataclass
class Bukht(Expert):
    columns: Array  # the features that were selected
    trees: Trees

    method = "bukht2024"
    context_ticks = SUMMARY_TICKS + 1
    sources = (PERSON, PAIR)
    uses_appearance = True

    @classmethod
    def fit(cls, course: "Course", progress: Progress) -> "Bukht":
        distances, allowed = course.episodes(_distances)
        features, classes = sample_ticks(
            distances, allowed, round(ROWS * min(course.recipe.effort, 1)), np.random.default_rng(course.recipe.seed)
        )
        progress(0.3)
        thirds = np.arange(len(features)) * 3 // len(features)  # so that one episode's ticks stay together
        columns = np.flatnonzero(select_features(features, classes, thirds, course.recipe.seed))
        progress(0.6)
        trees = Trees.fit(features[:, columns], classes, len(course.labels), ROUNDS, course.recipe.seed)
        progress(1)
        return cls(course.source, course.labels, course.prior(allowed), columns, trees)

    def predict(self, windows: Array) -> Array:
        return self.trees.predict(summarise(_distances(windows))[:, self.columns])

    def save(self, stem: Path) -> None:
        np.savez_compressed(f"{stem}.npz", columns=self.columns)
        self.trees.save(stem)

    @classmethod
    def load(cls, stem: Path, source: str, labels: list[str], prior: Array) -> "Bukht":
        with np.load(f"{stem}.npz") as stored:
            return cls(source, labels, prior, stored["columns"], Trees.load(stem))


def _distances(windows: Array) -> Array:
    """(N, T, people, 15, 3) to the distances between key joints, and how fast they change."""
    people = same_distance(windows[:, :, 0], windows[:, :, 1]) if windows.shape[2] == 2 else [windows[:, :, 0][JOINTS]]
    groups = EVERY_JOINT if len(people) == 1 else KEY_JOINTS
    points = np.stack([centre(joints, group) for joints in people for group in groups], axis=-2)
    first, second = np.triu_indices(points.shape[-2], 1)
    distances = length(points[..., first, :] - points[..., second, :])
    return np.concatenate([distances, np.diff(distances, axis=1, prepend=distances[:, :1])], axis=-1)


EXPERT = Bukht
