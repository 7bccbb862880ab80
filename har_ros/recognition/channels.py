"""Geometry for each tick, in frames centred on the person or the pair, so that the viewpoint drops out.

Inputs are (N, T, people, 15, 3) motion rows or (N, T, 5, 6) IMU samples; outputs are (N, T, channels).
A channel looks back `LOOK_BACK_TICKS` at most, and is NaN where it needs a joint that was not seen.
"""

import numpy as np
from scipy.constants import g

from har_ros.recognition.motion import EYE, FLAT, HIDDEN, JOINTS, TICK_HZ
from har_ros.skeleton import (
    ANKLES,
    BONE_LENGTHS_M,
    ELBOWS,
    HIPS,
    KNEES,
    SHOULDERS,
    WRISTS,
    Array,
    Joint,
    bone_lengths,
    centre,
    length,
)

PERSON, PAIR = "person", "pair"
LOOK_BACK_TICKS = 3
GROUND = np.array([1, 1, 0], np.float32)
SIZE_DOUBT = 0.2  # people differ in size by about this much, and so do distances guessed from size
MAX_SPEED_M_S = 6.0
TREMOR_M_S2, TREMOR_RAD_S = 0.06, 0.02


def channels_of(source: str, windows: Array) -> Array:
    """`source` is PERSON, PAIR or a wearable's placement."""
    describe = {PERSON: person_channels, PAIR: pair_channels}.get(source, wearable_channels)
    parts = describe(windows)
    return np.concatenate([part.reshape(*windows.shape[:2], -1) for part in parts], axis=-1, dtype=np.float32)


def person_channels(windows: Array) -> list[Array]:
    rows = windows[:, :, 0]
    joints, flat = rows[JOINTS], rows[FLAT] > 0.5
    neck = centre(joints, SHOULDERS)
    # Without depth there is no telling which way a body faces, so it is described as the camera sees it.
    toward_camera = unit((rows[EYE] - neck) * GROUND)
    facing = _facing(joints)
    forward = np.where(flat[..., None] | ~facing.any(axis=-1, keepdims=True), toward_camera, facing)
    measured = np.stack([~flat, np.ones_like(flat), np.ones_like(flat)], axis=-1)
    size = _size(joints, flat)[..., None]

    pose = _turned(joints - neck[..., None, :], forward[..., None, :]) * (measured / size)[..., None, :]
    travel = _turned(_rate(neck), forward) * measured / size
    limbs = _rate(pose[..., ELBOWS + WRISTS + KNEES + ANKLES, :])
    wrists, ankles = pose[..., WRISTS, :], pose[..., ANKLES, :]
    return [
        pose,
        limbs,
        length(limbs),
        unit(wrists - pose[..., ELBOWS, :]),
        unit(pose[..., KNEES, :] - pose[..., HIPS, :]),
        length(wrists - pose[..., SHOULDERS, :]),
        length(wrists - pose[..., [Joint.HEAD], :]),
        length(ankles - pose[..., HIPS, :]),
        wrists[..., 0, :] - wrists[..., 1, :],
        length(wrists[..., 0, :] - wrists[..., 1, :]),
        length(ankles[..., 0, :] - ankles[..., 1, :]),
        travel,
        length(travel[..., :2]),
        _turned(_rate(forward), forward)[..., 1] * ~flat,
        *_what_is_known(rows),
    ]


def pair_channels(windows: Array) -> list[Array]:
    flat = windows[FLAT].max(axis=2) > 0.5
    first, second = same_distance(windows[:, :, 0], windows[:, :, 1])
    necks = [centre(joints, SHOULDERS) for joints in (first, second)]
    size = (_size(first, flat) + _size(second, flat))[..., None] / 2
    between = (necks[1] - necks[0]) / size
    axis = unit(_smooth(between * GROUND))
    distance = length(between * GROUND)
    parts = [distance, _rate(distance), between[..., 2], flat]
    for side, (own, other) in enumerate([(first, second), (second, first)]):
        rows, toward = windows[:, :, side], axis * (1 - 2 * side)
        neck = centre(rows[JOINTS], SHOULDERS)
        sight = unit((neck - rows[EYE]) * GROUND) * flat[..., None]
        travel = _rate(neck)
        travel = _turned(travel - sight * (travel * sight).sum(axis=-1, keepdims=True), toward) / size
        pose = _turned(own - necks[side][..., None, :], toward[..., None, :]) / size[..., None]
        hips = centre(other, HIPS)[..., None, :]
        targets = np.concatenate([other[..., [Joint.HEAD, *WRISTS], :], necks[1 - side][..., None, :], hips], axis=-2)
        hands = length(own[..., WRISTS, None, :] - targets[..., None, :, :]) / size[..., None]
        limbs = _rate(pose[..., WRISTS + ANKLES, :])
        parts += [pose, limbs, length(limbs), travel, np.minimum(hands, 1.2), hands.min(axis=-2).clip(max=1.2)]
        parts += [np.minimum(length(own[..., ANKLES, :] - hips) / size, 1.5), np.sort(pose[..., WRISTS, :], axis=-2)]
        parts += [_turned(_facing(own), toward)[..., :2] * ~flat[..., None], *_what_is_known(rows)]
    return parts


