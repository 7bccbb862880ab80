"""Draw untrimmed training samples for one source of evidence, as training runs."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from har_ros.labels import Label, Tier, label_of
from har_ros.observations import IDLE, UNKNOWN
from har_ros.skeleton import Array
from har_ros.sources.catalogue import SEQUENCE_SOURCES, source_of
from har_ros.sources.tiers import tier_masks
from har_ros.teaching.config import TrainingConfig
from har_ros.teaching.example import Example
from har_ros.teaching.samples.batch import Batch, annotate
from har_ros.teaching.samples.sampler import Sampler
from har_ros.teaching.samples.stitching import Stitcher

HEAD_NEGATIVE_SHARES = (0.5, 0.0)


class TrainingSet(ABC):
    """A subclass knows how one modality is drawn, stitched and augmented."""

    least_ticks: ClassVar[int] = 3500  # less data than this takes a network just as long to learn
    most_ticks: ClassVar[int] = 130_000  # and with more, it has not been seen to gain from training longer
    negative_shares: ClassVar[tuple[float, float]]  # of examples that show nothing, and that show no known class
    stitcher_type: ClassVar[type[Stitcher]]

    def __init__(self, source: str, examples: list[Example], config: TrainingConfig, is_head: bool = False) -> None:
        """`examples` are of every source. A head's classes are a user's own."""
        self.source, self.evidence, self.config, self._is_head = source, SEQUENCE_SOURCES[source], config, is_head
        self.rng = np.random.default_rng(config.seed)
        self.examples = [one for one in examples if one.source == source]
        self.classes = classes_of(self.examples)
        shares = HEAD_NEGATIVE_SHARES if is_head else self.negative_shares
        self.labels = [IDLE, *[UNKNOWN] * bool(shares[1]), *self.classes]
        self.tiers = tier_masks([self._tier_of(name) for name in self.labels])
        self.sampler = Sampler(self.examples, self.classes, shares, self.rng)
        self._stitcher = self.stitcher_type(self.classes, self.rng)

    def samples(self, rate: float) -> int:
        """How many to train on. It is `rate` times the data's ticks to the power 0.8: more data needs fewer passes."""
        ticks = sum(len(one.sequence) / (1 if one.is_whole else 2) for one in self.examples)
        return round(rate * min(max(ticks, self.least_ticks), self.most_ticks) ** 0.8 * self.config.effort)

    def reseed(self, step: int) -> None:
        """So that what is drawn next does not depend on which process drew what before."""
        self.rng.bit_generator.state = np.random.PCG64([self.config.seed, step]).state

    @abstractmethod
    def batch(self, size: int) -> Batch: ...

    def annotated(self, sequences: Array, frame_labels: list[Array]) -> Batch:
        """`sequences` are as yet free of noise."""
        return annotate(sequences, frame_labels, tuple(self.labels), *self._activity(sequences))

    def _tier_of(self, label: str) -> Tier:
        return self.classes.get(label, Label(self.evidence.kind)).tier

    @abstractmethod
    def _activity(self, sequences: Array) -> tuple[Array, Array]:
        """(N, T): how fast something moves, and whether a pose is held that may mean something."""


def classes_of(examples: list[Example]) -> dict[str, Label]:
    """Those that some example surely shows."""
    sure = (one for one in examples if len(one.annotation.labels) == 1 and one.label not in (IDLE, UNKNOWN))
    return dict(sorted({one.label: label_of(one.label, source_of(one.source).kind) for one in sure}.items()))
