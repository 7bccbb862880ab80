"""How one expert's class probabilities change a belief. An expert abstains on the labels that it never saw."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from har_ros.observations import IDLE
from har_ros.skeleton import Array
from har_ros.sources.tiers import marginals_of


@dataclass(frozen=True)
class ClassProbabilities:
    """What one expert says of one subject."""

    labels: Sequence[str]
    values: Array
    prior: Array  # each label's share of the training ticks

    def over(self, labels: Sequence[str]) -> Array:
        """What has no place among `labels` counts as idle."""
        return marginals_of(np.bincount(_places(tuple(self.labels), tuple(labels)), self.values, len(labels))[None])

    def without(self, others: Collection[str]) -> "ClassProbabilities":
        """With `others` counted as idle."""
        kept = np.array([name not in others for name in self.labels])
        values, prior = (marginals_of(one[None, kept]) for one in (self.values, self.prior))
        return ClassProbabilities(np.compress(kept, self.labels).tolist(), values, prior)


@lru_cache
def _places(own: tuple[str, ...], labels: tuple[str, ...]) -> Array:
    return np.array([labels.index(name if name in labels else IDLE) for name in own])


def with_head(belief: Array, labels: Sequence[str], said: ClassProbabilities) -> Array:
    """Taught classes keep their head's probabilities. Its probability of idle is shared out according to `belief`."""
    taught = said.over(labels)
    rest, taught[0] = taught[0], 0
    return taught + rest * belief


def redistributed(belief: Array, labels: Sequence[str], own: Sequence[str], ratios: Array, spared: str) -> Array:
    """Multiply an expert's `own` labels, except `spared`, by `ratios`. Their total in `belief` stays the same."""
    shared = [index for index, name in enumerate(own) if name in labels and name != spared]
    known = [labels.index(own[index]) for index in shared]
    moved = belief[known] * ratios[shared]
    belief = belief.copy()
    belief[known] = moved * belief[known].sum() / (moved.sum() + 1e-30)
    return belief


def log_pool(probabilities: Sequence[Array], weights: Sequence[float]) -> Array:
    """The logarithmic opinion pool: the normalised, weighted geometric mean of (..., labels) probabilities."""
    pooled = np.prod([(one + 1e-9) ** weight for one, weight in zip(probabilities, weights, strict=True)], axis=0)
    return pooled / pooled.sum(axis=-1, keepdims=True)
