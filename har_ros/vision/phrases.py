"""Classify an image's embedding by phrases: each class has some, and gets the sum of their shares."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import logsumexp

from har_ros.skeleton import Array

STATES = Path(__file__).with_name("crop_states.npz")  # `har fit-image` makes it


@dataclass(frozen=True)
class PhraseClassifier:
    weight: Array  # (phrases, EMBEDDING_WIDTH): their scaled embeddings, plus what was fitted
    bias: Array  # (phrases,)
    owners: Array  # (classes, phrases) booleans

    @classmethod
    def of_states(cls) -> "PhraseClassifier":
        """The shipped one for CROP_STATES."""
        with np.load(STATES) as arrays:
            return cls(**arrays)

    def __call__(self, embeddings: Array) -> Array:
        """(..., EMBEDDING_WIDTH) to (..., classes) logarithms of probabilities."""
        logits = embeddings @ self.weight.T + self.bias
        return logsumexp(logits[..., None, :], axis=-1, b=self.owners) - logsumexp(logits, axis=-1, keepdims=True)
