"""Whether a part of one person's body has lately gone to and fro, as in a wave, a clap or a jog."""

import numpy as np

from har_ros.features.geometry import facing, in_axes, neck, unit
from har_ros.skeleton import ELBOWS, SHOULDERS, WRISTS, Array, length

WINDOW_TICKS = 14
RAISED_M = -0.25  # of a wrist, above its shoulder


def _forearms(poses: Array) -> Array:
    """Sideways, while they are raised."""
    across_m = in_axes(poses[:, WRISTS] - poses[:, ELBOWS], unit(facing(poses).mean(axis=0)))[..., 1]
    return np.where(poses[:, WRISTS, 2] - poses[:, SHOULDERS, 2] > RAISED_M, across_m, np.nan)


def _between_hands(poses: Array) -> Array:
    return length(np.diff(poses[:, WRISTS], axis=1))


def _neck_height(poses: Array) -> Array:
    return neck(poses)[:, 2:]


# Each gives (T, paths), one of which must travel this far in both directions.
RHYTHMS_M = {"forearm": (_forearms, 0.02), "hands": (_between_hands, 0.08), "trunk": (_neck_height, 0.03)}


def lacks_rhythm(rhythm: str, poses: Array) -> bool:
    """For (T, 15, 3) poses. Of someone just seen, it is too soon to say."""
    paths_of, least_m = RHYTHMS_M[rhythm]
    steps_m = (np.diff(path[~np.isnan(path)]) for path in paths_of(poses[-WINDOW_TICKS:]).T)
    travels_m = (min(one[one > 0].sum(), -one[one < 0].sum()) for one in steps_m)
    return len(poses) >= WINDOW_TICKS // 2 and bool(max(travels_m) < least_m)
