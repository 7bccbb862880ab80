"""An expert classifies one source of evidence: a person, a pair, their appearance, a wearable, and so on."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import islice
from typing import Any, ClassVar

import numpy as np
from scipy.special import softmax

from har_ros.features import falls
from har_ros.features.inputs import SUMMARY_TICKS, joint_distances, summarise
from har_ros.features.sequences import windows_at
from har_ros.features.words import PARTS, Vocabulary
from har_ros.labels import is_named
from har_ros.models import temporal
from har_ros.models.runtime import Trees, unpack_arrays
from har_ros.network import Network
from har_ros.skeleton import Array
from har_ros.sources.catalogue import FALLS, SEQUENCE_SOURCES, SOURCES, source_of
from har_ros.sources.pool import log_pool
from har_ros.sources.source import SequenceSource, Source
from har_ros.sources.tiers import by_tier, marginals_of, tier_masks

NETWORK, TREES, ARRAYS = ".onnx", ".ubj", ".npz"
SURELY_IDLE = 0.85


@dataclass
class Memory:
    """What an expert keeps of one subject from one tick to the next."""

    window: Array | None = None
    features: deque[Array] = field(default_factory=lambda: deque(maxlen=SUMMARY_TICKS))  # each (orders, features)
    states: list[temporal.State] = field(default_factory=list)  # of the network, for each order
    embedding: Array | None = None


@dataclass(frozen=True, eq=False)
class Expert(ABC):
    source: str
    labels: list[str]
    prior: Array  # each label's share of the training ticks; evidence is a posterior over this
    files: dict[str, bytes]  # by suffix

    type: ClassVar[str]  # its name in the manifest
    is_pooled: ClassVar[bool] = True  # with the other experts on its kind of label
    needs_whole_sensor: ClassVar[bool] = True  # such as a wearable with its gyroscope
    pool_weights: ClassVar[tuple[float, float]] = (0.9, 0.1)  # of a network and its trees, which travel less well

    @cached_property
    def evidence(self) -> Source[Any]:
        return source_of(self.source)

    @property
    def _sequences(self) -> SequenceSource[Any]:
        return SEQUENCE_SOURCES[self.evidence.name]

    @property
    @abstractmethod
    def context_ticks(self) -> int:
        """How much history `predict` wants."""

    @property
    def update_ticks(self) -> int:
        """How much `predict_next` wants, of a subject whose memory is of the tick before."""
        return self.context_ticks

    @property
    def nothing(self) -> Array:
        """What it predicts of someone who is surely idle."""
        return np.eye(len(self.labels))[0]

    @abstractmethod
    def _classify(self, windows: Array) -> Array:
        """Like `predict`, for a pair in the order given."""

    def predict(self, windows: Array) -> Array:
        """(N, context_ticks, ...) histories to (N, labels) probabilities of what is going on at their end."""
        probabilities, orders = self._classify(self.evidence.in_each_order(windows)), self.evidence.orders
        return probabilities if orders == 1 else log_pool(np.split(probabilities, orders), [1 / orders] * orders)

    def predict_next(self, windows: Array, memories: Sequence[Memory]) -> Array:
        """The same as `predict`, and sooner where a subject's memory is of the tick before."""
        return self.predict(windows)

    def predict_ticks(self, sequence: Array) -> Array:
        """(T, labels) probabilities, for each tick of a (T, ...) sequence."""
        return self.predict(windows_at(sequence, np.arange(len(sequence)), self.context_ticks))

    def predict_clip(self, sequence: Array) -> Array:
        """Probabilities for a trimmed (T, ...) clip, which is known to hold one activity."""
        ticks, probabilities, named = np.arange(len(sequence)), self.predict_ticks(sequence), is_named(self.labels)
        # Later ticks have seen more of the activity.
        weights = probabilities[:, named].sum(axis=1) * (ticks + 1) ** self.evidence.clip_lateness + 1e-30
        scores = np.exp(weights @ np.log(probabilities + 1e-9) / weights.sum()) * named
        return scores / scores.sum()

    def can_use(self, window: Array) -> bool:
        return not self.needs_whole_sensor or self.evidence.is_complete(window)

    def open_files(self) -> None:
        """Now, so that a bad file is refused at once and the first activity is not kept waiting."""
        if self.source.removesuffix(FALLS) not in SOURCES:
            raise ValueError(f"there is no source {self.source!r}")
        for suffix in self.files:
            getattr(self, {NETWORK: "_network", TREES: "_trees", ARRAYS: "_arrays"}[suffix])

    def _with_trees(self, probabilities: Array, summaries: Callable[[Array], list[Array]]) -> Array:
        """Pool a network's probabilities with the trees', unless it is so sure of idle that they cannot matter."""
        busy = probabilities[:, 0] < SURELY_IDLE
        if busy.any():
            tables = summaries(busy)
            trees = np.split(self._trees(np.concatenate(tables)), len(tables))  # each call to XGBoost is dear
            weights = [self.pool_weights[0], *[self.pool_weights[1] / len(trees)] * len(trees)]
            opinions = [by_tier(one, self._tiers) for one in (probabilities[busy], *trees)]
            probabilities[busy] = marginals_of(log_pool(opinions, weights) * self._tiers)
        return probabilities

    @cached_property
    def _tiers(self) -> Array:
        """Those among which its network has a softmax each."""
        return tier_masks(list(self._arrays.get("tiers", np.zeros(len(self.labels)))))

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

    type = "recurrent"
    needs_whole_sensor = False

    @property
    def context_ticks(self) -> int:
        return temporal.RECEPTIVE_FIELD_TICKS + self._sequences.look_back_ticks

    @property
    def update_ticks(self) -> int:
        return self._sequences.look_back_ticks + 1 if self._sequences.keeps_pace else self.context_ticks

    def predict(self, windows: Array) -> Array:
        return self._classify(windows)  # the embedding holds both orders already

    def predict_next(self, windows: Array, memories: Sequence[Memory]) -> Array:
        counts = [
            len(window) if memory.window is None else self._sequences.new_ticks(memory.window, window)
            for window, memory in zip(windows, memories, strict=True)
        ]
        features = self._features(windows[:, -max(counts) - self._sequences.look_back_ticks :])
        for window, memory in zip(windows, memories, strict=True):
            memory.window = window
        for count in set(counts) - {0}:
            own = [number for number, one in enumerate(counts) if one == count]
            self._advance([memories[number] for number in own], features[:, own, -count:])

        def pasts(busy: Array) -> Array:
            return np.moveaxis(np.array([memories[number].features for number in np.flatnonzero(busy).tolist()]), 2, 0)

        return self._probabilities(np.array([one.embedding for one in memories]), pasts)

    def predict_ticks(self, sequence: Array) -> Array:
        ticks = np.arange(len(sequence))
        pasts = np.array([windows_at(one, ticks, SUMMARY_TICKS) for one in self._features(sequence[None])[:, 0]])
        return self._probabilities(self.embed_ticks(sequence), lambda busy: pasts[:, busy])

    def embed_ticks(self, sequence: Array) -> Array:
        """(T, width), for each tick of a (T, ...) sequence."""
        return self._advance([Memory()], self._features(sequence[None]))[:, 0]

    def classify_embeddings(self, embeddings: Array) -> Array:
        logits = embeddings @ self._arrays["weight"].T + self._arrays["bias"]
        return marginals_of(softmax(np.where(self._tiers, logits[..., None, :], -np.inf), axis=-1))

    def _classify(self, windows: Array) -> Array:
        return self.predict_next(windows, [Memory() for _ in windows])

    def _features(self, windows: Array) -> Array:
        """(orders, N, T, features). A pair has two orders."""
        features = self._sequences.tick_features(self.evidence.in_each_order(windows))
        return features.reshape(-1, len(windows), *features.shape[1:])

    def _advance(self, memories: Sequence[Memory], features: Array) -> Array:
        """Take in (orders, N, T, features). Their (T, N, width) embeddings are the mean over the orders."""
        orders, ticks = len(features), features.transpose(2, 1, 0, 3)
        if new := [number for number, one in enumerate(memories) if not one.states]:
            first = ticks[0, new].reshape(len(new) * orders, -1)
            states = iter(temporal.first_states(self._network, first, self._arrays["weight"].shape[1]))
            for number in new:
                memories[number].states = list(islice(states, orders))
                memories[number].features.extend([ticks[0, number]] * SUMMARY_TICKS)
        all_states = [state for one in memories for state in one.states]
        steps = np.array(
            [temporal.step(self._network, tick.reshape(len(all_states), -1), all_states) for tick in ticks]
        )
        embeddings = np.add.reduce(steps.reshape(len(ticks), len(memories), orders, -1), axis=2) / orders
        for number, memory in enumerate(memories):
            memory.features.extend(ticks[-SUMMARY_TICKS:, number].copy())
            memory.embedding = embeddings[-1, number]
        return embeddings

    def _probabilities(self, embeddings: Array, pasts: Callable[[Array], Array]) -> Array:
        """For (N, width) embeddings. `pasts` gives the (orders, n, T, features) that led up to those that it picks."""
        probabilities = self.classify_embeddings(embeddings)
        if TREES not in self.files:
            return probabilities
        return self._with_trees(probabilities, lambda busy: list(map(summarise, pasts(busy))))


class DeepExpert(Expert):
    """A network on raw joints or samples."""

    type = "deep"
    context_ticks = 32

    def _classify(self, windows: Array) -> Array:
        return softmax(self._network(self._sequences.raw_inputs(windows)), axis=-1)


class ResamplingExpert(Expert):
    """A network on a whole clip or window, brought to one length."""

    type = "resampling"
    context_ticks = 30

    def _classify(self, windows: Array) -> Array:
        ticks = int(self._arrays["ticks"])
        return softmax(self._logits(np.array([self._sequences.resampled(one, ticks) for one in windows])), axis=-1)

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
    is_pooled = False
    context_ticks = falls.WINDOW_TICKS

    def may_be_fall(self, windows: Array) -> Array:
        return self._sequences.may_be_fall(windows)

    def features(self, windows: Array) -> Array:
        return self._sequences.fall_features(windows)

    def _classify(self, windows: Array) -> Array:
        chances, asked = np.zeros(len(windows)), self.may_be_fall(windows)
        if asked.any():
            chances[asked] = self._trees(self.features(windows[asked]))
        return np.column_stack([1 - chances, chances])
