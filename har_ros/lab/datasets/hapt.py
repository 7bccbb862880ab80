"""HAPT (Reyes-Ortiz et al.): 61 recordings of a phone at the waist. Not for commercial use, so never shipped."""

from pathlib import Path

import numpy as np
from scipy.constants import g

from har_ros.features.sequences import SAMPLES_PER_TICK
from har_ros.lab.datasets.clip import Clip
from har_ros.lab.datasets.files import find, reading
from har_ros.observations import IDLE, IGNORE, IMU_RATE_HZ
from har_ros.recordings.labels import Span
from har_ros.skeleton import Array
from har_ros.teaching.annotation import shows
from har_ros.teaching.example import Example
from har_ros.teaching.tracklets import Tracklet

NAME, PLACEMENT = "hapt", "waist"
BASIC_LABELS = ("walk", "upstairs", "downstairs", "sitting", "standing", "lying")
# Stairs are walked. Getting into and out of bed passes through sitting, so it counts neither way.
OUR_LABELS = (*["walk"] * 3, *[IDLE] * 3, "sit_down", "stand_up", *[IGNORE] * 4)
SAME_WALK_S = 2.0
TEST_PEOPLE = ("2", "4", "9", "10", "12", "13", "18", "20", "24")  # the published split


def load(data: Path, labels: tuple[str, ...] = BASIC_LABELS) -> list[Clip]:
    """`labels` are by the number of HAPT's class. The transitions between postures come after the basic six."""
    paths = find(data, NAME, "acc_exp*_user*.txt")
    with reading(paths[0].with_name("labels.txt")):
        table = np.loadtxt(paths[0].with_name("labels.txt"), int, ndmin=2)
    clips = []
    for path in paths:
        with reading(path):
            experiment, person = int(path.stem.split("_")[1][3:]), int(path.stem.split("_")[2][4:])
            imu = np.hstack([np.loadtxt(path) * g, np.loadtxt(path.with_name(path.name.replace("acc", "gyro")))])
        own = table[(table[:, 0] == experiment) & (table[:, 2] <= len(labels))].tolist()
        spans = [
            Span((first - 1) / IMU_RATE_HZ, last / IMU_RATE_HZ, labels[n - 1], "action") for _, _, n, first, last in own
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
