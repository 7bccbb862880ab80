"""How one person has stood, turned and held their arms in the last moments. Directions are in upright axes."""

import math
from collections import deque

import numpy as np

from har_ros.features.geometry import GROUND, facing, unit
from har_ros.features.posture import posture_of
from har_ros.skeleton import SHOULDERS, WRISTS, Array, Joint, length

STEADY_S, SMOOTHING_S = 0.4, 0.5
LEAST_DEVIATION_RAD = {True: 0.17, False: 0.45}  # with depth, and without
WALKING_M_S = 0.5


class Motion:
    def __init__(self) -> None:
        self._recent: deque[tuple[float, Array, Array, str]] = deque()
        self._heading: Array | None = None  # a mean of unit vectors, so it is short while they disagree
        self._stamp_s = -math.inf
        self.posture = "unknown"

    def update(self, joints: Array, velocity: Array, has_depth: bool, now_s: float) -> None:
        self.joints, self.velocity, self.has_depth = joints, velocity * GROUND, has_depth
        seen = unit(facing(joints))
        if self.is_walking:  # people walk the way they face, and their back is often mistaken for their front
            seen = unit(seen + 2 * unit(self.velocity))
        gain = 1 - math.exp(-abs(now_s - self._stamp_s) / SMOOTHING_S)
        self._heading = seen if self._heading is None else self._heading + gain * (seen - self._heading)
        self._stamp_s = now_s

        arms = joints[WRISTS] - joints[SHOULDERS]
        above_head_m = joints[WRISTS, 2] - np.fmax(joints[Joint.HEAD, 2], joints[SHOULDERS, 2] + 0.15)
        self._recent.append((now_s, arms, above_head_m, posture_of(joints)))
        while not 0 <= now_s - self._recent[0][0] < STEADY_S + 0.05:
            self._recent.popleft()
        _, arms_m, above_m, postures = zip(*self._recent, strict=True)
        # Each is (moments, 2 sides, ...).
        self.arms, self.above_head_m = np.array(arms_m), np.array(above_m)
        self.posture = postures[0] if len(set(postures)) == 1 else self.posture

    @property
    def is_walking(self) -> bool:
        return math.hypot(*self.velocity[:2]) > WALKING_M_S

    @property
    def has_lasted(self) -> bool:
        """Whether they have been watched for long enough to call anything steady."""
        return self._stamp_s - self._recent[0][0] > STEADY_S / 2

    @property
    def heading(self) -> Array:
        """A level unit vector; zero if unknown."""
        assert self._heading is not None
        return unit(self._heading)

    @property
    def heading_deviation_rad(self) -> float:
        assert self._heading is not None
        spread = -2 * math.log(min(max(float(length(self._heading)), 1e-3), 1))
        return min(math.sqrt(spread + LEAST_DEVIATION_RAD[self.has_depth] ** 2), math.pi)