def wearable_channels(windows: Array) -> list[Array]:
    samples = scaled_samples(windows)
    push, turn = samples[..., :3], samples[..., 3:]
    return [
        samples.mean(axis=2),
        samples.std(axis=2),
        samples[:, :, 3:].mean(axis=2) - samples[:, :, :2].mean(axis=2),
        length(push).mean(axis=2),
        length(turn).mean(axis=2),
        (push * turn).sum(axis=-1).mean(axis=2),
    ]


def scaled_samples(samples: Array) -> Array:
    """(..., 6) readings of about unit size, compressed so that one hard swing does not drown the rest."""
    return np.arcsinh(samples / np.array([g, g, g, 3, 3, 3], np.float32))


def window_samples(windows: Array) -> Array:
    """(N, T, 5, 6) to (N, T x 5, 14), for methods that learn from raw readings.

    Beside the readings come their fine detail, since sitting and standing differ mostly in how the body
    trembles, and their parts along gravity, which do not depend on how the wearable is turned.
    """
    samples = windows.reshape(len(windows), -1, 6)
    gravity = samples[..., :3].mean(axis=1, keepdims=True)
    push, turn = samples[..., :3] - gravity, samples[..., 3:]
    upward = [(one * unit(gravity)).sum(axis=-1, keepdims=True) for one in (push / 2, turn / 0.7)]
    fine = np.concatenate([push / TREMOR_M_S2, turn / TREMOR_RAD_S], axis=-1)
    parts = [scaled_samples(samples), np.arcsinh(fine) / 2, *np.arcsinh(upward)]
    return np.concatenate(parts, axis=-1, dtype=np.float32)


def window_joints(windows: Array) -> Array:
    """(N, T, people, 15, 3) to (N, T, people x 13, 3), for methods that learn from raw joints.

    Each window is centred on its people, turned to their mean facing or the line between them, and scaled
    to body size. A joint that was not seen is put at its neck.
    """
    is_pair = windows.shape[2] == 2
    joints = np.stack(same_distance(windows[:, :, 0], windows[:, :, 1]), axis=2) if is_pair else windows[JOINTS]
    necks = centre(joints, SHOULDERS)
    forward = (necks[:, :, 1] - necks[:, :, 0]) * GROUND if is_pair else _facing(joints[:, :, 0])
    size = _size(joints[:, :, 0], windows[:, :, 0][FLAT] > 0.5).mean(axis=1)
    joints = np.where(np.isnan(joints), necks[..., None, :], joints) - necks.mean(axis=(1, 2))[:, None, None, None]
    turned = _turned(joints, unit(forward.mean(axis=1))[:, None, None, None]) / size[:, None, None, None, None]
    return turned.reshape(*windows.shape[:2], -1, 3).astype(np.float32)


def same_distance(first: Array, second: Array) -> tuple[Array, Array]:
    """Two people's joints, with guessed distances evened out as far as a difference in size would explain."""
    ranges = [length(centre(rows[JOINTS], SHOULDERS) - rows[EYE]) for rows in (first, second)]
    excess = np.clip(np.log(ranges[0] / ranges[1]), -SIZE_DOUBT, SIZE_DOUBT)
    guessed = np.maximum(first[FLAT] + second[FLAT], 1)

    def moved(rows: Array, by: Array) -> Array:
        eye = rows[EYE][..., None, :]
        return eye + (rows[JOINTS] - eye) * np.exp(by * rows[FLAT] / guessed)[..., None, None]

    return moved(first, -excess), moved(second, excess)


def unit(vectors: Array) -> Array:
    return vectors / np.maximum(length(vectors), 1e-6)[..., None]


def _facing(joints: Array) -> Array:
    """The level direction that the trunk faces; zero where that is unknown."""
    leftward = np.nan_to_num(joints[..., [1, 7], :] - joints[..., [2, 8], :]).sum(axis=-2)
    return unit(_smooth(leftward)[..., [1, 0, 2]] * np.array([1, -1, 0], np.float32))


def _size(joints: Array, flat: Array) -> Array:
    """Body size, as a share of an average adult's. Flat bodies were already made average."""
    bones_m = bone_lengths(joints)
    expected_m = (~np.isnan(bones_m) * BONE_LENGTHS_M.astype(np.float32)).sum(axis=-1)
    return _smooth(np.where(flat, 1, (np.nansum(bones_m, axis=-1) + 0.1) / (expected_m + 0.1))[..., None])[..., 0]


def _what_is_known(rows: Array) -> list[Array]:
    return [np.isnan(rows[..., [*WRISTS, HIPS[0], KNEES[0], *ANKLES], 0]), rows[FLAT], rows[HIDDEN]]


def _turned(vectors: Array, forward: Array) -> Array:
    """`vectors` in axes whose x is the level unit vector `forward`."""
    x, y, cos, sin = vectors[..., 0], vectors[..., 1], forward[..., 0], forward[..., 1]
    return np.stack([x * cos + y * sin, y * cos - x * sin, vectors[..., 2]], axis=-1)


def _earlier(values: Array) -> Array:
    return np.concatenate([values[:, :1], values[:, :-1]], axis=1)


def _rate(values: Array) -> Array:
    return np.clip((values - _earlier(values)) * TICK_HZ, -MAX_SPEED_M_S, MAX_SPEED_M_S)


def _smooth(values: Array) -> Array:
    earlier = _earlier(values)
    return (values + earlier + _earlier(earlier)) / 3
