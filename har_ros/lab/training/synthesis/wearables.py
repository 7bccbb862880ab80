"""Simulate what a wearable would have felt, from a skeleton that shows the limb."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.constants import g
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from har_ros.features.geometry import mirrored, neck, unit
from har_ros.features.sequences import SAMPLES_PER_TICK
from har_ros.labels import LABELS
from har_ros.observations import IDLE, IMU_RATE_HZ, UNKNOWN
from har_ros.skeleton import HIPS, SHOULDERS, WRISTS, Array, Joint, length
from har_ros.sources.skeletons import PERSON
from har_ros.sources.wearables import part_of
from har_ros.teaching.annotation import idle
from har_ros.teaching.example import Example
from har_ros.teaching.synthesis.motions import Rng, wander

DATASET = "simulated"
MAX_EXAMPLES = 40  # of each label from each data set
# For each part, on the right: the two ends of what it turns with, and how far along that it sits.
BONES = {
    "wrist": ([Joint.RIGHT_ELBOW], [Joint.RIGHT_WRIST], 0.9),
    "thigh": ([Joint.RIGHT_HIP], [Joint.RIGHT_KNEE], 0.4),
    "ankle": ([Joint.RIGHT_KNEE], [Joint.RIGHT_ANKLE], 0.9),
    "waist": (SHOULDERS, HIPS, 1.0),
    "chest": (SHOULDERS, HIPS, 0.3),
}
UNSEEN_BY = {"ankle": ("sit_down", "stand_up", "bend"), "wrist": ("sit_down", "stand_up", "bend")}
# A pelvis does not tilt as the trunk does: it leans less, and rolls back on a seat.
PELVIS_THIGH_SHARES = (0.0, 0.35)


def simulated(placement: str, examples: list[Example], rng: Rng) -> Iterator[Example]:
    """From the examples of the default labels, and of idling. Skeletons at 10 Hz lack every jolt and tremor."""
    part, counts = part_of(placement), Counter[tuple[str, str]]()
    people = [one for one in examples if one.source == PERSON]
    for example in (people[index] for index in rng.permutation(len(people))):
        if len(example.sequence) < 8 or example.sequence["no_depth"].any():
            continue
        label = LABELS.get(example.label)
        if np.isnan(example.sequence["joints"]).any() or not (label.on_by_default if label else example.label == IDLE):
            continue
        counts[example.dataset, example.label] += 1
        if counts[example.dataset, example.label] > MAX_EXAMPLES:
            continue
        poses = example.sequence
        left_m, right_m = length(np.ptp(poses["joints"][:, 0, WRISTS] - neck(poses), axis=0))
        samples = felt(mirrored(poses) if left_m > right_m else poses, part, rng)
        if label and ((label.needs == "hands" and part != "wrist") or example.label in UNSEEN_BY.get(part, ())):
            example = Example.throughout(placement, samples, idle(UNKNOWN, *example.annotation.also, example.label))
        yield replace(example, source=placement, sequence=samples, dataset=DATASET)


def felt(poses: Array, part: str, rng: Rng) -> Array:
    """(T, 1) poses to (T, 5, 6) samples."""
    smooth = gaussian_filter1d(poses[:, 0]["joints"].astype(float), 0.8, axis=0, mode="nearest")
    joints = CubicSpline(np.arange(len(smooth)), smooth)(
        np.arange(len(smooth) * SAMPLES_PER_TICK).clip(0, (len(smooth) - 1) * SAMPLES_PER_TICK) / SAMPLES_PER_TICK
    )
    first, second, along = BONES[part]
    start, end = joints[:, first].mean(axis=1), joints[:, second].mean(axis=1)
    axis = unit(end - start)
    if part == "waist":
        axis = unit(
            axis + rng.uniform(*PELVIS_THIGH_SHARES) * unit(joints[:, Joint.RIGHT_KNEE] - joints[:, Joint.RIGHT_HIP])
        )
    # How the limb twists is not in a skeleton. It is carried along without twist, and then given some.
    steps = Rotation.from_rotvec(np.cross(axis[:-1], axis[1:])).as_matrix()
    turns = [np.eye(3)]
    for step in steps:
        turns.append(step @ turns[-1])
    twist_rad = (
        rng.uniform(0, 0.3) * wander(rng, len(axis), (), 8.0) + (part == "wrist") * rng.normal(0, 0.6) * axis[:, 2]
    )
    turned = Rotation.from_rotvec(axis * twist_rad[:, None]) * Rotation.from_matrix(turns)
    position = start + along * (end - start)
    acceleration = np.pad(np.diff(position, 2, axis=0), ((1, 1), (0, 0)), "edge") * IMU_RATE_HZ**2
    acceleration[-SAMPLES_PER_TICK - 1 :] = 0  # the last pose is held
    spin = np.pad((turned[:-1].inv() * turned[1:]).as_rotvec() * IMU_RATE_HZ, ((1, 0), (0, 0)), "edge")
    samples = np.hstack([turned.inv().apply(acceleration + (0, 0, g)), spin])
    return samples.reshape(-1, SAMPLES_PER_TICK, 6).astype(np.float32)
