"""Each class's average motion. The model keeps these for the demo."""

from collections import defaultdict

import numpy as np
from scipy.spatial.distance import cdist

from har_ros.features.geometry import mirrored, neck, placed
from har_ros.features.sequences import CAMERA_POSITION, JOINTS, PAIR, PERSON
from har_ros.lab.datasets import sbu, utd_mhad
from har_ros.lab.datasets.tracked import TrackedClip
from har_ros.labels import LABELS
from har_ros.recognition.actors import actor_of
from har_ros.skeleton import ANKLES, WRISTS, Array, length


def class_averages(clips: list[TrackedClip]) -> dict[str, Array]:
    """By "source/label": poses that start at the origin and point along x, and IMU samples that go with them."""
    groups: dict[str, list[dict[str, Array]]] = defaultdict(list)
    for tracked in clips:
        if tracked.clip.dataset == sbu.NAME and (pair := tracked.main(2)):
            groups[tracked.clip.label].append({PAIR: _actor_first(tracked.clip.label, pair.sequence)})
        elif tracked.clip.dataset == utd_mhad.NAME and (person := tracked.main(1)):
            poses = placed(person.sequence)
            wearables = {
                name: wearable.sequence[np.minimum(range(len(poses)), len(wearable.sequence) - 1)]
                for name, wearable in tracked.wearables.items()
            }
            groups[tracked.clip.label].append({PERSON: poses, **wearables})

    averages = {}
    for label, examples in groups.items():
        for source, average in _warped_mean(examples).items():
            if source in (PERSON, PAIR):
                average[CAMERA_POSITION] = (0, -3, 0)
            averages[f"{source}/{label}"] = average.astype(np.float32)
    return averages


def _actor_first(label: str, poses: Array) -> Array:
    """With the actor first and using their right side, so that the examples can be averaged."""
    poses = placed(poses[:, ::-1] if actor_of(LABELS[label], poses) else poses)
    left, right = np.ptp(poses[:, 0, ANKLES if LABELS[label].actor == "legs" else WRISTS, 2], axis=0)
    return mirrored(poses) if left > right else poses


def _warped_mean(examples: list[dict[str, Array]]) -> dict[str, Array]:
    """A plain mean would cancel a wave's to and fro, so each example is first warped onto a typical one."""
    shapes = [_shape(next(iter(example.values()))) for example in examples]
    sketches = np.array([shape[np.linspace(0, len(shape) - 1, 12).astype(int)].ravel() for shape in shapes])
    typical = shapes[cdist(sketches, sketches).sum(axis=1).argmin()]
    paths = [_warp(typical, shape) for shape in shapes]
    return {
        source: np.nanmean([example[source][path] for example, path in zip(examples, paths, strict=True)], axis=0)
        for source in examples[0]
    }


def _shape(poses: Array) -> Array:
    pose = np.nan_to_num(poses[JOINTS] - neck(poses)[..., None, :]).reshape(len(poses), -1)
    return np.hstack([pose, 3 * np.gradient(pose, axis=0)])


def _warp(target: Array, shape: Array) -> Array:
    """For each tick of `target`, the tick of `shape` that dynamic time warping gives it."""
    costs = length(target[:, None] - shape)
    costs[0] += 0.3 * np.arange(len(shape))
    steps = np.zeros(costs.shape, int)
    for tick in range(1, len(target)):
        options = np.array(
            [np.pad(costs[tick - 1], (step, 0), constant_values=np.inf)[: len(shape)] for step in range(4)]
        )
        options += np.array([[0.2], [0], [0.1], [0.3]])  # an even pace is best
        steps[tick] = options.argmin(axis=0)
        costs[tick] += options.min(axis=0)
    path = [int((costs[-1] - 0.3 * np.arange(len(shape))).argmin())]
    for tick in range(len(target) - 1, 0, -1):
        path.append(path[-1] - steps[tick, path[-1]])
    return np.array(path[::-1])
