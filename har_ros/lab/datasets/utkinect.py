"""UTKinect-Action3D (Xia, Chen and Aggarwal 2012): 20 continuous recordings of one person."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from har_ros.lab.datasets.clip import FROM_KINECT_SDK, KINECT_TO_OPTICAL, Clip, frames_of
from har_ros.lab.datasets.dataset import Classes, Dataset, tick_spans
from har_ros.lab.datasets.files import find, reading
from har_ros.lab.datasets.tracked import TrackedClip
from har_ros.observations import UNKNOWN
from har_ros.recordings.labels import Span
from har_ros.sources.skeletons import PERSON
from har_ros.teaching.annotation import idle, other_motion, shows
from har_ros.teaching.example import Example, around_spans, frame_labels_of

NAME = "utkinect"
CREDIT = "UTKinect-Action3D (Xia, Chen and Aggarwal 2012)"
IDS_PER_S = 60
CLASSES = {
    "walk": shows("walk"),
    "sitDown": shows("sit_down"),
    "standUp": shows("stand_up"),
    "pickUp": shows("bend"),
    "carry": shows("walk"),
    "throw": shows("throw"),
    "push": other_motion("stop", "point", aimed="push"),
    "pull": other_motion("beckon", "stop", "point"),
    "waveHands": shows("wave"),
    "clapHands": shows("clap"),
}
CONTEXT_TICKS = 20


def load(data: Path) -> list[Clip]:
    spans: dict[str, list[tuple[float, float, str]]] = {}
    index = find(data, NAME, "actionLabel.txt")[0]
    with reading(index):
        for words in filter(None, map(str.split, index.read_text(encoding="utf-8").splitlines())):
            if len(words) == 1:
                current = spans[words[0]] = []
            elif not math.isnan(float(words[1])):
                current.append((float(words[1]), float(words[2]), words[0].rstrip(":")))

    clips = []
    for path in find(data, NAME, "joints_s*.txt"):
        with reading(path):
            name, table = path.stem.removeprefix("joints_"), np.loadtxt(path)
            ids, rows = np.unique(table[:, 0], return_index=True)  # ids repeat
            joints = table[rows, 1:].reshape(-1, 1, 20, 3)[:, :, FROM_KINECT_SDK] * KINECT_TO_OPTICAL
            stamps_s = (ids - ids[0]) / IDS_PER_S
            marked = [
                Span(max(start - ids[0], 0) / IDS_PER_S, (end - ids[0]) / IDS_PER_S, label, "action")
                for start, end, label in sorted(spans[name])
            ]
            clips.append(Clip(NAME, name, str(int(name[1:3])), stamps_s[-1], marked, frames_of(joints, stamps_s)))
    return clips


def annotate(tracked: TrackedClip, classes: Classes) -> Iterator[Example]:
    for person in tracked.people.values():
        spans = tick_spans(tracked.clip, person, classes)
        # Between the spans people walk about, and they repeat a gesture of which one span is labelled.
        frame_labels = frame_labels_of(len(person.sequence), spans, idle(UNKNOWN, classes["walk"].label))
        for start, end, annotation in spans:
            for edge in (np.s_[max(start - 10, 0) : start], np.s_[end : end + 10]):
                own = frame_labels[edge]
                own[[not one.share for one in own]] = idle(UNKNOWN, classes["walk"].label, *annotation.loosened().also)
        for example in around_spans(PERSON, person.sequence, spans, frame_labels, CONTEXT_TICKS):
            yield replace(example, is_whole=False)


DATASET = Dataset(NAME, CREDIT, load, CLASSES, annotate, frozenset({"1", "2", "7"}))
