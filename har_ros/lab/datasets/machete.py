"""Machete (Taranta et al. 2021): of its 850 clips by ten people, the 550 of a punch, a kick or a push at nobody."""

from pathlib import Path

import numpy as np

from har_ros.lab.datasets.clip import FROM_KINECT_SDK, KINECT_TO_OPTICAL, Clip
from har_ros.lab.datasets.dataset import Dataset, one_person
from har_ros.lab.datasets.files import find, reading
from har_ros.teaching.annotation import other_motion

NAME = "machete"
RATE_HZ = 30
SIDES = ("left", "right")
CLASSES = {
    **{f"{way}_{side}": other_motion(aimed="punch") for way in ("hook", "uppercut") for side in SIDES},
    **dict.fromkeys(("left_right_left_combo", "right_left_right_combo"), other_motion(aimed="punch")),
    **{f"{way}_{side}": other_motion(aimed="kick") for way in ("kick", "sidekick") for side in SIDES},
    "push": other_motion("stop", aimed="push"),
}


def load(data: Path) -> list[Clip]:
    clips = []
    for path in (one for one in find(data, NAME, "ex_*") if one.parent.name in CLASSES and not one.suffix):
        with reading(path):
            content, person = path.read_bytes(), str(int(path.parts[-3].removeprefix("Sub_u")))
            _, count, width = np.frombuffer(content, "<i4", 3, offset=1 + content[0])  # after a name and its length
            table = np.frombuffer(content, "<f4", count * width, offset=13 + content[0]).reshape(count, width)
            joints = table[table.any(axis=1)].reshape(-1, 1, 21, 3)[:, :, FROM_KINECT_SDK] * KINECT_TO_OPTICAL
            name, stamps_s = "/".join(path.parts[-3:]), np.arange(len(joints)) / RATE_HZ
            clips.append(Clip.of_joints(NAME, name, person, path.parent.name, joints, stamps_s))
    return clips


DATASET = Dataset(NAME, "Machete (Taranta et al. 2021)", load, CLASSES, one_person, frozenset())
