"""Evidence over time, with one entry for each tick of a fixed 10 Hz clock.

A pose is a (15, 3) array in upright axes: the 13 joints, the camera's position, then flags. Keeping it in one array
lets a (T, people, 15, 3) pose sequence be sliced, stacked and interpolated as one. A wearable's sequence is (T, 5, 6).
"""

import numpy as np

from har_ros.observations import IMU_RATE_HZ, Kind, People, Person
from har_ros.skeleton import JOINT_COUNT, Array

TICK_HZ = 10
TICK_S = 1 / TICK_HZ
SAMPLES_PER_TICK = IMU_RATE_HZ // TICK_HZ

# The sources of evidence, beside a wearable's placements. SCENE is appearance with no pose model at all.
PERSON, PAIR, APPEARANCE, SCENE = "person", "pair", "appearance", "scene"
SKELETON_SOURCES, IMAGE_SOURCES = (PERSON, PAIR), (APPEARANCE, SCENE)
FALLS = "_falls"

JOINTS = np.s_[..., :JOINT_COUNT, :]
POINTS = np.s_[..., : JOINT_COUNT + 1, :]  # the joints and the camera
CAMERA_POSITION = np.s_[..., JOINT_COUNT, :]
NO_DEPTH = np.s_[..., JOINT_COUNT + 1, 0]  # 1 where depth was guessed
HIDDEN = np.s_[..., JOINT_COUNT + 1, 1]  # 1 where the pose is only the last known one


def kind_of(source: str) -> Kind:
    return "interaction" if source in (PAIR, *IMAGE_SOURCES) else "action"


def part_of(placement: str) -> str:
    """The same for both sides: `wrist`, say."""
    return placement.rpartition("_")[2]


def falls_of(source: str) -> str:
    """The source of the expert that looks for falls in a person's skeleton, or at a placement."""
    return f"{source}{FALLS}"


def pose_of(person: Person, people: People) -> Array:
    """Experts get a body without depth as a flat figure, upright and square to the camera: they trust no guess."""
    joints, camera = people.upright(person.joints), people.camera_position
    if not person.has_depth:
        ahead = people.upright(np.eye(3)[2] if people.camera is None else people.camera[:3, 2]) * (1, 1, 0)
        ranges = (np.vstack([joints, people.upright(person.position)]) - camera) @ ahead
        joints = camera + (joints - camera) * np.clip(ranges[-1] / (ranges[:-1] + 1e-9), 0.3, 3)[:, None]
    return np.vstack([joints, camera, (not person.has_depth, not person.visible, 0)]).astype(np.float32)


def relevelled(poses: Array, old_axes: Array, new_axes: Array) -> Array:
    """Poses that were made upright by one `People.axes`, as another would have made them."""
    if old_axes is new_axes or (old_axes == new_axes).all():
        return poses
    poses = poses.copy()
    poses[POINTS] = poses[POINTS] @ (old_axes @ new_axes.T)
    return poses


def blend(first: Array, second: Array, share: float | Array) -> Array:
    """Linear interpolation, in which a value that only one side knows stays known."""
    first, second = np.where(np.isnan(first), second, first), np.where(np.isnan(second), first, second)
    return first + (second - first) * np.asarray(share, first.dtype)


def median3(values: Array) -> Array:
    """(N, T - 2, ...) medians of three ticks, against single outliers."""
    return np.sort([values[:, :-2], values[:, 1:-1], values[:, 2:]], axis=0)[1]


def at_ticks(sequence: Array, ticks: Array) -> Array:
    """A (T, ...) sequence read at fractional `ticks`. Beyond either end, the end is held."""
    ticks = np.clip(ticks, 0, len(sequence) - 1)
    before = ticks.astype(int)
    share = (ticks - before).reshape(-1, *[1] * (sequence.ndim - 1))
    return blend(sequence[before], sequence[np.minimum(before + 1, len(sequence) - 1)], share)


def last_ticks(sequence: Array, count: int) -> Array:
    """The last `count` of a (T, ...) sequence. Someone who has just appeared is taken to have stood so before."""
    return sequence[np.maximum(np.arange(len(sequence) - count, len(sequence)), 0)]


def windows_at(sequence: Array, ends: Array, count: int) -> Array:
    """(len(ends), count, ...): what `last_ticks` would have given at each of the ticks `ends`."""
    return sequence[np.maximum(ends[:, None] + np.arange(1 - count, 1), 0)]
