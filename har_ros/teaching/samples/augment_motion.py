"""Perform an example anew: at another pace and size, drawn out, or with the other hand."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from har_ros.features.geometry import mirrored, neck, unit
from har_ros.features.sequences import PERSON, SKELETON_SOURCES, at_ticks
from har_ros.labels import Label
from har_ros.skeleton import ELBOWS, SHOULDERS, WRISTS, Array, length
from har_ros.teaching.example import Example
from har_ros.teaching.samples.augment_imu import replayed
from har_ros.teaching.samples.augment_view import ARMS
from har_ros.teaching.synthesis.motions import Rng, wander

REAIMED_SHARE = 0.5


def augment_motion(example: Example, labels: Mapping[str, Label], rng: Rng, may_mirror: bool) -> Example:
    speed = float(np.exp(rng.normal(0.04, 0.22)))
    ticks = _timing(example, labels[example.label].duration if example.label in labels else "brief", speed, rng)
    frame_labels = example.frame_labels[np.rint(ticks).astype(int)]
    if example.source not in SKELETON_SOURCES:
        return replace(example, sequence=replayed(example.sequence, ticks, speed, rng), frame_labels=frame_labels)

    poses, annotation = at_ticks(example.sequence, ticks), example.annotation
    arms = poses[..., ARMS, :] - neck(poses)[..., None, :]
    distortion = rng.normal(0, 0.06 if example.source == PERSON else 0.03, (3, 3)) * (1 + np.eye(3) / 2)
    change = (arms - arms[0]) @ distortion.astype(np.float32)
    poses[..., ARMS, :] += np.where(np.isnan(change), 0, change)
    if example.source == PERSON and rng.random() < REAIMED_SHARE:
        _reaim(poses, rng)
    if may_mirror and rng.random() < 0.5:
        poses = mirrored(poses)
        opposite = tuple(labels[name].mirror or name if name in labels else name for name in annotation.labels)
        if opposite != annotation.labels:
            annotation = replace(annotation, labels=opposite, own_class=("", ""))
            frame_labels = np.where(frame_labels == example.annotation, np.array(annotation), frame_labels)
    poses = poses[:, ::-1] if rng.random() < 0.5 else poses
    return replace(example, sequence=poses, annotation=annotation, frame_labels=frame_labels)


def _reaim(poses: Array, rng: Rng) -> None:
    """Turn each arm a little about its shoulder, the more the further it is lifted. In place."""
    for side in (0, 1):
        joints, shoulder = [ELBOWS[side], WRISTS[side]], poses[:, 0, [SHOULDERS[side]]]
        arm = poses[:, 0, joints] - shoulder
        lifted = np.nan_to_num(1 + unit(arm[:, 1])[:, 2]).clip(0, 0.7) / 0.7
        turns = Rotation.from_rotvec(lifted[:, None] * rng.normal(0, (0.12, 0.1, 0.22))).as_matrix()
        poses[:, 0, joints] = shoulder + arm @ turns


def _timing(example: Example, duration: str, speed: float, rng: Rng) -> Array:
    """The fractional ticks at which to read it."""
    sequence, last = example.sequence, len(example.sequence) - 1
    count = max(round(len(sequence) / speed), 2)
    unevenness = 0.8 * wander(rng, count, (), 1.0) * np.sin(np.linspace(0, np.pi, count))
    ticks = np.clip(np.linspace(0, last, count) + unevenness, 0, last)
    if duration == "brief" or not example.is_whole or rng.random() > 0.35:
        return ticks
    own = np.flatnonzero(example.frame_labels == example.annotation)
    middle = own[len(own) * 3 // 10 : len(own) * 3 // 4]
    if len(middle) < 5:
        return ticks
    if duration == "held":  # pause where the hands are furthest from where they end
        moment = middle[len(middle) // 2]
        if example.source == PERSON:
            hands = sequence[:, 0, WRISTS] - neck(sequence)
            moment = middle[np.nan_to_num(length(hands[middle] - hands[-1])).max(axis=1).argmax()]
        pause = moment + rng.uniform(0, 0.7) * wander(rng, int(rng.integers(5, 30)), (), 0.6)
        return np.concatenate([ticks[ticks < moment], pause.clip(0, last), ticks[ticks >= moment]])
    # Go back to the most similar earlier moment, as often as wanted.
    state = np.nan_to_num(sequence.reshape(len(sequence), -1))
    state = np.hstack([state[middle], state[middle - 1]])
    gaps = length(state[:, None] - state) + 1e3 * (middle[:, None] - middle < len(middle) // 2)
    late, early = middle[list(np.unravel_index(gaps.argmin(), gaps.shape))]
    if example.source in SKELETON_SOURCES and length(np.diff(neck(sequence[[early, late]]), axis=0)).max() > 0.15:
        return ticks
    loop = np.tile(np.arange(early, late, speed), int(rng.uniform(10, 50) / (late - early)) + 1)
    return np.concatenate([ticks[ticks < late], loop, ticks[ticks >= early]])
