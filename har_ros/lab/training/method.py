"""What a method must do, and how one is found by its name."""

import importlib
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import ClassVar

import har_ros.lab.training.methods
from har_ros.errors import HarError
from har_ros.models.experts import Expert
from har_ros.skeleton import Array
from har_ros.teaching.config import DEFAULT_METHOD, TrainingConfig
from har_ros.teaching.samples.training_set import TrainingSet

Progress = Callable[[float], None]  # called with the share that is done


@dataclass(frozen=True)
class Fitted:
    experts: list[Expert]
    bank: dict[str, Array] = field(default_factory=dict)  # embeddings for teaching


class Method(ABC):
    sources: ClassVar[tuple[str, ...]]  # what it can learn from
    belief_memory_s: ClassVar[float] = 0.1  # of the recognizer's EKF, which calms a flickering classifier
    is_small: ClassVar[bool] = False  # too small to learn other bodies, cameras and mountings beside the classes
    can_pretrain: ClassVar[bool] = False
    selects_appearance_features: ClassVar[bool] = False  # by Grey Wolf Optimisation

    @abstractmethod
    def fit(self, data: TrainingSet, progress: Progress) -> Expert:
        """Learn from `data`, drawing all randomness from its seed."""

    def fit_together(self, sets: list[TrainingSet], progress: Progress) -> Fitted:
        """For single people and pairs, between which a method may share what it learns."""
        return Fitted([self.fit(data, progress) for data in sets])


def method_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(har_ros.lab.training.methods.__path__) if not module.ispkg]


def load_method(name: str) -> Method:
    """Each file in `methods` names its class in `METHOD`. It is imported only now, since most need PyTorch."""
    if name not in method_names():
        raise HarError(f"there is no method {name!r}; choose from {', '.join(method_names())}")
    with needing_pytorch(f"training the method {name}"):
        return importlib.import_module(f"{har_ros.lab.training.methods.__name__}.{name}").METHOD()


def with_its_heads(config: TrainingConfig) -> TrainingConfig:
    """So that teaching uses the configured method too."""
    return config if config.method == DEFAULT_METHOD else replace(config, fit_head=_fit_head)


def _fit_head(data: TrainingSet) -> Expert:
    return load_method(data.config.method).fit(data, lambda _: None)


@contextmanager
def needing_pytorch(job: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise HarError(
            f"{job} needs PyTorch and ONNX, and {error.name} is missing: run `pip install '.[deep]'` in har_ros, "
            "or `pip install torch onnx`; with ./dev, `./dev pip install torch`"
        ) from error
