"""PA-ResGCN: joint, velocity and bone branches, residual graph convolutions, and attention over body parts."""

from typing import ClassVar

import numpy as np

from har_ros.methods.parts.deep import SKELETON_TICKS, DeepExpert
from har_ros.methods.parts.layers import Layers, Tensor
from har_ros.recognition.channels import PAIR, PERSON
from har_ros.skeleton import BONES, HIPS, JOINT_COUNT, WRISTS, Array

PARENTS = np.array([1, 2, 1, 1, 2, 3, 4, 1, 2, 7, 8, 9, 10])
PART_OF = np.array([0, 0, 0, 1, 2, 1, 2, 0, 0, 3, 4, 3, 4])  # trunk, arms, legs
BRANCH_WIDTH, WIDTHS = 16, (48, 96)


class ResGcn(DeepExpert):
    method = "resgcn"
    context_ticks = SKELETON_TICKS
    sources = (PERSON, PAIR)
    steps_per_episode: ClassVar = {PERSON: 0.25, PAIR: 0.4}

    @staticmethod
    def forward(net: Layers, x: Tensor) -> Tensor:
        people = x.shape[2] // JOINT_COUNT
        firsts = np.repeat(np.arange(people) * JOINT_COUNT, JOINT_COUNT)
        bones = x - x[:, :, np.tile(PARENTS, people) + firsts]
        steps = net.patches(x, 3)
        branches = (
            [x, x - (x[:, :, firsts + 1] + x[:, :, firsts + 2]) / 2],
            [x - steps[..., 3:6], x - steps[..., :3]],
            [bones, bones * ((bones**2).sum(-1)[..., None] + 1e-4) ** -0.5],
        )
        x = net.join([_block(net, net.norm(net.join(branch)[:, 1::2]), BRANCH_WIDTH, 2) for branch in branches])
        for width in WIDTHS:
            x = _attend(net, _block(net, x, width, 2))
        return net.join([x.mean((1, 2)), x[:, -1].mean(1)])


def _block(net: Layers, x: Tensor, width: int, stride: int) -> Tensor:
    """A graph convolution, then a bottleneck convolution over time, each with a residual link."""
    joints = x.shape[2]
    graph = net.weight("graph", lambda: _adjacency(joints // JOINT_COUNT))
    spread = net.norm(net.dense(net.join([x, graph @ x]), width))
    x = net.relu(spread + net.dense(x, width) + net.weight("joint", lambda: np.zeros((joints, width))))
    over_time = net.norm(net.dense(net.conv(net.conv(x, width // 2, 1), width // 2, 5, stride), width))
    return net.relu(over_time + x[:, stride - 1 :: stride])


def _attend(net: Layers, x: Tensor) -> Tensor:
    """Each channel chooses, by softmax, the body parts that it listens to."""
    width, parts = x.shape[-1], PART_OF.max() + 1
    scores = net.dense(net.relu(net.dense(x.mean((1, 2)), width // 2)), parts * width).reshape(-1, parts, width)
    shares = net.xp.exp(scores - net.xp.amax(scores, 1)[:, None])
    shares = shares / shares.sum(1)[:, None]
    return net.relu(x + net.norm(x * shares[:, None, np.resize(PART_OF, x.shape[2])]))


def _adjacency(people: int) -> Array:
    """Each joint's mean over its neighbours. Two people are linked at the wrists."""
    links = np.zeros((JOINT_COUNT, JOINT_COUNT))
    links[tuple(np.vstack([BONES, HIPS, (0, 1), (0, 2)]).T)] = 1
    touch = np.zeros_like(links)
    touch[np.ix_(WRISTS, WRISTS)] = 1
    links = np.kron(np.eye(people), links + links.T) + np.kron(1 - np.eye(people), touch)
    return links / links.sum(axis=1, keepdims=True)


EXPERT = ResGcn
