"""Skeleton features, in frames centred on the person or the pair, so that the viewpoint drops out.

Inputs are (N, T, people) poses, and outputs are (N, T, features). A feature looks back
`LOOK_BACK_TICKS` at most, and is NaN where it needs a joint that was not seen. Stored models rely on what each of
these functions computes, so a different feature needs a new function.
"""

import numpy as np

from har_ros.features.geometry import GROUND, facing, in_axes, lifted, neck, same_distance, unit
from har_ros.features.sequences import TICK_HZ
from har_ros.skeleton import (
    ANKLES,
    BONE_LENGTHS_M,
    ELBOWS,
    HIPS,
    KNEES,
    WRISTS,
    Array,
    Joint,
    bone_lengths,
    centre,
    length,
)

LOOK_BACK_TICKS = 5
MAX_SPEED_M_S = 6.0


def person_features(windows: Array) -> Array:
    """Of the first person."""
    poses = windows[:, :, 0]
    joints, no_depth, origin = poses["joints"], poses["no_depth"] > 0.5, neck(poses)
    # Without depth there is no telling which way a body faces, so it is described as the camera sees it.
    toward_camera = unit((poses["camera"] - origin) * GROUND)
    forward = _steady_facing(joints)
    forward = np.where(no_depth[..., None] | ~forward.any(axis=-1, keepdims=True), toward_camera, forward)
    scale = np.stack([~no_depth, np.ones_like(no_depth), np.ones_like(no_depth)], axis=-1) / _size(joints, no_depth)

    pose = in_axes(joints - origin[..., None, :], forward[..., None, :]) * scale[..., None, :]
    travel = in_axes(_rate(origin), forward) * scale
    limbs = _rate(pose[..., ELBOWS + WRISTS + KNEES + ANKLES, :])
    shoulders, elbows, wrists, hips, knees, ankles = (pose[..., n : n + 2, :] for n in range(1, 13, 2))
    parts = [
        pose,
        limbs,
        length(limbs),
        unit(wrists - elbows),
        unit(knees - hips),
        length(wrists - shoulders),
        length(wrists - pose[..., [Joint.HEAD], :]),
        length(ankles - hips),
        wrists[..., 0, :] - wrists[..., 1, :],
        length(wrists[..., 0, :] - wrists[..., 1, :]),
        length(ankles[..., 0, :] - ankles[..., 1, :]),
        travel,
        length(travel[..., :2]),
        in_axes(_rate(forward), forward)[..., 1] * ~no_depth,
        *_what_is_known(poses),
    ]
    # Directions differ less between labs than positions do.
    arms, camera = unit(wrists - shoulders), in_axes(toward_camera, forward)
    parts += [unit(elbows - shoulders), unit(ankles - knees), unit(centre(pose, HIPS)), arms]
    parts += [(unit(elbows - shoulders) * unit(wrists - elbows)).sum(axis=-1), _rate(unit(wrists - elbows))]
    parts += [camera[..., :2], (arms * camera[..., None, :]).sum(axis=-1)]
    # How far each hand is held out to the camera, however the shoulders were judged; and a guessed range's rate.
    parts += [
        in_axes(wrists, camera[..., None, :])[..., :2],
        _rate(length(origin - poses["camera"])) * no_depth,
    ]
    return joined(parts)


