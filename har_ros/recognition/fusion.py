"""Fuse the experts' class probabilities for each subject. Live streams and trimmed clips both go through here."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

import numpy as np

from har_ros.models.experts import Expert
from har_ros.models.model import Model
from har_ros.skeleton import Array
from har_ros.sources.pool import ClassProbabilities, with_head
from har_ros.sources.subjects import Subject
from har_ros.sources.tiers import by_tier, marginals_of

Classifier = Callable[[Expert, list[Subject]], Mapping[Subject, Array]]


@dataclass(frozen=True)
class Prediction:
    probabilities: Array  # over `Model.labels_of` the subject's kind
    sensors: dict[str, set[str]]  # those that spoke, each with the labels that it knows
    said: dict[str, ClassProbabilities]  # by each expert's source

    def sensors_for(self, label: str) -> tuple[str, ...]:
        return tuple(name for name, known in self.sensors.items() if label in known) or tuple(self.sensors)


def fuse(
    model: Model,
    subjects: Collection[Subject],
    classify: Classifier,
    is_silent: Callable[[Expert], bool] = lambda _: False,
) -> dict[Subject, Prediction]:
    """`classify` leaves out the subjects on which an expert abstains, and so does this where all experts do."""
    beliefs: dict[Subject, Array] = {}
    sensors: dict[Subject, dict[str, set[str]]] = defaultdict(dict)
    opinions: dict[Subject, dict[str, ClassProbabilities]] = defaultdict(dict)
    pooled = (
        expert for expert in (*model.experts.values(), *model.heads) if expert.is_pooled and not is_silent(expert)
    )
    for expert in sorted(pooled, key=lambda one: not one.evidence.leads):
        source, weight = expert.evidence, model.weights.get(expert.source, expert.evidence.weight)
        asked = [one for one in subjects if one.about in source.speaks_of]
        asked = [one for one in asked if source.is_consulted(beliefs.get(one), weight)]
        labels = model.labels_of(source.kind) if asked else []
        for subject, values in classify(expert, asked).items() if asked else ():
            said = ClassProbabilities(expert.labels, values, expert.prior)
            beliefs[subject] = _updated(beliefs.get(subject), labels, model, expert, said, weight)
            name = f"taught_{source.name}" if expert in model.heads else source.name
            opinions[subject][name] = source.as_probabilities(said)
            sensors[subject].setdefault(source.sensor, set()).update(opinions[subject][name].labels)
    return {one: Prediction(beliefs[one], sensors[one], opinions[one]) for one in subjects if one in beliefs}


def _updated(
    belief: Array | None, labels: list[str], model: Model, expert: Expert, said: ClassProbabilities, weight: float
) -> Array:
    if expert in model.heads:
        return with_head(np.eye(len(labels))[0] if belief is None else belief, labels, said)
    if belief is None:
        return said.over(labels)
    if expert.evidence.spans_tiers:
        return expert.evidence.pooled(belief, labels, said, weight)
    tiers = model.tiers_of(expert.evidence.kind)
    rows = by_tier(belief, tiers)
    for row, own in zip(rows, tiers, strict=True):
        names = np.compress(own, labels).tolist()
        row[own] = expert.evidence.pooled(row[own], names, said.without(set(labels) - set(names)), weight)
    return marginals_of(rows)
