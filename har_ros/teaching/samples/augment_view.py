"""Show a batch of (N, T, people) poses as other bodies, other cameras and worse sensors would."""

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.spatial.transform import Rotation

from har_ros.features.geometry import in_axes, neck
from har_ros.features.poses import points_of
from har_ros.skeleton import ANKLES, ELBOWS, HIPS, KNEES, MIRRORED, SHOULDERS, WRISTS, Array, Joint, level, unlevel
from har_ros.teaching.synthesis.motions import Rng, wander
from har_ros.vision.depth_guess import distance_from_proportions

ARMS, LEGS = ELBOWS + WRISTS, KNEES + ANKLES
OUT_OF_VIEW = (LEGS, LEGS, LEGS + HIPS, ANKLES)  # what a camera that is too near cuts off
CLOSE_UP_SHARES = (0.2, 0.4)  # with depth, and without
HEADLESS_SHARE = 0.1  # of those
HIGH_CAMERA_SHARE = 0.3
SCORED_SHARE = 0.3  # of the samples with depth
# Row j of TO_BONES gives the bone that ends in joint j. The head, shoulders and hips hang from the neck.
TO_BONES = np.eye(13, dtype=np.float32)
TO_BONES[ARMS + LEGS, [1, 2, 3, 4, 7, 8, 9, 10]] = -1
FROM_BONES = np.linalg.inv(TO_BONES)
EITHER_SIDE = (np.arange(13) + 1) // 2  # the same number for a left joint and its right one
# How much each bone differs between people, and between sensors, of which some give the hand for the wrist.
LENGTH_SPREAD = np.array([0.2, 0.12, 0.1, 0.14, 0.13, 0.1, 0.08])[EITHER_SIDE]
OFFSET_SPREAD_M = np.array([0.03, 0.01, 0.015, 0.015, 0.025, 0.02, 0.02])[EITHER_SIDE]
WITHOUT_DEPTH = {1: 0.2, 2: 0.3}  # the share of samples, by the number of people


def augment_view(
    batch: Array, keeps_view: Array, is_idle: Array, rng: Rng, without_depth: float = 0
) -> tuple[Array, Array]:
    """The batch, changed in place, and which of its samples no longer show legs. The flags are (N,) too."""
    count, people = len(batch), batch.shape[2]
    _retarget(batch, rng)
    measured = ~batch["no_depth"].any(axis=(1, 2))
    batch[measured] = _move_camera(batch[measured], keeps_view[measured], is_idle[measured], rng)
    flattened = measured & (rng.random(count) < (without_depth or WITHOUT_DEPTH[people]))
    legless = rng.random(count) < np.where(flattened, *CLOSE_UP_SHARES[::-1])
    for index in np.flatnonzero(legless):
        batch["joints"][index][..., OUT_OF_VIEW[rng.integers(len(OUT_OF_VIEW))], :] = np.nan
    batch["joints"][legless & (rng.random(count) < HEADLESS_SHARE), :, :, Joint.HEAD] = np.nan
    if flattened.any():
        batch[flattened] = _film_without_depth(batch[flattened], rng)
    tilted = measured & ~flattened & (rng.random(count) < 0.7)
    if tilted.any():  # nobody says how the camera is mounted
        tilts = Rotation.from_rotvec(rng.normal(0, (0.11, 0.11, 0), (tilted.sum(), 3))).as_matrix()
        points = points_of(batch)
        points[tilted] = _rotated(points[tilted], tilts)
    add_noise(batch, rng)
    _add_scores(batch, flattened | (measured & (rng.random(count) < SCORED_SHARE)), rng)
    for field in ("scores", "depths"):
        batch[field] *= ~np.isnan(batch["joints"][..., 0])
    batch["scores"] *= 1 - batch["hidden"][..., None]
    return batch, legless


