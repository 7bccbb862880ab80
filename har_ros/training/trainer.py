"""Train a model from takes: one expert for each source of evidence."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from har_ros.errors import HarError
from har_ros.observations import IDLE, UNKNOWN
from har_ros.parallel import in_parallel
from har_ros.progress import progress
from har_ros.recognition.channels import PAIR, PERSON
from har_ros.recognition.expert import Expert, method_class
from har_ros.recognition.glimpse import LOOKS
from har_ros.recognition.model import Label, Model
from har_ros.recognition.motion import TICK_S
from har_ros.training.course import Course
from har_ros.training.recipe import Recipe
from har_ros.training.take import Take

SENSED = dict.fromkeys((PERSON, PAIR), "skeletons") | dict.fromkeys(LOOKS, "images")
GLIMPSE_TICKS = 2  # between the rows of a take of glimpses


def train(
    takes: list[Take], recipe: Recipe, sources: Iterable[str] | None = None, jobs: int = 1, talk: bool = False
) -> Model:
    """Every source that has examples of a class, and that the method can learn from, gets an expert."""
    examples = [take for take in takes if take.label not in (IDLE, UNKNOWN)]
    present = sorted({take.source for take in examples}, key=lambda source: (source not in (PERSON, PAIR), source))
    chosen = [source for source in present if recipe.expert_for(source) and source in (sources or present)]
    method = method_class(recipe.method)
    if not any(source in method.sources or (source in LOOKS and method.uses_appearance) for source in chosen):
        needs, has = (
            " or ".join(sorted({SENSED.get(one, "wearables") for one in own})) for own in (method.sources, present)
        )
        raise HarError(f"the method {recipe.method} learns from {needs}, but this data has {has or 'no example'}")
    tasks = [(source, takes, recipe, None, talk) for source in chosen]
    experts = in_parallel("training", fit, tasks, jobs) if jobs > 1 else [fit(*task) for task in tasks]
    return Model(
        labels_of([take for take in examples if take.source in chosen]), dict(zip(chosen, experts, strict=True))
    )


def fit(source: str, takes: list[Take], recipe: Recipe, base: Expert | None = None, talk: bool = False) -> Expert:
    method = recipe.expert_for(source)
    assert method is not None
    with progress(f"training the {source} expert") as advance:
        return method.fit(Course(source, takes, recipe, base), advance if talk else lambda _: None)


def labels_of(examples: list[Take]) -> dict[str, Label]:
    lengths: dict[str, list[int]] = defaultdict(list)
    for take in examples:
        ticks = (
            GLIMPSE_TICKS * (take.marks == take.label).sum() if take.source in LOOKS else take.span[1] - take.span[0]
        )
        lengths[take.label].append(int(ticks))
    pairs = {take.label for take in examples if take.source in (PAIR, *LOOKS)} - {"point"}
    return {
        name: Label("interaction" if name in pairs else "action", round(float(np.median(ticks)) * TICK_S, 2))
        for name, ticks in sorted(lengths.items())
    }
