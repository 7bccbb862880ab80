"""How one expert's class probabilities change a belief. An expert abstains on the labels that it never saw."""

from collections.abc import Sequence

import numpy as np

from har_ros.models.experts import Expert, is_named
from har_ros.observations import IDLE, UNKNOWN
from har_ros.skeleton import Array

DOUBT = 0.03  # bounds how far an appearance expert that is sure, and wrong, can move a belief


def spread(labels: Sequence[str], expert: Expert, probabilities: Array) -> Array:
    """The expert's probabilities, over `labels`. What has no place there counts as idle."""
    places = [labels.index(name if name in labels else IDLE) for name in expert.labels]
    return np.bincount(places, probabilities, len(labels))


def with_head(belief: Array, labels: Sequence[str], head: Expert, probabilities: Array) -> Array:
    """A head that a user taught claims its share first. The frozen experts divide what it calls idle."""
    taught = spread(labels, head, probabilities)
    rest, taught[0] = taught[0], 0
    return taught + rest * belief


def with_wearable(belief: Array, labels: Sequence[str], expert: Expert, probabilities: Array, weight: float) -> Array:
    """`belief` times the wearable's likelihood ratios.

    A label that the expert never saw gets a ratio of 1, and the others are scaled to keep their joint
    share, so it is neither vetoed nor favoured. No label gets less than "nothing that I know" does: a
    still wrist says nothing about what the other hand is doing.
    """
    nothing = ~is_named(expert.labels)
    floor = probabilities[nothing].sum() / expert.prior[nothing].sum() if nothing.any() else 0
    ratios = np.where(nothing, floor, np.maximum(probabilities / (expert.prior + 1e-9), floor)) ** weight + 1e-9
    return _redistributed(belief, labels, expert, ratios, UNKNOWN)


def with_appearance(belief: Array, labels: Sequence[str], expert: Expert, probabilities: Array, weight: float) -> Array:
    """Appearance may say which of its labels it is, but never whether anything is going on."""
    return _redistributed(belief, labels, expert, (probabilities + DOUBT) ** weight, IDLE)


def _redistributed(belief: Array, labels: Sequence[str], expert: Expert, ratios: Array, spared: str) -> Array:
    """The expert's labels, less `spared`, keep their joint share of `belief` and divide it anew by `ratios`."""
    own = [index for index, name in enumerate(expert.labels) if name in labels and name != spared]
    known = [labels.index(expert.labels[index]) for index in own]
    moved = belief[known] * ratios[own]
    belief = belief.copy()
    belief[known] = moved * belief[known].sum() / (moved.sum() + 1e-30)
    return belief
