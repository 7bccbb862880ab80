"""Animate arms: a gesture of any shape, hands that talk or work, and lively movement that means nothing."""

from dataclasses import dataclass, replace

import numpy as np

from har_ros.features.geometry import unit
from har_ros.features.sequences import TICK_HZ, TICK_S
from har_ros.skeleton import ELBOWS, SHOULDERS, WRISTS, Array, length
from har_ros.teaching.synthesis.motions import Rng, lean, reach, standing, step, there_and_back, through, wander

Range = tuple[float, float]


@dataclass(frozen=True)
class Gesture:
    """A left hand is lifted, is held or moved to and fro, and is lowered. Lengths are in arms, from the shoulder."""

    bearing_rad: Range  # from forward to the left
    elevation_rad: Range
    extension: Range
    hold_s: Range = (0.4, 3.0)
    stroke: tuple[float, float, float] = (0, 0, 0)  # the largest; the smallest is a third of it
    strokes_hz: Range = (1, 1)
    in_step: bool = True  # False: the stroke's axes lag each other, so the hand goes round
    sweep_rad: float = 0.0  # a stroke of the whole arm, up and down
    at_the_robot: bool = False
    two_handed: float = 0.0  # the chance
    elbow_out: Range = (0.1, 1.0)
    lunge: float = 0.3  # how far the body may go along with the hand


HANDS_AHEAD = Gesture((-0.25, 0), (-0.6, 0.1), (0.5, 0.85), (0.8, 3), (0, 0.32, 0), (1.2, 3.5), two_handed=1, lunge=0)
# In conversation, hands beat time, open outwards and point at the other.
TALKING = [
    Gesture((-0.4, 0.9), (-0.9, -0.1), (0.5, 0.9), (0.5, 4), (0.2, 0.25, 0.25), (0.5, 2.5), False, two_handed=0.4),
    Gesture((-0.3, 1.2), (-0.5, 0.3), (0.6, 0.95), (0.2, 1.2), (0.15, 0.1, 0.2), (0.8, 2.5), two_handed=0.15),
]
HANDLING = [  # hands that hold or work on something
    replace(HANDS_AHEAD, bearing_rad=(-0.5, 0.1), elevation_rad=(-1, -0.3), stroke=(0.1, 0, 0.15), strokes_hz=(0.3, 3)),
    Gesture((-0.6, 0.5), (-1, -0.4), (0.5, 0.72), (2, 5), (0.1, 0.1, 0.1), (0.3, 2), in_step=False, lunge=0),
    replace(TALKING[0], elevation_rad=(-0.9, -0.4), extension=(0.5, 0.72)),
]


def gesture(pose: Array, how: Gesture, rng: Rng) -> Array:
    hold_s = float(np.exp(rng.uniform(*np.log(how.hold_s))))
    lifted = there_and_back(rng.uniform(0.4, 1.0), hold_s, rng.uniform(0.4, 1.0))[:, None]
    poses, times_s = standing(pose, len(lifted)), np.arange(len(lifted))[:, None] * TICK_S
    phases = rng.uniform(0, 7) + np.pi / 2 * np.arange(3) * (not how.in_step)
    swing = lifted**4 * rng.uniform(0.3, 1) * np.sin(2 * np.pi * rng.uniform(*how.strokes_hz) * times_s + phases)
    bearing, elevation = rng.uniform(*how.bearing_rad), rng.uniform(*how.elevation_rad) + how.sweep_rad * swing[:, 0]
    level = np.cos(elevation)
    path = rng.uniform(*how.extension) * np.c_[level * np.cos(bearing), level * np.sin(bearing), np.sin(elevation)]
    path += swing * how.stroke + 0.03 * wander(rng, len(poses), (3,), 0.8)
    arc = np.sin(np.pi * lifted) * rng.uniform((0, -0.1, 0), (0.45, 0.35, 0))  # a hand rises in front of the body
    along = how.lunge * rng.uniform(-0.2, 1, 3).clip(min=0)
    lean(poses, lifted * (0, 0.3 * along[0], -0.6 * along[1]))
    step(poses, lifted * (0.3 * max(along[2], 0), 0, 0), int(rng.integers(2)))
    for side in (0, 1) if rng.random() < how.two_handed else (0,):
        shoulder, elbow, wrist = (poses["joints"][:, 0, joints[side]] for joints in (SHOULDERS, ELBOWS, WRISTS))
        arm = (length(elbow - shoulder) + length(wrist - elbow))[0] * np.array([1, 1 - 2 * side, 1])
        reach(poses, side, wrist + lifted * (shoulder + path * arm - wrist) + arc * arm, rng.uniform(*how.elbow_out))
    return poses


def flail(pose: Array, rng: Rng) -> Array:
    """Lively arm movement that means nothing, or a pose of both arms that is held."""
    is_held = rng.random() < 0.35
    count = 2 if is_held else rng.integers(3, 8)
    times_s = np.concatenate([[0], np.cumsum(rng.uniform(0.35, 0.8, count + 1) * ((1.3, 2.5, 1.3) if is_held else 1))])
    poses = standing(pose, int(times_s[-1] * TICK_HZ) + 1)
    targets = unit(rng.normal((0.3, 0.5, 0.3 if is_held else -0.1), 0.7, (2, count, 3)))
    targets *= rng.uniform(0.25, 0.55, (2, count, 1))
    targets[:, 1] = targets[:, 0 if is_held else 1]
    targets[1] = targets[rng.integers(2)]
    for side in (0, 1) if is_held else ([0], [1], [0, 1])[rng.integers(3)]:
        stops = pose["joints"][SHOULDERS[side]] + targets[side] * (1, 1 - 2 * side, 1)
        path = through(
            np.vstack([pose["joints"][WRISTS[side]], stops, pose["joints"][WRISTS[side]]]), times_s, len(poses)
        )
        reach(poses, side, path, rng.uniform(0.2, 2))
    return poses
