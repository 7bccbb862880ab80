"""PA-ResGCN: joint, velocity and bone branches, residual graph convolutions, and attention over body parts."""

import numpy as np
import torch
from torch import Tensor, nn

from har_ros.lab.training.methods.parts.deep import DeepMethod
from har_ros.lab.training.methods.parts.layers import Norm, Patches, convolution
from har_ros.skeleton import BONES, HIPS, JOINT_COUNT, SHOULDERS, WRISTS, Array
from har_ros.sources.skeletons import PAIR, SKELETON_SOURCES

PARENTS = [1, 2, 1, 1, 2, 3, 4, 1, 2, 7, 8, 9, 10]
PART_OF = [0, 0, 0, 1, 2, 1, 2, 0, 0, 3, 4, 3, 4]  # trunk, arms, legs
BRANCH_WIDTH, WIDTHS = 16, (48, 96)


class Mix(nn.Module):
    """Multiplies the joints' axis by a matrix, which may be learned."""

    def __init__(self, matrix: Array, learned: bool = False) -> None:
        super().__init__()
        self.matrix = nn.Parameter(torch.tensor(matrix, dtype=torch.float32), requires_grad=learned)

    def forward(self, x: Tensor) -> Tensor:
        return (x.transpose(2, 3) @ self.matrix.T).transpose(2, 3)


class Block(nn.Module):
    """A graph convolution, then a bottleneck convolution that halves time, each with a residual link."""

    def __init__(self, people: int, width: int) -> None:
        super().__init__()
        self.neighbours = Mix(_adjacency(people), learned=True)
        self.spread, self.own = nn.Sequential(nn.LazyLinear(width), Norm()), nn.LazyLinear(width)
        self.joint_bias = nn.Embedding.from_pretrained(torch.zeros(people * JOINT_COUNT, width), freeze=False)
        bottleneck = convolution(width // 2), convolution(width // 2, 5, 2)
        self.over_time = nn.Sequential(*bottleneck, nn.LazyLinear(width), Norm())

    def forward(self, x: Tensor) -> Tensor:
        x = (self.spread(torch.cat([x, self.neighbours(x)], -1)) + self.own(x) + self.joint_bias.weight).relu()
        return (self.over_time(x) + x[:, 1::2]).relu()


class PartAttention(nn.Module):
    """Each channel chooses, by softmax, the body parts that it listens to."""

    def __init__(self, people: int, width: int) -> None:
        super().__init__()
        parts = max(PART_OF) + 1
        self.scores = nn.Sequential(nn.LazyLinear(width // 2), nn.ReLU(), nn.LazyLinear(parts * width))
        self.to_joints, self.norm = Mix(np.eye(parts)[PART_OF * people]), Norm()

    def forward(self, x: Tensor) -> Tensor:
        shares = self.scores(x.mean((1, 2))).reshape(len(x), 1, -1, int(x.shape[3])).softmax(2)
        return (x + self.norm(x * self.to_joints(shares))).relu()


class Network(nn.Module):
    def __init__(self, people: int) -> None:
        super().__init__()
        each, own = np.eye(JOINT_COUNT), np.eye(people)
        self.from_neck = Mix(np.kron(own, each - each[SHOULDERS].mean(axis=0)))
        self.bones, self.steps = Mix(np.kron(own, each - each[PARENTS])), Patches(3)
        self.branches = nn.ModuleList(nn.Sequential(Norm(), Block(people, BRANCH_WIDTH)) for _ in range(3))
        self.trunk = nn.Sequential(*(layer(people, width) for width in WIDTHS for layer in (Block, PartAttention)))

    def forward(self, x: Tensor) -> Tensor:
        bones, steps = self.bones(x), self.steps(x)
        inputs = (
            [x, self.from_neck(x)],
            [x - steps[..., 3:6], x - steps[..., :3]],
            [bones, bones / ((bones * bones).sum(3, keepdim=True) + 1e-4).sqrt()],
        )
        parts = [branch(torch.cat(own, -1)[:, 1::2]) for branch, own in zip(self.branches, inputs, strict=True)]
        x = self.trunk(torch.cat(parts, -1)).mean(2)
        return torch.cat([x.mean(1), x[:, -1]], -1)


def _adjacency(people: int) -> Array:
    """Each joint's mean over its neighbours. Two people are linked at the wrists."""
    links = np.zeros((JOINT_COUNT, JOINT_COUNT))
    links[tuple(np.vstack([BONES, HIPS, (0, 1), (0, 2)]).T)] = 1
    touch = np.zeros_like(links)
    touch[np.ix_(WRISTS, WRISTS)] = 1
    links = np.kron(np.eye(people), links + links.T) + np.kron(1 - np.eye(people), touch)
    return links / links.sum(axis=1, keepdims=True)


class ResGcn(DeepMethod):
    sources = SKELETON_SOURCES
    sample_rate = 10  # it is the slowest

    def backbone(self, source: str) -> nn.Module:
        return Network(2 if source == PAIR else 1)


METHOD = ResGcn
