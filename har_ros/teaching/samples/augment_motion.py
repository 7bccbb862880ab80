"""Perform an example of poses anew: at another pace and size, drawn out, or with the other hand."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from har_ros.features.geometry import mirrored, neck, unit
from har_ros.features.poses import points_of
from har_ros.features.sequences import at_ticks
from har_ros.labels import Label
from har_ros.skeleton import ELBOWS, SHOULDERS, WRISTS, Array, length
from har_ros.sources.skeletons import PERSON
from har_ros.teaching.example import Example
from har_ros.teaching.samples.augment_view import ARMS
from har_ros.teaching.samples.timing import retimed
from har_ros.teaching.synthesis.motions import Rng

REAIMED_SHARE = 0.5


def augment_motion(example: Example, labels: Mapping[str, Label], rng: Rng, may_mirror: bool) -> Example:
    sequence = example.sequence

    def peak_of(ticks: Array) -> int:
        """For one person, where the hands are furthest from where they end."""
        if example.source != PERSON:
            return ticks[len(ticks) // 2]
        hands = sequence["joints"][:, 0, WRISTS] - neck(sequence)
        return ticks[np.nan_to_num(length(hands[ticks] - hands[-1])).max(axis=1).argmax()]

    def stays(early: int, late: int) -> bool:
        return not length(np.diff(neck(sequence[[early, late]]), axis=0)).max() > 0.15

    ticks, _ = retimed(example, labels, rng, points_of(sequence), peak_of, stays)
    frame_labels = example.frame_labels[np.rint(ticks).astype(int)]
    poses, annotation = at_ticks(example.sequence, ticks), example.annotation
    arms = poses["joints"][..., ARMS, :] - neck(poses)[..., None, :]
    distortion = rng.normal(0, 0.06 if example.source == PERSON else 0.03, (3, 3)) * (1 + np.eye(3) / 2)
    change = (arms - arms[0]) @ distortion.astype(np.float32)
    poses["joints"][..., ARMS, :] += np.where(np.isnan(change), 0, change)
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
        joints, shoulder = [ELBOWS[side], WRISTS[side]], poses["joints"][:, 0, [SHOULDERS[side]]]
        arm = poses["joints"][:, 0, joints] - shoulder
        lifted = np.nan_to_num(1 + unit(arm[:, 1])[:, 2]).clip(0, 0.7) / 0.7
        turns = Rotation.from_rotvec(lifted[:, None] * rng.normal(0, (0.12, 0.1, 0.22))).as_matrix()
        poses["joints"][:, 0, joints] = shoulder + arm @ turns
