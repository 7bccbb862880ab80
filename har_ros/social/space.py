"""The space that a robot should keep out of, and where it can stand to address someone. All in upright axes."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from har_ros.features.geometry import GROUND, unit
from har_ros.skeleton import Array
from har_ros.social.groups import Group

PERSONAL_M, LYING_M = 0.45, 0.3  # around someone's middle; around each joint of someone who lies
POLITE_M = 1.2
CLEARANCE_M = POLITE_M - PERSONAL_M - 0.01  # between the robot's middle and any such space
TURNS_RAD = np.radians([0, *(side * angle for angle in range(20, 181, 20) for side in (1, -1))])
RANGES_M = POLITE_M + 0.3 * np.arange(6)[:, None]
# Where to stand, as ahead + i left, the best first: aside is better than further away, and behind is worst.
_RANKED = (RANGES_M * np.exp(1j * TURNS_RAD)).ravel()[(RANGES_M + 0.6 * TURNS_RAD**2).ravel().argsort(kind="stable")]
OFFSETS = np.split(_RANKED, [8, 32])  # one of the first few is mostly free


def discs_of(places: Array, lying: Mapping[int, Array], groups: Sequence[Group]) -> Array:
    """(N, 3): x, y and a radius. `lying` holds the (13, 3) joints of those who lie, by their index among `places`."""
    discs = [[*group.centre[:2], group.radius_m] for group in groups]
    discs += [[x, y, LYING_M if index in lying else PERSONAL_M] for index, (x, y, _) in enumerate(places.tolist())]
    discs += [[x, y, LYING_M] for joints in lying.values() for x, y, _ in joints.tolist() if not math.isnan(x)]
    return np.reshape(discs, (-1, 3))


def approach_points(places: Array, aheads: Array, discs: Array, are_blocked: Callable[[Array], Array]) -> Array:
    """For each of (N, 3) places, the free spot at its height that is nearest to POLITE_M ahead of it, or NaN."""
    turns = np.exp(1j * np.arctan2(aheads[:, 1], aheads[:, 0]))
    found, middles = np.full(places.shape, np.nan), discs[:, 0] + 1j * discs[:, 1]
    found[:, 2], searching = places[:, 2], np.arange(len(places))
    for offsets in OFFSETS:
        spots = (places[searching, 0] + 1j * places[searching, 1])[:, None] + turns[searching, None] * offsets
        points = np.stack([spots.real, spots.imag], axis=-1)
        is_free = (np.abs(spots[..., None] - middles) >= discs[:, 2] + CLEARANCE_M).all(axis=-1) & ~are_blocked(points)
        has_one = is_free.any(axis=1)
        found[searching[has_one], :2] = points[has_one, is_free[has_one].argmax(axis=1)]
        if not len(searching := searching[~has_one]):
            break
    return found


def beside(joints: Array, robot: Array) -> Array:
    """The level direction from someone who lies to the side of them that the robot is on."""
    known = joints[~np.isnan(joints[:, 0])] * GROUND
    across = np.linalg.svd(known - known.mean(axis=0))[2][1] * GROUND
    return unit(across * np.sign(across @ (robot - known.mean(axis=0)) + 1e-9))
