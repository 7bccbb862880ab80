"""SBU Kinect Interaction (Yun et al. 2012): 282 clips of two people."""

from pathlib import Path

import numpy as np

from har_ros.datasets.clip import KINECT_TO_OPTICAL, Clip, frames_of
from har_ros.datasets.files import find, reading
from har_ros.recordings.labels import Span
from har_ros.skeleton import FROM_NITE

NAME = "sbu"
CREDIT = "SBU Kinect Interaction (Yun et al. 2012)"
LABELS = ("approach", "depart", "kick", "push", "handshake", "hug", "exchange", "punch")
RATE_HZ = 15
FOLDS = {
    "1": "s01s02 s03s04 s05s02 s06s04",
    "2": "s02s03 s02s07 s03s05 s05s03",
    "3": "s01s03 s01s07 s07s01 s07s03",
    "4": "s02s01 s02s06 s03s02 s03s06",
    "5": "s04s02 s04s03 s04s06 s06s02 s06s03",
}


def load(data: Path) -> list[Clip]:
    clips = []
    for path in find(data, NAME, "skeleton_pos.txt"):
        with reading(path):
            pair, category, take = path.parts[-4:-1]
            normalised = np.loadtxt(path, delimiter=",")[:, 1:].reshape(-1, 2, 15, 3)[:, :, FROM_NITE]
            joints = (normalised * (-2.56, -1.92, 1.28) + (1.28, 0.96, 0)) * KINECT_TO_OPTICAL
            fold = next(name for name, pairs in FOLDS.items() if pair in pairs)
            duration_s = len(joints) / RATE_HZ
            spans = [Span(0, duration_s, LABELS[int(category) - 1], "interaction")]
            frames = frames_of(joints, np.linspace(0, duration_s, len(joints)))
            clips.append(Clip(NAME, f"{pair}/{category}/{take}", fold, duration_s, spans, frames))
    return clips


def people_of(clip: Clip) -> frozenset[str]:
    return frozenset({clip.name[:3], clip.name[3:6]})
