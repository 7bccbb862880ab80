"""One sensor's readings with their times, and their values at another sensor's times."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d

from har_ros.skeleton import Array

MAX_GAP_S = 1.0  # a longer silence is a dropout, not the pause between two bursts
EVENING_S = 0.5  # several of Bluetooth's bursts


@dataclass(frozen=True)
class Series:
    times_s: Array  # (N,), ascending, on the file's clock
    values: Array  # (N, 3), in the file's unit
    unit: str  # as the header spells it

    def at(self, times_s: Array) -> Array:
        """(M, 3), interpolated. NaN where this sensor was silent."""
        if np.array_equal(times_s, self.times_s):
            return self.values
        own_s, wanted_s = _evened(self.times_s), _evened(times_s)
        values = np.empty((len(times_s), 3), self.values.dtype)
        for axis in range(3):
            values[:, axis] = np.interp(wanted_s, own_s, self.values[:, axis])
        after = np.searchsorted(own_s, wanted_s).clip(1, len(own_s) - 1)
        values[np.minimum(abs(own_s[after] - wanted_s), abs(own_s[after - 1] - wanted_s)) > MAX_GAP_S / 2] = np.nan
        return values


def _evened(times_s: Array) -> Array:
    """Sensors sample evenly, whatever the stamps of a burst say. Those of two sensors burst at different times."""
    runs = np.split(times_s, np.flatnonzero(np.diff(times_s) > MAX_GAP_S) + 1)
    for index, run in enumerate(runs):
        step_s = np.ptp(run) / max(len(run) - 1, 1)
        if step_s and np.median(np.diff(run)) < step_s / 2:
            even_s = np.linspace(run[0], run[-1], len(run))
            rows = min(round(EVENING_S / step_s), len(run)) | 1
            runs[index] = even_s + uniform_filter1d(run - even_s, rows, mode="reflect")
    return np.maximum.accumulate(np.concatenate(runs))
