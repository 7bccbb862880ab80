"""Where bodies are and which way they face, in upright axes, and how to move them."""

import numpy as np

from har_ros.features.poses import Poses, points_of
from har_ros.skeleton import HIPS, MIRRORED, SHOULDERS, Array, centre, length

GROUND = np.array([1, 1, 0], np.float32)
SAME_FLOOR_M = 0.9  # room for someone whose legs are out of view, beside someone who sits on the floor
SIZE_SPREAD = 0.2  # people differ in size by about this much, and so do distances guessed from size


def unit(vectors: Array) -> Array:
    return vectors / np.maximum(length(vectors), 1e-6)[..., None]


def neck(body: Array) -> Array:
    """(..., 3), of poses or of their (..., 13, 3) joints."""
    return centre(body["joints"] if body.dtype.names else body, SHOULDERS)


def facing(joints: Array) -> Array:
    """(..., 3): the level direction that a trunk faces, as long as shoulders and hips are wide. Zero if unknown."""
    left, right = zip(SHOULDERS, HIPS, strict=True)
    widths = joints[..., left, :] - joints[..., right, :]
    leftward = np.where(np.isnan(widths), 0, widths).sum(axis=-2)
    return leftward[..., [1, 0, 2]] * np.array([1, -1, 0], np.float32)


def lifted(poses: Poses) -> Array:
    """Their joints, each at its guessed depth."""
    return poses["joints"] + unit(poses["joints"] - poses["camera"][..., None, :]) * poses["depths"][..., None]


def in_axes(vectors: Array, forward: Array) -> Array:
    """`vectors` in axes whose x is the level unit vector `forward`."""
    x, y, cos, sin = vectors[..., 0], vectors[..., 1], forward[..., 0], forward[..., 1]
    ahead = x * cos + y * sin
    turned = np.empty((*ahead.shape, 3), ahead.dtype)
    turned[..., 0], turned[..., 1], turned[..., 2] = ahead, y * cos - x * sin, vectors[..., 2]
    return turned


def share_a_floor(joints: Array) -> Array:
    """(N, N) booleans, for (N, 13, 3) joints. On two floors, one's lowest joint is above the other's neck."""
    is_below = np.fmin.reduce(joints[..., 2], axis=1)[:, None] < neck(joints)[:, 2] + SAME_FLOOR_M
    return is_below & is_below.T


def same_distance(first: Poses, second: Poses) -> tuple[Array, Array]:
    """The joints of two poses, with guessed distances evened out as far as a difference in size would explain."""
    if not (first["no_depth"].any() or second["no_depth"].any()):
        return first["joints"], second["joints"]
    first_joints, second_joints = (
        poses["camera"][..., None, :] + (poses["joints"] - poses["camera"][..., None, :]) * factors[..., None, None]
        for poses, factors in zip((first, second), _evening(first, second), strict=True)
    )
    return first_joints, second_joints


def necks_apart_m(poses: Poses) -> Array:
    """(N, N), along the ground, for (N,) poses that one camera sees. Guessed distances are evened out likewise."""
    necks, (first, second) = (neck(poses) - poses["camera"])[:, :2], _evening(poses[:, None], poses[None])
    return length(necks[:, None] * first[..., None] - necks * second[..., None])


def _evening(first: Poses, second: Poses) -> tuple[Array, Array]:
    """By what factor to move each away from its camera."""
    ranges = [length(neck(poses) - poses["camera"]) for poses in (first, second)]
    excess = np.clip(np.log(ranges[0] / ranges[1]), -SIZE_SPREAD, SIZE_SPREAD)
    excess /= np.maximum(first["no_depth"] + second["no_depth"], 1)
    return np.exp(-excess * first["no_depth"]), np.exp(excess * second["no_depth"])


def root_pose(poses: Array) -> tuple[Array, float]:
    """The position and heading of (people,) poses: one person's facing, or from the first of two to the other."""
    necks = neck(poses)
    x, y, _ = necks[1] - necks[0] if len(poses) == 2 else facing(poses["joints"][0])
    return necks.mean(axis=0), float(np.arctan2(y, x))


def placed(sequence: Poses, position: Array | tuple[float, float, float] = (0, 0, 0), heading: float = 0) -> Poses:
    """A pose sequence and its camera, moved so that its first root pose is at `position` and along `heading`."""
    here, current = root_pose(sequence[0])
    cos, sin = np.cos(heading - current), np.sin(heading - current)
    rotation = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]], np.float32)
    sequence = sequence.copy()
    points = points_of(sequence)
    points[:] = ((points - here).reshape(-1, 3) @ rotation).reshape(points.shape) + np.asarray(position, np.float32)
    return sequence


def mirrored(sequence: Poses) -> Poses:
    sequence = sequence.copy()
    sequence["joints"] = sequence["joints"][..., MIRRORED, :]
    sequence["scores"], sequence["depths"] = sequence["scores"][..., MIRRORED], sequence["depths"][..., MIRRORED]
    points_of(sequence)[..., 1] *= -1
    return sequence
