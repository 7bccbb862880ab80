"""A person's posture, from their (13, 3) joints in upright axes."""

import math

import numpy as np

from har_ros.features.geometry import neck
from har_ros.skeleton import ANKLES, HIPS, KNEES, Array, centre, length

# Slopes are a part's height over its length.
LYING_SLOPE, UPRIGHT_SLOPE, STANDING_THIGH_SLOPE = 0.45, 0.8, 0.8
LYING_HIPS = 0.55  # of a trunk's length, above the knees or ankles: someone who stoops has them higher
SQUATTING_HIPS, OVER_THE_FEET = 0.3, 0.7  # likewise, from the ankles: above them, and at most this far aside


def is_lying(joints: Array) -> Array:
    """For (..., 13, 3) joints."""
    hips = centre(joints, HIPS)
    trunk_m = length(trunk := neck(joints) - hips)
    above_legs_m = hips[..., 2] - np.fmin.reduce(joints[..., KNEES + ANKLES, 2], axis=-1)
    is_level = (np.abs(trunk[..., 2]) < LYING_SLOPE * trunk_m) & (above_legs_m < LYING_HIPS * trunk_m)
    if not is_level.any():
        return is_level
    from_feet = (hips - centre(joints, ANKLES)) / (trunk_m[..., None] + 1e-6)
    return is_level & ~((from_feet[..., 2] > SQUATTING_HIPS) & (length(from_feet[..., :2]) < OVER_THE_FEET))


def is_upright(joints: Array) -> bool:
    """On their feet or on a seat, and not on the floor."""
    trunk = neck(joints) - centre(joints, HIPS)
    above_feet_m = (centre(joints, HIPS) - centre(joints, ANKLES))[2]
    return bool(trunk[2] > UPRIGHT_SLOPE * length(trunk) and not above_feet_m < LYING_HIPS * length(trunk))


def postures_of(joints: Array) -> list[str]:
    """For (N, 13, 3) joints: standing, sitting, lying or unknown."""
    trunks_m, thighs = length(neck(joints) - centre(joints, HIPS)), joints[:, HIPS] - joints[:, KNEES]
    # Thighs that point at a camera without depth may look short rather than level.
    slopes = np.fmax.reduce(thighs[..., 2] / np.maximum(length(thighs), 0.7 * trunks_m[:, None] + 1e-6), axis=1)
    return [
        "unknown"
        if math.isnan(slope)
        else "lying"
        if lies
        else "sitting"
        if slope < STANDING_THIGH_SLOPE
        else "standing"
        for slope, lies in zip(slopes.tolist(), is_lying(joints).tolist(), strict=True)
    ]


def posture_of(joints: Array) -> str:
    return postures_of(joints[None])[0]
