"""What each kind of classifier is given, for (N, T, ...) windows of any skeleton or wearable source."""

from itertools import pairwise

import cv2
import numpy as np

from har_ros.features.geometry import same_distance
from har_ros.features.imu import detailed_samples, invariant_features, mirrored_samples, scaled_samples
from har_ros.features.sequences import JOINTS, PAIR, PERSON, SAMPLES_PER_TICK, SKELETON_SOURCES
from har_ros.features.skeleton import centred_joints, pair_features, person_features
from har_ros.skeleton import ANKLES, HIPS, JOINT_COUNT, SHOULDERS, WRISTS, Array, centre, length

SPAN_EDGES_TICKS = (0, 3, 9, 18, 30)  # back from now
SUMMARY_TICKS = SPAN_EDGES_TICKS[-1]
EVERY_JOINT = [[joint] for joint in range(JOINT_COUNT)]
KEY_JOINTS = [SHOULDERS, HIPS, *([joint] for joint in WRISTS + ANKLES)]  # two people's every joint would be too many
IMU_GROUP = 3  # samples


def tick_features(source: str, windows: Array) -> Array:
    """(N, T, features), for the default method. A pair's are those of its first person, then those of both.

    A wearable on the left is mirrored, so that one network serves both sides.
    """
    if source == PAIR:
        return np.concatenate([person_features(windows), pair_features(windows)], axis=-1)
    if source == PERSON:
        return person_features(windows)
    return invariant_features(mirrored_samples(windows) if source.startswith("left") else windows)


def summarise(features: Array) -> Array:
    """(N, T, features) to (N, 6 x features), for trees: means over spans that widen into the past, and extremes."""
    past = features[:, : -SUMMARY_TICKS - 1 : -1]
    means = [past[:, start:end].mean(axis=1) for start, end in pairwise(SPAN_EDGES_TICKS)]
    extremes = [pick.reduce(past[:, :20], axis=1) for pick in (np.fmin, np.fmax)]
    return np.concatenate(means + extremes, axis=1)


def raw_inputs(source: str, windows: Array) -> Array:
    """Joints or samples, for the deep methods."""
    return centred_joints(windows) if source in SKELETON_SOURCES else detailed_samples(windows)


def joint_distances(windows: Array) -> Array:
    """(N, T, features), for `bukht2024`: the distances between key joints, and how fast they change."""
    people = same_distance(windows[:, :, 0], windows[:, :, 1]) if windows.shape[2] == 2 else [windows[:, :, 0][JOINTS]]
    groups = EVERY_JOINT if len(people) == 1 else KEY_JOINTS
    points = np.stack([centre(joints, group) for joints in people for group in groups], axis=-2)
    first, second = np.triu_indices(points.shape[-2], 1)
    distances = length(points[..., first, :] - points[..., second, :])
    return np.concatenate([distances, np.diff(distances, axis=1, prepend=distances[:, :1])], axis=-1)


def resampled(source: str, sequence: Array, ticks: int) -> Array:
    """One vector, for `fuad2018`: a (T, ...) sequence of any length, brought to the length `ticks`."""
    from scipy.signal import savgol_filter  # slow to load, and no other method needs it

    if source in SKELETON_SOURCES:
        frames = centred_joints(sequence[None]).reshape(len(sequence), -1)
        frames /= np.linalg.norm(frames, axis=1, keepdims=True) + 1e-6
        return savgol_filter(_bicubic(frames, ticks), 5, 2, axis=0).ravel()
    count = ticks * SAMPLES_PER_TICK // IMU_GROUP
    groups = _bicubic(scaled_samples(sequence).reshape(-1, 6), count * IMU_GROUP).reshape(count, IMU_GROUP, 6)
    return np.concatenate([groups.mean(axis=1), groups.std(axis=1)]).ravel()


def _bicubic(table: Array, rows: int) -> Array:
    return cv2.resize(table, (table.shape[1], rows), interpolation=cv2.INTER_CUBIC)
