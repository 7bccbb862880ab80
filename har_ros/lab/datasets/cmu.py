"""The CMU Graphics Lab's motion capture: the trials of chores and talk, and those of lying down or getting up.

Its people lie on the floor. Those trials are lifted onto a sofa, so they are partly synthetic.
"""

import csv
import re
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
from har_ros.observations import UNKNOWN
from har_ros.skeleton import Array
from har_ros.sources.catalogue import falls_of
from har_ros.sources.skeletons import PERSON
from har_ros.teaching.annotation import idle
from har_ros.teaching.example import Example

NAME, TRIALS = "cmu", "cmu_trials.csv"
METRES = 0.056444
AT_HALF_RATE = {60, 61, 62, 74, 75, 77, 79, 80, 84, 88, 89, 93, 103, 106, 107, 115, 139, 141, 143}
CHORE, LYING_DOWN = "chore", "lying_down"
CLASSES = {CHORE: idle(UNKNOWN, "walk", "bend", "sit_down", "stand_up"), LYING_DOWN: idle()}
# By a trial's description.
CHORES = re.compile(
    "bolt|screwing|sawing|nail|umbrella|a box|coiling|clean|sweep|mop |broom|vacuum|chopping onions|slicing|sewing|"
    "mixing|dough|making coffee|putting on|typing|piano|palm pilot|driving|laugh|conversation|quarrel|arguing|"
    "combing|baby|stepstool|wash self"
)
NOT_CHORES = re.compile("drink|wave|point|signal|dance|jump|basketball|walk")
FLOOR_SUBJECTS = (111, 113, 114, 140)  # everyday trials, some of which reach the floor
LYING_NECK_M, UPRIGHT_NECK_M, SEAT_M, MARGIN_S = 0.35, 1.1, 0.42, 1.0
PACES = (1, 3)  # people drop onto a sofa far sooner than they get down to a floor


def load(data: Path) -> list[Clip]:
    with reading(data / TRIALS), (data / TRIALS).open(encoding="utf-8") as file:
        descriptions = {row["trial"]: row["description"].lower() for row in csv.DictReader(file)}
    clips = []
    for path in find(data, NAME, "*.npy"):
        subject, description = int(path.stem.partition("_")[0]), descriptions.get(path.stem, "")
        with reading(path):
            joints, rate_hz = np.load(path)[:, FROM_KINECT_SDK] * METRES, 6 if subject in AT_HALF_RATE else 12
        if CHORES.search(description) and not NOT_CHORES.search(description):
            clips.append(mocap.clip_of(NAME, path.stem, str(subject), CHORE, joints, rate_hz))
        elif subject in FLOOR_SUBJECTS:
            clips += [
                mocap.clip_of(NAME, f"{path.stem}{way} x{pace}", str(subject), LYING_DOWN, descent, rate_hz * pace)
                for way, played in (("", joints), (" backwards", joints[::-1]))
                if len(descent := _descent(played, round(MARGIN_S * rate_hz)))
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
    for example in one_person(tracked, classes):
        yield from example.pieces() if tracked.clip.label == CHORE else [replace(example, source=falls_of(PERSON))]


DATASET = Dataset(NAME, "CMU Graphics Lab Motion Capture Database", load, CLASSES, annotate, frozenset(), False)
