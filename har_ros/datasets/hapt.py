"""HAPT (Reyes-Ortiz et al.): 61 recordings of a phone at the waist. Not for commercial use, so never shipped."""

from pathlib import Path

import numpy as np
from scipy.constants import g

from har_ros.datasets.annotation import shows
from har_ros.datasets.clip import Clip
from har_ros.datasets.example import Example
from har_ros.datasets.files import find, reading
from har_ros.datasets.tracked import Tracklet
from har_ros.features.sequences import SAMPLES_PER_TICK
from har_ros.observations import IMU_RATE_HZ
from har_ros.recordings.labels import Span
from har_ros.skeleton import Array

NAME, PLACEMENT = "hapt", "waist"
BASIC_LABELS = ("walk", "upstairs", "downstairs", "sitting", "standing", "lying")
TEST_PEOPLE = ("2", "4", "9", "10", "12", "13", "18", "20", "24")  # the published split


def load(data: Path) -> list[Clip]:
    """Only the six basic classes are labelled; the transitions between postures are left unlabelled."""
    paths = find(data, NAME, "acc_exp*_user*.txt")
    with reading(paths[0].with_name("labels.txt")):
        table = np.loadtxt(paths[0].with_name("labels.txt"), int, ndmin=2)
    clips = []
    for path in paths:
        with reading(path):
            experiment, person = int(path.stem.split("_")[1][3:]), int(path.stem.split("_")[2][4:])
            imu = np.hstack([np.loadtxt(path) * g, np.loadtxt(path.with_name(path.name.replace("acc", "gyro")))])
        own = table[(table[:, 0] == experiment) & (table[:, 2] <= len(BASIC_LABELS))].tolist()
        spans = [
            Span((first - 1) / IMU_RATE_HZ, last / IMU_RATE_HZ, BASIC_LABELS[n - 1], "action")
            for _, _, n, first, last in own
        ]
        clips.append(Clip(NAME, path.stem[4:], str(person), len(imu) / IMU_RATE_HZ, spans, [], imu, PLACEMENT))
    return clips


def sequence_of(clip: Clip) -> Array:
    """Its samples are already on the 50 Hz grid."""
    assert clip.imu is not None
    return clip.imu[: len(clip.imu) // SAMPLES_PER_TICK * SAMPLES_PER_TICK].reshape(-1, SAMPLES_PER_TICK, 6)


def examples_of(clip: Clip) -> list[Example]:
    whole = Tracklet(0, sequence_of(clip).astype(np.float32))
    return [
        Example.throughout(PLACEMENT, whole.between(span.start_s, span.end_s), shows(span.label, share=1))
        for span in clip.spans
    ]
