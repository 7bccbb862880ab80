"""Undo the pose network's brief mix-ups of left and right."""

import math

import numpy as np

from har_ros.skeleton import ANKLES, ELBOWS, HIPS, JOINT_COUNT, KNEES, MIRRORED, SHOULDERS, WRISTS, Array, length

HALVES = np.array([SHOULDERS + ELBOWS + WRISTS, HIPS + KNEES + ANKLES])  # each may flip without the other
BETTER_FIT = 0.5
# Legs that pass each other also trade places, but no faster than this on average.
JITTER_M, LIMB_SPEED_M_S = 0.05, 1.2
INSIST_S = 0.4


class Sides:
    """Once the network has insisted for `INSIST_S` it is believed, since the earlier frames may be the wrong ones."""

    def __init__(self) -> None:
        self._flipped_s = math.inf

    def order(self, before: Array, seen: Array, stamp_s: float, step_s: float) -> Array:
        """The (13,) indices that give `seen` the sides of `before`, a (13, 3) pose from `step_s` earlier."""
        gaps_m = length(np.array([seen, seen[MIRRORED]]) - before)[:, HALVES]
        known = ~np.isnan(gaps_m).any(axis=0)
        straight_m, swapped_m = np.where(known, gaps_m, 0).sum(axis=-1) / np.maximum(known.sum(axis=-1), 1)
        flipped = swapped_m < BETTER_FIT * straight_m
        is_flip = (straight_m[flipped] > JITTER_M + LIMB_SPEED_M_S * step_s).any()
        self._flipped_s = min(self._flipped_s, stamp_s) if is_flip else math.inf

        order = np.arange(JOINT_COUNT)
        if is_flip and stamp_s - self._flipped_s < INSIST_S:
            order[HALVES[flipped]] = np.take(MIRRORED, HALVES[flipped])
        return order
