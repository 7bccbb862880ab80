"""Classify a trimmed clip with the experts, and the fusion, that serve live streams."""

from collections.abc import Collection

import numpy as np

from har_ros.features.sequences import windows_at
from har_ros.lab.datasets.tracked import TrackedClip
from har_ros.labels import is_named
from har_ros.models.experts import Expert
from har_ros.models.model import Model
from har_ros.observations import Kind
from har_ros.recognition.fusion import fuse
from har_ros.skeleton import Array
from har_ros.sources.appearance import IMAGE_SOURCES, SCENE
from har_ros.sources.catalogue import SOURCES
from har_ros.sources.skeletons import PAIR, PERSON, SKELETON_SOURCES
from har_ros.sources.subjects import Subject

SKELETON, INERTIAL, FUSED = "skeleton", "inertial", "fused"
PEAK_TICKS = 8


def classify_clip(model: Model, tracked: TrackedClip, kind: Kind) -> dict[str, Array]:
    """Probabilities over `model.labels_of(kind)`: by each sensor that has an expert, and by all that there are."""
    labels, subject = model.labels_of(kind), Subject("person" if kind == "action" else "pair")
    found = {
        expert: expert.predict_clip(sequence)
        for source, expert in model.experts.items()
        if source != SCENE and len(sequence := _sequence(tracked, source, kind))
    }

    def by(sources: Collection[str]) -> Array:
        said = {expert: {subject: values} for expert, values in found.items() if expert.source in sources}
        prediction = fuse(model, [subject], lambda expert, _: said.get(expert, {})).get(subject)
        return prediction.probabilities if prediction else is_named(labels) / is_named(labels).sum()

    ways = {SKELETON: by(SKELETON_SOURCES)} if model.experts.keys() & SKELETON_SOURCES else {}
    fused = by(model.experts)
    for placement in tracked.wearables.keys() & model.experts.keys():
        ways[INERTIAL] = by([placement])
        # As in the published protocol, a clip is known to be of a class that its wearable's placement was used for.
        fused = fused * np.isin(labels, model.experts[placement].labels)
    return ways | {FUSED: fused / fused.sum()}


def label_by_appearance(model: Model, tracked: TrackedClip) -> str | None:
    """With no skeletons at all."""
    if SCENE not in model.experts or not len(windows := tracked.appearance_windows(SCENE)[1]):
        return None
    return model.experts[SCENE].labels[model.experts[SCENE].predict_clip(windows).argmax()]


def label_video(model: Model, tracked: TrackedClip) -> dict[str, str | None]:
    """By each way of classifying it, where it may show an interaction or one person's action."""
    named = {SCENE: label_by_appearance(model, tracked)}
    if PAIR in model.experts:
        labels, pair = model.labels_of("interaction"), tracked.main(2)
        together = _peak(model.experts[PAIR], pair.sequence)[0] if pair else 0.0
        people = tracked.people.values() if PERSON in model.experts else ()
        strength, action = max((_peak(model.experts[PERSON], one.sequence) for one in people), default=(-1.0, ""))
        for way, probabilities in classify_clip(model, tracked, "interaction").items():
            # Live, too, an interaction that is believed overrules the actions of those in it.
            named[way] = action if together < 0.5 and strength > together else labels[probabilities.argmax()]
    return named


def _sequence(tracked: TrackedClip, source: str, kind: Kind) -> Array:
    """Empty where the clip has nothing for that source."""
    if source not in SOURCES or SOURCES[source].kind != kind:
        return np.empty(0)
    if source in IMAGE_SOURCES:
        return tracked.appearance_windows(source)[1]
    tracklet = {PERSON: tracked.main(1), PAIR: tracked.main(2), **tracked.wearables}.get(source)
    return tracklet.sequence if tracklet else np.empty(0)


def _peak(expert: Expert, sequence: Array) -> tuple[float, str]:
    """The strongest sustained belief in any class, and that class."""
    windows = windows_at(sequence, np.arange(len(sequence)), expert.context_ticks)
    beliefs = expert.predict(windows) * is_named(expert.labels)
    busiest = beliefs[np.argsort(beliefs.sum(axis=1))[-PEAK_TICKS:]].mean(axis=0)
    return float(busiest.sum()), expert.labels[busiest.argmax()]
