"""CAD-60 (Sung, Ponce, Selman and Saxena 2012): everyday life at home and in an office."""

import csv
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from har_ros.lab.datasets.clip import FROM_CORNELL, Clip
from har_ros.lab.datasets.dataset import Classes, Dataset, one_person
from har_ros.lab.datasets.files import find, reading
from har_ros.lab.datasets.tracked import TrackedClip
from har_ros.teaching.annotation import ANY, idle, shows
from har_ros.teaching.example import Example

NAME = "cad60"
RATE_HZ = 30
# Where each joint's x is in a row. The first eleven have an orientation before it.
COLUMNS = np.array([*range(11, 155, 14), *range(155, 171, 4)])[FROM_CORNELL, None] + np.arange(3)
TO_OPTICAL_M = np.array([1, -1, 1]) / 1000  # the recordings are mirror images
CLASSES = {
    "talking on the phone": shows("phone", share=0.7),
    "drinking water": shows("drink", share=0.3),
    "rinsing mouth with water": idle("drink", "bend"),
    "random": idle(ANY),  # walking and assorted gestures
    **dict.fromkeys(("still", "writing on whiteboard", "brushing teeth", "wearing contact lenses"), idle()),
    **dict.fromkeys(("talking on couch", "relaxing on couch", "working on computer"), idle()),
    **dict.fromkeys(("cooking (chopping)", "cooking (stirring)", "opening pill container"), idle()),
}


def load(data: Path) -> list[Clip]:
    clips = []
    for index in find(data, NAME, "activityLabel.txt"):
        with reading(index):
            rows = [row for row in csv.reader(index.read_text(encoding="utf-8").splitlines()) if len(row) > 1]
        for name, label, *_ in rows:
            with reading(path := index.with_name(f"{name}.txt")):
                table = np.loadtxt(path, delimiter=",", comments="END", usecols=range(171))
                joints, stamps_s = table[:, None, COLUMNS] * TO_OPTICAL_M, np.arange(len(table)) / RATE_HZ
                clips.append(Clip.of_joints(NAME, name, index.parent.name[-1], label, joints, stamps_s))
    return clips


def annotate(tracked: TrackedClip, classes: Classes) -> Iterator[Example]:
    if tracked.clip.label != "random":
        yield from (piece for example in one_person(tracked, classes) for piece in example.pieces())


CREDIT = "CAD-60 (Sung, Ponce, Selman and Saxena 2012)"
DATASET = Dataset(NAME, CREDIT, load, CLASSES, annotate, frozenset({"1"}), is_timed=False)
