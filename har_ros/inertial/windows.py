"""The `imu` stage: smooth out Bluetooth bursts, resample, and cut short windows."""

import math

import numpy as np

from har_ros.faults import Faults
from har_ros.inertial.plausibility import Plausibility
from har_ros.observations import IMU_RATE_HZ, ImuSample, ImuWindow
from har_ros.sensors.stamps import StampGuard, Step

WINDOW_S = 0.1
MAX_GAP_S = 0.6  # a longer silence is a dropout, not the pause between two bursts
MAX_PENDING = 2000


class Wearables:
    def __init__(self, faults: Faults) -> None:
        self._faults = faults
        self._windowers: dict[tuple[str, str], ImuWindower] = {}

    def reset(self) -> None:
        self._windowers.clear()

    def update(self, sample: ImuSample) -> ImuWindow | None:
        wearable = (sample.wearer, sample.placement)
        if wearable not in self._windowers:
            self._windowers[wearable] = ImuWindower(" ".join(wearable), self._faults)
        return self._windowers[wearable].update(sample)


class ImuWindower:
    """For one wearable."""

    def __init__(self, name: str, faults: Faults) -> None:
        self._name, self._faults = name, faults
        self._guard = StampGuard()
        self._plausibility = Plausibility()
        self._previous: ImuSample | None = None  # the last sample of the last window
        self._pending: list[ImuSample] = []

    def update(self, sample: ImuSample) -> ImuWindow | None:
        step = self._guard.check(sample.stamp_s, sample.received_s)
        if step is Step.STRAY or len(self._pending) >= MAX_PENDING:
            self._faults.note(f"{self._name}: a sample with a stray or stuck stamp was dropped")
            self._pending = self._pending[: MAX_PENDING - 1]
            return None
        last = self._pending[-1] if self._pending else self._previous
        if last is None or step is Step.JUMP or sample.stamp_s - last.stamp_s > MAX_GAP_S:
            self._previous, self._pending = sample, []
            return None
        window = self._close(sample.stamp_s - last.stamp_s)
        self._pending.append(sample)
        if window and (fault := self._plausibility.fault(window)):
            self._faults.note(f"{self._name}: {fault}")
            return None
        return window

    def _close(self, pause_s: float) -> ImuWindow | None:
        """Cut a window once enough is pending, but never in the middle of a burst."""
        if self._previous is None or not self._pending:
            return None
        first, last = self._previous, self._pending[-1]
        span_s = last.stamp_s - first.stamp_s
        if span_s < WINDOW_S - 1e-3 or pause_s < 0.5 * span_s / len(self._pending):
            return None
        # Sensors sample evenly, whatever the stamps of a burst say.
        readings = np.array([sample.reading for sample in (first, *self._pending)])
        times_s = np.linspace(first.stamp_s, last.stamp_s, len(readings))
        if np.median(np.diff([sample.stamp_s for sample in (first, *self._pending)])) < 0.2 * span_s / len(readings):
            self._faults.note(f"{self._name}: samples come in bursts with one stamp, and were spread out evenly")
        steps = [math.floor(stamp_s * IMU_RATE_HZ + 1e-3) for stamp_s in (first.stamp_s, last.stamp_s)]
        grid_s = np.arange(steps[0] + 1, steps[1] + 1) / IMU_RATE_HZ
        samples = np.stack([np.interp(grid_s, times_s, axis) for axis in readings.T], axis=1)
        self._previous, self._pending = last, []
        return ImuWindow(float(grid_s[-1]), last.received_s, last.wearer, last.placement, samples)
