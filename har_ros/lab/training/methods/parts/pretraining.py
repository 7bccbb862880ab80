"""Pre-train a wearable network's first layer on unlabelled recordings."""

import torch
from torch import Tensor, nn

from har_ros.lab.training.methods.parts.fitting import optimise, tensor
from har_ros.skeleton import Array

STEPS, BATCH, LEARNING_RATE = 3000, 128, 1e-3
NOISE = 0.2


def pretrain(how: str, layer: nn.Linear, windows: Array) -> None:
    """`layer` takes patches of (N, samples, channels) `windows`, and is rectified."""
    patches = tensor(windows).reshape(-1, layer.in_features)
    mean, scale = patches.mean(0), patches.std(0) + 1e-3
    loss = _contrastive_divergence if how == "rbm" else _denoising

    batches = ((patches[torch.randint(len(patches), (BATCH,))] - mean) / scale for _ in range(STEPS))
    optimise(layer, (loss(layer, batch) for batch in batches), STEPS, LEARNING_RATE, lambda _: None)
    with torch.no_grad():  # from now on its inputs are not standardised
        layer.weight /= scale
        layer.bias -= layer.weight @ mean


def _denoising(layer: nn.Linear, clean: Tensor) -> Tensor:
    """Of an autoencoder with tied weights that restores noisy patches."""
    return nn.functional.mse_loss(layer(clean + NOISE * torch.randn_like(clean)).relu() @ layer.weight, clean)


def _contrastive_divergence(layer: nn.Linear, seen: Tensor) -> Tensor:
    """Of a restricted Boltzmann machine with Gaussian inputs and noisy rectified hidden units."""
    with torch.no_grad():
        drive = layer(seen)
        dreamt = (drive + torch.randn_like(drive) * drive.sigmoid().sqrt()).relu() @ layer.weight
    return (layer(dreamt).relu().square() - layer(seen).relu().square()).mean()
