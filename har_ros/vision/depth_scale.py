"""Find the unit of a depth image from the size of the people in it. An image's encoding does not prove it."""

import numpy as np

from har_ros.faults import Faults
from har_ros.lens import Lens
from har_ros.observations import Body
from har_ros.skeleton import TORSO, Array, centre
from har_ros.vision.pictures import depths_at

ADULT_RATIOS = (0.65, 1.35)  # of measured depth to the distance that a body's size suggests
CONFIRMING_FRAMES = 30
CLEARLY_FURTHER = 2.0


class DepthScale:
    def __init__(self, faults: Faults) -> None:
        self._faults = faults
        self._scale: float | None = 1.0  # None: no unit fits
        self._agreeing_frames = 0

    @property
    def is_confirmed(self) -> bool:
        """The depth is in metres, and need not be checked any more."""
        return self._agreeing_frames >= CONFIRMING_FRAMES

    def check(self, depth_m: Array, bodies: list[Body], lens: Lens) -> None:
        """`bodies` were lifted without depth."""
        torsos = np.reshape([centre(body.joints, TORSO) for body in bodies], (-1, 3))
        ratios = depths_at(lens.project(torsos), depth_m) / torsos[:, 2]
        known = ~np.isnan(ratios)
        if _fit(ratios).any():
            self._scale, self._agreeing_frames = 1.0, self._agreeing_frames + 1
        elif known.any() and not (self._scale and _fit(ratios * self._scale).any()):
            self._rescale(depth_m, float(np.median(ratios[known])), torsos[known, 2])

    def in_metres(self, depth_m: Array | None) -> Array | None:
        """None if the depth is in no unit that can be told."""
        if depth_m is None:
            return None
        if self._scale is None:
            self._faults.note(
                "depth: it is several times too far for the people in view, so it is not used; "
                "publish millimetres as 16UC1, or metres as 32FC1"
            )
            return None
        if self._scale == 1:
            return depth_m
        self._faults.note(f"depth: it is not in REP-118's units, so it was multiplied by {self._scale:g}")
        return depth_m * np.float32(self._scale)

    def _rescale(self, depth_m: Array, ratio: float, distances_m: Array) -> None:
        """Only if the people lie outside the whole scene: one who is hidden, or misregistered, does not."""
        near_m, far_m = np.nanpercentile(depth_m, [1, 95])
        too_far = near_m > CLEARLY_FURTHER * distances_m.max()
        scale = 10.0 ** -round(np.log10(ratio))
        if (too_far or far_m < distances_m.min()) and _fit(np.array(ratio * scale)):
            self._scale = scale
        elif too_far and self._scale == 1:
            self._scale = None


def _fit(ratios: Array) -> Array:
    return (ratios > ADULT_RATIOS[0]) & (ratios < ADULT_RATIOS[1])
