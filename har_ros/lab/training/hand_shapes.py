"""Train the network that names a hand's shape."""

import numpy as np
import torch
from torch import Tensor, nn

from har_ros.hand import SHAPES, outline
from har_ros.lab.datasets import hagrid
from har_ros.lab.training.method import Progress
from har_ros.lab.training.methods.parts.fitting import DEVICE, export, optimise, tensor
from har_ros.skeleton import Array
from har_ros.teaching.synthesis.motions import Rng
from har_ros.vision.hand_shapes import shape_inputs

CLASSES = (*SHAPES, hagrid.RELAXED)
WIDTH, STEPS, BATCH, LEARNING_RATE = 128, 12000, 128, 4e-3
ASPECTS = (9 / 16, 3 / 4, 3 / 4, 1, 4 / 3, 16 / 9)
TILT_RAD, ANY_WAY_SHARE = 0.26, 0.35


def train_hand_shapes(points: Array, names: Array, effort: float, seed: int, progress: Progress) -> bytes:
    """As ONNX, from HaGRID's (N, 21, 2) points and its names for their classes."""
    torch.manual_seed(seed)
    rng, inputs = np.random.default_rng(seed), shape_inputs(points[:1])
    layers = [
        nn.Linear(inputs.shape[1], WIDTH),
        nn.ReLU(),
        nn.Linear(WIDTH, WIDTH),
        nn.ReLU(),
        nn.Linear(WIDTH, len(CLASSES)),
    ]
    network = nn.Sequential(*layers).to(DEVICE)

    def loss() -> Tensor:
        drawn = rng.integers(len(points), size=BATCH)
        shown, classes = _augmented(points[drawn], names[drawn], rng)
        return nn.functional.cross_entropy(
            network(tensor(shape_inputs(shown))), tensor(classes).long(), label_smoothing=0.02
        )

    steps = max(round(STEPS * effort), 20)
    optimise(network, (loss() for _ in range(steps)), steps, LEARNING_RATE, progress)
    return export(network, inputs)


def _augmented(points: Array, names: Array, rng: Rng) -> tuple[Array, Array]:
    """In any aspect, mirrored, noisy and turned. HaGRID's hands are upright, and people point every way."""
    count = len(points)
    flat = outline(points * np.c_[rng.choice(ASPECTS, count) * rng.choice([-1, 1], count), np.ones(count)][:, None])
    flat = (flat + rng.uniform(0, 0.035, (count, 1, 1)) * rng.normal(size=flat.shape)) @ (1, 1j)
    turns_rad = np.where(
        rng.random(count) < ANY_WAY_SHARE, rng.uniform(-np.pi, np.pi, count), rng.normal(0, TILT_RAD, count)
    )
    flat *= np.exp(1j * turns_rad)[:, None]
    shapes = [_turned_shape(*one) for one in zip(names.tolist(), np.cos(turns_rad), strict=True)]
    return np.stack([flat.real, flat.imag], axis=-1), np.array([CLASSES.index(shape) for shape in shapes])


def _turned_shape(name: str, uprightness: float) -> str:
    shape = hagrid.SHAPES.get(name, name if name == hagrid.RELAXED else "other")
    if shape.startswith("thumb") and uprightness < 0.6:  # a thumb to the side is neither
        return {"thumb_up": "thumb_down", "thumb_down": "thumb_up"}[shape] if uprightness < -0.8 else "other"
    return "index" if name == "mute" and uprightness < 0.6 else shape  # a finger at the lips, seen from the side
