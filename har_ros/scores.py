"""What a pose network's joint scores say about whether a detection is a person at all."""

from dataclasses import dataclass

import numpy as np

from har_ros.skeleton import ANKLES, KNEES, Array

BEST_JOINTS = 4
CONFIRMED = 0.1  # the accumulated evidence at which a track counts as a person
DECAY = 0.75  # at each detection, so that scores barely above the threshold never add up


@dataclass(frozen=True)
class ScoreThresholds:
    """One pose network's thresholds on the mean of the best joint scores, which are low on bottles and lamps."""

    whole_body: float
    upper_body: float
    close_up: float  # people close to the camera score lowest
    unseen_leg: float  # below this mean score, the legs are out of view

    def evidence(self, scores: Array, is_near: Array | bool) -> Array:
        """For (..., 13) scores: how far they are above their threshold."""
        is_legless = scores[..., KNEES + ANKLES].mean(axis=-1) < self.unseen_leg
        best = np.sort(scores, axis=-1)[..., -BEST_JOINTS:].mean(axis=-1)
        return best - np.where(is_legless, np.where(is_near, self.close_up, self.upper_body), self.whole_body)


def accumulated(before: float, now: float) -> float:
    """The evidence for one track. Once it has reached CONFIRMED, it stays."""
    return before if before >= CONFIRMED else max(DECAY * before + now, 0)
