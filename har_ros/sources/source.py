"""What a source of evidence says of itself. Experts, the ensemble and fusion know sources only through this."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, Literal, TypeVar

import numpy as np

from har_ros.observations import Kind
from har_ros.skeleton import Array
from har_ros.sources.clock import Feed
from har_ros.sources.pool import ClassProbabilities, log_pool
from har_ros.sources.subjects import KIND_OF, About, Subject

F = TypeVar("F", bound=Feed)
Modality = Literal["skeletons", "hands", "wearables", "images", "switches"]


@dataclass(frozen=True)
class Source(ABC, Generic[F]):
    name: str  # as in a model's manifest
    speaks_of: tuple[About, ...]  # it is asked about no other subjects
    sensor: str  # as events name it

    feed: ClassVar[type[Feed]]
    modality: ClassVar[Modality]
    leads: ClassVar[bool] = False  # its experts speak first, and the others only adjust what they say
    weight: ClassVar[float] = 1.0  # in the pool, unless the model has its own
    spans_tiers: ClassVar[bool] = False  # `pooled` gets all labels at once, and not each tier's in turn
    orders: ClassVar[int] = 1  # see `in_each_order`
    clip_lateness: ClassVar[int] = 2  # when a trimmed clip is classified, tick t has the weight t ** this

    @property
    def kind(self) -> Kind:
        """Of its labels."""
        return KIND_OF[self.speaks_of[0]]

    @abstractmethod
    def window(self, feed: F, subject: Subject, wearers: Collection[str], ticks: int) -> Array | None:
        """The subject's last `ticks` readings, or None if there are none. `wearers` are those matched to it."""

    def pooled(self, belief: Array, labels: Sequence[str], said: ClassProbabilities, weight: float) -> Array:
        """`belief`, over `labels`, after one of its experts has spoken."""
        return log_pool([belief, said.over(labels)], [1, weight])

    def as_probabilities(self, said: ClassProbabilities) -> ClassProbabilities:
        """For users to read, where its experts say more than that."""
        return said

    def is_consulted(self, belief: Array | None, weight: float) -> bool:
        """Whether its experts are worth asking, after what the earlier ones said."""
        return True

    def is_silent(self, feed: F) -> bool:
        """True spares asking for each subject's window."""
        return False

    def stacked(self, windows: Sequence[Array]) -> Array:
        return np.array(windows)

    def version(self, feed: F) -> object:
        """A cache key: predictions are reused until this returns another object."""
        return object()

    def in_each_order(self, windows: Array) -> Array:
        """(N, ...) windows to (orders x N, ...), where the order of a subject's people must not matter."""
        return windows

    def measurements(self, sequence: Array) -> Array:
        """What was measured, as plain numbers."""
        return sequence

    def is_complete(self, window: Array) -> bool:
        """False where a part of the sensor is missing, which only some experts can do without."""
        return True


class SequenceSource(Source[F]):
    """One with a reading at every tick, which networks learn from. Windows are (N, T, ...)."""

    look_back_ticks: ClassVar[int]  # of `tick_features`
    keeps_pace: ClassVar[bool] = True  # it has just one new reading at each tick; if not, see `new_ticks`

    def new_ticks(self, earlier: Array, window: Array) -> int:
        """How many of a window's readings have come since the clock's last tick, at which it was `earlier`."""
        return 1

    @abstractmethod
    def tick_features(self, windows: Array) -> Array:
        """(N, T, features), for the default method."""

    @abstractmethod
    def raw_inputs(self, windows: Array) -> Array:
        """Joints or samples, for the deep methods."""

    @abstractmethod
    def resampled(self, sequence: Array, ticks: int) -> Array:
        """One vector, for `fuad2018`: a (T, ...) sequence of any length, brought to the length `ticks`."""

    @abstractmethod
    def may_be_fall(self, windows: Array) -> Array:
        """(N,) booleans. Where not, there is no need to ask an expert on falls."""

    @abstractmethod
    def fall_features(self, windows: Array) -> Array:
        """(N, features)."""
