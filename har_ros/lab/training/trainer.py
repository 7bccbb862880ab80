"""Train a model from examples: one expert for each source of evidence."""

from collections.abc import Iterable
from dataclasses import replace

from har_ros.errors import HarError
from har_ros.lab.training.falls import fit_falls
from har_ros.lab.training.method import Fitted, Method, load_method
from har_ros.lab.training.methods.parts.appearance import fit_appearance
from har_ros.lab.training.training_sets import COMPOSING_SETS
from har_ros.labels import FALL, LABELS, ON_FLOOR, Label
from har_ros.models.experts import EmbeddingExpert, Expert, FallExpert
from har_ros.models.model import BANK, Model
from har_ros.models.runtime import pack_arrays
from har_ros.observations import IDLE, UNKNOWN
from har_ros.parallel import in_parallel
from har_ros.progress import progress
from har_ros.sources.appearance import APPEARANCE, IMAGE_SOURCES
from har_ros.sources.catalogue import FALLS, falls_of, source_of
from har_ros.sources.skeletons import SKELETON_SOURCES
from har_ros.teaching.config import DEFAULT_METHOD, PRETRAININGS, TrainingConfig
from har_ros.teaching.example import Example
from har_ros.teaching.samples.training_set import classes_of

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
    falls = [source for source in wanted if source.endswith(FALLS)]
    if wanted != falls and not set(wanted) & set(method.sources):
        needs, has = (
            " or ".join(sorted({source_of(one).modality for one in own})) for own in (method.sources, present)
        )
        raise HarError(f"the method {config.method} learns from {needs}, but this data has {has}")
    if not wanted:
        raise HarError("this data has no example of a class")
    chosen = [source for source in wanted if config.complete or source in (*method.sources, *falls)]
    groups = [[source for source in chosen if source in SKELETON_SOURCES]]
    groups += [[source] for source in chosen if source not in SKELETON_SOURCES]
    tasks = [(own, [one for one in examples if _is_needed(one, own)], config, talk) for own in groups if own]
    fitted = in_parallel("training", _fit, tasks, jobs) if jobs > 1 else [_fit(*task) for task in tasks]
    labels: dict[str, Label] = {}
    for own in groups[::-1]:  # skeletons say best what a label is like
        labels |= classes_of([one for one in examples if one.source in own])
    labels |= {name: LABELS[name] for name in (FALL, ON_FLOOR) if falls}
    experts = {expert.source: expert for one in fitted for expert in one.experts}
    bank = {name: rows for one in fitted for name, rows in one.bank.items()}
    return Model(
        dict(sorted(labels.items())),
        _for_other_placements(experts, labels) | experts,
        weights={APPEARANCE: APPEARANCE_WEIGHT} if APPEARANCE in experts else {},
        attachments={BANK: pack_arrays(bank)} if bank else {},
        belief_memory_s=method.belief_memory_s,
    )


def _for_other_placements(experts: dict[str, Expert], labels: dict[str, Label]) -> dict[str, Expert]:
    """The left side uses the right side's files, on mirrored readings. A thigh falls much as a waist does."""
    if waist := experts.get(falls_of("waist")):
        experts = {falls_of("right_thigh"): replace(waist, source=falls_of("right_thigh"))} | experts
    for source, expert in list(experts.items()):
        if source.startswith("right") and isinstance(expert, EmbeddingExpert | FallExpert):
            names = [labels[name].mirror or name if name in labels else name for name in expert.labels]
            left = replace(expert, source=source.replace("right", "left"), labels=names)
            experts = experts | {left.source: left}
    return experts


def _is_needed(example: Example, sources: list[str]) -> bool:
    if sources[0].endswith(FALLS):
        return example.source in (sources[0], source_of(sources[0]).name)
    return example.source in (SKELETON_SOURCES if sources[0] in SKELETON_SOURCES else sources)


def _fit(sources: list[str], examples: list[Example], config: TrainingConfig, talk: bool) -> Fitted:
    if sources[0].endswith(FALLS):
        return Fitted([fit_falls(source_of(sources[0]).name, examples, config)])
    method = load_method(config.method)
    method = method if sources[0] in method.sources else load_method(DEFAULT_METHOD)
    if sources[0] in IMAGE_SOURCES:
        return Fitted([fit_appearance(sources[0], examples, config, method.selects_appearance_features)])
    with progress(f"training {' and '.join(sources)}") as advance:
        sets = [
            COMPOSING_SETS[source](source, examples, replace(config, as_recorded=method.is_small)) for source in sources
        ]
        return method.fit_together(sets, advance if talk else lambda _: None)
