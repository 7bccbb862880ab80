"""Layers that the published networks share. Tensors are (N, time, ..., channels), and input widths are inferred."""

import torch
from torch import Tensor, nn

from har_ros.features.sequences import SAMPLES_PER_TICK

STEM_TAPS, STEM_WIDTH = 10, 64


class Norm(nn.Module):
    """Batch normalisation of the last axis."""

    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LazyBatchNorm1d(eps=1e-4)

    def forward(self, x: Tensor) -> Tensor:
        return self.norm(x.flatten(0, -2)).reshape(x.shape)


class Patches(nn.Module):
    """For every `stride`-th moment, counted back from the last, the `taps` moments up to it side by side."""

    def __init__(self, taps: int, stride: int = 1) -> None:
        super().__init__()
        self.taps, self.stride = taps, stride

    def forward(self, x: Tensor) -> Tensor:
        count = int(x.shape[1])
        padded, first = torch.cat([x[:, :1]] * (self.taps - 1) + [x], 1), (count - 1) % self.stride
        return torch.cat([padded[:, first + tap : count + tap : self.stride] for tap in range(self.taps)], -1)


class Pool(nn.Module):
    """Halve time, keeping the larger of each two."""

    def forward(self, x: Tensor) -> Tensor:
        odd = int(x.shape[1]) % 2
        return torch.maximum(x[:, odd::2], x[:, odd + 1 :: 2])


class Recurrent(nn.Module):
    """Two LSTM layers, and what they hold at the end."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.LSTM(size, width, batch_first=True) for size in (inputs, width))
        for layer in self.layers:  # a cell starts out keeping what it holds
            nn.init.ones_(layer.bias_hh_l0[width : 2 * width])

    def forward(self, x: Tensor) -> Tensor:
        for layer in self.layers:
            x = layer(nn.functional.dropout(x, 0.1, self.training))[0]
        return x[:, -1]


class MeanAndLast(nn.Module):
    """The mean over time says what happened in the window, and the last moment says whether it still does."""

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([x.mean(1), x[:, -1]], -1)


def convolution(width: int, taps: int = 1, stride: int = 1) -> nn.Module:
    """Causal, over time, with batch normalisation and a rectifier."""
    return nn.Sequential(Patches(taps, stride), nn.LazyLinear(width), Norm(), nn.ReLU())


def wearable_stem() -> nn.Module:
    """A wearable network's first layer, which can be pre-trained. It gives (N, ticks, STEM_WIDTH)."""
    return nn.Sequential(Patches(STEM_TAPS, SAMPLES_PER_TICK), nn.LazyLinear(STEM_WIDTH), nn.ReLU())
