"""UTKinect-Action3D (Xia, Chen and Aggarwal 2012): 20 continuous recordings of one person."""

import math
from pathlib import Path

import numpy as np

from har_ros.datasets.clip import KINECT_TO_OPTICAL, Clip, frames_of
from har_ros.datasets.files import find, reading
from har_ros.recordings.labels import Span
from har_ros.skeleton import FROM_KINECT_SDK

NAME = "utkinect"
CREDIT = "UTKinect-Action3D (Xia, Chen and Aggarwal 2012)"
IDS_PER_S = 60
OWN_LABELS = {
    "walk": "walk",
    "sitDown": "sit_down",
    "standUp": "stand_up",
    "pickUp": "pick_up",
    "carry": "carry",
    "throw": "throw",
    "push": "hand_push",
    "pull": "hand_pull",
    "waveHands": "wave_hands",
    "clapHands": "clap",
}
SHARED_LABELS = {name: name for name in ("walk", "sit_down", "stand_up", "throw", "clap")} | {"carry": "walk"}


def load(data: Path) -> list[Clip]:
    spans: dict[str, list[tuple[float, float, str]]] = {}
    index = find(data, NAME, "actionLabel.txt")[0]
    with reading(index):
        for words in filter(None, map(str.split, index.read_text(encoding="utf-8").splitlines())):
            if len(words) == 1:
                current = spans[words[0]] = []
            elif not math.isnan(float(words[1])):
                current.append((float(words[1]), float(words[2]), OWN_LABELS[words[0].rstrip(":")]))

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
