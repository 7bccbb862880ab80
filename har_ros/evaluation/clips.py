"""Classify a trimmed clip with the experts that serve live streams."""

import numpy as np

from har_ros.datasets.tracked import Tracked
from har_ros.observations import Kind
from har_ros.recognition.channels import PAIR, PERSON
from har_ros.recognition.expert import Expert, is_named
from har_ros.recognition.glimpse import APPEARANCE, SCENE
from har_ros.models.model import Model
from har_ros.recognition.motion import windows_at
from har_ros.recognition.pool import log_pool, relabelled, spread
from har_ros.skeleton import Array

SKELETON, INERTIAL, FUSED = "skeleton", "inertial", "fused"
PEAK_TICKS = 8


def judge(model: Model, tracked: Tracked, kind: Kind) -> dict[str, Array]:
    """Probabilities over `model.labels_of(kind)`: by each sensor that has an expert, and by all that there are."""
    labels, found = model.labels_of(kind), {}
    named = is_named(labels)
    source = PAIR if kind == "interaction" else PERSON
    if expert := model.experts.get(source):
        found[SKELETON] = named / named.sum()
        if stretch := tracked.main(2 if source == PAIR else 1):
            orders = [stretch.rows, stretch.rows[:, ::-1]][: stretch.rows.shape[1]]
            opinion = log_pool([expert.judge_clip(rows) for rows in orders], [1 / len(orders)] * len(orders))
            found[SKELETON] = spread(opinion, expert.labels, labels)
    for placement, band in tracked.bands.items():
        if expert := model.experts.get(placement):
            found[INERTIAL] = spread(expert.judge_clip(band.rows), expert.labels, labels)
    # As in the published protocol, a clip is known to be of a class that its wearable's placement was used for.
    found[FUSED] = log_pool(list(found.values()), [1] * len(found))
    if kind == "interaction" and (look := by_looks(model, tracked, APPEARANCE)):
        found[FUSED] = relabelled(found[FUSED], labels, *look, model.weights.get(APPEARANCE, 0))
    return found


def by_looks(model: Model, tracked: Tracked, source: str) -> tuple[Expert, Array] | None:
    expert = model.experts.get(source)
    glimpses = tracked.glimpses(source)[1] if expert else ()
    return (expert, expert.judge_clip(np.asarray(glimpses))) if expert and len(glimpses) else None


def name_video(model: Model, tracked: Tracked) -> dict[str, str]:
    """A video's label by each way of judging it, where it may show an interaction or one person's action."""
    named = {}
    if look := by_looks(model, tracked, SCENE):
        named[SCENE] = look[0].labels[look[1].argmax()]
    if PAIR in model.experts:
        labels, pair = model.labels_of("interaction"), tracked.main(2)
        together = _peak(model.experts[PAIR], pair.rows)[0] if pair else 0.0
        alone = [_peak(model.experts[PERSON], one.rows) for one in tracked.people.values() if PERSON in model.experts]
        strength, action = max(alone, default=(-1.0, ""))
        for way, opinion in judge(model, tracked, "interaction").items():
            # Live, too, an interaction that is believed overrules the actions of those in it.
            named[way] = action if together < 0.5 and strength > together else labels[opinion.argmax()]
    return named


def _peak(expert: Expert, rows: Array) -> tuple[float, str]:
    """The strongest sustained belief in any class, and that class."""
    beliefs = expert.predict(windows_at(rows, np.arange(len(rows)), expert.context_ticks)) * is_named(expert.labels)
    busiest = beliefs[np.argsort(beliefs.sum(axis=1))[-PEAK_TICKS:]].mean(axis=0)
    return float(busiest.sum()), expert.labels[busiest.argmax()]
