"""Whether a part of one person's body has lately gone to and fro, as in a clap or a jog."""

import numpy as np

from har_ros.features.geometry import neck
from har_ros.skeleton import WRISTS, Array, length

WINDOW_TICKS = 14


def _between_hands(poses: Array) -> Array:
    return length(poses["joints"][:, WRISTS[0]] - poses["joints"][:, WRISTS[1]])


def _neck_height(poses: Array) -> Array:
    return neck(poses)[:, 2]


# Each path must travel this far in both directions.
RHYTHMS_M = {"hands": (_between_hands, 0.08), "trunk": (_neck_height, 0.03)}


def lacks_rhythm(rhythm: str, poses: Array) -> bool:
    """For (T,) poses. Of someone just seen, it is too soon to say."""
    path_of, least_m = RHYTHMS_M[rhythm]
    path_m = path_of(poses[-WINDOW_TICKS:])
    steps_m = np.diff(path_m[~np.isnan(path_m)])
    travel_m = min(steps_m[steps_m > 0].sum(), -steps_m[steps_m < 0].sum())
    return len(poses) >= WINDOW_TICKS // 2 and bool(travel_m < least_m)
