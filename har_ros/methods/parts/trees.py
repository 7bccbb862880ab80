"""XGBoost on statistics of the recent past."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import xgboost

from har_ros.recognition.motion import windows_at
from har_ros.skeleton import Array

SPAN_EDGES_TICKS = (0, 3, 9, 18, 30)  # back from now
SUMMARY_TICKS = SPAN_EDGES_TICKS[-1]
BINS = 24
PARAMETERS = {
    "objective": "multi:softprob",
    "max_depth": 4,
    "eta": 0.35,
    "max_bin": BINS,
    "subsample": 0.7,
    "min_child_weight": 2,
    "max_delta_step": 2,
    "nthread": 1,
}
FEATURES_PER_TREE = 60


def summarise(channels: Array) -> Array:
    """(N, T, channels) to (N, 6 x channels): means over spans that widen into the past, and extremes."""
    past = channels[:, : -SUMMARY_TICKS - 1 : -1]
    means = [past[:, start:end].mean(axis=1) for start, end in pairwise(SPAN_EDGES_TICKS)]
    extremes = [pick.reduce(past[:, :20], axis=1) for pick in (np.fmin, np.fmax)]
    return np.concatenate(means + extremes, axis=1)


def sample_ticks(channels: Array, allowed: Array, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Summaries and class numbers of about `count` ticks whose class is certain."""
    per_episode = max(1, count // len(channels))
    summaries, classes = [], []
    for episode, marks in zip(channels, allowed, strict=True):
        certain = np.flatnonzero(marks.sum(axis=1) == 1)
        ticks = rng.choice(certain, min(per_episode, len(certain)), replace=False)
        summaries.append(summarise(windows_at(episode, ticks, SUMMARY_TICKS)))
        classes.append(marks[ticks].argmax(axis=1))
    return np.concatenate(summaries), np.concatenate(classes)


@dataclass
class Trees:
    booster: xgboost.Booster

    @classmethod
    def fit(cls, features: Array, classes: Array, class_count: int, rounds: int, seed: int) -> "Trees":
        share = min(1.0, FEATURES_PER_TREE / features.shape[1])
        parameters = PARAMETERS | {"num_class": class_count, "colsample_bytree": share, "seed": seed}
        bins = xgboost.QuantileDMatrix(features[:: len(features) // 1000 + 1], max_bin=BINS, nthread=1)
        table = xgboost.QuantileDMatrix(features, classes, max_bin=BINS, ref=bins, nthread=1)
        return cls(xgboost.train(parameters, table, rounds))

    def predict(self, features: Array) -> Array:
        probabilities: Array = self.booster.inplace_predict(features, validate_features=False)
        return probabilities

    def save(self, stem: Path) -> None:
        self.booster.save_model(f"{stem}.ubj")

    @classmethod
    def load(cls, stem: Path) -> "Trees":
        return cls(xgboost.Booster({"nthread": 1}, model_file=f"{stem}.ubj"))
