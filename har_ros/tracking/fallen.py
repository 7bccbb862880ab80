"""Tell someone who was lost on the floor from whoever else turns up there."""

import numpy as np

from har_ros.skeleton import SHOULDERS, TORSO, Array, centre, length

LOW_M = 0.3  # a neck that is no higher above theirs is not a passer-by's
NEAR_M, ON_THE_SPOT_M = 1.0, 0.35
LOW_RANGES, HIGH_RANGES = (0.4, 2.5), (0.8, 1.25)  # how far off a guessed distance can be


def may_be_them(lost: Array, found: Array, has_depth: bool) -> bool:
    """For (13, 3) joints in upright axes, from the camera. Only they can stand right where their body lay."""
    necks = centre(np.array([lost, found]), SHOULDERS)
    ratio = 1 if has_depth else length(necks[0]) / length(necks[1])
    is_low = ratio * necks[1, 2] < necks[0, 2] + LOW_M
    middle = centre(found, TORSO) * np.clip(ratio, *(LOW_RANGES if is_low else HIGH_RANGES))
    return bool(np.fmin.reduce(length((lost - middle)[:, :2])) < (NEAR_M if is_low else ON_THE_SPOT_M))
