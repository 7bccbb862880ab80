"""How each person has stood, turned and held their arms in the last moments. Directions are in upright axes."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from har_ros.features.geometry import GROUND, facing, unit
from har_ros.features.posture import postures_of
from har_ros.observations import People
from har_ros.skeleton import SHOULDERS, WRISTS, Array, Joint, length

STEADY_S, SMOOTHING_S = 0.4, 0.5
LEAST_DEVIATION_RAD = {True: 0.17, False: 0.45}  # with depth, and without
WALKING_M_S, RAISED_M = 0.5, 0.1


@dataclass(frozen=True)
class Moment:
    """What one frame shows of one person. A pair of values is for the left arm and the right."""

    stamp_s: float
    heading: complex  # x + iy: a level unit vector, or zero
    is_walking: bool
    has_depth: bool
    posture: str
    are_raised: list[bool]
    reaches_m: list[float]  # along the ground


def moments_of(people: People) -> Iterator[Moment]:
    joints = people.upright(np.array([one.joints for one in people.people]))
    velocities = people.upright(np.array([one.velocity for one in people.people])) * GROUND
    are_walking = length(velocities) > WALKING_M_S
    # People walk the way they face, and their back is often mistaken for their front.
    headings = unit(unit(facing(joints)) + 2 * are_walking[:, None] * unit(velocities))
    above_head_m = joints[:, WRISTS, 2] - np.fmax(joints[:, [Joint.HEAD], 2], joints[:, SHOULDERS, 2] + 0.15)
    reaches_m = np.fmax(length((joints[:, WRISTS] - joints[:, SHOULDERS])[..., :2]), 0)
    return map(
        Moment,
        [people.stamp_s] * len(joints),
        (headings[:, 0] + 1j * headings[:, 1]).tolist(),
        are_walking.tolist(),
        [one.has_depth for one in people.people],
        postures_of(joints),
        (above_head_m > RAISED_M).tolist(),
        reaches_m.tolist(),
    )


class Motion:
    def __init__(self, first: Moment) -> None:
        self._recent = deque([first])
        self._heading = first.heading  # a mean of unit vectors, so it is short while they disagree
        self.posture = first.posture

    def update(self, now: Moment) -> None:
        self._heading += (1 - math.exp(-abs(now.stamp_s - self._recent[-1].stamp_s) / SMOOTHING_S)) * (
            now.heading - self._heading
        )
        self._recent.append(now)
        while not 0 <= now.stamp_s - self._recent[0].stamp_s < STEADY_S + 0.05:
            self._recent.popleft()
        self.posture = now.posture if all(one.posture == now.posture for one in self._recent) else self.posture

    @property
    def is_walking(self) -> bool:
        return self._recent[-1].is_walking

    @property
    def raised(self) -> tuple[int, ...]:
        """The sides, 0 for the left, whose wrists have been above the head for long enough."""
        if self.posture == "lying" or self._recent[-1].stamp_s - self._recent[0].stamp_s <= STEADY_S / 2:
            return ()
        return tuple(side for side in (0, 1) if all(one.are_raised[side] for one in self._recent))

    @property
    def reaching_side(self) -> int:
        return int(sum(one.reaches_m[1] - one.reaches_m[0] for one in self._recent) > 0)

    @property
    def heading(self) -> Array:
        """A level unit vector; zero if unknown."""
        heading = self._heading / max(abs(self._heading), 1e-6)
        return np.array([heading.real, heading.imag, 0])

    @property
    def heading_deviation_rad(self) -> float:
        spread = -2 * math.log(min(max(abs(self._heading), 1e-3), 1))
        return min(math.sqrt(spread + LEAST_DEVIATION_RAD[self._recent[-1].has_depth] ** 2), math.pi)
