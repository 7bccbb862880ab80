"""Synthetic motion for what the recordings have too little of: fidgeting, walking and stooping.

Each is animated on a real standing pose at the origin that faces along x, and gives a (T, 1) sequence.
"""

from typing import TypeAlias

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from har_ros.features.geometry import unit
from har_ros.features.poses import poses_with
from har_ros.features.sequences import TICK_HZ, TICK_S
from har_ros.skeleton import ANKLES, ELBOWS, HIPS, JOINT_COUNT, KNEES, SHOULDERS, WRISTS, Array, length

Rng: TypeAlias = np.random.Generator
# An adult at ease, for when no recording shows one. The origin is the neck.
_LEFT = np.array(
    [(0, 0.17, 0), (-0.02, 0.21, -0.28), (0.04, 0.22, -0.52), (0, 0.1, -0.5), (0.02, 0.1, -0.91), (0, 0.1, -1.31)]
)
AT_EASE = np.vstack([(0.03, 0, 0.2), *(point * (1, y, 1) for point in _LEFT for y in (1, -1))])
POSE_AT_EASE = poses_with(AT_EASE, camera=(3, 0, 0))
# Where a restless left hand goes, from the neck: face, hair, chest, hip, pocket, a phone, behind the back.
RESTING_PLACES = np.array(
    [(0.14, 0.03, 0.08), (0.03, 0.13, 0.2), (0.15, 0, -0.15), (0.02, 0.2, -0.38), (0.08, 0.16, -0.48),
     (0.28, 0.08, -0.25), (-0.12, 0.08, -0.45)]
)  # fmt: skip


def wander(rng: Rng, ticks: int, shape: tuple[int, ...], slowness_s: float) -> Array:
    """(ticks, *shape) smooth noise of about unit size."""
    step = max(slowness_s * TICK_HZ, 1)
    return _eased(rng.standard_normal((int(ticks / step) + 2, *shape), np.float32), np.arange(ticks) / step)


def standing(pose: Array, ticks: int) -> Array:
    return np.full((ticks, 1), pose)


def fidget(pose: Array, ticks: int, rng: Rng) -> Array:
    """Hands drift to the face, a pocket or a phone and stay a while; the body shifts and turns."""
    poses = standing(pose, ticks)
    for side in (0, 1):
        if rng.random() < 0.6:
            places = RESTING_PLACES[rng.integers(len(RESTING_PLACES), size=5)] * (1, 1 - 2 * side, 1)
            places[rng.random(5) < 0.4] = pose["joints"][WRISTS[side]]
            times_s = np.cumsum(rng.uniform([0.7, 0.8] * 5, [1.6, 3.0] * 5)) - 2  # a move, then a stay
            path = through(np.repeat(places, 2, axis=0), times_s, ticks)
            reach(poses, side, path + 0.02 * wander(rng, ticks, (3,), 0.4))
    path = rng.uniform(0, 0.07) * wander(rng, ticks, (2,), 1.5)
    return carried(poses, path, rng.uniform(0, 0.4) * wander(rng, ticks, (), 2.5))


def stroll(
    pose: Array, distance_m: float, speed_m_s: float, rng: Rng, turning_rad_s: float = 0, on_the_spot: bool = False
) -> Array:
    """Walk from a standstill to a standstill, or jog above 1.7 m/s."""
    speeds = np.pad(np.full(max(round(distance_m / speed_m_s * TICK_HZ), 1), 1.0), 4)
    effort = gaussian_filter1d(speeds, 2.0)
    speeds, jogging = effort * distance_m / effort.sum() * TICK_HZ, speed_m_s > 1.7
    poses = standing(pose, len(speeds))
    cadence_hz = (0.55 + 0.3 * speed_m_s) * rng.uniform(0.8, 1.2)
    phase = 2 * np.pi * cadence_hz * np.arange(len(poses)) * TICK_S + rng.uniform(0, 2 * np.pi)
    stride, arm_swing = min(0.18 + 0.2 * speed_m_s, 0.5) * rng.uniform(0.6, 1.2), rng.uniform(0, 0.4)
    knee_lift = rng.uniform(0.2, 0.9)
    carrying = rng.uniform(0.8, 1.9) * (rng.random(2) < (0, 0, 0.5, 1)[rng.integers(4)])  # each elbow's bend
    for side in (0, 1):
        angle, lift = np.sin(phase + np.pi * side), np.maximum(np.cos(phase + np.pi * side), 0)
        thigh = effort * (knee_lift * lift if on_the_spot else stride * angle + 0.15 * lift)
        shin = thigh - effort * lift * (2 * knee_lift if on_the_spot else 1.4 if jogging else 0.7)
        swing(poses, [HIPS[side], KNEES[side], ANKLES[side]], thigh, shin)
        upper = -effort * arm_swing * angle
        bend = effort * 1.5 if jogging else carrying[side] + 0.3 * np.maximum(upper, 0)
        swing(poses, [SHOULDERS[side], ELBOWS[side], WRISTS[side]], upper * (not carrying[side]), upper + bend)
    poses["joints"][..., 2] += (effort * np.cos(2 * phase) * (0.04 if jogging else 0.015))[:, None, None]
    heading = np.cumsum(turning_rad_s * wander(rng, len(poses), (), 2.0) * effort) * TICK_S
    path = np.cumsum(speeds[:, None] * np.stack([np.cos(heading), np.sin(heading)], axis=1), axis=0) * TICK_S
    return carried(poses, path * (not on_the_spot), heading)


