"""Synthetic ways of getting down, from key poses: kneeling, sitting low or going to bed, and losing one's footing."""

import numpy as np
from scipy.spatial.transform import Rotation

from har_ros.features.sequences import TICK_HZ
from har_ros.skeleton import ANKLES, HIPS, KNEES, Array
from har_ros.teaching.synthesis.gestures import Range
from har_ros.teaching.synthesis.motions import Rng, lean, standing, swing, through

Key = tuple[float, float, float]
# Each way is a series of key poses: how far the thighs, the shins and the trunk are swung forward, in radians.
STAND, CHAIR, SQUAT = (0, 0, 0), (1.5, 0, 0.1), (1.9, -0.7, 0.6)
WAYS: dict[str, list[Key]] = {
    "squat": [STAND, SQUAT],
    "kneel": [STAND, (1.3, -0.8, 0.5), (0.2, -1.55, 0.1)],
    "sit on the heels": [STAND, SQUAT, (1.2, -1.55, 0.2)],
    "reach the floor": [STAND, (1.2, -0.6, 1.3)],
    "crouch over someone": [STAND, (1.8, -0.7, 1.1)],
    "tie a shoe": [STAND, (1.9, -0.7, 1.05)],
    "look under something": [STAND, (1.75, -0.7, 1.2)],
    "sit on the floor": [STAND, SQUAT, (1.9, 1.0, 0)],
    "drop into a chair": [STAND, (1.55, 0.1, -0.45)],
    "reach down from a chair": [CHAIR, (1.5, 0, 1.25)],
    "go to bed": [STAND, (1.5, 0, 0.3), (1.55, 0.1, 0), (1.55, 1.5, -1.5)],
    "flop onto a sofa": [STAND, (1.5, 0, 0), (1.55, 1.2, -1.4)],
    "lie back": [CHAIR, (1.55, 1.5, -1.5)],
}
ON_FURNITURE = ("go to bed", "flop onto a sofa", "lie back")  # the hips stay at a seat's height as the feet are lifted
SEAT_DROPS_M = (0.3, 0.47)  # of the hips, from standing
# Falls on the seat, which a ragdoll never makes: it cannot hold its trunk or its knees up.
GIVING_WAY, KNEES_UP = (1.3, -0.2, 0.4), (2.4, 0.7, -1.5)
SPILLS: list[list[Key]] = [[STAND, GIVING_WAY, (1.7, 1.4, -0.3)], [STAND, GIVING_WAY, (2.2, 0.8, -0.5), KNEES_UP]]


def lowering(pose: Array, rng: Rng) -> Array:
    """(T, 1) poses. They stay down, or get up again."""
    name = list(WAYS)[rng.integers(len(WAYS))]
    poses = _posed(pose, WAYS[name], (0.6, 2.0), rng, name in ON_FURNITURE)
    return np.concatenate([poses, poses[::-1]]) if rng.random() < 0.3 else poses


def spill(pose: Array, rng: Rng) -> Array:
    """The legs give way, and they land sitting or roll onto their back."""
    return _posed(pose, SPILLS[rng.integers(len(SPILLS))], (0.25, 0.45), rng)


def crouching(pose: Array, rng: Rng) -> Array:
    """A quick squat, which ends as it is reached."""
    return _posed(pose, WAYS["squat"], (0.5, 1.0), rng, stay_s=(0, 0.1))


def _posed(
    pose: Array, way: list[Key], steps_s: Range, rng: Rng, on_furniture: bool = False, stay_s: Range = (0.5, 2)
) -> Array:
    keys = np.array(way, float)
    keys = keys + rng.normal(0, 0.12, keys.shape) * keys.any(axis=1, keepdims=True)
    times_s = np.cumsum([0.3, *rng.uniform(*steps_s, len(keys) - 1)])
    thighs, shins, trunk = through(keys, times_s, int((times_s[-1] + rng.uniform(*stay_s)) * TICK_HZ)).T
    poses = standing(pose, len(trunk))
    for side in (0, 1):
        swing(poses, [HIPS[side], KNEES[side], ANKLES[side]], thighs, shins)
    lean(poses, trunk[:, None] * (0, 1, 0))
    joints = poses["joints"][:, 0]
    drop_m = joints[:, KNEES + ANKLES + HIPS, 2].min(axis=1) - pose["joints"][ANKLES, 2].min()
    joints[..., 2] -= (np.minimum(drop_m, rng.uniform(*SEAT_DROPS_M)) if on_furniture else drop_m)[:, None]
    if on_furniture:  # people lie down sideways as well as back
        hips, turn = joints[:, HIPS].mean(axis=1, keepdims=True), rng.uniform(-1.5, 1.5) * np.minimum(trunk, 0)
        joints[:] = hips + (joints - hips) @ Rotation.from_rotvec(turn[:, None] * (0, 0, 0.7)).as_matrix()
    return poses
