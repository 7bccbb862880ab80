"""Bring 16-bit images to 8 bits. Infrared and thermal cameras use a small part of their range, and not its top."""

import cv2
import numpy as np

from har_ros.skeleton import Array

PERCENTILES = (1, 99)  # leaves out dead pixels and reflectors
DRIFT = 0.2  # of the range. Until then the mapping is held, since a change would look like motion


class ToneMap:
    def __init__(self) -> None:
        self._range = np.zeros(2)

    def __call__(self, pixels: Array) -> Array:
        now = np.percentile(pixels[::8, ::8], PERCENTILES)
        if np.abs(now - self._range).max() > DRIFT * np.ptp(self._range):
            self._range = now
        gain = 255 / max(np.ptp(self._range), 1)
        return cv2.addWeighted(pixels, gain, pixels, 0, -gain * self._range[0], dtype=cv2.CV_8U)
