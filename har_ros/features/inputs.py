"""Summaries for trees, and the published methods' inputs."""

from itertools import pairwise

import cv2
import numpy as np

from har_ros.features.geometry import same_distance
from har_ros.skeleton import ANKLES, HIPS, JOINT_COUNT, SHOULDERS, WRISTS, Array, centre, length

SPAN_EDGES_TICKS = (0, 3, 9, 18, 30)  # back from now
SUMMARY_TICKS = SPAN_EDGES_TICKS[-1]
EVERY_JOINT = [[joint] for joint in range(JOINT_COUNT)]
KEY_JOINTS = [SHOULDERS, HIPS, *([joint] for joint in WRISTS + ANKLES)]  # two people's every joint would be too many


def summarise(features: Array) -> Array:
    """(N, T, features) to (N, 6 x features), for trees: means over spans that widen into the past, and extremes."""
    past = features[:, : -SUMMARY_TICKS - 1 : -1]
    means = [past[:, start:end].mean(axis=1) for start, end in pairwise(SPAN_EDGES_TICKS)]
    extremes = [pick.reduce(past[:, :20], axis=1) for pick in (np.fmin, np.fmax)]
    return np.concatenate(means + extremes, axis=1)


def joint_distances(windows: Array) -> Array:
    """(N, T, features), for `bukht2024`: the distances between key joints, and how fast they change."""
    people = (
        same_distance(windows[:, :, 0], windows[:, :, 1]) if windows.shape[2] == 2 else [windows[:, :, 0]["joints"]]
    )
    groups = EVERY_JOINT if len(people) == 1 else KEY_JOINTS
    points = np.stack([centre(joints, group) for joints in people for group in groups], axis=-2)
    first, second = np.triu_indices(points.shape[-2], 1)
    distances = length(points[..., first, :] - points[..., second, :])
    return np.concatenate([distances, np.diff(distances, axis=1, prepend=distances[:, :1])], axis=-1)


def bicubic(table: Array, rows: int) -> Array:
    return cv2.resize(table, (table.shape[1], rows), interpolation=cv2.INTER_CUBIC)
