"""Florence 3D Actions (Seidenari et al. 2013): 215 clips of one person, by ten people. It is only ever scored."""

import re
from pathlib import Path

import numpy as np

from har_ros.lab.datasets.clip import KINECT_TO_OPTICAL, Clip, frames_of
from har_ros.lab.datasets.dataset import Dataset
from har_ros.lab.datasets.files import find, reading
from har_ros.recordings.labels import Span
from har_ros.teaching.annotation import other_motion, shows

NAME = "florence"
RATE_HZ = 10  # assumed
JOINTS = [0, 3, 6, 4, 7, 5, 8, 9, 12, 10, 13, 11, 14]
CLASSES = {
    **{name: shows(name) for name in ("wave", "drink", "phone", "clap")},
    "tie_a_lace": other_motion("bend"),
    **{name: shows(name) for name in ("sit_down", "stand_up")},
    "read_a_watch": other_motion(),
    "bow": shows("bend"),
}


def load(data: Path) -> list[Clip]:
    clips = []
    for path in find(data, NAME, "a*_s*.txt"):
        with reading(path):
            action, person, _ = re.findall(r"\d+", path.stem)
            joints = np.loadtxt(path).reshape(-1, 1, 15, 3)[:, :, JOINTS] * KINECT_TO_OPTICAL / 1000
            frames = frames_of(joints, np.arange(len(joints)) / RATE_HZ)
            span = Span(0, frames[-1].stamp_s, list(CLASSES)[int(action) - 1], "action")
            clips.append(Clip(NAME, path.stem, person, span.end_s, [span], frames))
    return clips


DATASET = Dataset.untouched(NAME, "Florence 3D Actions (Seidenari et al. 2013)", load, CLASSES)
