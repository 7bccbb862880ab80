"""Evidence over time, with one entry for each tick of a fixed 10 Hz clock."""

import numpy as np

from har_ros.features.poses import POSE, from_numbers, numbers_of
from har_ros.observations import IMU_RATE_HZ
from har_ros.skeleton import Array

TICK_HZ = 10
TICK_S = 1 / TICK_HZ
SAMPLES_PER_TICK = IMU_RATE_HZ // TICK_HZ


def blend(first: Array, second: Array, share: float | Array) -> Array:
    """Linear interpolation, in which a value that only one side knows stays known."""
    if first.dtype == POSE:
        return from_numbers(blend(numbers_of(first), numbers_of(second), np.asarray(share)[..., None]))
    first, second = np.where(np.isnan(first), second, first), np.where(np.isnan(second), first, second)
    return first + (second - first) * np.asarray(share, first.dtype)


def median3(values: Array) -> Array:
    """(N, T - 2, ...) medians of three ticks, against single outliers."""
    return np.sort([values[:, :-2], values[:, 1:-1], values[:, 2:]], axis=0)[1]


def at_ticks(sequence: Array, ticks: Array) -> Array:
    """A (T, ...) sequence read at fractional `ticks`. Beyond either end, the end is held."""
    ticks = np.clip(ticks, 0, len(sequence) - 1)
    before = ticks.astype(int)
    share = (ticks - before).reshape(-1, *[1] * (sequence.ndim - 1))
    return blend(sequence[before], sequence[np.minimum(before + 1, len(sequence) - 1)], share)


def last_ticks(sequence: Array, count: int) -> Array:
    """The last `count` of a (T, ...) sequence. Someone who has just appeared is taken to have stood so before."""
    return sequence[np.maximum(np.arange(len(sequence) - count, len(sequence)), 0)]


def windows_at(sequence: Array, ends: Array, count: int) -> Array:
    """(len(ends), count, ...): what `last_ticks` would have given at each of the ticks `ends`."""
    return sequence[np.maximum(ends[:, None] + np.arange(1 - count, 1), 0)]
