"""A person over time, as experts see them: one row for each tick of a fixed 10 Hz clock.

A row is a (15, 3) array in upright axes: the 13 joints, then where the camera was, then flags. Keeping
it in one array lets histories be sliced, stacked and interpolated as one.
"""

import numpy as np

from har_ros.observations import IMU_RATE_HZ, People, Person
from har_ros.skeleton import JOINT_COUNT, Array

TICK_HZ = 10
TICK_S = 1 / TICK_HZ
SAMPLES_PER_TICK = IMU_RATE_HZ // TICK_HZ

JOINTS = np.s_[..., :JOINT_COUNT, :]
POINTS = np.s_[..., : JOINT_COUNT + 1, :]  # the joints and the camera
EYE = np.s_[..., JOINT_COUNT, :]
FLAT = np.s_[..., JOINT_COUNT + 1, 0]  # 1 where depth was guessed
HIDDEN = np.s_[..., JOINT_COUNT + 1, 1]  # 1 where the pose is only the last known one


def row_of(person: Person, people: People) -> Array:
    flags = (not person.has_depth, not person.visible, 0)
    return np.vstack([people.upright(person.joints), people.eye, flags]).astype(np.float32)


def blend(first: Array, second: Array, share: float | Array) -> Array:
    """Linear interpolation, in which a value that only one side knows stays known."""
    first, second = np.where(np.isnan(first), second, first), np.where(np.isnan(second), first, second)
    return first + (second - first) * np.asarray(share, first.dtype)


def at_ticks(rows: Array, ticks: Array) -> Array:
    """(T, ...) rows read at fractional `ticks`. Beyond either end, the end is held."""
    ticks = np.clip(ticks, 0, len(rows) - 1)
    before = ticks.astype(int)
    share = (ticks - before).reshape(-1, *[1] * (rows.ndim - 1))
    return blend(rows[before], rows[np.minimum(before + 1, len(rows) - 1)], share)


def last_ticks(rows: Array, count: int) -> Array:
    """The last `count` of (T, ...) rows. Someone who has just appeared is taken to have stood so before."""
    return rows[np.maximum(np.arange(len(rows) - count, len(rows)), 0)]


def windows_at(rows: Array, ends: Array, count: int) -> Array:
    """(len(ends), count, ...): what `last_ticks` would have given at each of the ticks `ends`."""
    return rows[np.maximum(ends[:, None] + np.arange(1 - count, 1), 0)]