def turn_about(pose: Array, rng: Rng) -> Array:
    """Turn on the spot, by up to half a circle, in a few short steps."""
    poses = stroll(pose, rng.uniform(0.1, 0.4), 0.25, rng)
    share = (1 - np.cos(np.linspace(0, np.pi, len(poses)))) / 2
    return carried(poses, np.zeros((len(poses), 2)), share * rng.uniform(-np.pi, np.pi))


def stoop(pose: Array, rng: Rng) -> Array:
    """Bow, or reach down ahead or aside, and straighten up again."""
    share = there_and_back(rng.uniform(0.5, 1.3), rng.uniform(0.05, 1.2), rng.uniform(0.5, 1.3))
    poses, crouch = standing(pose, len(share)), share * max(rng.uniform(-0.4, 0.7), 0)
    angle, bearing = share * rng.uniform(0.6, 1.7), rng.normal(0, 0.4)
    for side in (0, 1):
        swing(poses, [HIPS[side], KNEES[side], ANKLES[side]], crouch + 0.12 * angle, 0.12 * angle - 0.6 * crouch)
        dangling = angle * rng.uniform(0, 1.2)
        swing(poses, [SHOULDERS[side], ELBOWS[side], WRISTS[side]], dangling, dangling * rng.uniform(1, 1.3))
    lean(poses, angle[:, None] * (-np.sin(bearing), np.cos(bearing), 0))
    poses["joints"] -= (poses["joints"][:, :, ANKLES] - pose["joints"][ANKLES]).mean(axis=2, keepdims=True)
    return poses


def there_and_back(rise_s: float, hold_s: float, fall_s: float) -> Array:
    """For each tick, how far a movement has got, from 0 to 1 and back."""
    times_s = np.cumsum([0, rise_s, hold_s, fall_s])
    return through(np.array([0.0, 1, 1, 0]), times_s, int(times_s[-1] * TICK_HZ) + 2)


def lean(poses: Array, rotations: Array) -> None:
    """Turn the upper body about the hips by (T, 3) rotation vectors, in place."""
    hips = poses["joints"][:, 0, HIPS].mean(axis=1, keepdims=True)
    upper = poses["joints"][:, 0, : HIPS[0]]
    upper[:] = hips + (upper - hips) @ Rotation.from_rotvec(rotations).as_matrix().swapaxes(1, 2)


def step(poses: Array, travel: Array, leading_side: int) -> None:
    """Shift the trunk along a (T, 3) path, in place. One foot goes ahead of it, and the other stays behind."""
    shares = np.ones(JOINT_COUNT)
    shares[[KNEES[leading_side], ANKLES[leading_side]]] = 1.4, 1.5
    shares[[KNEES[1 - leading_side], ANKLES[1 - leading_side]]] = 0.7, 0.3
    poses["joints"] += shares[:, None] * travel[:, None, None]


def seated(poses: Array, rng: Rng) -> Array:
    """The same upper body on a chair, for a sequence that faces along x."""
    poses = poses.copy()
    for side in (0, 1):
        thigh, shin = (np.full(len(poses), rng.uniform(*angles)) for angles in ((1.2, 1.6), (-0.3, 0.5)))
        swing(poses, [HIPS[side], KNEES[side], ANKLES[side]], thigh, shin)
    return poses


def carried(poses: Array, path: Array, heading: Array) -> Array:
    """The body turned to a (T,) heading and moved along a (T, 2) path, in place."""
    ground = (poses["joints"][..., 0] + 1j * poses["joints"][..., 1]) * np.exp(1j * heading)[:, None, None]
    ground += (path[:, 0] + 1j * path[:, 1])[:, None, None]
    poses["joints"][..., 0], poses["joints"][..., 1] = ground.real, ground.imag
    return poses


def _eased(points: Array, at: Array) -> Array:
    """`points` read at fractional indices, slowing down at each."""
    index = np.minimum(at.astype(int), len(points) - 2)
    share = (at - index).astype(np.float32).reshape(-1, *[1] * (points.ndim - 1))
    return points[index] + (points[index + 1] - points[index]) * (share * share * (3 - 2 * share))


def through(points: Array, times_s: Array, ticks: int) -> Array:
    return _eased(points, np.interp(np.arange(ticks) * TICK_S, times_s, np.arange(len(points))))


def reach(poses: Array, side: int, wrist: Array, elbow_out: float = 0.4) -> None:
    """Put a wrist on a (T, 3) path, in place. The elbow goes this far out for each metre that it hangs down."""
    shoulder = poses["joints"][:, 0, SHOULDERS[side]]
    bone_m = length(np.diff(poses["joints"][0, 0, [SHOULDERS[side], ELBOWS[side], WRISTS[side]]], axis=0)).mean()
    along, span_m = unit(wrist - shoulder), np.minimum(length(wrist - shoulder), 2 * bone_m)[:, None]
    hang = np.array([-0.2, elbow_out * (1 - 2 * side), -1])
    outward = unit(hang - along * (along @ hang)[:, None]) * np.sqrt(np.maximum(bone_m**2 - span_m**2 / 4, 0))
    poses["joints"][:, 0, WRISTS[side]] = shoulder + along * span_m
    poses["joints"][:, 0, ELBOWS[side]] = shoulder + along * span_m / 2 + outward


def swing(poses: Array, chain: list[int], upper: Array, lower: Array) -> None:
    """Swing the two bones of a limb forward by these angles, in place."""
    bones = np.diff(poses["joints"][:, 0, chain], axis=1)
    for index, angle in enumerate((upper, lower)):
        x, y, z = bones[:, index].T
        swung = np.stack([x * np.cos(angle) - z * np.sin(angle), y, x * np.sin(angle) + z * np.cos(angle)], axis=1)
        poses["joints"][:, 0, chain[index + 1]] = poses["joints"][:, 0, chain[index]] + swung
