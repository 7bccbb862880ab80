"""Train the network that guesses joints' depths: 3D skeletons, filmed by random cameras as a pose network would."""

from collections.abc import Iterable, Iterator

import numpy as np
import torch
from scipy.spatial.transform import Rotation
from torch import Tensor, nn

from har_ros.features.geometry import facing, in_axes, neck, unit
from har_ros.features.poses import poses_with
from har_ros.lab.datasets.tracked import TrackedClip
from har_ros.lab.training.method import Progress
from har_ros.lab.training.methods.parts.fitting import DEVICE, export, optimise, tensor
from har_ros.skeleton import BONE_LENGTHS_M, HIPS, MIRRORED, SHOULDERS, Array, Joint, length, unlevel
from har_ros.teaching.samples.augment_view import ARMS, FROM_BONES, OUT_OF_VIEW, TO_BONES
from har_ros.teaching.synthesis.motions import Rng, seated, stroll
from har_ros.vision.depth_guess import distance_from_proportions, lifter_inputs

WIDTH, STEPS, BATCH, LEARNING_RATE = 192, 8000, 256, 4e-3
# From the neck or the parent joint, in the pose network's convention.
JOINT_BONES_M = np.repeat([0.2, 0.17, *BONE_LENGTHS_M[[3, 5]], 0.5, *BONE_LENGTHS_M[[7, 9]]], 2)[1:]
NOISE_M = (0.008, 0.035)  # MoveNet's jitter on near people, and on distant ones
CLOSE_UP_SHARE, LYING_SHARE, GAP_SHARE = 0.35, 0.06, 0.05


class LifterNetwork(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.stem, self.readout = nn.Linear(inputs, WIDTH), nn.Linear(WIDTH, 1 + len(Joint))
        self.blocks = nn.ModuleList(nn.Linear(WIDTH, WIDTH) for _ in range(3))

    def forward(self, x: Tensor) -> Tensor:
        x = self.stem(x).relu()
        for block in self.blocks:
            x = x + block(x).relu()
        return self.readout(x)


def poses_of(clips: Iterable[TrackedClip]) -> Array:
    """(N, 13, 3): the joints of every whole pose that has depth, at the origin and facing along x."""
    poses = np.concatenate([one.sequence[::2, 0] for clip in clips for one in clip.people.values()])
    joints = poses["joints"][(poses["no_depth"] == 0) & ~np.isnan(poses["joints"]).any(axis=(1, 2))]
    return in_axes(joints - neck(joints)[:, None], unit(facing(joints))[:, None])


def film(poses: Array, rng: Rng, lying_share: float = 0.0) -> tuple[Array, Array, Array]:
    """For (N, 13, 3) of those: the true optical joints, the rays that a pose network would give, and the way up."""
    count = len(poses)
    poses = np.where(rng.random((count, 1, 1)) < 0.5, poses[:, MIRRORED] * (1, -1, 1), poses)
    bones = TO_BONES @ poses
    bones[:, HIPS, 1] *= rng.uniform(0.9, 1.5, (count, 1))
    bones[:, Joint.HEAD, 0] += rng.uniform(0, 0.1, count)  # it finds the face, not the middle of the head
    sizes_m = JOINT_BONES_M * np.exp(rng.normal(0, 0.09, (count, 7))[:, (np.arange(13) + 1) // 2])
    poses = FROM_BONES @ (unit(bones) * sizes_m[..., None])
    toppled = rng.normal(0, 1.2, (count, 3)) * (rng.random((count, 1)) < lying_share)
    angles = np.column_stack([rng.uniform((-np.pi, -0.7), (np.pi, 0.25), (count, 2)), rng.normal(0, 0.06, count)])
    view = Rotation.from_euler("zyx", angles)
    optical = unlevel(poses @ (view * Rotation.from_rotvec(toppled)).as_matrix().swapaxes(1, 2))
    necks = np.column_stack([rng.uniform(-0.5, 0.5, count), rng.uniform(-0.35, 0.2, count), np.ones(count)])
    optical += (necks * np.exp(rng.uniform(0.3, 1.9, (count, 1))))[:, None]

    seen = optical + rng.uniform(*NOISE_M, (count, 1, 1)) * rng.standard_t(5, optical.shape) * (1, 1, 0)
    rays = seen / np.maximum(seen[..., 2:], 0.3)
    behind = optical[:, ARMS, 2] > neck(optical)[:, 2:] + 0.1
    rays[:, ARMS] = np.where(
        (rng.random(behind.shape) < GAP_SHARE * (1 + 3 * behind))[..., None], np.nan, rays[:, ARMS]
    )
    for index in np.flatnonzero(rng.random(count) < CLOSE_UP_SHARE):
        rays[index, OUT_OF_VIEW[rng.integers(len(OUT_OF_VIEW))]] = np.nan
    return optical, rays, unlevel(view.apply((0, 0, 1)))


def train_lifter(poses: Array, effort: float, seed: int, progress: Progress) -> bytes:
    """As ONNX. The recordings mostly show people who stand, so some are also made to sit and to walk."""
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    standing = poses_with(poses[poses[:, Joint.LEFT_KNEE, 2] - poses[:, Joint.LEFT_HIP, 2] < -0.35])
    hosts = standing[rng.integers(len(standing), size=len(poses) // 100 + 1)]
    made = [seated(standing[rng.integers(len(standing), size=15), None], rng) for _ in hosts]
    made += [stroll(one, 1.2, rng.uniform(0.5, 1.5), rng) for one in hosts]
    poses = np.concatenate([poses, np.concatenate(made)["joints"][:, 0]])
    poses -= neck(poses)[:, None]
    network, steps = LifterNetwork(42).to(DEVICE), max(round(STEPS * effort), 20)

    def losses() -> Iterator[Tensor]:
        for _ in range(steps):
            optical, rays, _ = film(poses[rng.integers(len(poses), size=BATCH)], rng, LYING_SHARE)
            yield _loss(network, optical, rays)

    optimise(network, losses(), steps, LEARNING_RATE, progress)
    return export(network, np.zeros((1, 42), np.float32))


def _loss(network: nn.Module, optical: Array, rays: Array) -> Tensor:
    rough_m, neck_m = distance_from_proportions(rays), neck(optical)[:, 2]
    outputs = network(tensor(lifter_inputs(rays, rough_m)))
    truth = np.column_stack([np.log(neck_m / rough_m), optical[..., 2] - neck_m[:, None]])
    weights = np.column_stack([np.full(len(rays), 4), ~np.isnan(rays[..., 0])])
    # Which way the shoulders lie gives the heading, which matters more than their few centimetres suggest.
    shoulders = tensor(rays[:, SHOULDERS]) * (tensor(neck_m)[:, None] + outputs[:, 1:][:, SHOULDERS])[..., None]
    across = optical[:, SHOULDERS[0]] - optical[:, SHOULDERS[1]]
    agreement = torch.cosine_similarity(shoulders[:, 0] - shoulders[:, 1], tensor(across / length(across)[:, None]))
    return (tensor(weights) * (outputs - tensor(truth)).abs()).mean() + 0.05 * (1 - agreement).mean()
