"""The `imu` stage: spread out bursts and batches, resample, and cut short windows."""

import math

import numpy as np

from har_ros.faults import Faults
from har_ros.inertial.plausibility import Plausibility
from har_ros.observations import IMU_RATE_HZ, MAX_BATCH_S, ImuSample, ImuWindow
from har_ros.sensors.stamps import StampGuard, Step

WINDOW_S = 0.1
MAX_GAP_S = 0.6  # nothing is interpolated over a longer silence, which is a dropout or the wait for a batch
BATCH_END_S = 0.15  # the samples of one batch arrive closer together than this
BATCH_SHARE = 0.25  # of the silence before it, within which a batch has arrived
LONGEST_PERIOD_S, PERIOD_GAIN = 0.2, 0.3
STRETCH = 1.5  # a silence that is this much longer than its batch also held samples that were lost
MAX_PENDING = 10_000


class Wearables:
    def __init__(self, faults: Faults) -> None:
        self._faults = faults
        self._windowers: dict[tuple[str, str], ImuWindower] = {}

    def reset(self) -> None:
        self._windowers.clear()

    def update(self, sample: ImuSample) -> list[ImuWindow]:
        wearable = (sample.wearer, sample.placement)
        if wearable not in self._windowers:
            self._windowers[wearable] = ImuWindower(" ".join(wearable), self._faults)
        return self._windowers[wearable].update(sample)

    def flush(self, now_s: float) -> list[ImuWindow]:
        """The batches that have arrived whole, which need not wait for the next one."""
        return [window for windower in self._windowers.values() for window in windower.flush(now_s)]


class ImuWindower:
    """For one wearable. Sensors sample evenly, whatever the stamps of a burst or a batch say."""

    def __init__(self, name: str, faults: Faults) -> None:
        self._name, self._faults = name, faults
        self._guard = StampGuard()
        self._plausibility = Plausibility(lambda cause: faults.note(f"{name}: {cause}"))
        self._samples: list[ImuSample] = []  # the last one of the last window, then those that are pending
        self._period_s = 0.0  # between two samples; 0 until it is known

    def update(self, sample: ImuSample) -> list[ImuWindow]:
        step = self._guard.check(sample.stamp_s, sample.received_s)
        if step is Step.STRAY or len(self._samples) > MAX_PENDING:
            self._faults.note(f"{self._name}: a sample with a stray or stuck stamp was dropped")
            del self._samples[MAX_PENDING:]
            return []
        if step is Step.JUMP:
            self._samples = []
        windows = self._cut_before(sample) if self._samples[1:] else []
        self._samples.append(sample)
        return windows

    def flush(self, now_s: float) -> list[ImuWindow]:
        is_whole = self._silence_s > MAX_GAP_S and now_s - self._samples[-1].received_s > BATCH_END_S
        return self._cut(self._start_after_silence_s()) if is_whole else []

    @property
    def _silence_s(self) -> float:
        """Before the pending samples."""
        return self._samples[1].stamp_s - self._samples[0].stamp_s if self._samples[1:] else 0.0

    def _cut_before(self, sample: ImuSample) -> list[ImuWindow]:
        """Cut once enough is pending, but never in the middle of a burst."""
        before, first, last = self._samples[0], self._samples[1], self._samples[-1]
        pause_s, span_s = sample.stamp_s - last.stamp_s, last.stamp_s - before.stamp_s
        if self._silence_s > MAX_GAP_S:
            patience_s = BATCH_SHARE * min(self._silence_s, MAX_BATCH_S)
            is_due = pause_s > BATCH_END_S or last.stamp_s - first.stamp_s > patience_s
            return self._cut(self._start_after_silence_s()) if is_due else []
        count = len(self._samples) - 1
        if pause_s > MAX_GAP_S:
            is_first_batch = (
                not self._period_s and span_s < BATCH_SHARE * pause_s < count * BATCH_SHARE * LONGEST_PERIOD_S
            )
            return self._cut(last.stamp_s - pause_s if is_first_batch else before.stamp_s)
        return self._cut(before.stamp_s) if span_s >= WINDOW_S - 1e-3 and pause_s >= 0.5 * span_s / count else []

    def _start_after_silence_s(self) -> float:
        """Samples that were stamped on arrival fill the silence before them, as far as their number allows."""
        before, first, last = self._samples[0], self._samples[1], self._samples[-1]
        lasted_s = (len(self._samples) - 1) * (self._period_s or LONGEST_PERIOD_S / STRETCH)
        if last.stamp_s - before.stamp_s < STRETCH * lasted_s:
            return before.stamp_s
        del self._samples[0]
        return min(first.stamp_s, last.stamp_s - (len(self._samples) - 1) * self._period_s)

    def _cut(self, start_s: float) -> list[ImuWindow]:
        """Use up the pending samples, as if the one before them had been taken at `start_s`."""
        samples, last = self._samples, self._samples[-1]
        self._samples = [last]
        steps = [math.floor(stamp_s * IMU_RATE_HZ + 1e-3) for stamp_s in (start_s, last.stamp_s)]
        if steps[0] == steps[1]:
            return []
        times_s = np.linspace(start_s, last.stamp_s, len(samples))
        period_s = float(times_s[1] - times_s[0])
        self._period_s += (period_s - self._period_s) * (PERIOD_GAIN if self._period_s else 1)
        if np.median(np.diff([sample.stamp_s for sample in samples])) < 0.2 * period_s:
            self._faults.note(f"{self._name}: samples come in bursts with one stamp, and were spread out evenly")
        grid_s, readings = np.arange(steps[0] + 1, steps[1] + 1) / IMU_RATE_HZ, np.array([s.reading for s in samples])
        table = np.column_stack([grid_s, *(np.interp(grid_s, times_s, axis) for axis in readings.T)])
        parts = np.array_split(table, max(len(table) // round(WINDOW_S * IMU_RATE_HZ), 1))
        windows = (
            ImuWindow(float(one[-1, 0]), last.received_s, last.wearer, last.placement, one[:, 1:]) for one in parts
        )
        return list(filter(None, map(self._plausibility.usable, windows)))
