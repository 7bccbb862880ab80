"""An expert classifies one source of evidence: a person, a pair, their appearance, or a wearable at one placement."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from scipy.special import softmax

from har_ros.features import falls, imu
from har_ros.features.inputs import SUMMARY_TICKS, joint_distances, raw_inputs, resampled, summarise, tick_features
from har_ros.features.sequences import PAIR, PERSON, SKELETON_SOURCES, windows_at
from har_ros.features.skeleton import LOOK_BACK_TICKS
from har_ros.features.words import PARTS, Vocabulary
from har_ros.models.runtime import Trees, unpack_arrays
from har_ros.network import Network
from har_ros.observations import IDLE, UNKNOWN
from har_ros.skeleton import Array

NETWORK, TREES, ARRAYS = ".onnx", ".ubj", ".npz"
RECEPTIVE_FIELD_TICKS = 47  # of the default method's network
SURELY_IDLE = 0.85


@dataclass(frozen=True, eq=False)
class Expert(ABC):
    source: str
    labels: list[str]
    prior: Array  # each label's share of the training ticks; evidence is a posterior over this
    files: dict[str, bytes]  # by suffix

    type: ClassVar[str]  # its name in the manifest
    needs_gyroscope: ClassVar[bool] = True
    pool_weights: ClassVar[tuple[float, float]] = (0.9, 0.1)  # of a network and its trees, which travel less well

    @property
    @abstractmethod
    def context_ticks(self) -> int:
        """How much history `predict` wants."""

    @abstractmethod
    def _classify(self, windows: Array) -> Array:
        """Like `predict`, for a pair in the order given."""

    def predict(self, windows: Array) -> Array:
        """(N, context_ticks, ...) histories to (N, labels) probabilities of what is going on at their end."""
        if self.source != PAIR:
            return self._classify(windows)
        return log_pool(np.split(self._classify(both_orders(windows)), 2), [0.5, 0.5])

    def predict_clip(self, sequence: Array) -> Array:
        """Probabilities for a trimmed (T, ...) clip, which is known to hold one activity."""
        ticks = np.arange(len(sequence))
        probabilities = self.predict(windows_at(sequence, ticks, self.context_ticks))
        named = is_named(self.labels)
        # Later ticks have seen more of the activity, and interactions show what they are only near their end.
        weights = probabilities[:, named].sum(axis=1) * (ticks + 1) ** (3 if self.source == PAIR else 2) + 1e-30
        scores = np.exp(weights @ np.log(probabilities + 1e-9) / weights.sum()) * named
        return scores / scores.sum()

    def can_use(self, samples: Array) -> bool:
        """For a wearable's (..., 6) samples, which are zero where it has no gyroscope."""
        return not self.needs_gyroscope or bool(samples[..., 3:].any())

    def open_files(self) -> None:
        """Now, so that a bad file is refused at once and the first activity is not kept waiting."""
        for suffix in self.files:
            getattr(self, {NETWORK: "_network", TREES: "_trees", ARRAYS: "_arrays"}[suffix])

    def _with_trees(self, probabilities: Array, summaries: Callable[[Array], list[Array]]) -> Array:
        """Pool a network's probabilities with the trees', unless it is so sure of idle that they cannot matter."""
        busy = probabilities[:, self.labels.index(IDLE)] < SURELY_IDLE
        if busy.any():
            tables = summaries(busy)
            trees = np.split(self._trees(np.concatenate(tables)), len(tables))  # each call to XGBoost is dear
            weights = [self.pool_weights[0], *[self.pool_weights[1] / len(trees)] * len(trees)]
            probabilities[busy] = log_pool([probabilities[busy], *trees], weights)
        return probabilities

    @cached_property
    def _network(self) -> Network:
        return Network(self.files[NETWORK])

    @cached_property
    def _trees(self) -> Trees:
        return Trees(self.files[TREES])

    @cached_property
    def _arrays(self) -> dict[str, Array]:
        return unpack_arrays(self.files[ARRAYS])

    def __getstate__(self) -> dict[str, Any]:
        """Another process opens the files for itself."""
        return {one.name: getattr(self, one.name) for one in fields(self)}


