"""The one body model. `sensors/layouts` maps other skeletons onto it."""

from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


class Joint(IntEnum):
    """Left and right are the person's own."""

    HEAD = 0
    LEFT_SHOULDER = 1
    RIGHT_SHOULDER = 2
    LEFT_ELBOW = 3
    RIGHT_ELBOW = 4
    LEFT_WRIST = 5
    RIGHT_WRIST = 6
    LEFT_HIP = 7
    RIGHT_HIP = 8
    LEFT_KNEE = 9
    RIGHT_KNEE = 10
    LEFT_ANKLE = 11
    RIGHT_ANKLE = 12


JOINT_COUNT = len(Joint)
SHOULDERS, ELBOWS, WRISTS = [1, 2], [3, 4], [5, 6]
HIPS, KNEES, ANKLES = [7, 8], [9, 10], [11, 12]
TORSO = SHOULDERS + HIPS
MIRRORED = [0, 2, 1, 4, 3, 6, 5, 8, 7, 10, 9, 12, 11]

# Each bone's two joints, parent first, and its length on an adult of 1.72 m.
BONES = np.array([(1, 2), (1, 7), (2, 8), (1, 3), (2, 4), (3, 5), (4, 6), (7, 9), (8, 10), (9, 11), (10, 12)])
BONE_LENGTHS_M = np.array([0.34, 0.50, 0.50, 0.28, 0.28, 0.25, 0.25, 0.41, 0.41, 0.40, 0.40])


def centre(joints: Array, which: list[int]) -> Array:
    """The mean of those of the joints `which` that are known: (..., 13, D) to (..., D), NaN if none is."""
    chosen = joints[..., which, :]
    if len(which) == 2:  # the usual case, in a third of the time
        first, second = chosen[..., 0, :], chosen[..., 1, :]
        return (np.fmax(first, second) + np.fmin(first, second)) / 2
    known = ~np.isnan(chosen)
    count = known.sum(axis=-2, dtype=chosen.dtype)
    return np.where(known, chosen, 0).sum(axis=-2) / np.where(count, count, np.nan)


def length(vectors: Array) -> Array:
    """Euclidean length along the last axis."""
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def bone_lengths(joints: Array) -> Array:
    """(..., 13, D) to (..., 11), in the order of `BONES`."""
    return length(joints[..., BONES[:, 0], :] - joints[..., BONES[:, 1], :])


def segments(joints: Array) -> Array:
    """The (N, 2, D) lines of a stick figure of (13, D) joints, without those that have an unknown end."""
    lines = np.concatenate([joints[BONES], [joints[HIPS], [joints[Joint.HEAD], centre(joints, SHOULDERS)]]])
    return lines[~np.isnan(lines).any(axis=(1, 2))]


def level(optical: Array) -> Array:
    """Optical axes (x right, y down, z forward) to body axes (x forward, y left, z up)."""
    return optical[..., [2, 0, 1]] * np.array([1, -1, -1], optical.dtype)


def unlevel(body: Array) -> Array:
    """The inverse of `level`."""
    return body[..., [1, 2, 0]] * np.array([-1, -1, 1], body.dtype)
