"""WEDA-FALL (joaojtmarques/WEDA-FALL): everyday activities and soft falls onto a mattress, with a smartwatch."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from har_ros.lab.datasets.clip import Clip
from har_ros.lab.datasets.dataset import Classes, Dataset
from har_ros.lab.datasets.fall_videos import CLASSES, EVERYDAY
from har_ros.lab.datasets.files import find, reading
from har_ros.lab.datasets.tracked import TrackedClip
from har_ros.labels import FALL
from har_ros.observations import IMU_RATE_HZ
from har_ros.recordings.labels import Span
from har_ros.sources.catalogue import falls_of
from har_ros.teaching.example import Example

NAME = "weda_fall"
PLACEMENT = "right_wrist"  # the expert on falls is the same for both sides


def load(data: Path) -> list[Clip]:
    clips = []
    for path in find(data, NAME, "U*_accel.csv"):
        with reading(path):
            files = (path, path.with_name(path.name.replace("accel", "gyro")))
            tables = [np.loadtxt(one, delimiter=",", skiprows=1) for one in files]
            times_s = np.arange(0, tables[0][-1, 0], 1 / IMU_RATE_HZ)
            # Samples arrive in bursts, and were taken evenly.
            axes = [np.interp(times_s, np.linspace(0, times_s[-1], len(one)), x) for one in tables for x in one.T[1:]]
            span = Span(0, times_s[-1], FALL if path.parent.name.startswith("F") else EVERYDAY, "action")
            name, person = f"{path.parent.name}/{path.name[:7]}", str(int(path.name[1:3]))
            clips.append(Clip(NAME, name, person, span.end_s, [span], [], np.column_stack(axes), PLACEMENT))
    return clips


def annotate(tracked: TrackedClip, classes: Classes) -> Iterator[Example]:
    for placement, wearable in tracked.wearables.items():
        yield Example.throughout(falls_of(placement), wearable.sequence, classes[tracked.clip.label])


TUNING_PEOPLE = frozenset({"7", "10", "13"})
DATASET = Dataset(NAME, "WEDA-FALL (joaojtmarques/WEDA-FALL)", load, CLASSES, annotate, TUNING_PEOPLE, False, False)
