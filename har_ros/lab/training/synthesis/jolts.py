"""Synthetic (T, 5, 6) samples of a wearable: falls that are softer than the staged ones, and jolts that are no fall."""

import numpy as np
from scipy.constants import g
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation
from scipy.special import expit

from har_ros.features.geometry import unit
from har_ros.features.sequences import SAMPLES_PER_TICK
from har_ros.observations import IMU_RATE_HZ
from har_ros.skeleton import Array
from har_ros.teaching.synthesis.motions import Rng

BEFORE_S, AFTER_S = 4, 5


def handled(at_rest: Array, rng: Rng) -> Array:
    """A device that is tugged off and put down, or an arm that is swung. It turns and jolts, but never drops."""
    times_s, up = (
        np.arange(-BEFORE_S * IMU_RATE_HZ, AFTER_S * IMU_RATE_HZ) / IMU_RATE_HZ,
        unit(at_rest[:, :3].mean(axis=0)),
    )
    turned = expit(times_s / rng.uniform(0.05, 0.3))[:, None] * rng.normal(0, 1.0, 3)
    if rng.random() < 0.5:
        push = np.exp(-((times_s / rng.uniform(0.1, 0.25)) ** 2))[:, None] * rng.uniform(1, 6) * up
    else:
        tugs = gaussian_filter1d(rng.normal(0, rng.uniform(0.5, 2.5), (len(times_s), 3)), 1.2, axis=0)
        push = np.exp(-((times_s / rng.uniform(0.1, 0.4)) ** 2))[:, None] * tugs
    unsteadiness = gaussian_filter1d(rng.normal(0, rng.uniform(0, 0.25), push.shape), 3, axis=0)
    readings = g * (Rotation.from_rotvec(turned).apply(up) + push + unsteadiness)
    return np.pad(readings, ((0, 0), (0, 3))).reshape(-1, SAMPLES_PER_TICK, 6).astype(np.float32)


def softened(sequence: Array, rng: Rng) -> Array:
    """Volunteers throw themselves down and lie still. Others land gently, and stir."""
    samples = sequence.reshape(-1, 6)
    slow = gaussian_filter1d(samples, 12, axis=0)
    stirring = gaussian_filter1d(rng.normal(0, rng.uniform(0, 3), samples.shape), 2, axis=0) * (1, 1, 1, 0.4, 0.4, 0.4)
    return (slow + rng.uniform(0.4, 1) * (samples - slow) + stirring).reshape(sequence.shape).astype(np.float32)
