"""What a method must do to be trained, stored, loaded by the recognizer and pooled."""

import importlib
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import numpy as np

import har_ros.methods
from har_ros.errors import HarError
from har_ros.observations import IDLE, UNKNOWN
from har_ros.recognition.channels import PAIR
from har_ros.recognition.glimpse import APPEARANCE
from har_ros.recognition.motion import windows_at
from har_ros.skeleton import Array

if TYPE_CHECKING:
    from har_ros.training.course import Course

DEFAULT_METHOD = "default"
Progress = Callable[[float], None]  # called with the share that is done


@dataclass
class Expert(ABC):
    """Judges one source of evidence: a person, a pair, or a wearable at one placement."""

    source: str
    labels: list[str]
    prior: Array  # each label's share of the training ticks; evidence is a posterior over this

    method: ClassVar[str]
    context_ticks: ClassVar[int]  # how much history `predict` wants
    sources: ClassVar[tuple[str, ...]]  # what it can learn from
    can_pretrain: ClassVar[bool] = False
    uses_appearance: ClassVar[bool] = False  # whether the appearance expert joins it where there are images

    @classmethod  # noqa: B027
    def check_trainable(cls) -> None:
        """Raise a `HarError` if training needs something that is not installed."""

    @classmethod
    @abstractmethod
    def fit(cls, course: "Course", progress: Progress) -> "Expert":
        """Learn from `course`, drawing all randomness from its seed."""

    @abstractmethod
    def predict(self, windows: Array) -> Array:
        """(N, context_ticks, ...) histories to (N, labels) probabilities of what is going on at their end."""

    @abstractmethod
    def save(self, stem: Path) -> None:
        """Write files whose names begin with `stem`. No pickle."""

    @classmethod
    @abstractmethod
    def load(cls, stem: Path, source: str, labels: list[str], prior: Array) -> "Expert":
        """The inverse of `save`."""

    def judge_clip(self, rows: Array) -> Array:
        """Probabilities for a trimmed clip of (T, ...) rows, which is known to hold one activity."""
        ticks = np.arange(len(rows))
        probabilities = self.predict(windows_at(rows, ticks, self.context_ticks))
        named = is_named(self.labels)
        # Later ticks have seen more of the activity, and interactions show what they are only near their end.
        weights = probabilities[:, named].sum(axis=1) * (ticks + 1) ** (3 if self.source == PAIR else 2)
        scores = np.exp(weights @ np.log(probabilities + 1e-9) / weights.sum()) * named
        return scores / scores.sum()


def is_named(labels: Sequence[str]) -> Array:
    """Which of `labels` are activities, and not idle or unknown."""
    return ~np.isin(labels, [IDLE, UNKNOWN])


def method_names() -> list[str]:
    """Those that can be chosen. The appearance expert is not one: it joins the methods that use it."""
    modules = pkgutil.iter_modules(har_ros.methods.__path__)
    return [module.name for module in modules if not module.ispkg and module.name != APPEARANCE]


def method_class(name: str) -> type[Expert]:
    """Each file in `har_ros/methods` is a method, and names its class in `EXPERT`."""
    if name not in (*method_names(), APPEARANCE):
        raise HarError(f"this har_ros has no method {name!r}; update it")
    expert: type[Expert] = importlib.import_module(f"har_ros.methods.{name}").EXPERT
    return expert
