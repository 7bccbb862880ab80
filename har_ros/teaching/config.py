"""How a model is to be trained."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from har_ros.models.experts import Expert
from har_ros.skeleton import Array

DEFAULT_METHOD = "default"
PRETRAININGS = ("autoencoder", "rbm")


@dataclass(frozen=True)
class TrainingConfig:
    method: str = DEFAULT_METHOD
    effort: float = 1.0  # scales the amount of training, and with it the time
    seed: int = 0
    workers: int = 0  # processes that draw samples ahead; the model is the same with any number
    pretraining: str = ""
    unlabelled: dict[str, list[Array]] = field(default_factory=dict)  # by placement: (T, 5, 6) samples to pre-train on
    steady: bool = False  # the classes are lasting states, such as postures, so there is no idle between them
    as_recorded: bool = False  # samples keep their body, camera and mounting, and get only noise
    complete: bool = False  # the default method covers the sources that `method` cannot learn from
    fit_head: Callable[[Any], Expert] | None = None  # from a `TrainingSet`, where a head is of another method
