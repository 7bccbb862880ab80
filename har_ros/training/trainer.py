"""Train a model from examples: one expert for each source of evidence."""

from collections.abc import Iterable

from har_ros.datasets.example import Example
from har_ros.errors import HarError
from har_ros.features.sequences import APPEARANCE, IMAGE_SOURCES, SKELETON_SOURCES
from har_ros.labels import Label
from har_ros.models.model import Model
from har_ros.observations import IDLE, UNKNOWN
from har_ros.parallel import in_parallel
from har_ros.progress import progress
from har_ros.training.config import DEFAULT_METHOD, PRETRAININGS, TrainingConfig
from har_ros.training.method import Fitted, Method, load_method
from har_ros.training.methods.parts.appearance import fit_appearance
from har_ros.training.training_set import TrainingSet, classes_of

SENSORS = dict.fromkeys(SKELETON_SOURCES, "skeletons") | dict.fromkeys(IMAGE_SOURCES, "images")
APPEARANCE_WEIGHT = 0.5


def checked_method(config: TrainingConfig) -> Method:
    """Refuse what cannot be trained, before any slow work."""
    method = load_method(config.method)
    if config.pretraining not in ("", *PRETRAININGS):
        raise HarError(f"--pretrain is {' or '.join(PRETRAININGS)}, not {config.pretraining!r}")
    if config.pretraining and not method.can_pretrain:
        raise HarError(f"the method {config.method} has nothing to pre-train; the wearable networks do")
    return method


def train(
    examples: list[Example], config: TrainingConfig, sources: Iterable[str] = (), jobs: int = 1, talk: bool = False
) -> Model:
    """Every source that has examples of a class, and that the method can learn from, gets an expert."""
    method = checked_method(config)
    present = sorted({one.source for one in examples if one.label not in (IDLE, UNKNOWN)})
    wanted = [source for source in present if source in (sources or present)]
    if not set(wanted) & set(method.sources):
        needs, has = (
            " or ".join(sorted({SENSORS.get(one, "wearables") for one in own})) for own in (method.sources, present)
        )
        raise HarError(f"the method {config.method} learns from {needs}, but this data has {has or 'no example'}")
    chosen = [source for source in wanted if config.complete or source in method.sources]
    groups = [[source for source in chosen if source in SKELETON_SOURCES]]
    groups += [[source] for source in chosen if source not in SKELETON_SOURCES]
    tasks = [(own, [one for one in examples if _is_needed(one, own)], config, talk) for own in groups if own]
    fitted = in_parallel("training", _fit, tasks, jobs) if jobs > 1 else [_fit(*task) for task in tasks]
    experts = {expert.source: expert for one in fitted for expert in one.experts}
    labels: dict[str, Label] = {}
    for own in groups[::-1]:  # skeletons say best what a label is like
        labels |= classes_of([one for one in examples if one.source in own])
    attachments = {name: content for one in fitted for name, content in one.attachments.items()}
    weights = {APPEARANCE: APPEARANCE_WEIGHT} if APPEARANCE in experts else {}
    labels = dict(sorted(labels.items()))
    return Model(labels, experts, weights=weights, attachments=attachments, belief_memory_s=method.belief_memory_s)


def _is_needed(example: Example, sources: list[str]) -> bool:
    return example.source in (SKELETON_SOURCES if sources[0] in SKELETON_SOURCES else sources)


def _fit(sources: list[str], examples: list[Example], config: TrainingConfig, talk: bool) -> Fitted:
    method = load_method(config.method)
    method = method if sources[0] in method.sources else load_method(DEFAULT_METHOD)
    if sources[0] in IMAGE_SOURCES:
        return Fitted([fit_appearance(sources[0], examples, config, method.selects_appearance_features)])
    with progress(f"training {' and '.join(sources)}") as advance:
        sets = [TrainingSet(source, examples, config) for source in sources]
        return method.fit_together(sets, advance if talk else lambda _: None)
