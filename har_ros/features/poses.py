"""A pose: one person at one tick, in upright axes.

Poses are numpy records, so a (T, people) sequence is sliced and stacked like any array, and `poses["joints"]` is a
(T, people, 13, 3) view of it. A new field, such as the points of the face or of a hand, is one more line in `POSE`.
Stored poses that lack it get its default as they load.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from har_ros.observations import People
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
Poses: TypeAlias = NDArray[np.void]

_POINTS = np.dtype(
    {"names": ["all"], "formats": [("f4", (np.dtype(POINT_FIELDS).itemsize // 12, 3))], "itemsize": POSE.itemsize}
)
_NUMBERS = np.dtype([("all", "f4", (POSE.itemsize // 4,))])


def poses_with(joints: ArrayLike, **fields: ArrayLike) -> Poses:
    """For (..., 13, 3) joints. Unless `fields` say otherwise, they were measured, and seen from the origin."""
    poses = np.zeros(np.shape(joints)[:-2], POSE)
    points_of(poses)[...] = np.nan
    for name, values in {
        "joints": joints,
        "camera": 0,
        "scores": ~np.isnan(np.asarray(joints)[..., 0]),
        **fields,
    }.items():
        poses[name] = values
    return poses


def poses_of(people: People) -> Poses:
    """(N,). A body without depth is flattened onto an upright plane, to keep what was seen apart from the guess."""
    joints = people.upright(np.array([one.joints for one in people.people]).reshape(-1, JOINT_COUNT, 3))
    camera, poses = people.camera_position, np.zeros(len(joints), POSE)
    if guessed := [row for row, one in enumerate(people.people) if not one.has_depth]:
        ahead = people.upright(np.eye(3)[2] if people.camera is None else people.camera[:3, 2]) * (1, 1, 0)
        offsets, necks = (
            joints[guessed] - camera,
            people.upright(np.array([people.people[row].position for row in guessed])),
        )
        shares = np.clip(((necks - camera) @ ahead)[:, None] / (offsets @ ahead + 1e-9), 0.3, 3)
        poses["depths"][guessed], poses["no_depth"][guessed] = np.nan_to_num(length(offsets) * (1 - shares)), 1
        joints[guessed] = camera + offsets * shares[..., None]
    poses["joints"], poses["camera"], poses["hidden"] = joints, camera, [not one.visible for one in people.people]
    poses["scores"] = np.reshape([one.confidence for one in people.people], (-1, JOINT_COUNT))
    return poses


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
