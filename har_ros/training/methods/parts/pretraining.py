"""Pre-train a wearable network's first layer on unlabelled recordings."""

import numpy as np
from scipy.special import expit

from har_ros.skeleton import Array

PRETRAININGS = ("autoencoder", "rbm")
STEM_TAPS, STEM_WIDTH = 10, 64
STEPS, BATCH = 3000, 128
NOISE = 0.2


def pretrained_stem(how: str, windows: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """The matrix and bias of a rectified layer over patches of (N, a multiple of STEM_TAPS, channels) windows."""
    patches = windows.reshape(-1, STEM_TAPS * windows.shape[-1])
    mean, scale = patches.mean(axis=0), patches.std(axis=0) + 1e-3
    patches = (patches - mean) / scale
    matrix, bias = rng.normal(0, 0.03, (patches.shape[1], STEM_WIDTH)), np.zeros(STEM_WIDTH)
    change = _contrastive_divergence if how == "rbm" else _denoising
    for rate in np.linspace(0.01, 0, STEPS):
        of_matrix, of_bias = change(patches[rng.integers(len(patches), size=BATCH)], matrix, bias, rng)
        step = rate / BATCH / max(np.linalg.norm(of_matrix) / BATCH / 10, 1)
        matrix, bias = matrix + step * of_matrix, bias + step * of_bias
    return matrix / scale[:, None], bias - (mean / scale) @ matrix


def _denoising(clean: Array, matrix: Array, bias: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Downhill for an autoencoder with tied weights that restores noisy patches."""
    noisy = clean + rng.normal(0, NOISE, clean.shape)
    hidden = np.maximum(noisy @ matrix + bias, 0)
    missed = clean - hidden @ matrix.T
    blame = (missed @ matrix) * (hidden > 0)
    return missed.T @ hidden + noisy.T @ blame, blame.sum(axis=0)


def _contrastive_divergence(seen: Array, matrix: Array, bias: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """One step for a restricted Boltzmann machine with Gaussian inputs and noisy rectified hidden units."""
    drive = seen @ matrix + bias
    dreamt = np.maximum(drive + rng.normal(size=drive.shape) * np.sqrt(expit(drive)), 0) @ matrix.T
    awake, asleep = np.maximum(drive, 0), np.maximum(dreamt @ matrix + bias, 0)
    return seen.T @ awake - dreamt.T @ asleep, (awake - asleep).sum(axis=0)
