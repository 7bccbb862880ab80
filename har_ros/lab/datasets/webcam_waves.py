"""2D poses of twelve students at their laptops' webcams, who wave, sway or keep still. It is only ever scored."""

from pathlib import Path

import numpy as np

from har_ros.faults import Faults
from har_ros.lab.datasets.clip import EVERY_NTH_FRAME, Clip
from har_ros.lab.datasets.dataset import Dataset
from har_ros.lab.datasets.files import find, reading
from har_ros.lens import Lens
from har_ros.observations import Bodies
from har_ros.recordings.labels import Span
from har_ros.teaching.annotation import idle, shows
from har_ros.vision.lifting import Lifter

NAME = "webcam_waves"
LENS, RATE_HZ, VISIBLE = Lens.typical(640, 480), 30, 0.5
JOINTS = [0, 11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28]  # of MediaPipe's 33
CLASSES = {"wave": shows("wave"), **dict.fromkeys(("still", "sway", "head_shake"), idle())}


def load(data: Path) -> list[Clip]:
    clips = []
    for path in find(data, NAME, "p*.csv"):
        with reading(path):
            person, _, label = path.stem.partition("_")
            points = np.loadtxt(path, delimiter=",").reshape(-1, 33, 4)[::EVERY_NTH_FRAME, JOINTS]
        detections, lifter = points[..., [0, 1, 3]] * (LENS.width, LENS.height, 1), Lifter(VISIBLE, Faults())
        stamps_s = (np.arange(len(points)) * EVERY_NTH_FRAME / RATE_HZ).tolist()
        frames = [
            Bodies(s, s, lifter.lift(one[None], LENS, None), LENS) for s, one in zip(stamps_s, detections, strict=True)
        ]
        clips.append(Clip(NAME, path.stem, person, stamps_s[-1], [Span(0, stamps_s[-1], label, "action")], frames))
    return clips


DATASET = Dataset.untouched(NAME, "Students who follow thangnch/MiAI_Human_Activity_Recognition", load, CLASSES)
