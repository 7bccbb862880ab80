"""The default method's network: causal, dilated convolutions over each tick's features."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from har_ros.skeleton import Array

DILATIONS = (1, 2, 4, 8, 8)  # with three taps each, they span RECEPTIVE_FIELD_TICKS
DROPOUT = 0.1


class Stem(nn.Module):
    """Standardises the features of one source, and brings them to the trunk's width."""

    def __init__(self, features: Array, width: int) -> None:
        super().__init__()
        table = torch.as_tensor(np.nan_to_num(features)).flatten(0, -2)
        self.register_buffer("mean", table.mean(0))
        self.register_buffer("scale", 1 / (table.std(0) + 0.05))
        self.linear = nn.Linear(table.shape[1], width)

    def forward(self, x: Tensor) -> Tensor:
        return self.linear(_drop_channels(((x - self.mean) * self.scale).clamp(-6, 6), self.training)).relu()


class Trunk(nn.Module):
    """Residual blocks, from (N, T, width) to an embedding of the same width."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(len(DILATIONS) + 1))
        self.convolutions = nn.ModuleList(nn.Linear(3 * width, width) for _ in DILATIONS)

    def forward(self, x: Tensor, every_tick: bool = False) -> Tensor:
        """For each tick, or else, from exactly one receptive field, for the last alone: a fifth of the work."""
        for index, (dilation, next_dilation) in enumerate(pairwise((*DILATIONS, DILATIONS[-1]))):
            y, count = self.norms[index](x).to(x.dtype), x.shape[1]
            if every_tick:  # someone who has just appeared is taken to have stood so before
                y, gap, step = torch.cat([y[:, :1].expand(-1, 2 * dilation, -1), y], 1), dilation, 1
            else:  # only the ticks that lead to the last are left, so the taps are neighbours
                gap, step, count = 1, next_dilation // dilation, count - 2
                x = x[:, 2 : 2 + count : step]
            taps = torch.cat([y[:, tap * gap : tap * gap + count : step] for tap in range(3)], 2)
            x = x + _drop_channels(self.convolutions[index](taps).relu(), self.training)
        return self.norms[-1](x)


class TemporalNetwork(nn.Module):
    """One trunk for all its sources, each of which has its own stem and its own linear read-out."""

    def __init__(self, features: dict[str, Array], outputs: dict[str, int], width: int) -> None:
        """`features` holds some of each source's inputs, to standardise by."""
        super().__init__()
        self.stems = nn.ModuleDict({source: Stem(own, width) for source, own in features.items()})
        self.trunk = Trunk(width)
        self.readouts = nn.ModuleDict({name: nn.Linear(width, count) for name, count in outputs.items()})

    def forward(self, source: str, features: Tensor) -> Tensor:
        """(N, T, width) embeddings."""
        return self.trunk(self.stems[source](features), every_tick=True)

    def for_robot(self, source: str) -> nn.Module:
        return nn.Sequential(self.stems[source], self.trunk, nn.Flatten())


def _drop_channels(x: Tensor, training: bool) -> Tensor:
    return x * nn.functional.dropout(torch.ones_like(x[:, :1]), DROPOUT) if training else x
