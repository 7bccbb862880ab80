"""Make a wearable's few (T, 5, 6) recordings into many, and synthesise a limb that does nothing in particular."""

import numpy as np
from scipy.constants import g
from scipy.ndimage import uniform_filter1d
from scipy.spatial.transform import Rotation

from har_ros.features.sequences import SAMPLES_PER_TICK, at_ticks
from har_ros.observations import IMU_RATE_HZ
from har_ros.skeleton import Array, length
from har_ros.teaching.synthesis.motions import Rng, wander

SLOW_SHARE, NO_GYROSCOPE_SHARE = 0.25, 0.2
GAIT_M_S2 = 0.7  # the spread of acceleration above which a lasting state is no posture


def augment_mounting(batch: Array, rng: Rng) -> Array:
    """(N, T, 5, 6) samples from wearables that sit differently: twisted, the other way round, or anyhow."""
    count = len(batch)
    chance, halves = rng.random((count, 1)), np.pi * np.eye(3)[rng.choice(3, count, p=[0.2, 0.2, 0.6])]
    gross = np.where(chance < 0.25, halves, (chance < 0.3) * rng.normal(0, 2, (count, 3)))
    rotations = Rotation.from_rotvec(rng.normal(0, (0.25, 0.12, 0.12), (count, 3))) * Rotation.from_rotvec(gross)
    turned = (batch.reshape(count, -1, 3) @ rotations.as_matrix()).reshape(batch.shape)
    each = (count, 1, 1, 6)
    noise = np.repeat([0.1, 0.03], 3) * rng.uniform(0.1, 1, (count, 1, 1, 1)) * rng.normal(size=batch.shape)
    return (turned * rng.normal(1, 0.02, each) + noise + rng.normal(0, 0.03, each)).astype(np.float32)


def augment_device(batch: Array, rng: Rng) -> Array:
    """(N, T, 5, 6) samples from cheaper wearables: slower, of less range, or without a gyroscope."""
    readings = batch.reshape(len(batch), -1, 6).astype(np.float32)
    for index in np.flatnonzero(rng.random(len(batch)) < SLOW_SHARE):
        step = IMU_RATE_HZ / rng.uniform(18, 30)
        taken = at_ticks(readings[index], np.arange(0, readings.shape[1], step))
        readings[index] = at_ticks(taken, np.arange(readings.shape[1]) / step)
    limit = g * rng.choice([4, 8, 16], (len(batch), 1, 1))
    readings[..., :3] = readings[..., :3].clip(-limit, limit)
    readings[rng.random(len(batch)) < NO_GYROSCOPE_SHARE, :, 3:] = 0
    return readings.reshape(batch.shape)


def replayed(samples: Array, ticks: Array, speed: float, rng: Rng) -> Array:
    """Read at fractional `ticks`. Faster motion turns faster and accelerates harder, but gravity stays what it is."""
    within = np.linspace(0, speed * (SAMPLES_PER_TICK - 1), SAMPLES_PER_TICK)
    played = at_ticks(samples.reshape(-1, 6), (ticks[:, None] * SAMPLES_PER_TICK + within).ravel())
    slow = uniform_filter1d(played[:, :3], 25, axis=0)
    played[:, :3] = slow + (played[:, :3] - slow) * speed * rng.normal(1, 0.15)
    played[:, 3:] *= speed**0.7 * rng.normal(1, 0.12, 3)
    return played.reshape(-1, SAMPLES_PER_TICK, 6)


def augment_steady(samples: Array, ticks: int, rng: Rng) -> Array:
    """Some `ticks` of a lasting state. A gait is varied freely.

    Postures differ by tilt, so they are barely turned, and by tremor, which resampling would smooth away.
    """
    readings, count = samples.reshape(-1, 6), ticks * SAMPLES_PER_TICK
    is_gait, last = readings[:, :3].std(axis=0).mean() > GAIT_M_S2, len(readings) - 1
    moments = rng.integers(max(last + 1 - count, 1)) + np.arange(count) * np.exp(rng.normal(0, 0.1 * is_gait))
    played = at_ticks(readings, last - np.abs(moments % (2 * last) - last))
    vigour = np.exp(rng.normal(0, 0.2) + rng.normal(0, 0.12 * is_gait, 6))
    played = played.mean(axis=0) + (played - played.mean(axis=0)) * vigour
    rotation = Rotation.from_rotvec(rng.normal(0, (0.5, 0.25, 0.25) if is_gait else (0.15, 0.1, 0.1))).as_matrix()
    return (played.reshape(-1, 3) @ rotation.T).reshape(ticks, SAMPLES_PER_TICK, 6).astype(np.float32)


def aimless(up: Array, ticks: int, style: str, rng: Rng) -> Array:
    """A synthetic limb that will `drift`, `swing` along with a walk, or `flail`. At rest its wearable reads `up`."""
    count = ticks * SAMPLES_PER_TICK
    size_rad, slowness_s = (0.9, rng.uniform(0.35, 0.7)) if style == "flail" else rng.uniform((0, 1.5), (0.45, 3))
    angles = size_rad * wander(rng, count, (3,), slowness_s * SAMPLES_PER_TICK)
    if style == "swing":
        phase = 2 * np.pi * rng.uniform(0.7, 1.1) * np.arange(count) / IMU_RATE_HZ
        angles = 0.2 * angles + np.sin(phase)[:, None] * rng.normal(0, 0.2, 3)
    turned = Rotation.from_rotvec(angles)
    spin = np.pad((turned[:-1].inv() * turned[1:]).as_rotvec() * IMU_RATE_HZ, ((1, 0), (0, 0)), "edge")
    acceleration = turned.inv().apply(g * up / length(up)) + np.cross(spin, np.cross(spin, (0.3, 0, 0)))
    acceleration += wander(rng, count, (3,), 0.8) * length(spin)[:, None]
    return np.hstack([acceleration, spin]).reshape(ticks, SAMPLES_PER_TICK, 6).astype(np.float32)
