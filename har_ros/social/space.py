"""The space that a robot should keep out of, and where it can stand to address someone. All in upright axes."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from har_ros.features.geometry import GROUND, unit
from har_ros.skeleton import Array, length
from har_ros.social.groups import Group

PERSONAL_M, LYING_M = 0.45, 0.3  # around someone's middle; around each joint of someone who lies
POLITE_M = 1.2
CLEARANCE_M = POLITE_M - PERSONAL_M - 0.01  # between the robot's middle and any such space
TURNS_RAD = np.radians([0, *(side * angle for angle in range(20, 181, 20) for side in (1, -1))])


def discs_of(bodies: Sequence[Array], is_lying: Sequence[bool], groups: Sequence[Group]) -> Array:
    """(N, 3): x, y and a radius. Each of `bodies` is (1 + 13, 3): a person's position, then their joints."""
    discs = [[*group.centre[:2], group.radius_m] for group in groups]
    for points, lies in zip(bodies, is_lying, strict=True):
        discs += (
            [[x, y, LYING_M] for x, y, _ in points if not math.isnan(x)] if lies else [[*points[0, :2], PERSONAL_M]]
        )
    return np.reshape(discs, (-1, 3))


def approach_point(place: Array, ahead: Array, discs: Array, are_blocked: Callable[[Array], Array]) -> Array | None:
    """The free spot nearest to POLITE_M `ahead` of them. Aside is better than further away, and behind is worst."""
    angles = math.atan2(ahead[1], ahead[0]) + TURNS_RAD
    ranges_m = POLITE_M + np.arange(6)[:, None] * 0.3
    spots = place[:2] + ranges_m[..., None] * np.column_stack([np.cos(angles), np.sin(angles)])
    gaps_m = (length(spots[..., None, :] - discs[:, :2]) - discs[:, 2]).min(axis=-1, initial=np.inf)
    costs = np.where((gaps_m >= CLEARANCE_M) & ~are_blocked(spots), ranges_m + 0.6 * TURNS_RAD**2, np.inf)
    best = np.unravel_index(costs.argmin(), costs.shape)
    return np.append(spots[best], 0) if np.isfinite(costs[best]) else None


def beside(joints: Array, robot: Array) -> Array:
    """The level direction from someone who lies to the side of them that the robot is on."""
    known = joints[~np.isnan(joints[:, 0])] * GROUND
    across = np.linalg.svd(known - known.mean(axis=0))[2][1] * GROUND
    return unit(across * np.sign(across @ (robot - known.mean(axis=0)) + 1e-9))
