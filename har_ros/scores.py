"""What a pose network's joint scores say about whether a detection is a person at all."""

from dataclasses import dataclass

import numpy as np

from har_ros.skeleton import ANKLES, KNEES, Array

BEST_JOINTS = 4
PROOF, KEPT = 0.1, 0.75  # of evidence; what is kept of it from look to look, so that hovering at the bar is no proof


@dataclass(frozen=True)
class ScoreBars:
    """One network's. Bottles and lamps get a whole body of middling scores, where people have a few clear joints."""

    whole_body: float
    upper_body: float
    close_up: float
    unseen_leg: float

    def evidence(self, scores: Array, is_near: Array | bool) -> Array:
        """For (..., 13) scores: above zero speaks for a person, 0.1 clearly. Near ones score least."""
        is_legless = scores[..., KNEES + ANKLES].mean(axis=-1) < self.unseen_leg
        best = np.sort(scores, axis=-1)[..., -BEST_JOINTS:].mean(axis=-1)
        return best - np.where(is_legless, np.where(is_near, self.close_up, self.upper_body), self.whole_body)


def accumulated(before: float, now: float) -> float:
    """The evidence for one track. Once it has reached PROOF, it stays."""
    return before if before >= PROOF else max(KEPT * before + now, 0)
