"""Fit XGBoost, on statistics of the recent past."""

from collections.abc import Iterable

import numpy as np
import xgboost

from har_ros.features.inputs import SUMMARY_TICKS, summarise
from har_ros.features.sequences import windows_at
from har_ros.skeleton import Array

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
TICKS_PER_SAMPLE = 6


def sample_ticks(batches: Iterable[tuple[Array, Array]], rng: np.random.Generator) -> tuple[Array, Array]:
    """Summaries and class numbers of some ticks whose class is certain, from (N, T, ...) features and targets."""
    summaries, classes = [], []
    for batch in batches:
        for features, targets in zip(*batch, strict=True):
            ticks = rng.permutation(np.flatnonzero(targets.sum(axis=1) == 1))[:TICKS_PER_SAMPLE]
            summaries.append(summarise(windows_at(features, ticks, SUMMARY_TICKS)))
            classes.append(targets[ticks].argmax(axis=1))
    return np.concatenate(summaries), np.concatenate(classes)


def fit_trees(features: Array, classes: Array, class_count: int, rounds: int, seed: int) -> bytes:
    share = min(1.0, FEATURES_PER_TREE / features.shape[1])
    parameters = PARAMETERS | {"num_class": class_count, "colsample_bytree": share, "seed": seed}
    bins = xgboost.QuantileDMatrix(features[:: len(features) // 1000 + 1], max_bin=BINS, nthread=1)
    table = xgboost.QuantileDMatrix(features, classes, max_bin=BINS, ref=bins, nthread=1)
    return bytes(xgboost.train(parameters, table, rounds).save_raw("ubj"))


def prior_of(classes: Array, class_count: int) -> Array:
    return (np.bincount(classes, minlength=class_count) + 1) / (len(classes) + class_count)
