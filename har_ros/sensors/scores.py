"""What a pose network's joint scores say about whether a detection is a person at all."""

import numpy as np

from har_ros.skeleton import ANKLES, KNEES, Array

BEST_JOINTS = 4
# Upright things such as bottles and lamps get a whole body of middling scores. People have a few joints that are clear.
WHOLE_BODY_BAR, UPPER_BODY_BAR, CLOSE_UP_BAR = 0.57, 0.52, 0.37
UNSEEN_LEG = 0.2
PROOF, KEPT = 0.1, 0.75  # of evidence; what is kept of it from look to look, so that hovering at the bar is no proof


def person_evidence(scores: Array, is_near: Array | bool) -> Array:
    """For (..., 13) scores: above zero speaks for a person, 0.1 clearly. Near ones score least."""
    is_legless = scores[..., KNEES + ANKLES].mean(axis=-1) < UNSEEN_LEG
    best = np.sort(scores, axis=-1)[..., -BEST_JOINTS:].mean(axis=-1)
    return best - np.where(is_legless, np.where(is_near, CLOSE_UP_BAR, UPPER_BODY_BAR), WHOLE_BODY_BAR)


def accumulated(before: float, now: float) -> float:
    """The evidence for one track. Once it has reached PROOF, it stays."""
    return before if before >= PROOF else max(KEPT * before + now, 0)
