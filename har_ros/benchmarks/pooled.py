"""Would a method make the default better if it joined the pool? A design choice, so only development folds answer."""

from dataclasses import replace

import numpy as np

from har_ros.benchmarks import trimmed
from har_ros.benchmarks import utkinect as recordings
from har_ros.benchmarks.bench import DEVELOPMENT_FOLDS, Bench, Figures
from har_ros.datasets import sbu, utd_mhad, utkinect
from har_ros.errors import HarError
from har_ros.evaluation.clips import SKELETON
from har_ros.features.sequences import PAIR
from har_ros.models.experts import log_pool
from har_ros.training.config import DEFAULT_METHOD
from har_ros.training.method import load_method


def with_default(bench: Bench) -> Figures:
    """Clips named rightly from skeletons: by the default, by the method, and by both with equal weights."""
    if bench.config.method == DEFAULT_METHOD or PAIR not in load_method(bench.config.method).sources:
        raise HarError("this benchmark needs --method with another method that learns from skeletons, such as lstm")
    figures: Figures = {}
    for dataset in (sbu.NAME, utd_mhad.NAME, utkinect.NAME):
        folds = sorted(DEVELOPMENT_FOLDS[dataset])
        default = replace(bench, config=replace(bench.config, method=DEFAULT_METHOD))
        predictions = [
            [one for fold in own.each(_predictions, folds, dataset).values() for one in fold]
            for own in (default, bench)
        ]
        truth = [one.labels.index(one.truth) for one in predictions[0]]
        first, second = (np.array([one.probabilities[SKELETON] for one in own]) for own in predictions)
        probabilities = {"default": first, "method": second, "pooled": log_pool([first, second], [0.5, 0.5])}
        figures[dataset] = {name: int((one.argmax(axis=1) == truth).sum()) for name, one in probabilities.items()}
        figures[dataset]["clips"] = len(truth)
    return figures


def _predictions(bench: Bench, fold: str, dataset: str) -> list[trimmed.ClipPrediction]:
    return recordings.held_out(bench, fold) if dataset == utkinect.NAME else trimmed.held_out(bench, fold, dataset)
