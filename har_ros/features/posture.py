"""A person's posture, from their (13, 3) joints in upright axes."""

import numpy as np

from har_ros.features.geometry import neck
from har_ros.skeleton import ANKLES, HIPS, KNEES, Array, centre, length

# Slopes are a part's height over its length.
LYING_SLOPE, UPRIGHT_SLOPE, STANDING_THIGH_SLOPE = 0.45, 0.8, 0.8
LYING_HIPS = 0.55  # of a trunk's length, above the knees or ankles: someone who stoops has them higher
SQUATTING_HIPS, OVER_THE_FEET = 0.3, 0.7  # likewise, from the ankles: above them, and at most this far aside


def is_lying(joints: Array) -> bool:
    trunk, hips = neck(joints) - centre(joints, HIPS), centre(joints, HIPS)
    above_legs_m = hips[2] - np.fmin.reduce(joints[KNEES + ANKLES, 2])
    is_level = abs(trunk[2]) < LYING_SLOPE * length(trunk) and above_legs_m < LYING_HIPS * length(trunk)
    from_feet = (hips - centre(joints, ANKLES)) / (length(trunk) + 1e-6)
    is_squatting = from_feet[2] > SQUATTING_HIPS and length(from_feet[:2]) < OVER_THE_FEET
    return bool(is_level and not is_squatting)


def is_upright(joints: Array) -> bool:
    """On their feet or on a seat, and not on the floor."""
    trunk = neck(joints) - centre(joints, HIPS)
    above_feet_m = (centre(joints, HIPS) - centre(joints, ANKLES))[2]
    return bool(trunk[2] > UPRIGHT_SLOPE * length(trunk) and not above_feet_m < LYING_HIPS * length(trunk))


def posture_of(joints: Array) -> str:
    """standing, sitting, lying or unknown."""
    trunk, thighs = neck(joints) - centre(joints, HIPS), joints[HIPS] - joints[KNEES]
    # Thighs that point at a camera without depth may look short rather than level.
    thigh_slope = np.fmax.reduce(thighs[:, 2] / np.maximum(length(thighs), 0.7 * length(trunk) + 1e-6))
    if np.isnan(thigh_slope):
        return "unknown"
    if is_lying(joints):
        return "lying"
    return "sitting" if thigh_slope < STANDING_THIGH_SLOPE else "standing"
