"""Teach a model a user's own classes: a head for each source, beside its frozen experts."""

from collections import Counter
from dataclasses import replace

from har_ros.datasets.annotation import idle, shows
from har_ros.datasets.example import Example
from har_ros.datasets.own import LabelledRecording
from har_ros.features.sequences import SKELETON_SOURCES
from har_ros.models.model import BANK, EXAMPLES, MOTIONS, Model
from har_ros.models.runtime import pack_arrays
from har_ros.observations import IDLE
from har_ros.training.config import DEFAULT_METHOD, TrainingConfig
from har_ros.training.head import fit_head
from har_ros.training.method import load_method
from har_ros.training.training_set import TrainingSet, classes_of

COST = "share of each other class that the taught ones claim"
MAX_KEPT_IDLE = 200  # examples


def teach(base: Model, recordings: list[LabelledRecording], config: TrainingConfig, keep_labels: bool = True) -> Model:
    """Without `keep_labels`, the base model's own classes are no longer reported."""
    examples = [example for recording in recordings for example in recording.examples()]
    taught = {name: replace(label, on_by_default=True) for name, label in classes_of(examples).items()}
    labels = (base.labels if keep_labels else {}) | taught
    earlier = _stored(base, EXAMPLES)
    known = [one for one in earlier if one.label in taught]
    known += [_as_idle(one) for one in earlier if one.label in labels and one.label not in taught]
    heads, cost = list(base.heads), dict[str, float]()
    for source in sorted({one.source for one in examples if one.label != IDLE}):
        if config.method == DEFAULT_METHOD:
            # A model of format 1, or of another method, has no bank. The head then brings the shipped network along.
            frozen = base if f"{source}/labels" in base.arrays(BANK) else Model.load()
            reported = [name for name, label in labels.items() if label.on_by_default]
            head = fit_head(TrainingSet(source, examples + known, config, is_head=True), frozen, reported)
            heads.append(head.expert)
            cost |= head.cost
        else:  # it learns from scratch, against the average motions of the base model's classes
            others = [_as_idle(one) for one in _stored(base, MOTIONS) if one.label not in taught]
            data = TrainingSet(source, examples + known + others, config, is_head=True)
            heads.append(load_method(config.method).fit(data, lambda _: None))
    counts = Counter(one.label for one in examples if one.label != IDLE)
    return replace(
        base,
        labels=dict(sorted(labels.items())),
        heads=heads,
        attachments=base.attachments | {EXAMPLES: _packed(earlier + examples)},
        training_data=[*base.training_data, f"taught: {', '.join(f'{n} of {name}' for name, n in counts.items())}"],
        scores=base.scores | {COST: cost},
    )


def _stored(model: Model, attachment: str) -> list[Example]:
    """Its keys begin with a source and a label."""
    named = ((key.split("/"), sequence) for key, sequence in model.arrays(attachment).items())
    return [
        Example.throughout(source, sequence, idle() if label == IDLE else shows(label))
        for (source, label, *_), sequence in named
        if source in SKELETON_SOURCES
    ]


def _packed(examples: list[Example]) -> bytes:
    idling = [one for one in examples if one.label == IDLE]
    kept = [one for one in examples if one.label != IDLE] + idling[:: len(idling) // MAX_KEPT_IDLE + 1]
    return pack_arrays({f"{one.source}/{one.label}/{number}": one.trimmed() for number, one in enumerate(kept)})


def _as_idle(example: Example) -> Example:
    return Example.throughout(example.source, example.sequence, idle())