def pair_features(windows: Array) -> Array:
    no_depth = windows["no_depth"].max(axis=2) > 0.5
    first, second = same_distance(windows[:, :, 0], windows[:, :, 1])
    necks = [neck(first), neck(second)]
    size = (_size(first, no_depth) + _size(second, no_depth)) / 2
    between = (necks[1] - necks[0]) / size
    axis = unit(_smooth(between * GROUND))
    distance = length(between * GROUND)
    parts = [distance, _rate(distance), between[..., 2], no_depth]
    for side, (own, other) in enumerate([(first, second), (second, first)]):
        poses, toward = windows[:, :, side], axis * (1 - 2 * side)
        sight = unit((neck(poses) - poses["camera"]) * GROUND) * no_depth[..., None]
        travel = _rate(neck(poses))
        travel = in_axes(travel - sight * (travel * sight).sum(axis=-1, keepdims=True), toward) / size
        pose = in_axes(own - necks[side][..., None, :], toward[..., None, :]) / size[..., None]
        hips = centre(other, HIPS)[..., None, :]
        targets = np.concatenate([other[..., [Joint.HEAD, *WRISTS], :], necks[1 - side][..., None, :], hips], axis=-2)
        hands = length(own[..., WRISTS, None, :] - targets[..., None, :, :]) / size[..., None]
        limbs = _rate(pose[..., WRISTS + ANKLES, :])
        parts += [pose, limbs, length(limbs), travel, np.minimum(hands, 1.2), hands.min(axis=-2).clip(max=1.2)]
        parts += [np.minimum(length(own[..., ANKLES, :] - hips) / size, 1.5), np.sort(pose[..., WRISTS, :], axis=-2)]
        parts += [in_axes(_steady_facing(own), toward)[..., :2] * ~no_depth[..., None], *_what_is_known(poses)]
    return joined(parts)


def guess_features(windows: Array) -> Array:
    """Of each person: their limbs' scores and, without depth, the guessed depths and the facing that they imply."""
    facings = _steady_facing(lifted(windows)) * windows["no_depth"][..., None]
    ways = [windows["camera"] - neck(windows)]
    ways += [neck(windows)[:, :, ::-1] - neck(windows)] if windows.shape[2] == 2 else []
    turns = [in_axes(facings, unit(way * GROUND))[..., :2] for way in ways]
    limbs = ELBOWS + WRISTS + KNEES + ANKLES
    return joined([windows["scores"][..., limbs], windows["depths"][..., limbs], *turns])


def centred_joints(windows: Array) -> Array:
    """(N, T, people x 13, 3), for methods that learn from raw joints.

    Each window is centred on its people, turned to their mean facing or the line between them, and scaled
    to body size. A joint that was not seen is put at its neck.
    """
    is_pair = windows.shape[2] == 2
    joints = np.stack(same_distance(windows[:, :, 0], windows[:, :, 1]), axis=2) if is_pair else windows["joints"]
    necks = neck(joints)
    forward = (necks[:, :, 1] - necks[:, :, 0]) * GROUND if is_pair else _steady_facing(joints[:, :, 0])
    size = _size(joints[:, :, 0], windows[:, :, 0]["no_depth"] > 0.5).mean(axis=1)
    joints = np.where(np.isnan(joints), necks[..., None, :], joints) - necks.mean(axis=(1, 2))[:, None, None, None]
    turned = in_axes(joints, unit(forward.mean(axis=1))[:, None, None, None]) / size[:, None, None, None]
    return turned.reshape(*windows.shape[:2], -1, 3).astype(np.float32)


def joined(parts: list[Array]) -> Array:
    """(N, T, ...) arrays side by side, as (N, T, features)."""
    return np.concatenate([part.reshape(*part.shape[:2], -1) for part in parts], axis=-1, dtype=np.float32)


def _steady_facing(joints: Array) -> Array:
    return unit(_smooth(facing(joints)))


def _size(joints: Array, no_depth: Array) -> Array:
    """(N, T, 1) body size, as a share of an average adult's. Bodies without depth were already made average."""
    bones_m = bone_lengths(joints)
    expected_m = (~np.isnan(bones_m) * BONE_LENGTHS_M.astype(np.float32)).sum(axis=-1)
    return _smooth(np.where(no_depth, 1, (np.nansum(bones_m, axis=-1) + 0.1) / (expected_m + 0.1))[..., None])


def _what_is_known(poses: Array) -> list[Array]:
    return [
        np.isnan(poses["joints"][..., [*WRISTS, HIPS[0], KNEES[0], *ANKLES], 0]),
        poses["no_depth"],
        poses["hidden"],
    ]


def _earlier(values: Array) -> Array:
    return np.concatenate([values[:, :1], values[:, :-1]], axis=1)


def _rate(values: Array) -> Array:
    return np.minimum(np.maximum((values - _earlier(values)) * TICK_HZ, -MAX_SPEED_M_S), MAX_SPEED_M_S)


def _smooth(values: Array) -> Array:
    earlier = _earlier(values)
    return (values + earlier + _earlier(earlier)) / 3
