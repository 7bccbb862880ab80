"""Taught classes that last, and that the image shows: logistic regression on the embeddings of a person's crops."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from har_ros.labels import LABELS, Label
from har_ros.models.model import Model
from har_ros.observations import IDLE, IGNORE
from har_ros.recordings.labels import Span
from har_ros.skeleton import Array
from har_ros.sources.crops import DESCRIBED
from har_ros.teaching.annotation import idle, shows
from har_ros.teaching.describe import described_expert
from har_ros.teaching.example import Example
from har_ros.teaching.tracklets import Tracklets

LASTING_S = 5.0  # each person is looked at only every few seconds
CLASS_WEIGHT, FOLDS = 3000.0, 3  # the first is against the penalty on large weights
# Of left-out examples. Without idle crops of the same people and room, a class would be known by those.
LEAST_FOUND, MOST_FALSE, LEAST_IDLE_CROPS = 0.6, 0.1, 3


def crop_examples(
    tracked: Tracklets, by_people: dict[tuple[int, ...], list[Span]], spans: list[Span]
) -> Iterator[Example]:
    """For each lasting span, and for each gap between spans, the (N, EMBEDDING_WIDTH) crops of one person."""
    for person, crops in tracked.crops.items():
        own, times_s, embeddings = by_people.get((person,), []), np.array([*crops]), np.array([*crops.values()])
        is_free = np.ones(len(times_s), bool)
        for span in (
            one for one in spans if one.label != IDLE and (one in own or one.label == IGNORE or not one.people)
        ):
            is_within = (span.start_s <= times_s) & (times_s <= span.end_s)
            is_free &= ~is_within
            if span in own and is_within.any() and span.end_s - span.start_s >= LASTING_S:
                yield Example.throughout(DESCRIBED, embeddings[is_within], shows(span.label))
        yield from (Example.throughout(DESCRIBED, one[None], idle()) for one in embeddings[is_free])


def with_image_classes(model: Model, examples: list[Example]) -> Model:
    """Each of the user's own classes that the crops tell from the rest."""
    examples = [one for one in examples if one.source == DESCRIBED]
    if sum(one.label == IDLE for one in examples) < LEAST_IDLE_CROPS:
        return model
    expert, labels = described_expert(model), dict(model.labels)
    for name in sorted({one.label for one in examples} & labels.keys() - LABELS.keys()):
        if fit := _fitted(name, examples, expert.everyday):
            expert = expert.with_class(name, fit.coef_[0], float(fit.intercept_[0]))
            labels[name] = labels[name] if labels[name].is_signal else Label.described("")
    return (
        model if expert.labels == [IDLE] else replace(model, labels=labels, experts=model.experts | {DESCRIBED: expert})
    )


def _fitted(label: str, examples: list[Example], everyday: Array) -> LogisticRegression | None:
    examples = sorted(examples, key=lambda one: one.label == label)  # so that its own are dealt to the folds in turn
    if sum(one.label == label for one in examples) < 2:
        return None
    sizes = [1] * len(everyday) + [len(one.sequence) for one in examples]
    rows = np.concatenate([everyday, *(one.sequence for one in examples)])
    is_shown = np.repeat([False] * len(everyday) + [one.label == label for one in examples], sizes)
    folds, is_own = np.repeat(np.arange(len(sizes)) % FOLDS, sizes), np.arange(len(rows)) >= len(everyday)
    # The user's own negatives are the hard ones, so together they weigh as much as the class does.
    groups = is_own.astype(int) + is_shown
    weights = CLASS_WEIGHT / np.bincount(groups)[groups]
    fit, found = LogisticRegression(max_iter=500), np.zeros(len(rows), bool)
    for is_kept in (folds != fold for fold in range(FOLDS)):
        found[~is_kept] = fit.fit(rows[is_kept], is_shown[is_kept], weights[is_kept]).predict(rows[~is_kept])
    is_told = found[is_shown].mean() >= LEAST_FOUND and found[is_own & ~is_shown].mean() <= MOST_FALSE
    return fit.fit(rows, is_shown, weights) if is_told else None
