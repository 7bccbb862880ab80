"""A dense network on a wearable's window."""

import torch
from torch import Tensor, nn

from har_ros.lab.training.methods.parts.deep import DeepMethod
from har_ros.lab.training.methods.parts.layers import Norm, wearable_stem
from har_ros.settings import PLACEMENTS


class AllAndMean(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([x.flatten(1), x.mean(1)], -1)


class Dense(DeepMethod):
    sources = PLACEMENTS
    can_pretrain = True

    def backbone(self, source: str) -> nn.Module:
        layers = (nn.Sequential(nn.Dropout(0.2), nn.LazyLinear(width), Norm(), nn.ReLU()) for width in (256, 128))
        return nn.Sequential(wearable_stem(), AllAndMean(), *layers)


METHOD = Dense
