"""Each class's average motion. The model keeps these for the demo."""

from collections import defaultdict

import numpy as np
from scipy.spatial.distance import cdist

from har_ros.features.geometry import mirrored, neck, placed
from har_ros.features.poses import POSE, from_numbers, numbers_of
from har_ros.lab.datasets import sbu, utd_mhad
from har_ros.lab.datasets.tracked import TrackedClip
from har_ros.lab.training.synthesis.ragdoll import falls
from har_ros.labels import FALL, LABELS
from har_ros.models.model import MADE_UP
from har_ros.recognition.actors import actor_of
from har_ros.skeleton import ANKLES, WRISTS, Array, Joint, length
from har_ros.sources.skeletons import PAIR, PERSON
from har_ros.teaching.synthesis.gestures import Gesture, gesture
from har_ros.teaching.synthesis.motions import POSE_AT_EASE

OFFER = Gesture((-0.2, -0.2), (-0.5, -0.5), (0.9, 0.9), (2.2, 2.2))
LYING_TICKS = 22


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
                average["camera"] = (0, -3, 0)
            averages[f"{source}/{label}"] = average
    return averages | _made_up()


def _made_up() -> dict[str, Array]:
    """No data set has enough of these, done alike, to average."""
    toppled = falls(np.full(12, POSE_AT_EASE), np.random.default_rng(0))
    from_standing = (one for one in toppled if (one[:2, 0] == POSE_AT_EASE).all())
    fall = next(one for one in from_standing if abs(one["joints"][-1, 0, Joint.HEAD, 1]) > 0.9)  # sideways
    return {
        f"{MADE_UP}/offer": gesture(POSE_AT_EASE, OFFER, np.random.default_rng(0)),
        f"{MADE_UP}/{FALL}": np.concatenate([fall, fall[[-1] * LYING_TICKS]]),
    }


def _actor_first(label: str, poses: Array) -> Array:
    """With the actor first and using their right side, so that the examples can be averaged."""
    poses = placed(poses[:, ::-1] if actor_of(LABELS[label], poses) else poses)
    left, right = np.ptp(poses["joints"][:, 0, ANKLES if LABELS[label].actor == "legs" else WRISTS, 2], axis=0)
    return mirrored(poses) if left > right else poses


def _warped_mean(examples: list[dict[str, Array]]) -> dict[str, Array]:
    """A plain mean would cancel a wave's to and fro, so each example is first warped onto a typical one."""
    shapes = [_shape(next(iter(example.values()))) for example in examples]
    sketches = np.array([shape[np.linspace(0, len(shape) - 1, 12).astype(int)].ravel() for shape in shapes])
    typical = shapes[cdist(sketches, sketches).sum(axis=1).argmin()]
    paths = [_warp(typical, shape) for shape in shapes]
    return {
        source: _mean(np.array([example[source][path] for example, path in zip(examples, paths, strict=True)]))
        for source in examples[0]
    }


def _mean(sequences: Array) -> Array:
    if sequences.dtype == POSE:
        return from_numbers(np.nanmean(numbers_of(sequences), axis=0))
    return np.nanmean(sequences, axis=0).astype(np.float32)


def _shape(poses: Array) -> Array:
    pose = np.nan_to_num(poses["joints"] - neck(poses)[..., None, :]).reshape(len(poses), -1)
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
