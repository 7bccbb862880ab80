"""Features of (N, T, 5, 6) sequences of a wearable's samples."""

import numpy as np
from scipy.constants import g

from har_ros.features.geometry import unit
from har_ros.features.skeleton import joined
from har_ros.skeleton import Array, length

WINDOW_TICKS = 26  # 2.6 s, the window of the wearable literature
LOOK_BACK_TICKS = 15
TREMOR_M_S2, TREMOR_RAD_S = 0.06, 0.02


def invariant_features(windows: Array) -> Array:
    """(N, T, features) that are the same however the wearable is turned: angles and sizes among its recent readings."""
    samples = windows / np.array([g, g, g, 3, 3, 3], np.float32)
    means, spreads = samples.mean(axis=2), samples.std(axis=2)
    now, spin = _compressed(means[..., :3]), _compressed(means[..., 3:])
    slope = _compressed(samples[:, :, 3:, :3].mean(axis=2) - samples[:, :, :2, :3].mean(axis=2))
    lately = (_delayed(now, 1) + _delayed(now, 2) + _delayed(now, 3)) / 3
    past = [unit(_delayed(lately, ticks)) for ticks in (0, 4, LOOK_BACK_TICKS - 3)]
    vectors = np.stack([now, slope, spin, _delayed(spin, 2), _delayed(spin, 5), *past], axis=2)
    products = (vectors @ vectors.swapaxes(2, 3))[..., ~np.tri(vectors.shape[2], k=-1, dtype=bool)]
    # Only these tell a motion from its mirror image.
    triples = vectors[:, :, [(0, 1, 5), (0, 5, 6), (5, 6, 7), (2, 3, 5), (2, 4, 5), (0, 2, 5), (0, 1, 2), (2, 5, 7)]]
    volumes = (triples[..., 0, :] * np.cross(triples[..., 1, :], triples[..., 2, :])).sum(axis=-1)
    sizes = [length(spreads[..., :3]), length(spreads[..., 3:]), length(spin), length(now - lately)]
    signed = np.concatenate([products, volumes], axis=-1)
    has_gyroscope = np.asarray(samples[..., 3:].any(axis=(2, 3)))
    return joined([np.arcsinh(4 * signed), length(now), *(np.arcsinh(10 * one) for one in sizes), has_gyroscope])


def mirrored_samples(samples: Array) -> Array:
    """What a wearable on the other side would feel of the mirror image of a motion."""
    return samples * np.array([1, -1, 1, -1, 1, -1], samples.dtype)


def _compressed(vectors: Array) -> Array:
    """So that one hard swing does not drown the rest."""
    sizes = np.maximum(length(vectors), 1e-6)[..., None]
    return vectors * (np.arcsinh(sizes) / sizes)


def _delayed(values: Array, ticks: int) -> Array:
    return values[:, np.maximum(np.arange(values.shape[1]) - ticks, 0)]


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
