"""Fit an appearance expert: XGBoost on bags of words, shape and motion. It joins each method that uses images."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.cluster.vq import kmeans2

from har_ros.features.appearance import AppearanceWindow
from har_ros.features.words import DESCRIPTORS, PARTS, WORDS, Vocabulary, descriptor_vectors
from har_ros.lab.training.methods.parts.grey_wolf import select_features
from har_ros.lab.training.methods.parts.trees import fit_trees, prior_of
from har_ros.models.experts import ARRAYS, TREES, AppearanceExpert, Expert
from har_ros.models.runtime import pack_arrays
from har_ros.observations import IDLE
from har_ros.skeleton import Array
from har_ros.teaching.config import TrainingConfig
from har_ros.teaching.example import Example
from har_ros.teaching.synthesis.motions import Rng

ROUNDS = 60
VIEWS, IDLE_VIEWS = 60, 15  # of each example
BOX_JITTER, PACE_JITTER = 0.05, 0.2
VOCABULARY_SAMPLE = 6000


def fit_appearance(source: str, examples: list[Example], config: TrainingConfig, selects: bool) -> Expert:
    """With `selects`, Grey Wolf Optimisation chooses the features."""
    rng, examples = np.random.default_rng(config.seed), [one for one in examples if one.source == source]
    labels = [IDLE, *sorted({one.label for one in examples} - {IDLE})]
    vocabulary = _fit_vocabulary(examples, rng)
    described, groups, classes = zip(*_described(examples, labels, vocabulary, rng), strict=True)
    features = np.array([np.concatenate([parts[name] for name in PARTS], dtype=np.float32) for parts in described])
    truth = np.array(classes)
    columns = np.arange(features.shape[1])
    if selects:
        columns = columns[select_features(features, truth, np.array(groups), config.seed)]
    trees = fit_trees(features[:, columns], truth, len(labels), ROUNDS, config.seed)
    files = {ARRAYS: pack_arrays({"columns": columns, **vocabulary.centres}), TREES: trees}
    return AppearanceExpert(source, labels, prior_of(truth, len(labels)), files)


def _fit_vocabulary(examples: list[Example], rng: Rng) -> Vocabulary:
    centres = {}
    for name in DESCRIPTORS:
        found = np.concatenate([getattr(window.appearances[-1], name) for one in examples for window in one.sequence])
        sample = descriptor_vectors(name, found[rng.permutation(len(found))[:VOCABULARY_SAMPLE]])
        centres[name] = kmeans2(sample, sample[:WORDS], 15, minit="matrix")[0]
    return Vocabulary(centres)


def _described(
    examples: list[Example], labels: list[str], vocabulary: Vocabulary, rng: Rng
) -> Iterator[tuple[dict[str, Array], int, int]]:
    """Descriptions, each with its example's and its label's number. A hug outlasts a punch, but counts no more."""
    for number, example in enumerate(examples):
        sure = np.array([one.label if one.share or not {*one.also} & {*labels} else "" for one in example.frame_labels])
        for label in (label for label in labels if label in sure):
            for window in np.resize(
                rng.permutation(example.sequence[sure == label]), IDLE_VIEWS if label == IDLE else VIEWS
            ):
                yield vocabulary.describe(_augment(window, rng), mirror=rng.random() < 0.5), number, labels.index(label)


def _augment(window: AppearanceWindow, rng: Rng) -> AppearanceWindow:
    """In a slightly different box, at another pace, and perhaps with less of its past."""
    nudge = rng.normal(0, BOX_JITTER, 4) * np.tile(window.box[2:] - window.box[:2], 2)
    pace = np.float32(np.exp(rng.normal(0, PACE_JITTER)))
    kept = window.appearances[-int(rng.integers(4, 30)) :]
    played = [replace(one, stamp_s=one.stamp_s / float(pace), flow=one.flow * pace) for one in kept]
    return AppearanceWindow(played, (window.box + nudge).clip(0, 1))
