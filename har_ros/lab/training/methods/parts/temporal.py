"""The default method's network: causal, dilated convolutions over each tick's features."""

from itertools import accumulate, pairwise

import numpy as np
import torch
from torch import Tensor, nn

from har_ros.models.temporal import DILATIONS
from har_ros.skeleton import Array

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

    def forward(self, x: Tensor) -> Tensor:
        for norm, convolution, dilation in zip(self.norms, self.convolutions, DILATIONS, strict=False):
            y, count = norm(x).to(x.dtype), x.shape[1]
            # Someone who has just appeared is taken to have stood so before.
            y = torch.cat([y[:, :1].expand(-1, 2 * dilation, -1), y], 1)
            taps = torch.cat([y[:, tap * dilation : tap * dilation + count] for tap in range(3)], 2)
            x = x + _drop_channels(convolution(taps).relu(), self.training)
        return self.norms[-1](x)


class Step(nn.Module):
    """The same for one tick, as `models.temporal` runs it.

    It takes the tick's features, then each block's two earlier taps. It gives the embedding, then each block's input.
    """

    def __init__(self, stem: Stem, trunk: Trunk) -> None:
        super().__init__()
        self.stem, self.trunk = stem, trunk
        self.sizes = [stem.linear.in_features, *[2 * stem.linear.out_features] * len(DILATIONS)]

    def forward(self, inputs: Tensor) -> Tensor:
        features, *earlier = (inputs[:, start:end] for start, end in pairwise(accumulate(self.sizes, initial=0)))
        x, kept = self.stem(features), []
        for norm, convolution, taps in zip(self.trunk.norms, self.trunk.convolutions, earlier, strict=False):
            kept.append(norm(x))
            x = x + convolution(torch.cat([taps, kept[-1]], 1)).relu()
        return torch.cat([self.trunk.norms[-1](x), *kept], 1)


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
        return self.trunk(self.stems[source](features))

    def for_robot(self, source: str) -> Step:
        return Step(self.stems[source], self.trunk)


def _drop_channels(x: Tensor, training: bool) -> Tensor:
    return x * nn.functional.dropout(torch.ones_like(x[:, :1]), DROPOUT) if training else x
