"""PRECOG (Jardim 2016): 72 continuous sequences of punches and kicks at nobody, by twelve people."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np

from har_ros.lab.datasets.clip import FROM_KINECT_SDK, KINECT_TO_OPTICAL, Clip
from har_ros.lab.datasets.dataset import Classes, Dataset, tick_spans
from har_ros.lab.datasets.files import find, reading
from har_ros.lab.datasets.tracked import TrackedClip
from har_ros.observations import UNKNOWN
from har_ros.recordings.labels import Span
from har_ros.sources.skeletons import PERSON
from har_ros.teaching.annotation import idle, other_motion
from har_ros.teaching.example import Example, around_spans, frame_labels_of

NAME = "precog"
RATE_HZ = 30
CLASSES = {
    **dict.fromkeys(("right_punch", "left_punch"), other_motion(aimed="punch")),
    **{f"{side}_{way}_kick": other_motion(aimed="kick") for way in ("front", "side") for side in ("right", "left")},
    "back_fist": other_motion(aimed="punch"),
    "elbow_strike": other_motion(),
}


def load(data: Path) -> list[Clip]:
    clips = []
    for path in find(data, NAME, "Seq*_*.csv"):
        with reading(path):
            table = np.loadtxt(line.replace(";", " ") for line in path.read_text(encoding="utf-8").splitlines()[1:])
            joints = table[:, :60].reshape(-1, 1, 20, 3)[:, :, FROM_KINECT_SDK] * KINECT_TO_OPTICAL
            stamps_s, spans = np.arange(len(table)) / RATE_HZ, []
            for number, run in groupby(zip(table[:, 60].tolist(), stamps_s, strict=True), key=lambda row: row[0]):
                times_s = [time_s for _, time_s in run]
                spans += [Span(times_s[0], times_s[-1], list(CLASSES)[int(number) - 1], "action")] if number else []
            clip = Clip.of_joints(NAME, path.stem, path.stem.partition("_")[2], "", joints, stamps_s)
            clips += [replace(clip, spans=spans)] * bool(joints.any())  # two files hold only zeros
    return clips


def annotate(tracked: TrackedClip, classes: Classes) -> Iterator[Example]:
    if person := tracked.main(1):
        spans = tick_spans(tracked.clip, person, classes)
        frame_labels = frame_labels_of(len(person.sequence), spans, idle(UNKNOWN))
        # One strike follows on the next, so each gets little context.
        yield from around_spans(PERSON, person.sequence, spans, frame_labels, context_ticks=1)
        yield Example(PERSON, person.sequence, other_motion().loosened(), frame_labels, is_whole=False)


DATASET = Dataset(NAME, "PRECOG (Jardim 2016)", load, CLASSES, annotate, frozenset({"1", "4", "7", "10"}))
