"""Notice a wearable whose numbers no limb could produce, before they become a wrong label."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.constants import g

from har_ros.observations import IMU_RATE_HZ, ImuWindow
from har_ros.skeleton import Array, length

SATURATION_RAD_S = 45.0  # on one axis; common gyroscopes saturate at 35
GLITCH_SAMPLES = 5  # resampling spreads one bad sample of a 20 Hz wearable over this many
ONSET_SAMPLES = 15  # deg/s must be noticed before the start of a motion can become a label
FASTEST_SPIN_RAD_S = 7.0  # of someone who turns on the spot
DISTRUST_S = 60.0  # after impossible rotation, since deg/s looks like rad/s while the wearer rests
FALLING_WINDOWS = 8  # someone who falls or jumps is weightless for no longer
DOUBT_S = 1.0  # after rotation that is only unlikely


class Plausibility:
    """`note` is told why something is not used."""

    def __init__(self, note: Callable[[str], None]) -> None:
        self._note = note
        self._recent: Array = np.empty((0, 6))
        self._impossible_s = self._unlikely_s = -np.inf
        self._weightless, self._has_weighed = 0, False

    def usable(self, window: ImuWindow) -> ImuWindow | None:
        """A gyroscope's fault costs only its own readings, since falls and most labels need none."""
        self._recent = np.concatenate([self._recent, np.nan_to_num(window.samples)])[-IMU_RATE_HZ:]
        if fault := self._accelerometer_fault():
            self._note(fault)
            return None
        if fault := self._gyroscope_fault(window):
            self._note(fault)
            return replace(window, samples=np.pad(window.samples[:, :3], ((0, 0), (0, 3))))
        return window

    def _accelerometer_fault(self) -> str:
        magnitude = np.median(length(self._recent[:, :3]))
        self._weightless = self._weightless + 1 if magnitude < 3.5 else 0
        if self._weightless and (self._weightless > FALLING_WINDOWS or not self._has_weighed):
            return "gravity is missing from its acceleration, so it is not used. If it sends g, set acceleration_unit"
        self._has_weighed |= bool(magnitude >= 3.5)
        return "its acceleration is far too large for m/s^2, so it is not used" if magnitude > 100 else ""

    def _gyroscope_fault(self, window: ImuWindow) -> str:
        if np.isnan(window.samples).any():
            return "a gyroscope reading that is NaN or infinite was dropped"
        peaks_rad_s, variation = np.abs(self._recent[:, 3:]).max(axis=1), length(self._recent[:, :3].std(axis=0))
        beyond_range = peaks_rad_s > SATURATION_RAD_S
        if beyond_range.any() and (peaks_rad_s > SATURATION_RAD_S / 2).sum() > GLITCH_SAMPLES:
            self._impossible_s = window.stamp_s
        if _unexplained_rad_s(self._recent[-ONSET_SAMPLES:]) > 2 + 2 * variation:
            self._unlikely_s = window.stamp_s
        if 0 <= window.stamp_s - self._impossible_s < DISTRUST_S or 0 <= window.stamp_s - self._unlikely_s < DOUBT_S:
            return "it turns too fast for rad/s, so its gyroscope is not used. If it sends deg/s, set rotation_unit"
        return "a reading beyond a gyroscope's range was dropped" if beyond_range[-len(window.samples) :].any() else ""


def _unexplained_rad_s(samples: Array) -> float:
    """The rotation that ought to swing gravity about, which turning about the vertical does not."""
    speed_rad_s = length(samples[:, 3:])
    about_vertical = np.abs((samples[:, :3] * samples[:, 3:]).sum(axis=1)) > 0.9 * g * speed_rad_s
    return float(np.median(speed_rad_s - FASTEST_SPIN_RAD_S * about_vertical))
