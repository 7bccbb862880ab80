"""Fuse the experts' class probabilities for one subject. Live streams and trimmed clips both go through here."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from har_ros.features.sequences import APPEARANCE, FALLS, IMAGE_SOURCES, SKELETON_SOURCES, kind_of
from har_ros.models.experts import Expert
from har_ros.models.model import Model
from har_ros.observations import CAMERA, Kind
from har_ros.recognition.pool import spread, with_appearance, with_head, with_wearable
from har_ros.skeleton import Array

WEARABLE_WEIGHT = 0.9
NEEDS_APPEARANCE = 0.7  # appearance is consulted only below this belief in idle


@dataclass(frozen=True)
class Prediction:
    probabilities: Array  # over `Model.labels_of` the subject's kind
    sensors: tuple[str, ...]  # those that spoke


def fuse(model: Model, kind: Kind, classify: Callable[[Expert], Array | None]) -> Prediction | None:
    """`classify` gives an expert's probabilities, or None where it has no input. Then it abstains."""
    labels, sensors = model.labels_of(kind), []
    belief: Array | None = None
    # Skeletons come first, since the other sources only adjust what they say.
    for expert in sorted([*model.experts.values(), *model.heads], key=lambda one: one.source not in SKELETON_SOURCES):
        source = expert.source
        if (
            source.endswith(FALLS)
            or kind_of(source) != kind
            or (source == APPEARANCE and not _needs_appearance(model, belief))
        ):
            continue
        if (probabilities := classify(expert)) is None:
            continue
        if expert in model.heads:
            belief = with_head(np.eye(len(labels))[0] if belief is None else belief, labels, expert, probabilities)
        elif belief is None:
            belief = spread(labels, expert, probabilities)
            if source in SKELETON_SOURCES:
                belief *= [model.odds.get(name, 1) for name in labels]
                belief /= belief.sum()
        elif source in IMAGE_SOURCES:
            belief = with_appearance(belief, labels, expert, probabilities, model.weights.get(source, 0))
        else:
            belief = with_wearable(belief, labels, expert, probabilities, model.weights.get(source, WEARABLE_WEIGHT))
        sensors.append(CAMERA if source in SKELETON_SOURCES else APPEARANCE if source in IMAGE_SOURCES else source)
    return None if belief is None else Prediction(belief, tuple(dict.fromkeys(sensors)))


def _needs_appearance(model: Model, belief: Array | None) -> bool:
    return belief is not None and belief[0] < NEEDS_APPEARANCE and model.weights.get(APPEARANCE, 0) > 0
