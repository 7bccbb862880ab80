"""Two recurrent layers, on skeletons or on a wearable's window."""

import torch
from torch import Tensor, nn

from har_ros.lab.training.methods.parts.deep import DeepMethod
from har_ros.lab.training.methods.parts.layers import STEM_WIDTH, Norm, Recurrent, convolution, wearable_stem
from har_ros.settings import PLACEMENTS
from har_ros.sources.skeletons import SKELETON_SOURCES


class TwoTicks(nn.Module):
    """A step takes in every second pose, and the change that led to it."""

    def forward(self, x: Tensor) -> Tensor:
        joints = x.flatten(2)
        return torch.cat([joints[:, 1::2], joints[:, 1::2] - joints[:, ::2]], -1)


class Lstm(DeepMethod):
    sources = (*SKELETON_SOURCES, *PLACEMENTS)
    can_pretrain = True

    def backbone(self, source: str) -> nn.Module:
        if source in PLACEMENTS:
            return nn.Sequential(wearable_stem(), Norm(), Recurrent(STEM_WIDTH, 96))
        return nn.Sequential(TwoTicks(), Norm(), convolution(128), Recurrent(128, 96))


METHOD = Lstm