def _retarget(batch: Array, rng: Rng) -> None:
    """Other builds, and other conventions of where a joint is. Less for a pair, whose hands must still meet."""
    count, ticks, people = batch.shape[:3]
    origin, spread = neck(batch)[..., None, :], 1 / people**0.5
    pose = batch["joints"] - origin
    unseen = np.isnan(pose)
    bones = TO_BONES @ np.where(unseen, np.float32(0), pose)
    stretch = rng.normal(size=(count, 1, people, 7))[..., EITHER_SIDE] * LENGTH_SPREAD * spread
    bones *= np.exp(stretch + rng.normal(0, 0.04, (count, 1, people, 1)))[..., None].astype(np.float32)
    # A symmetric part, as between sensors, and a part of each joint's own, as between people.
    shared = rng.normal(size=(count, 1, people, 7, 3))[..., EITHER_SIDE, :] * OFFSET_SPREAD_M[:, None] * spread
    pose = FROM_BONES @ bones + (shared + rng.normal(0, 0.01, shared.shape)).astype(np.float32)
    drift = rng.uniform(0, 0.015, (count, 1, 1, 1)) * wander(rng, ticks, (count, people, 13, 3), 0.7)
    sway = rng.uniform(0, 0.02, (count, 1, 1, 1)) * wander(rng, ticks, (count, people, 1, 3), 1.2)
    # Seen from the side, a body tracker misjudges how the shoulders and hips are turned.
    twist = rng.normal(0, 0.45, (count, 1, people, 1)) * (rng.random((count, 1, 1, 1)) < 0.3)
    twist = twist * (1 + 0.5 * wander(rng, ticks, (count, people, 1), 1.5).swapaxes(0, 1))
    for ends in (SHOULDERS, HIPS):
        middle = pose[..., ends, :].mean(axis=-2, keepdims=True)
        axes = np.stack([np.cos(twist), np.sin(twist)], axis=-1)
        pose[..., ends, :] = middle + in_axes(pose[..., ends, :] - middle, axes)
    batch["joints"] = np.where(unseen, np.nan, pose + origin + (drift + sway).swapaxes(0, 1))


def _move_camera(batch: Array, keeps_view: Array, is_idle: Array, rng: Rng) -> Array:
    """For sequences that begin along x. One person mostly faces the camera, and a pair mostly shows its side."""
    count, necks = len(batch), neck(batch)
    middle = necks.mean(axis=(1, 2))
    if batch.shape[2] == 1:
        chance = rng.random(count)
        bearing = np.where(chance < 0.72, rng.normal(np.pi * (chance < 0.12), 0.5), rng.uniform(-np.pi, np.pi, count))
    else:  # one behind the other, idle people look as close as in a hug
        end_on = rng.random(count) < np.where(is_idle, 0.4, 0.05)
        bearing = np.pi * (rng.integers(2, size=count) + 0.5 * ~end_on) + rng.normal(0, 0.45, count)
    x, y, _ = (batch["camera"][:, 0, 0] - middle).T
    bearing = np.where(keeps_view, np.arctan2(y, x) + rng.normal(0, 0.2, count), bearing)
    range_m = np.abs(necks - middle[:, None, None]).max(axis=(1, 2, 3)) * 1.2 + rng.uniform(1.1, 4.2, count)
    is_high = (rng.random(count) < HIGH_CAMERA_SHARE) & ~keeps_view
    slope = np.where(is_high, rng.uniform(0.3, 0.9, count), rng.uniform(-0.25, 0.35, count))
    offset = np.stack([np.cos(bearing), np.sin(bearing), slope], axis=1)
    batch["camera"] = (middle + range_m[:, None] * offset)[:, None, None]
    return batch


def _film_without_depth(batch: Array, rng: Rng) -> Array:
    """Project onto the camera, at a distance that is as wrong as the `body` stage's guess."""
    count, ticks, people = batch.shape[:3]
    camera = batch["camera"][:, 0, 0]
    x, y, z = (neck(batch).mean(axis=(1, 2)) - camera).T
    view = Rotation.from_euler("ZY", np.column_stack([np.arctan2(y, x), -np.arctan2(z, np.hypot(x, y))]))
    optical = unlevel(_rotated(batch["joints"] - camera[:, None, None, None], view.inv().as_matrix()))
    rays = optical / np.maximum(optical[..., 2:], 0.3)
    guess_m = distance_from_proportions(rays) ** 0.5 * neck(optical)[..., 2].clip(0.3) ** 0.5
    guess_m = uniform_filter1d(guess_m, 9, axis=1, mode="nearest") * np.exp(rng.normal(0, 0.08, (count, 1, people)))
    joints = level(rays * guess_m[..., None, None])
    # The pose network loses an arm behind the trunk, and any hand now and then.
    behind = optical[..., ARMS, 2] > neck(optical)[..., 2:] + 0.1
    spells = wander(rng, ticks, (count, people, 2), 1.0).swapaxes(0, 1)[..., [0, 1, 0, 1]] + np.array([0, 0, 0.4, 0.4])
    unseen = (spells + 1.2 * behind > 1.7) & (rng.random((count, 1, 1, 1)) < 0.5)
    joints[..., ARMS, :] = np.where(unseen[..., None], np.nan, joints[..., ARMS, :])
    # The image has a lower edge, so whoever comes near loses their legs, and then their hips and hands.
    edge = np.where(rng.random(count) < 0.4, rng.uniform(0.15, 0.45, count), np.inf)[:, None, None, None]
    joints[..., 3:, :] = np.where((rays[..., 3:, 1] > edge)[..., None], np.nan, joints[..., 3:, :])
    for limb in (ARMS, LEGS) if people == 2 else ():  # side on, a pose network mixes up left and right
        swapped = (wander(rng, ticks, (count, people), 0.5).swapaxes(0, 1) > 0.8) & (rng.random((count, 1, 1)) < 0.4)
        other_side = joints[..., [MIRRORED[joint] for joint in limb], :]
        joints[..., limb, :] = np.where(swapped[..., None, None], other_side, joints[..., limb, :])
    batch["joints"], batch["camera"], batch["no_depth"] = joints, 0, 1
    batch["depths"] = _guessed(optical[..., 2] - neck(optical)[..., 2:], rng)
    if people == 2:  # and it loses one of two who overlap
        across_m = np.abs(np.diff(neck(rays)[..., 0], axis=2))[..., 0] * guess_m.min(axis=2)
        lost = (across_m < 0.3) & (wander(rng, ticks, (count,), 0.4).T > -0.3) & (rng.random((count, 1)) < 0.6)
        last_seen = np.maximum.accumulate(np.where(lost, 0, np.arange(ticks)), axis=1)
        batch[:, :, 0] = batch[np.arange(count)[:, None], last_seen, 0]
        batch["hidden"][:, :, 0] = lost
    return batch


