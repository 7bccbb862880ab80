"""Undo the pose network's brief mix-ups of left and right."""

import math

import numpy as np

from har_ros.skeleton import ANKLES, ELBOWS, HIPS, JOINT_COUNT, KNEES, MIRRORED, SHOULDERS, WRISTS, Array, length

HALVES = np.array([SHOULDERS + ELBOWS + WRISTS, HIPS + KNEES + ANKLES])  # each may flip without the other
BETTER_FIT = 0.5
# Legs that pass each other also trade places, but no faster than this on average.
JITTER_M, LIMB_SPEED_M_S = 0.05, 1.2
INSIST_S = 0.4


def flips_of(before: Array, seen: Array, steps_s: Array) -> list[Array | None]:
    """For (N, 13, 3) poses: which of each one's HALVES fit those of `steps_s` earlier better once swapped."""
    gaps_m = length(np.array([seen, seen[:, MIRRORED]]) - before)[..., HALVES]
    known = ~np.isnan(gaps_m[0] + gaps_m[1])
    straight_m, swapped_m = np.where(known, gaps_m, 0).sum(axis=-1) / np.maximum(known.sum(axis=-1), 1)
    flipped = swapped_m < BETTER_FIT * straight_m
    are_flips = (flipped & (straight_m > JITTER_M + LIMB_SPEED_M_S * steps_s[:, None])).any(axis=1)
    return [flipped[row] if is_flip else None for row, is_flip in enumerate(are_flips.tolist())]


class Sides:
    """Once the network has insisted for `INSIST_S` it is believed, since the earlier frames may be the wrong ones."""

    def __init__(self) -> None:
        self._flipped_s = math.inf

    def order(self, flipped: Array | None, stamp_s: float) -> Array | None:
        """The (13,) indices that undo one of `flips_of`, if it is to be undone."""
        self._flipped_s = math.inf if flipped is None else min(self._flipped_s, stamp_s)
        if flipped is None or stamp_s - self._flipped_s >= INSIST_S:
            return None
        order = np.arange(JOINT_COUNT)
        order[HALVES[flipped]] = np.take(MIRRORED, HALVES[flipped])
        return order
