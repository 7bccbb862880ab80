"""Neural network layers that run on numpy arrays and on PyTorch tensors alike.

PyTorch differentiates them for training. The trained weights are plain arrays, so a robot needs only numpy.
Arrays are (N, time, ..., channels).
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import expit

Tensor = Any
NORM_EPSILON = 1e-4


class Layers:
    """One forward pass. Layers take their weights in the order in which they are called."""

    def __init__(
        self, weights: dict[str, Tensor], xp: Any = np, create: Callable[[Any], Tensor] | None = None, seed: int = 0
    ) -> None:
        """With `create`, which turns an initial array into a tensor, this is a training pass."""
        self.xp, self._weights, self._create = xp, weights, create
        self._count, self._seed = 0, seed

    def weight(self, kind: str, initial: Callable[[], Any]) -> Tensor:
        self._count += 1
        name = f"{self._count}_{kind}"
        if name not in self._weights and self._create:
            self._weights[name] = self._create(initial())
        return self._weights[name]

    def constant(self, values: Any) -> Tensor:
        return self.weight("fixed", lambda: values)

    def dense(self, x: Tensor, width: int) -> Tensor:
        matrix, bias = self._affine(x.shape[-1], width)
        return x @ matrix + bias

    def _affine(self, size: int, width: int) -> tuple[Tensor, Tensor]:
        return self._matrix(size, width, size**-0.5), self.weight("bias", lambda: np.zeros(width))

    def _matrix(self, rows: int, columns: int, spread: float) -> Tensor:
        seed = 1000 * self._seed + self._count
        return self.weight("matrix", lambda: np.random.default_rng(seed).normal(0, spread, (rows, columns)))

    def patches(self, x: Tensor, taps: int, stride: int = 1) -> Tensor:
        """For every `stride`-th moment, counted back from the last, the `taps` moments up to it side by side."""
        if taps == stride == 1:
            return x
        padded = self.join([x[:, :1]] * (taps - 1) + [x], axis=1)
        first = (x.shape[1] - 1) % stride
        return self.join([padded[:, first + tap : x.shape[1] + tap : stride] for tap in range(taps)])

    def conv(self, x: Tensor, width: int, taps: int, stride: int = 1) -> Tensor:
        """A convolution over time, batch normalisation and a rectifier."""
        return self.relu(self.norm(self.dense(self.patches(x, taps, stride), width)))

    def norm(self, x: Tensor) -> Tensor:
        width = x.shape[-1]
        mean, variance = self.constant(np.zeros(width)), self.constant(np.ones(width))
        gain, bias = self.weight("gain", lambda: np.ones(width)), self.weight("bias", lambda: np.zeros(width))
        if self._create:  # by the batch's own statistics, which also updates the running ones
            flat = self.xp.nn.functional.batch_norm(
                x.reshape(-1, width), mean, variance, gain, bias, True, eps=NORM_EPSILON
            )
            return flat.reshape(x.shape)
        return (x - mean) * (gain * (variance + NORM_EPSILON) ** -0.5) + bias

    def lstm(self, x: Tensor, width: int) -> Tensor:
        matrix, bias = self._affine(x.shape[-1], 4 * width)
        recurrent = self._matrix(width, 4 * width, 0.5 * width**-0.5)
        remember = self.constant(np.repeat([0, 1, 0, 0], width))  # a cell starts out keeping what it holds
        if self.xp is not np:  # PyTorch's own kernel trains in half the time
            start = [x.new_zeros(1, len(x), width)] * 2
            weights = [one.contiguous() for one in (matrix.T, recurrent.T, bias, remember)]
            shape = {"has_biases": True, "num_layers": 1, "bidirectional": False, "batch_first": True}
            return self.xp.lstm(x, start, weights, dropout=0, train=True, **shape)[0]
        hidden = cell = np.zeros((len(x), width), np.float32)
        outputs = []
        for drive in (x @ matrix + bias + remember).swapaxes(0, 1):
            write, keep, news, show = (drive + hidden @ recurrent).reshape(-1, 4, width).swapaxes(0, 1)
            cell = expit(keep) * cell + expit(write) * np.tanh(news)
            hidden = expit(show) * np.tanh(cell)
            outputs.append(hidden)
        return np.stack(outputs, 1)

    def pool(self, x: Tensor) -> Tensor:
        """Halve time, keeping the larger of each two."""
        x = x[:, x.shape[1] % 2 :]
        return self.xp.maximum(x[:, ::2], x[:, 1::2])

    def dropout(self, x: Tensor, share: float) -> Tensor:
        return self.xp.nn.functional.dropout(x, share) if self._create else x

    def join(self, parts: list[Tensor], axis: int = -1) -> Tensor:
        return self.xp.concatenate(parts, axis=axis)

    def relu(self, x: Tensor) -> Tensor:
        return x.clip(min=0) if self.xp is np else x.relu()
