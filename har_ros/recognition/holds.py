"""A held gesture lasts for as long as its arms stay put, although the network forgets how they got there."""

from collections.abc import Collection

import numpy as np

from har_ros.features.geometry import neck
from har_ros.features.sequences import median3
from har_ros.skeleton import WRISTS, Array, length
from har_ros.sources.skeletons import JITTER_M, SkeletonFeed
from har_ros.sources.subjects import Subject
from har_ros.sources.tiers import marginals_of

STILL_TICKS, BELIEVED = 10, 0.5


class Holds:
    def __init__(self) -> None:
        self._poses: dict[int, Array] = {}  # by event id: where the wrists were held while it was believed

    def kept(self, probabilities: Array, label: int, event_id: int, subject: Subject, people: SkeletonFeed) -> Array:
        """For an open event of a held label, which has that index."""
        poses = people.window(subject.people, STILL_TICKS)
        [wrists] = median3((poses["joints"][..., WRISTS, :] - neck(poses)[..., None, :])[None])
        if probabilities[label] >= BELIEVED:
            if _are_near(wrists, wrists[-1]):
                self._poses[event_id] = wrists[-1]
        elif event_id in self._poses and _are_near(wrists[-1], self._poses[event_id]):
            return marginals_of(np.where(np.arange(len(probabilities)) == label, BELIEVED, probabilities)[None])
        return probabilities

    def keep_only(self, event_ids: Collection[int]) -> None:
        self._poses = {number: pose for number, pose in self._poses.items() if number in event_ids}


def _are_near(wrists: Array, others: Array) -> bool:
    """A wrist that one has and the other lacks has moved."""
    return bool((np.isnan(wrists) == np.isnan(others)).all() and not (length(wrists - others) > JITTER_M).any())