class EmbeddingExpert(Expert):
    """The default method's network gives an embedding, and a linear layer classifies that. A taught head is one."""

    type = "embedding"
    needs_gyroscope = False

    @property
    def context_ticks(self) -> int:
        return RECEPTIVE_FIELD_TICKS + (LOOK_BACK_TICKS if self.source in SKELETON_SOURCES else imu.LOOK_BACK_TICKS)

    def features(self, windows: Array) -> Array:
        """(orders, N, T, features). A pair has two orders."""
        features = tick_features(self.source, both_orders(windows) if self.source == PAIR else windows)
        return features.reshape(-1, len(windows), *features.shape[1:])

    def embed(self, features: Array) -> Array:
        """(N, width), for the last tick: the mean over the orders."""
        return np.mean([self._network(one[:, -RECEPTIVE_FIELD_TICKS:]) for one in features], axis=0)

    def classify_embeddings(self, embeddings: Array) -> Array:
        return softmax(embeddings @ self._arrays["weight"].T + self._arrays["bias"], axis=-1)

    def predict(self, windows: Array) -> Array:
        return self._classify(windows)  # the embedding holds both orders already

    def _classify(self, windows: Array) -> Array:
        features = self.features(windows)
        probabilities = self.classify_embeddings(self.embed(features))
        if TREES not in self.files:
            return probabilities
        return self._with_trees(probabilities, lambda busy: [summarise(one[busy]) for one in features])


class DeepExpert(Expert):
    """A network on raw joints or samples."""

    type = "deep"
    context_ticks = 32

    def _classify(self, windows: Array) -> Array:
        return softmax(self._network(raw_inputs(self.source, windows)), axis=-1)


class ResamplingExpert(Expert):
    """A network on a whole clip or window, brought to one length."""

    type = "resampling"
    context_ticks = 30

    def _classify(self, windows: Array) -> Array:
        ticks = int(self._arrays["ticks"])
        return softmax(self._logits(np.array([resampled(self.source, one, ticks) for one in windows])), axis=-1)

    def _logits(self, features: Array) -> Array:
        return self._network(features)

    def predict_clip(self, sequence: Array) -> Array:
        scores = self.predict(sequence[None])[0] * is_named(self.labels)
        return scores / scores.sum()


class DistancesExpert(Expert):
    """Trees on a selection of the distances between joints."""

    type = "distances"
    context_ticks = SUMMARY_TICKS + 1

    def _classify(self, windows: Array) -> Array:
        return self._trees(summarise(joint_distances(windows))[:, self._arrays["columns"]])


class AppearanceExpert(Expert):
    """Trees on bags of words, shape and motion. Its sequences are of `AppearanceWindow`s, which hold their history."""

    type = "appearance"
    context_ticks = 1

    def _classify(self, windows: Array) -> Array:
        vocabulary = Vocabulary(self._arrays)
        described = (vocabulary.describe(window, mirror) for window in windows[:, -1] for mirror in (False, True))
        features = np.array([np.concatenate([parts[name] for name in PARTS], dtype=np.float32) for parts in described])
        return self._trees(features[:, self._arrays["columns"]]).reshape(len(windows), 2, -1).mean(axis=1)


class FallExpert(Expert):
    """Trees on how a person went down, or on what a wearable felt. The labels are idle and fall."""

    type = "fall"
    context_ticks = falls.WINDOW_TICKS

    def may_be_fall(self, windows: Array) -> Array:
        return falls.has_dropped(windows) if self.source.startswith(PERSON) else falls.has_jolted(windows)

    def features(self, windows: Array) -> Array:
        return falls.descent_features(windows) if self.source.startswith(PERSON) else falls.impact_features(windows)

    def _classify(self, windows: Array) -> Array:
        chances, asked = np.zeros(len(windows)), self.may_be_fall(windows)
        if asked.any():
            chances[asked] = self._trees(self.features(windows[asked]))
        return np.column_stack([1 - chances, chances])


def both_orders(windows: Array) -> Array:
    """(N, T, 2, 15, 3) to (2 N, T, 2, 15, 3)."""
    return np.concatenate([windows, windows[:, :, ::-1]])


def is_named(labels: Sequence[str]) -> Array:
    """Which of `labels` are activities, and not idle or unknown."""
    return ~np.isin(labels, [IDLE, UNKNOWN])


def log_pool(probabilities: Sequence[Array], weights: Sequence[float]) -> Array:
    """The logarithmic opinion pool: the normalised, weighted geometric mean of (..., labels) probabilities."""
    pooled = np.prod([(one + 1e-9) ** weight for one, weight in zip(probabilities, weights, strict=True)], axis=0)
    return pooled / pooled.sum(axis=-1, keepdims=True)
