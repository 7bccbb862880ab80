"""How a model is to be trained."""

from dataclasses import dataclass, field

from har_ros.errors import HarError
from har_ros.methods.parts.pretraining import PRETRAININGS
from har_ros.recognition.expert import DEFAULT_METHOD, Expert, method_class, method_names
from har_ros.recognition.glimpse import APPEARANCE, LOOKS
from har_ros.skeleton import Array


@dataclass(frozen=True)
class Recipe:
    method: str = DEFAULT_METHOD
    effort: float = 1.0  # scales the amount of training, and with it the time
    seed: int = 0
    pretraining: str = ""
    unlabelled: dict[str, list[Array]] = field(default_factory=dict)  # by placement: (T, 5, 6) rows to pre-train on
    without: tuple[str, ...] = ()  # parts of the method to leave out, for an ablation
    steady: bool = False  # the classes are lasting states, such as postures, so there is no idle between them
    complete: bool = False  # the default method covers the sources that `method` cannot learn from

    def __post_init__(self) -> None:
        if self.method not in method_names():
            raise HarError(f"there is no method {self.method!r}; choose from {', '.join(method_names())}")
        if self.pretraining not in ("", *PRETRAININGS):
            raise HarError(f"--pretrain is {' or '.join(PRETRAININGS)}, not {self.pretraining!r}")
        if self.pretraining and not method_class(self.method).can_pretrain:
            raise HarError(f"the method {self.method} has nothing to pre-train; the wearable networks do")
        method_class(self.method).check_trainable()

    def expert_for(self, source: str) -> type[Expert] | None:
        for method in map(method_class, [self.method, DEFAULT_METHOD] if self.complete else [self.method]):
            if source in LOOKS and method.uses_appearance:
                return method_class(APPEARANCE)
            if source in method.sources:
                return method
        return None
