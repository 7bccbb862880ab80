"""Train a model from takes: one expert for each source of evidence."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from har_ros.errors import HarError
from har_ros.methods.parts.pretraining import PRETRAININGS
from har_ros.observations import IDLE, UNKNOWN
from har_ros.progress import in_parallel, progress
from har_ros.recognition.channels import PAIR, PERSON
from har_ros.recognition.expert import DEFAULT_METHOD, Expert, method_class, method_names
from har_ros.recognition.glimpse import APPEARANCE, SCENE
from har_ros.recognition.model import Label, Model
from har_ros.recognition.motion import TICK_S
from har_ros.skeleton import Array
from har_ros.training.course import Course
from har_ros.training.take import Take

LOOKS = (APPEARANCE, SCENE)
GLIMPSE_TICKS = 2  # between the rows of a take of glimpses


@dataclass(frozen=True)
class Recipe:
    """See `Course` for the fields."""

    method: str = DEFAULT_METHOD
    effort: float = 1.0
    seed: int = 0
    unlabelled: tuple[Array, ...] = ()
    pretraining: str = ""
    without: tuple[str, ...] = ()
    steady: bool = False
    complete: bool = False  # the default method covers the sources that `method` cannot learn from

    def __post_init__(self) -> None:
        if self.method not in method_names():
            raise HarError(f"there is no method {self.method!r}; choose from {', '.join(method_names())}")
        if self.pretraining not in ("", *PRETRAININGS):
            raise HarError(f"--pretrain is {' or '.join(PRETRAININGS)}, not {self.pretraining!r}")
        if self.pretraining and not method_class(self.method).can_pretrain:
            raise HarError(f"the method {self.method} has nothing to pre-train; the wearable networks do")

    def expert_for(self, source: str) -> type[Expert] | None:
        for method in map(method_class, [self.method, *[DEFAULT_METHOD] * self.complete]):
            if source in LOOKS and method.uses_appearance:
                return method_class(APPEARANCE)
            if source in method.sources:
                return method
        return None


def train(
    takes: list[Take], recipe: Recipe, sources: Iterable[str] | None = None, jobs: int = 1, talk: bool = False
) -> Model:
    """Every source that has examples of a class, and that the method can learn from, gets an expert."""
    examples = [take for take in takes if take.label not in (IDLE, UNKNOWN)]
    present = sorted({take.source for take in examples}, key=lambda source: (source not in (PERSON, PAIR), source))
    chosen = [source for source in present if recipe.expert_for(source) and source in (sources or present)]
    if not set(chosen) & {*method_class(recipe.method).sources, *LOOKS}:
        raise HarError(f"the method {recipe.method} learns from none of what this data has: {', '.join(present)}")
    tasks = [(source, takes, recipe, None, talk) for source in chosen]
    experts = in_parallel("training", fit, tasks, jobs) if jobs > 1 else [fit(*task) for task in tasks]
    return Model(
        labels_of([take for take in examples if take.source in chosen]), dict(zip(chosen, experts, strict=True))
    )


def fit(source: str, takes: list[Take], recipe: Recipe, base: Expert | None = None, talk: bool = False) -> Expert:
    course = Course(
        source,
        takes,
        recipe.effort,
        recipe.seed,
        base,
        recipe.unlabelled,
        recipe.pretraining,
        recipe.without,
        recipe.steady,
    )
    method = recipe.expert_for(source)
    assert method is not None
    with progress(f"training the {source} expert") as advance:
        return method.fit(course, advance if talk else lambda _: None)


def labels_of(examples: list[Take]) -> dict[str, Label]:
    lengths: dict[str, list[int]] = defaultdict(list)
    for take in examples:
        lengths[take.label].append(
            GLIMPSE_TICKS * (take.marks == take.label).sum() if take.source in LOOKS else take.span[1] - take.span[0]
        )
    pairs = {take.label for take in examples if take.source in (PAIR, *LOOKS)} - {"point"}
    return {
        name: Label("interaction" if name in pairs else "action", round(float(np.median(ticks)) * TICK_S, 2))
        for name, ticks in sorted(lengths.items())
    }
