"""DD-Net: distances between joints, slow motion and fast motion, into convolutions over time."""

import numpy as np
import torch
from torch import Tensor, nn

from har_ros.lab.training.methods.parts.deep import DeepMethod
from har_ros.lab.training.methods.parts.layers import Norm, Pool, convolution
from har_ros.sources.skeletons import SKELETON_SOURCES

FILTERS = 32


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.pose, self.slow, self.fast = _embedding(), _embedding().append(Pool()), _embedding()
        blocks = (
            nn.Sequential(convolution(width, 3), convolution(width, 3), Pool(), nn.Dropout(0.1))
            for width in (2 * FILTERS, 4 * FILTERS)
        )
        self.trunk = nn.Sequential(*blocks, convolution(6 * FILTERS, 3))
        self.top = nn.Sequential(nn.LazyLinear(128), Norm(), nn.ReLU())

    def forward(self, x: Tensor) -> Tensor:
        joints = x.flatten(2)
        slow, fast = (one - torch.cat([one[:, :1], one[:, :-1]], 1) for one in (joints, joints[:, 1::2]))
        pose = torch.cat([_distances(x[:, 1::2]), joints[:, 1::2]], -1)
        x = self.trunk(torch.cat([self.pose(pose), self.slow(slow), self.fast(fast)], -1))
        # The maximum over time says what happened in the window; the last moment says whether it still does.
        return self.top(torch.cat([x.amax(1), x[:, -1]], -1))


def _embedding() -> nn.Sequential:
    return nn.Sequential(Norm(), convolution(2 * FILTERS), convolution(FILTERS, 3), convolution(FILTERS))


def _distances(x: Tensor) -> Tensor:
    """Between every two joints."""
    each = np.eye(int(x.shape[2]))
    first, second = np.triu_indices(len(each), 1)
    differences = x.transpose(2, 3) @ x.new_tensor((each[first] - each[second]).T)
    return ((differences * differences).sum(2) + 1e-4).sqrt()


class DdNet(DeepMethod):
    sources = SKELETON_SOURCES

    def backbone(self, source: str) -> nn.Module:
        return Network()


METHOD = DdNet
