"""A pose: one person at one tick, in upright axes.

Poses are numpy records, so a (T, people) sequence is sliced and stacked like any array, and `poses["joints"]` is a
(T, people, 13, 3) view of it. A new field, such as the points of the face or of a hand, is one more line in `POSE`.
Stored poses that lack it get its default as they load.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from har_ros.observations import People, Person
from har_ros.skeleton import JOINT_COUNT, Array, length

# Points come first. All of them are moved and turned together, through `points_of`. An unseen point is NaN.
POINT_FIELDS = [("joints", "f4", (JOINT_COUNT, 3)), ("camera", "f4", (3,))]
POSE = np.dtype(
    [
        *POINT_FIELDS,
        ("scores", "f4", (JOINT_COUNT,)),  # of the joints, from 0 to 1
        ("depths", "f4", (JOINT_COUNT,)),  # without depth: how far behind its place each joint is guessed to be
        ("no_depth", "f4"),  # 1 where depth was guessed
        ("hidden", "f4"),  # 1 where the pose is only the last known one
    ]
)
Poses = NDArray[np.void]

_POINTS = np.dtype(
    {"names": ["all"], "formats": [("f4", (np.dtype(POINT_FIELDS).itemsize // 12, 3))], "itemsize": POSE.itemsize}
)
_NUMBERS = np.dtype([("all", "f4", (POSE.itemsize // 4,))])


def poses_with(joints: ArrayLike, **fields: ArrayLike) -> Poses:
    """For (..., 13, 3) joints. Unless `fields` say otherwise, they were measured, and seen from the origin."""
    poses = np.zeros(np.shape(joints)[:-2], POSE)
    points_of(poses)[...] = np.nan
    for name, values in {"joints": joints, "camera": 0, "scores": ~np.isnan(joints)[..., 0], **fields}.items():
        poses[name] = values
    return poses


def pose_of(person: Person, people: People) -> Poses:
    """A body without depth is flattened onto an upright plane, so that what was seen stays apart from the guess."""
    joints, camera, depths_m = people.upright(person.joints), people.camera_position, np.zeros(JOINT_COUNT)
    if not person.has_depth:
        ahead = people.upright(np.eye(3)[2] if people.camera is None else people.camera[:3, 2]) * (1, 1, 0)
        ranges = (np.vstack([joints, people.upright(person.position)]) - camera) @ ahead
        shares = np.clip(ranges[-1] / (ranges[:-1] + 1e-9), 0.3, 3)
        depths_m = np.nan_to_num(length(joints - camera) * (1 - shares))
        joints = camera + (joints - camera) * shares[:, None]
    flags = {"no_depth": not person.has_depth, "hidden": not person.visible}
    return poses_with(joints, camera=camera, scores=person.confidence, depths=depths_m, **flags)


def points_of(poses: Poses) -> Array:
    """A (..., points, 3) view of every point of each pose."""
    return np.asarray(poses).view(_POINTS)["all"]


def numbers_of(poses: Poses) -> Array:
    """A (..., numbers) view of every field, for arithmetic that treats them all alike."""
    return np.asarray(poses).view(_NUMBERS)["all"]


def from_numbers(numbers: Array) -> Poses:
    return np.ascontiguousarray(numbers).view(POSE)[..., 0]


def relevelled(poses: Poses, old_axes: Array, new_axes: Array) -> Poses:
    """Poses that were made upright by one `People.axes`, as another would have made them."""
    if old_axes is new_axes or (old_axes == new_axes).all():
        return poses
    poses = poses.copy()
    points_of(poses)[...] = points_of(poses) @ (old_axes @ new_axes.T)
    return poses
