"""A small causal convolutional network over time, in numpy, so that a robot can learn a gesture without PyTorch."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import softmax

from har_ros.recognition.expert import Progress
from har_ros.skeleton import Array

DILATIONS = (1, 2, 4, 8, 8)
TAPS = 3
REACH_TICKS = (TAPS - 1) * sum(DILATIONS) + 1
WIDTH = 72
BATCH = 16
DROPOUT = 0.05
LEARNING_RATE = 7e-3
WEIGHT_DECAY = 0.05
SMOOTHING = 0.02


@dataclass
class Network:
    """A projection, residual blocks of dilated convolutions, and a linear read-out."""

    weights: dict[str, Array]

    @classmethod
    def untrained(cls, channels: Array, classes: int, rng: np.random.Generator) -> "Network":
        """`channels` is a sample of inputs, to standardise by."""
        sample = np.nan_to_num(channels).reshape(-1, channels.shape[-1])
        weights = {"mean": sample.mean(axis=0), "scale": 1 / (sample.std(axis=0) + 0.05)}
        shapes: dict[str, tuple[int, ...]] = {"in": (sample.shape[1], WIDTH), "out": (WIDTH, classes)}
        shapes |= {f"block{index}": (TAPS, WIDTH, WIDTH) for index in range(len(DILATIONS))}
        for name, shape in shapes.items():
            gain = 1.0 if name == "in" else 0.5
            weights[name] = rng.normal(0, gain / np.sqrt(np.prod(shape[:-1])), shape)
            weights[f"{name}_bias"] = np.zeros(shape[-1])
        return cls({name: values.astype(np.float32) for name, values in weights.items()})

    def with_classes(self, classes: int) -> "Network":
        """A copy that keeps what was learned about motion, with a blank read-out."""
        blank = {"out": np.zeros((WIDTH, classes), np.float32), "out_bias": np.zeros(classes, np.float32)}
        return Network({name: values.copy() for name, values in self.weights.items()} | blank)

    def predict(self, channels: Array) -> Array:
        """(N, T, channels) to (N, classes) probabilities at the last tick, computing only the ticks that lead to it."""
        weights = self.weights
        hidden = np.maximum(
            _times(self._standardised(channels[:, -REACH_TICKS:]), weights["in"]) + weights["in_bias"], 0
        )
        for index, (dilation, next_dilation) in enumerate(pairwise((*DILATIONS, DILATIONS[-1]))):
            step = next_dilation // dilation
            taps = [hidden[TAPS - 1 - delay : len(hidden) - delay : step] for delay in range(TAPS)]
            total = _times(np.concatenate(taps, axis=-1), weights[f"block{index}"].reshape(-1, WIDTH))
            hidden = taps[0] + np.maximum(total + weights[f"block{index}_bias"], 0)
        return softmax(hidden[-1] @ weights["out"] + weights["out_bias"], axis=-1)

    def train(self, channels: Array, allowed: Array, steps: int, rng: np.random.Generator, progress: Progress) -> None:
        """`allowed` is (N, T, classes): where it marks several classes, any of them is right."""
        inputs = self._standardised(channels).swapaxes(0, 1)
        moments = {name: np.zeros((2, *values.shape), np.float32) for name, values in self.weights.items()}
        for step in range(steps):
            batch = rng.integers(len(inputs), size=BATCH)
            gradients = self.gradients(inputs[batch].swapaxes(0, 1), allowed[batch].swapaxes(0, 1), rng)
            rate = LEARNING_RATE * min((step + 1) / 30, 1 - step / steps)
            norm = float(np.sqrt(sum(np.vdot(gradient, gradient) for gradient in gradients.values())))
            for name, gradient in gradients.items():  # AdamW, with the gradient's norm clipped
                gradient /= max(norm, 1.0)
                mean, square = moments[name]
                mean += 0.1 * (gradient - mean)
                square += max(0.01, 1 / (step + 1)) * (gradient * gradient - square)
                self.weights[name] -= rate * (mean / (np.sqrt(square) + 1e-8) + WEIGHT_DECAY * self.weights[name])
            progress((step + 1) / steps)

    def gradients(self, inputs: Array, allowed: Array, rng: np.random.Generator | None) -> dict[str, Array]:
        """Of the mean cross-entropy, for time-major (T, N, ...) arrays."""
        logits, layers = self.forward(inputs, rng)
        probabilities = softmax(logits, axis=-1)
        target = (probabilities + 1e-6) * allowed
        target /= target.sum(axis=-1, keepdims=True)
        error = probabilities - (1 - SMOOTHING) * target - SMOOTHING / target.shape[-1]
        error /= error.shape[0] * error.shape[1]

        hidden, gate = layers.pop()
        gradients = {"out": _outer(hidden, error), "out_bias": error.sum(axis=(0, 1))}
        upstream = _times(error, self.weights["out"].T) * gate
        for index, dilation in reversed(list(enumerate(DILATIONS))):
            hidden, gate = layers.pop()
            taps = [upstream * gate]
            for _ in range(TAPS - 1):
                taps.append(_undelayed(taps[-1], dilation))
            gradients[f"block{index}"] = np.stack([_outer(hidden, tap) for tap in taps])
            gradients[f"block{index}_bias"] = taps[0].sum(axis=(0, 1))
            for tap, kernel in zip(taps, self.weights[f"block{index}"], strict=True):
                upstream += _times(tap, kernel.T)
        inputs, gate = layers.pop()
        upstream *= gate
        return gradients | {"in": _outer(inputs, upstream), "in_bias": upstream.sum(axis=(0, 1))}

    def _standardised(self, channels: Array) -> Array:
        """Time-major, with unknown values at the mean."""
        scaled = (channels - self.weights["mean"]) * self.weights["scale"]
        scaled[np.isnan(scaled)] = 0
        return scaled.clip(-6, 6, out=scaled).swapaxes(0, 1)

    def forward(self, inputs: Array, rng: np.random.Generator | None) -> tuple[Array, list[tuple[Array, Array]]]:
        """The logits, and each layer's input with its gate: ReLU's slope times the dropout mask, if `rng` is given."""

        def kept(width: int) -> Array:
            if rng is None:
                return np.ones(width, np.float32)
            return (rng.random((inputs.shape[1], width)) > DROPOUT) / np.float32(1 - DROPOUT)

        inputs = inputs * kept(inputs.shape[-1])
        hidden = _times(inputs, self.weights["in"]) + self.weights["in_bias"]
        gate: Array = (hidden > 0).astype(np.float32)
        layers, hidden = [(inputs, gate)], hidden * gate
        for index, dilation in enumerate(DILATIONS):
            now, before, earliest = (_times(hidden, kernel) for kernel in self.weights[f"block{index}"])
            total = _add_delayed(now, _add_delayed(before, earliest, dilation), dilation)
            total += self.weights[f"block{index}_bias"]
            gate = (total > 0) * kept(WIDTH)
            layers.append((hidden, gate))
            hidden = hidden + total * gate
        gate = kept(WIDTH)
        hidden = hidden * gate
        return _times(hidden, self.weights["out"]) + self.weights["out_bias"], [*layers, (hidden, gate)]


def _times(values: Array, matrix: Array) -> Array:
    return (values.reshape(-1, values.shape[-1]) @ matrix).reshape(*values.shape[:-1], -1)


def _outer(inputs: Array, errors: Array) -> Array:
    return inputs.reshape(-1, inputs.shape[-1]).T @ errors.reshape(-1, errors.shape[-1])


def _add_delayed(total: Array, values: Array, ticks: int) -> Array:
    """Add `values` to `total` in place, `ticks` later. Before the first tick, the first is held."""
    total[ticks:] += values[:-ticks]
    total[:ticks] += values[0]
    return total


def _undelayed(errors: Array, ticks: int) -> Array:
    """The transpose of that delay."""
    moved = np.zeros_like(errors)
    moved[:-ticks] = errors[ticks:]
    moved[0] += errors[:ticks].sum(axis=0)
    return moved
