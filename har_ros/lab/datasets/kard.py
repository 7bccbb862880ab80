"""KARD (Gaglio, Lo Re and Morana 2014): 540 clips of one person, by ten people."""

import re
from pathlib import Path

import numpy as np

from har_ros.lab.datasets.clip import Clip
from har_ros.lab.datasets.dataset import Dataset, one_person
from har_ros.lab.datasets.files import find, reading
from har_ros.teaching.annotation import other_motion, shows

NAME = "kard"
RATE_HZ = 30
JOINTS = [0, 5, 2, 6, 3, 7, 4, 12, 9, 13, 10, 14, 11]
TO_OPTICAL_M = np.array([1, -1, 1]) / 1000
CLASSES = {
    "horizontal_wave": shows("swipe_left", "swipe_right", "wave", share=0.5),  # one sweep or a few
    "high_wave": shows("wave"),
    "two_hand_wave": shows("wave"),
    "catch_cap": other_motion("raise_hand"),
    "high_throw": shows("throw"),
    "draw_x": shows("draw_x"),
    "draw_tick": other_motion(),
    "toss_paper": other_motion("bend"),  # people stoop to a bin at their side
    "forward_kick": other_motion(aimed="kick"),
    "side_kick": other_motion(aimed="kick"),
    "take_umbrella": other_motion("bend"),
    "bend": shows("bend"),
    "clap": shows("clap"),
    "walk": shows("walk"),
    "phone": shows("phone"),
    "drink": shows("drink"),
    "sit_down": shows("sit_down", share=0.6),
    "stand_up": shows("stand_up", share=0.6),
}


def load(data: Path) -> list[Clip]:
    clips = []
    for path in find(data, NAME, "a*_realworld.txt"):
        with reading(path):
            action, person, _ = map(int, re.findall(r"\d+", path.stem))
            joints = np.loadtxt(path).reshape(-1, 1, 15, 3)[:, :, JOINTS] * TO_OPTICAL_M
            label, stamps_s = list(CLASSES)[action - 1], np.arange(len(joints)) / RATE_HZ
            clips.append(Clip.of_joints(NAME, path.stem[:11], str(person), label, joints, stamps_s))
    return clips


DATASET = Dataset(NAME, "KARD (Gaglio, Lo Re and Morana 2014)", load, CLASSES, one_person, frozenset({"1", "4", "7"}))
