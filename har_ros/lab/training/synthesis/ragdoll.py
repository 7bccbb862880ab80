"""Synthetic falls: real poses become ragdolls of 13 points, which position-based dynamics drop on a floor."""

from itertools import combinations

import numpy as np
from scipy.constants import g
from scipy.spatial.transform import Rotation

from har_ros.features.geometry import unit
from har_ros.features.sequences import TICK_HZ, TICK_S
from har_ros.lab.training.synthesis.lowering import crouching
from har_ros.skeleton import ANKLES, BONES, HIPS, JOINT_COUNT, SHOULDERS, TORSO, WRISTS, Array, Joint, length
from har_ros.teaching.synthesis.motions import Rng, seated, standing, stroll

TICKS, STEPS_PER_TICK, ITERATIONS = 28, 6, 6
RIGID = np.array([*BONES[3:], *combinations([Joint.HEAD, *TORSO], 2)])
# Across each knee, hip and elbow. These give way as the muscles do, and never fold further than a joint can.
SPANS = np.array(
    [*zip(HIPS, ANKLES, strict=True), (1, 9), (2, 10), (1, 11), (2, 12), *zip(SHOULDERS, WRISTS, strict=True)]
)
LINKS = np.concatenate([RIGID, SPANS])
INCIDENCE = np.eye(JOINT_COUNT)[LINKS[:, 0]] - np.eye(JOINT_COUNT)[LINKS[:, 1]]
FOLDED = 0.45
RADII_M = np.array([0.1, *np.repeat([0.09, 0.05, 0.04, 0.1, 0.06, 0.07], 2)])
BED_M = 0.5
WAYS = {"stand": 0.35, "walk": 0.22, "crouch": 0.15, "chair": 0.18, "bed": 0.1}  # what they fall from, and how often


def falls(poses: Array, rng: Rng) -> list[Array]:
    """For each standing pose, a (T, 1) sequence: what they did before, and then the fall."""
    count = len(poses)
    ways = rng.choice(list(WAYS), count, p=list(WAYS.values()))
    leads = [_before(pose, way, rng) for pose, way in zip(poses, ways, strict=True)]
    points, earlier = (np.array([lead[tick, 0]["joints"] for lead in leads], float) for tick in (-1, -2))
    floor_m = (points[..., 2] - RADII_M).min(axis=1) - BED_M * (ways == "bed")
    bearing = np.where(ways == "walk", rng.normal(0, 0.9, count), rng.uniform(-np.pi, np.pi, count))
    bearing = np.where(ways == "bed", rng.choice([-1, 1], count) * np.pi / 2, bearing)
    push = np.column_stack([np.cos(bearing), np.sin(bearing), np.zeros(count)]) * rng.uniform(0.4, 1.4, (count, 1))
    reach = np.where((ways == "bed")[:, None], 0.6, (points[..., 2] - floor_m[:, None]) / 1.5)[..., None]
    velocity = ((points - earlier) * TICK_HZ + push[:, None]) * reach + rng.normal(0, 0.15, points.shape)
    tone = np.exp(rng.uniform(-6, 0, count))  # from a limp collapse to toppling like a tree
    paths = _simulate(points, velocity, floor_m, tone)
    sequences = []
    for lead, path in zip(leads, paths, strict=True):
        falling = np.repeat(lead[-1:], TICKS, axis=0)
        falling["joints"][:, 0] = path
        sequences.append(np.concatenate([lead, falling]))
    return sequences


def _before(pose: Array, way: str, rng: Rng) -> Array:
    still = standing(pose, 4)
    if way == "walk":
        return stroll(pose, rng.uniform(1.5, 2.5), rng.uniform(0.5, 1.3), rng)[: -rng.integers(7, 12)]
    if way == "crouch":
        return crouching(pose, rng)
    if way == "bed":
        still["joints"] = still["joints"] @ Rotation.from_euler("zy", [rng.uniform(-3, 3), np.pi / 2]).as_matrix().T
    return seated(still, rng) if way == "chair" else still


def _simulate(points: Array, velocity: Array, floor_m: Array, tone: Array) -> Array:
    """(N, TICKS, 13, 3)."""
    step_s, lowest_m = TICK_S / STEPS_PER_TICK, floor_m[:, None] + RADII_M
    rest_m, is_span = length(INCIDENCE @ points), np.arange(len(LINKS)) >= len(RIGID)
    stiffness = np.where(is_span, tone[:, None], 1)
    path = []
    for step in range(TICKS * STEPS_PER_TICK):
        before, points = points, points + step_s * (velocity - (0, 0, g * step_s))
        for _ in range(ITERATIONS):
            links = INCIDENCE @ points
            excess_m = (length(links) - rest_m) * stiffness + np.minimum(length(links) - FOLDED * rest_m, 0) * is_span
            points = points - 0.22 * INCIDENCE.T @ (unit(links) * excess_m[..., None])
            touching = points[..., 2] < lowest_m
            points[..., 2] = np.maximum(points[..., 2], lowest_m)
            points[..., :2] += 0.5 * touching[..., None] * (before - points)[..., :2]  # friction
        velocity = 0.99 * (points - before) / step_s
        path += [points] if step % STEPS_PER_TICK == 0 else []
    return np.stack(path, axis=1)
