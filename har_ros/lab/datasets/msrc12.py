"""MSRC-12 (Fothergill et al. 2012): 6.7 hours in which 30 people repeat gestures for games. It is only ever scored."""

from pathlib import Path

import numpy as np

from har_ros.lab.datasets.clip import FROM_KINECT_SDK, KINECT_TO_OPTICAL, Clip
from har_ros.lab.datasets.dataset import Dataset
from har_ros.lab.datasets.files import find, reading
from har_ros.teaching.annotation import other_motion

NAME = "msrc12"
RATE_HZ = 30
GAMING = "gaming"
CLASSES = {GAMING: other_motion("bend", "raise_hand", "walk", "sit_down", "stand_up")}


def load(data: Path) -> list[Clip]:
    clips = []
    for path in find(data, NAME, "P*.csv"):
        with reading(path):
            joints = np.loadtxt(path)[:, 1:].reshape(-1, 1, 20, 4)[:, :, FROM_KINECT_SDK, :3] * KINECT_TO_OPTICAL
            joints, person = joints[joints.any(axis=(1, 2, 3))], path.stem.rpartition("_")[2]
            if len(joints):  # in some recordings nobody was tracked
                clips.append(Clip.of_joints(NAME, path.stem, person, GAMING, joints, np.arange(len(joints)) / RATE_HZ))
    return clips


DATASET = Dataset.untouched(NAME, "MSRC-12 (Fothergill et al. 2012)", load, CLASSES)
