"""A batch of training samples, and how its annotations become a target for each tick."""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from scipy.ndimage import uniform_filter1d

from har_ros.labels import LABELS
from har_ros.observations import IDLE, UNKNOWN
from har_ros.skeleton import Array
from har_ros.teaching.annotation import ANY, Annotation

MOVING_SHARE = 0.25  # of a segment's brisk speed
BRIDGED_TICKS = 8  # an activity goes on through a shorter lull, as between two steps


@dataclass(frozen=True)
class Segment:
    """Consecutive ticks of a sample, some of which must show one of an annotation's labels."""

    sample: int
    ticks: Array  # those that may: where something moves or an arm is lifted
    speeds: Array  # at each of those
    count: int  # how many must
    labels: Array  # (labels,) booleans
    own_class: tuple[str, str]  # a data set, and its name for the class


@dataclass(frozen=True)
class Batch:
    sequences: Array  # (N, T, ...)
    allowed: Array  # (N, T, labels) booleans: what would not be wrong
    segments: list[Segment]

    def choose(self, probabilities: Array | None = None) -> list[Array]:
        """For each segment, the ticks that (N, T, labels) `probabilities` find likeliest, or else the briskest."""
        chosen = []
        for one in self.segments:
            scores = one.speeds if probabilities is None else probabilities[one.sample, one.ticks] @ one.labels
            best = np.sort(one.ticks[np.argsort(-scores, kind="stable")[: one.count]])
            bridges = [np.arange(*gap) for gap in pairwise(best.tolist()) if 1 < gap[1] - gap[0] <= BRIDGED_TICKS]
            chosen.append(np.unique(np.concatenate([best, *bridges])))
        return chosen

    def targets(self, chosen: list[Array]) -> Array:
        """(N, T, labels) booleans: any of these is right."""
        targets = self.allowed.copy()
        for segment, ticks in zip(self.segments, chosen, strict=True):
            targets[segment.sample, ticks] = segment.labels
        return targets

    def targets_by_tier(self, chosen: list[Array], tiers: Array) -> Array:
        """(N, T, tiers, labels). A label that must show says nothing of the other tiers, where idle stays right."""
        targets = self.targets(chosen)[:, :, None] & tiers
        is_free = ~targets.any(axis=-1, keepdims=True)
        return np.where(is_free, (self.allowed[:, :, None] & tiers) | (np.arange(tiers.shape[1]) == 0), targets)


def annotate(
    sequences: Array, frame_labels: list[Array], labels: tuple[str, ...], speeds: Array, lifted: Array
) -> Batch:
    """`frame_labels` holds each sample's (T,) annotations. A label shows where (N, T) `speeds` or `lifted` allow."""
    speeds = uniform_filter1d(speeds, 3, axis=1)
    allowed, segments = np.zeros((*speeds.shape, len(labels)), bool), []
    for sample, own in enumerate(frame_labels):
        edges = [0, *(np.flatnonzero(own[1:] != own[:-1]) + 1).tolist(), len(own)]
        for start, end in pairwise(edges):
            annotation: Annotation = own[start]
            right, allowed[sample, start:end] = label_masks(annotation.labels, annotation.also, labels)
            if annotation.share == 1:
                allowed[sample, start:end] = right
            elif annotation.share and not right[0]:
                speed = speeds[sample, start:end]
                brisk = np.sort(speed)[int(0.85 * len(speed))]
                ticks = start + np.flatnonzero((speed >= MOVING_SHARE * brisk) | lifted[sample, start:end])
                count = round(annotation.share * len(ticks))
                segments.append(Segment(sample, ticks, speeds[sample, ticks], count, right, annotation.own_class))
    return Batch(sequences, allowed, segments)


@cache
def label_masks(right: tuple[str, ...], also: tuple[str, ...], labels: tuple[str, ...]) -> tuple[Array, Array]:
    """Which of `labels` are right, and which are allowed. A class that is not among them is unknown, or else idle."""
    known = [name if name in labels else UNKNOWN for name in right if name in labels or UNKNOWN in labels] or [IDLE]
    allowed = {IDLE, *known, *also}
    if UNKNOWN in allowed:  # to a user with default settings, these are as good as unknown
        allowed |= {name for name, label in LABELS.items() if not label.on_by_default}
    return np.isin(labels, known), np.isin(labels, list(allowed)) | (ANY in allowed)
