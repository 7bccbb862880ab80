"""The CMU Graphics Lab's motion capture: the trials of lying down or getting up.

Its people lie on the floor. Those trials are lifted onto a sofa, so they are partly synthetic.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from har_ros.features.geometry import neck
from har_ros.lab.datasets import mocap
from har_ros.lab.datasets.clip import FROM_KINECT_SDK, Clip
from har_ros.lab.datasets.dataset import Classes, Dataset, one_person
from har_ros.lab.datasets.files import find, reading
from har_ros.lab.datasets.tracked import TrackedClip
from har_ros.skeleton import Array
from har_ros.sources.catalogue import falls_of
from har_ros.sources.skeletons import PERSON
from har_ros.teaching.annotation import idle
from har_ros.teaching.example import Example

NAME = "cmu"
METRES, RATE_HZ = 0.056444, 12
LYING_DOWN = "lying_down"
CLASSES = {LYING_DOWN: idle()}
FLOOR_SUBJECTS = ("111", "113", "114", "140")  # everyday trials, some of which reach the floor
LYING_NECK_M, UPRIGHT_NECK_M, SEAT_M, MARGIN_S = 0.35, 1.1, 0.42, 1.0
PACES = (1, 3)  # people drop onto a sofa far sooner than they get down to a floor


def load(data: Path) -> list[Clip]:
    clips = []
    for path in (one for one in find(data, NAME, "*.npy") if one.stem.partition("_")[0] in FLOOR_SUBJECTS):
        with reading(path):
            joints, subject = np.load(path)[:, FROM_KINECT_SDK] * METRES, path.stem.partition("_")[0]
        clips += [
            mocap.clip_of(NAME, f"{path.stem}{way} x{pace}", subject, LYING_DOWN, descent, RATE_HZ * pace)
            for way, played in (("", joints), (" backwards", joints[::-1]))
            if len(descent := _descent(played, round(MARGIN_S * RATE_HZ)))
            for pace in PACES
        ]
    return clips


def _descent(joints: Array, margin: int) -> Array:
    """The first way down from standing to lying on a sofa, if any. Getting up, played backwards, is one too."""
    necks_m = neck(joints)[:, 1]
    lying = np.flatnonzero((necks_m < LYING_NECK_M) & (np.maximum.accumulate(necks_m) > UPRIGHT_NECK_M))
    if not len(lying):
        return joints[:0]
    start = np.flatnonzero(necks_m[: lying[0]] > UPRIGHT_NECK_M)[-1]
    lift_m = np.interp(necks_m, (LYING_NECK_M, UPRIGHT_NECK_M), (SEAT_M, 0))
    return (joints + lift_m[:, None, None] * (0, 1, 0))[max(start - margin, 0) : lying[0] + 2 * margin]


def annotate(tracked: TrackedClip, classes: Classes) -> Iterator[Example]:
    return (replace(example, source=falls_of(PERSON)) for example in one_person(tracked, classes))


DATASET = Dataset(NAME, "CMU Graphics Lab Motion Capture Database", load, CLASSES, annotate, frozenset(), False)
