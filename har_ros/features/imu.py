"""Features of (N, T, 5, 6) sequences of a wearable's samples."""

import numpy as np
from scipy.constants import g

from har_ros.features.geometry import unit
from har_ros.features.skeleton import joined
from har_ros.skeleton import Array, length

WINDOW_TICKS = 26  # 2.6 s, the window of the wearable literature
TREMOR_M_S2, TREMOR_RAD_S = 0.06, 0.02


def imu_features(windows: Array) -> Array:
    """(N, T, features): statistics of each tick."""
    samples = scaled_samples(windows)
    acceleration, angular_velocity = samples[..., :3], samples[..., 3:]
    slope = samples[:, :, 3:].mean(axis=2) - samples[:, :, :2].mean(axis=2)
    sizes = [length(acceleration), length(angular_velocity), (acceleration * angular_velocity).sum(axis=-1)]
    return joined([samples.mean(axis=2), samples.std(axis=2), slope, *(size.mean(axis=2) for size in sizes)])


def scaled_samples(samples: Array) -> Array:
    """(..., 6) readings of about unit size, compressed so that one hard swing does not drown the rest."""
    return np.arcsinh(samples / np.array([g, g, g, 3, 3, 3], np.float32))


def detailed_samples(windows: Array) -> Array:
    """(N, WINDOW_TICKS x 5, 14), for methods that learn from raw readings.

    Beside the readings come their fine detail, since sitting and standing differ mostly in how the body
    trembles, and their parts along gravity, which do not depend on how the wearable is turned.
    """
    samples = windows[:, -WINDOW_TICKS:].reshape(len(windows), -1, 6)
    gravity = samples[..., :3].mean(axis=1, keepdims=True)
    acceleration, angular_velocity = samples[..., :3] - gravity, samples[..., 3:]
    upward = [(one * unit(gravity)).sum(axis=-1, keepdims=True) for one in (acceleration / 2, angular_velocity / 0.7)]
    fine = np.concatenate([acceleration / TREMOR_M_S2, angular_velocity / TREMOR_RAD_S], axis=-1)
    parts = [scaled_samples(samples), np.arcsinh(fine) / 2, *np.arcsinh(upward)]
    return np.concatenate(parts, axis=-1, dtype=np.float32)