def _guessed(depths_m: Array, rng: Rng) -> Array:
    """(N, T, people, 13) depths as the lifter gives them: too shallow, unsteady, and now and then reversed."""
    count, ticks, people = depths_m.shape[:3]
    gains = rng.uniform(0.4, 1.1, (count, 1, people, 1)) + 0.3 * wander(rng, ticks, (count, people, 13), 1.5).swapaxes(
        0, 1
    )
    errors_m = rng.uniform(0.03, 0.12, (count, 1, 1, 1)) * wander(rng, ticks, (count, people, 13), 0.6).swapaxes(0, 1)
    return np.nan_to_num(depths_m * gains + errors_m)


def _add_scores(batch: Array, is_scored: Array, rng: Rng) -> None:
    """A body tracker gives none. A pose network does, and is further off where they are low."""
    poses = batch[is_scored]
    count, ticks, people = poses.shape
    changes = 0.15 * wander(rng, ticks, (count, people, 13), 0.8).swapaxes(0, 1)
    poses["scores"] = (rng.uniform(0.35, 0.85, (count, 1, people, 1)) + changes).clip(0.15, 0.95)
    doubts = np.maximum(0.45 - poses["scores"], 0)[..., None]
    poses["joints"] += 0.15 * doubts * wander(rng, ticks, (count, people, 13, 3), 0.2).swapaxes(0, 1)
    batch[is_scored] = poses


def add_noise(batch: Array, rng: Rng) -> None:
    count, ticks, people = batch.shape[:3]
    joints = batch["joints"]
    noise_m = rng.choice([0.002, 0.005, 0.012], count) * (1 + batch["no_depth"].any(axis=(1, 2)))
    joints += noise_m.astype(np.float32)[:, None, None, None, None] * rng.standard_normal(joints.shape, np.float32)
    for index in np.flatnonzero(rng.random(count) < 0.2):  # on a child, or side on, a body tracker guesses limbs badly
        spells = (
            np.maximum(wander(rng, ticks, (people, 13, 1), 1.5), 0) * np.where(TO_BONES.sum(axis=1), 0.4, 1)[:, None]
        )
        joints[index] += rng.uniform(0.02, 0.07) * spells * wander(rng, ticks, (people, 13, 3), 0.15)
    for index in np.repeat(np.arange(count), rng.choice([0, 0, 2, 8], count)):  # a joint jumps, or goes missing
        start, who, joint, span = rng.integers([0, 0, 3, 2], [ticks, people, 13, 15])
        joints[index, start : start + span // 4 + 1, who, joint] += rng.normal(0, 0.08, 3)
        if rng.random() < 0.25:
            joints[index, start : start + span, who, joint] = np.nan


def _rotated(points: Array, rotations: Array) -> Array:
    """(N, ..., 3) points, each sample's by its own (3, 3) rotation."""
    return (points.reshape(len(points), -1, 3) @ rotations.astype(np.float32).swapaxes(1, 2)).reshape(points.shape)
