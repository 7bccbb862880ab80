"""The points that make Nav2's obstacle layer mark people's space, and clear it again. All in upright axes.

The layer clears a cell only by a ray from the sensor, and takes every cell on that ray for free, also where the map is
unknown. So rays go only to where people have just been.
"""

import math
from collections import deque

import numpy as np

from har_ros.skeleton import Array, length

CELL_M = 0.04  # finer than a costmap's usual cells, so that none is left out
MARKED_M, RING_M = 8.0, 10.0
MEMORY_S = 5.0  # a costmap reads only the newest cloud, and may do so just once a second
MARGIN_M = 0.2  # localisation shifts the map under the marks
ANGLES_RAD = np.arange(2048) * math.tau / 2048
DIRECTIONS = np.column_stack([np.cos(ANGLES_RAD), np.sin(ANGLES_RAD)])
# Rays are drawn between cells. Those that end on one line skip cells on their way; those that fill a band do not.
BAND_M = np.array([0, 0.035, 0.07])


def marking_points(discs: Array, camera: Array) -> Array:
    """(N, 3), at the camera's height: the outlines of (N, 3) `discs`, and a ring that is too far to be marked.

    The ring serves a layer that has these points as its only source, and clears by them too.
    """
    outlines = [
        (x, y) + radius_m * np.column_stack([np.cos(angles), np.sin(angles)])
        for x, y, radius_m in _in_range(discs, camera)
        for angles in [np.linspace(0, math.tau, math.ceil(math.tau * radius_m / CELL_M), endpoint=False)]
    ]
    return np.concatenate([*(_at_height(one, camera) for one in outlines), ring_points(camera)])


def ring_points(camera: Array) -> Array:
    """The rays to these clear everything."""
    return _ray_ends(np.full(len(DIRECTIONS), RING_M), camera)


class Trail:
    """The discs that were marked lately."""

    def __init__(self) -> None:
        self._marked: deque[tuple[float, Array]] = deque(maxlen=100)

    def clearing_points(self, discs: Array, camera: Array, now_s: float) -> Array:
        """(N, 3): the ends of rays that cross every recent disc but `discs`, which are marked from now on."""
        # The last discs stay marked through any pause, so their age counts from now.
        if self._marked:
            self._marked[-1] = (now_s, self._marked[-1][1])
        while self._marked and not 0 <= now_s - self._marked[0][0] <= MEMORY_S:
            self._marked.popleft()
        self._marked.append((now_s, current := _in_range(discs, camera)))
        recent = np.concatenate([one for _, one in self._marked])
        left = recent[~(recent[:, None] == current).all(axis=2).any(axis=1)]
        left = np.unique(np.round(left / CELL_M), axis=0) * CELL_M
        offsets, radii_m = left[:, :2] - camera[:2], left[:, 2] + MARGIN_M
        along_m = DIRECTIONS @ offsets.T
        half_chords_m2 = radii_m**2 - length(offsets) ** 2 + along_m**2
        exits_m = np.where(half_chords_m2 > 0, along_m + np.sqrt(np.abs(half_chords_m2)), 0)
        # The camera's own place keeps the cloud from being empty, which not every reader of clouds allows.
        return np.vstack([camera, _ray_ends(exits_m.max(axis=1, initial=0), camera)])


def _in_range(discs: Array, camera: Array) -> Array:
    return discs[length(discs[:, :2] - camera[:2]) < MARKED_M + discs[:, 2]]


def _ray_ends(ranges_m: Array, camera: Array) -> Array:
    """`ranges_m` has one for each of DIRECTIONS, or 0 for no ray."""
    ends = (ranges_m[ranges_m > 0] + BAND_M[:, None])[..., None] * DIRECTIONS[ranges_m > 0]
    return _at_height(camera[:2] + ends.reshape(-1, 2), camera)


def _at_height(points: Array, camera: Array) -> Array:
    return np.column_stack([points, np.full(len(points), camera[2])])
