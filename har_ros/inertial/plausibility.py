"""Notice a wearable whose numbers no limb could produce, before they become a wrong label."""

import numpy as np

from har_ros.observations import IMU_RATE_HZ, ImuWindow
from har_ros.skeleton import Array, length

FASTEST_TURN_RAD_S = 45.0  # common gyroscopes saturate at 35 on each axis
DISTRUST_S = 60.0


class Plausibility:
    def __init__(self) -> None:
        self._recent: Array = np.empty((0, 6))
        self._degrees_s = -np.inf

    def doubt(self, window: ImuWindow) -> str | None:
        """Why this window should not be used, if there is a reason."""
        self._recent = np.concatenate([self._recent, window.samples])[-IMU_RATE_HZ:]
        push, turn = self._recent[:, :3], length(self._recent[:, 3:])
        strength, shake = np.median(length(push)), length(push.std(axis=0))
        if strength < 3.5:
            return "gravity is missing from its acceleration, so it is not used. If it sends g, set acceleration_unit"
        if strength > 100:
            return "its acceleration is far too large for m/s^2, so it is not used"
        # A limb that turns fast also swings gravity about, or feels a changing pull.
        if turn.max() > FASTEST_TURN_RAD_S or (len(turn) == IMU_RATE_HZ and np.median(turn) > 2 + 2 * shake):
            self._degrees_s = window.stamp_s
        if 0 <= window.stamp_s - self._degrees_s < DISTRUST_S:
            return "it turns too fast for rad/s, so it is not used. If it sends deg/s, set rotation_unit"
        if shake > 0.5 and not turn.any():
            return "it moves but reports no rotation, so it has no gyroscope and is not used"
        return None
