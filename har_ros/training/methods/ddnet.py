"""DD-Net: distances between joints, slow motion and fast motion, into convolutions over time."""

from typing import ClassVar

import numpy as np

from har_ros.methods.parts.deep import SKELETON_TICKS, DeepExpert
from har_ros.methods.parts.layers import Layers, Tensor
from har_ros.recognition.channels import PAIR, PERSON

FILTERS = 32


class DdNet(DeepExpert):
    method = "ddnet"
    context_ticks = SKELETON_TICKS
    sources = (PERSON, PAIR)
    steps_per_episode: ClassVar = {PERSON: 0.4, PAIR: 0.6}

    @staticmethod
    def forward(net: Layers, x: Tensor) -> Tensor:
        joints = x.reshape(*x.shape[:2], -1)
        slow, fast = (one - net.join([one[:, :1], one[:, :-1]], axis=1) for one in (joints, joints[:, 1::2]))
        branches = []
        for branch in (net.join([_distances(x[:, 1::2]), joints[:, 1::2]]), slow, fast):
            embedded = net.conv(net.conv(net.conv(net.norm(branch), 2 * FILTERS, 1), FILTERS, 3), FILTERS, 1)
            branches.append(net.pool(embedded) if branch is slow else embedded)
        x = net.join(branches)
        for width in (2 * FILTERS, 4 * FILTERS):
            x = net.dropout(net.pool(net.conv(net.conv(x, width, 3), width, 3)), 0.1)
        x = net.conv(x, 6 * FILTERS, 3)
        # The maximum over time says what happened in the window; the last moment says whether it still does.
        return net.relu(net.norm(net.dense(net.join([net.xp.amax(x, 1), x[:, -1]]), 128)))


def _distances(x: Tensor) -> Tensor:
    """Between every two joints, by the law of cosines, which is several times quicker than subtracting them."""
    first, second = np.triu_indices(x.shape[2], 1)
    squares = (x**2).sum(-1)
    squared = squares[..., None] + squares[:, :, None] - 2 * x @ x.swapaxes(-1, -2)
    return (squared[:, :, first, second] + 1e-4) ** 0.5


EXPERT = DdNet
