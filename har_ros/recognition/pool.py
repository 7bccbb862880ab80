"""Join opinions by a logarithmic opinion pool, in which an expert can abstain."""

from collections.abc import Sequence

import numpy as np

from har_ros.observations import IDLE, UNKNOWN
from har_ros.recognition.expert import Expert, is_named
from har_ros.skeleton import Array

WEARABLE_WEIGHT = 0.9
DOUBT = 0.03  # bounds how far an expert that is sure, and wrong, can move a belief


def log_pool(opinions: Sequence[Array], weights: Sequence[float]) -> Array:
    """The normalised, weighted geometric mean of (..., labels) probabilities."""
    pooled = np.prod([(opinion + 1e-9) ** weight for opinion, weight in zip(opinions, weights, strict=True)], axis=0)
    return pooled / pooled.sum(axis=-1, keepdims=True)


def spread(opinion: Array, own_labels: Sequence[str], labels: Sequence[str]) -> Array:
    """(..., own_labels) probabilities over `labels`. What has no place there counts as idle."""
    placed = np.zeros((len(own_labels), len(labels)))
    placed[range(len(own_labels)), [labels.index(name if name in labels else IDLE) for name in own_labels]] = 1
    return opinion @ placed


def likelihood_ratios(belief: Array, labels: Sequence[str], expert: Expert, opinion: Array, weight: float) -> Array:
    """What a supporting expert's `opinion` says about each of `labels`, given the `belief` so far.

    A label that the expert never saw gets a ratio of 1, and the others are scaled to keep their joint
    share, so it is neither vetoed nor favoured. No label gets less than "nothing that I know" does: a
    still wrist says nothing about what the other hand is doing.
    """
    nothing = ~is_named(expert.labels)
    floor = opinion[nothing].sum() / expert.prior[nothing].sum() if nothing.any() else 0
    own = np.where(nothing, floor, np.maximum(opinion / (expert.prior + 1e-9), floor)) ** weight + 1e-9
    shared = [index for index, name in enumerate(expert.labels) if name in labels and name != UNKNOWN]
    known = [labels.index(expert.labels[index]) for index in shared]
    ratios = np.ones(len(labels))
    ratios[known] = own[shared] * (belief[known].sum() + 1e-12) / (belief[known] @ own[shared] + 1e-21)
    return ratios


def relabelled(belief: Array, labels: Sequence[str], expert: Expert, opinion: Array, weight: float) -> Array:
    """`belief` after an expert that may say which of its labels it is, but never whether anything is going on."""
    own = [index for index, name in enumerate(expert.labels) if name in labels and name != IDLE]
    known = [labels.index(expert.labels[index]) for index in own]
    moved = belief[known] * (opinion[own] + DOUBT) ** weight
    belief = belief.copy()
    belief[known] = moved * belief[known].sum() / (moved.sum() + 1e-30)
    return belief


def with_head(belief: Array, labels: Sequence[str], head: Expert, opinion: Array) -> Array:
    """A head that a user taught claims its share first. The frozen experts divide what it calls idle."""
    taught = spread(opinion, head.labels, labels)
    rest = taught[..., [labels.index(IDLE)]]
    taught[..., labels.index(IDLE)] = 0
    return taught + rest * belief
