"""Teach a model a user's own classes: one head for each source, beside its frozen experts."""

from collections import Counter
from dataclasses import replace

from har_ros.errors import HarError
from har_ros.features.hands import OUTLINE
from har_ros.labels import FALL, LABELS, ON_FLOOR, label_of
from har_ros.models.experts import Expert
from har_ros.models.hand_expert import HandExpert
from har_ros.models.model import EXAMPLES, MOTIONS, Model
from har_ros.models.runtime import pack_arrays
from har_ros.observations import IDLE
from har_ros.sources.catalogue import SOURCES
from har_ros.sources.crops import DESCRIBED
from har_ros.sources.hands import HANDS
from har_ros.sources.skeletons import SKELETON_SOURCES
from har_ros.teaching.annotation import Annotation, idle, shows
from har_ros.teaching.config import TrainingConfig
from har_ros.teaching.example import Example
from har_ros.teaching.hands import as_shape, shapes_among
from har_ros.teaching.head import fit_head, has_bank
from har_ros.teaching.images import with_image_classes
from har_ros.teaching.labelled_recording import LabelledRecording
from har_ros.teaching.room import with_room
from har_ros.teaching.samples.catalogue import TRAINING_SETS
from har_ros.teaching.samples.training_set import classes_of

COST = "share of each other class that the taught ones claim"
MAX_KEPT_IDLE = 200  # examples
MAX_WHOLE_TICKS = 50  # a longer example is of something that lasts, and any part of it shows the class


def teach(base: Model, recordings: list[LabelledRecording], config: TrainingConfig, keep_labels: bool = True) -> Model:
    """Classes that `base` keeps examples of are learned anew with these. Without `keep_labels`, only these remain."""
    new = [example for recording in recordings for example in recording.examples()]
    taught = classes_of(new)
    labels = dict(base.labels) if keep_labels else {}
    labels |= {name: replace(base.labels.get(name, label), on_by_default=True) for name, label in taught.items()}
    for name, halts in _signals(recordings).items():
        if name in taught:
            labels[name] = replace(labels[name], is_signal=True, halts=halts)
    earlier = [one for one in _stored(base, EXAMPLES) if one.label in (IDLE, *labels)]
    # What was left unlabelled then may have been one of today's classes.
    nothing = idle(*taught.keys() - base.labels.keys())
    everything = new + [_as(one, nothing) if one.label == IDLE else one for one in earlier]
    examples = _in_pieces([one for one in everything if one.source != DESCRIBED])

    sources, relearned = (
        sorted({one.source for one in new if one.label != IDLE} - {HANDS, DESCRIBED}),
        {one.label for one in examples},
    )
    heads = [one for one in base.heads if one.source not in sources or labels.keys() & {*one.labels} - relearned]
    reported, cost = [name for name, label in labels.items() if label.on_by_default], dict[str, float]()
    for source in (one for one in sources if config.fit_head is None or one in SKELETON_SOURCES):
        head, its_cost = _fit(source, examples, base, reported, config)
        heads.append(head)
        cost |= its_cost
    counts = Counter(one.label for one in new if one.label != IDLE and one.source not in (HANDS, DESCRIBED))
    counts.update(span.label for recording in recordings for span in recording.classes if span.is_of_room)
    experts, shapes = dict(base.experts), shapes_among(new + earlier)
    labels |= {name: as_shape(labels[name], readings) for name, readings in shapes.items()}
    if shapes or HANDS in experts:
        own = {name for head in heads for name in head.labels[1:]} - LABELS.keys()
        experts[HANDS] = HandExpert.of(labels, own, {name: readings[:, OUTLINE] for name, readings in shapes.items()})
    taught_model = replace(
        base,
        labels=dict(sorted(labels.items())),
        experts=experts,
        heads=heads,
        attachments=base.attachments | {EXAMPLES: _packed(earlier + new)},
        training_data=[*base.training_data, f"taught: {', '.join(f'{n} of {name}' for name, n in counts.items())}"],
        scores=base.scores | {COST: cost},
    )
    return with_room(with_image_classes(taught_model, everything), [one.room_log() for one in recordings], config.seed)


def _signals(recordings: list[LabelledRecording]) -> dict[str, bool]:
    """The labels that the files call a signal or a halt, and whether each halts. `stop` always does."""
    stated = {(span.label, span.signal) for recording in recordings for span in recording.classes if span.signal}
    for name, _ in sorted(stated):
        if name in (FALL, ON_FLOOR):
            raise HarError(f"{name!r} cannot be a signal or a halt")
        if {(name, "signal"), (name, "halt")} <= stated:
            raise HarError(f"{name!r} has the kind signal in one row and halt in another; it can be only one of them")
    return {name: signal == "halt" or label_of(name, "action").halts for name, signal in stated}


def without_examples_from(model: Model, recordings: list[LabelledRecording]) -> Model:
    """So that recordings which are taught a second time count once, with their present labels."""
    new = {tick for recording in recordings for one in recording.examples() for tick in _fingerprints(one)}
    others = [one for one in _stored(model, EXAMPLES) if not _fingerprints(one) <= new]
    return replace(model, attachments=model.attachments | {EXAMPLES: _packed(others)})


def _fingerprints(example: Example) -> set[bytes]:
    return {tick.tobytes() for tick in SOURCES[example.source].measurements(example.sequence)}


def _fit(
    source: str, examples: list[Example], base: Model, reported: list[str], config: TrainingConfig
) -> tuple[Expert, dict[str, float]]:
    if config.fit_head is None:
        # A model of format 1, or of another method, has no bank. The head then brings the shipped network along.
        frozen = base if has_bank(base, source) else Model.load()
        return fit_head(TRAINING_SETS[source](source, examples, config, is_head=True), frozen, reported)
    # Another method learns from scratch, against the average motions of the base model's classes.
    own = {one.label for one in examples}
    others = [_as(one, idle()) for one in _stored(base, MOTIONS) if one.label not in own]
    return config.fit_head(TRAINING_SETS[source](source, examples + others, config, is_head=True)), {}


def _in_pieces(examples: list[Example]) -> list[Example]:
    return [
        piece
        for one in examples
        for piece in (one.pieces() if one.is_whole and len(one.trimmed()) > MAX_WHOLE_TICKS else [one])
    ]


def _stored(model: Model, attachment: str) -> list[Example]:
    """Its keys begin with a source and a label."""
    named = ((key.split("/"), sequence) for key, sequence in model.arrays(attachment).items())
    return [
        Example.throughout(source, sequence, idle() if label == IDLE else shows(label))
        for (source, label, *_), sequence in named
        if attachment == EXAMPLES or source in SKELETON_SOURCES
    ]


def _packed(examples: list[Example]) -> bytes:
    kept = [one for one in examples if one.label != IDLE]
    for is_crop in (False, True):
        idling = [one for one in examples if one.label == IDLE and (one.source == DESCRIBED) == is_crop]
        kept += idling[:: len(idling) // MAX_KEPT_IDLE + 1]
    return pack_arrays({f"{one.source}/{one.label}/{number}": one.trimmed() for number, one in enumerate(kept)})


def _as(example: Example, annotation: Annotation) -> Example:
    return Example.throughout(example.source, example.sequence, annotation)
