"""The experts on the image model's embeddings: one for the answers to a question, and one for described labels."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.special import expit, softmax

from har_ros.features.geometry import unit
from har_ros.models.experts import ARRAYS, Expert
from har_ros.models.runtime import pack_arrays
from har_ros.observations import IDLE
from har_ros.skeleton import Array
from har_ros.sources.crops import DESCRIBED
from har_ros.vision.encoders import LOGIT_SCALE
from har_ros.vision.phrases import PhraseClassifier

SAME_MEANING = 0.4  # an ordinary phrase with this `likeness` to a described one is not held against it
DECISIVENESS = 4.0  # with which the best of several fitting labels takes their belief
ROWS = ("weight", "bias", "slope", "rivals")  # the arrays that have a row for each described label


def likeness(first: Array, second: Array, bank: Array) -> Array:
    """(N, M) cosines between phrases, less what all phrases about a person share."""
    return unit(first - bank.mean(axis=0)) @ unit(second - bank.mean(axis=0)).T


class CropExpert(Expert):
    """Its classifier's odds against idle are tempered and bounded, by numbers that were fitted."""

    type = "crop"
    context_ticks = 1

    @cached_property
    def _classifier(self) -> PhraseClassifier:
        return PhraseClassifier(self._arrays["weight"].astype(np.float32), self._arrays["bias"], self._arrays["owners"])

    def _classify(self, windows: Array) -> Array:
        logs = self._classifier(windows)
        evidence = np.clip(self._arrays["temper"] * (logs - logs[:, :1]), *self._arrays["bounds"])
        return softmax(evidence + np.log(self.prior), axis=1)


class DescribedExpert(Expert):
    """A label's logit is linear in the embedding, less a share of how well a bank of ordinary phrases fits.

    So none fires merely because it is the best of a few.
    """

    type = "described"
    context_ticks = 1

    @classmethod
    def blank(cls, bank: Array, calibration: Array, everyday: Array) -> "DescribedExpert":
        """`calibration` weighs a phrase's logit, the bank's, and 1. Taught classes learn against `everyday` crops."""
        arrays = {"bank": bank.astype(np.float16), "calibration": calibration, "everyday": everyday.astype(np.float16)}
        arrays |= {
            "weight": bank[:0],
            "bias": np.empty(0),
            "slope": np.empty(0),
            "rivals": np.empty((0, len(bank)), bool),
        }
        return cls(DESCRIBED, [IDLE], np.ones(1), {ARRAYS: pack_arrays(arrays)})

    @property
    def everyday(self) -> Array:
        return self._arrays["everyday"].astype(np.float32)

    def with_phrases(self, phrases: Mapping[str, Array]) -> "DescribedExpert":
        """`phrases` holds an embedding for each label."""
        (own, others, offset), embeddings = self._arrays["calibration"], np.array(list(phrases.values()))
        rivals = likeness(embeddings, self.bank, self.bank) < SAME_MEANING
        return self._with(list(phrases), own * LOGIT_SCALE * embeddings, offset, others, rivals)

    def with_class(self, label: str, weight: Array, bias: float) -> "DescribedExpert":
        """For one that was learned from images."""
        return self._with([label], weight[None], bias, 0.0, np.ones((1, len(self.bank)), bool))

    def only(self, labels: Collection[str]) -> "DescribedExpert":
        kept = np.isin(self.labels[1:], list(labels))
        return self._of(np.compress(kept, self.labels[1:]).tolist(), {name: self._arrays[name][kept] for name in ROWS})

    def bank_logits(self, embeddings: Array) -> Array:
        """(N, labels): how well the phrases that are held against each label fit, together."""
        logits = LOGIT_SCALE * embeddings @ self.bank.T
        best = logits.max(axis=1, keepdims=True)
        return best + np.log(np.exp(logits - best) @ self._arrays["rivals"].T + 1e-30)

    def _classify(self, windows: Array) -> Array:
        """A phrase may fit any of a subject's crops. A taught class, which has no slope, knows only the first."""
        arrays, crops = self._arrays, windows.reshape(-1, windows.shape[-1])
        logits = crops @ arrays["weight"].T + arrays["bias"] + arrays["slope"] * self.bank_logits(crops)
        logits = logits.reshape(len(windows), len(crops) // len(windows), -1)
        logits = np.where(arrays["slope"], logits.max(axis=1), logits[:, 0])
        best = expit(logits.max(axis=1, keepdims=True))
        return np.hstack([1 - best, best * softmax(DECISIVENESS * logits, axis=1)])

    @cached_property
    def bank(self) -> Array:
        return self._arrays["bank"].astype(np.float32)

    def _with(self, labels: list[str], weight: Array, bias: float, slope: float, rivals: Array) -> "DescribedExpert":
        others = self.only(set(self.labels) - set(labels))
        new = (weight.astype(np.float32), np.full(len(labels), bias), np.full(len(labels), slope), rivals)
        rows = {name: np.concatenate([others._arrays[name], own]) for name, own in zip(ROWS, new, strict=True)}
        return self._of(others.labels[1:] + labels, rows)

    def _of(self, labels: list[str], rows: dict[str, Array]) -> "DescribedExpert":
        prior = np.full(len(labels) + 1, 1 / (len(labels) + 1))
        return replace(self, labels=[IDLE, *labels], prior=prior, files={ARRAYS: pack_arrays(self._arrays | rows)})
