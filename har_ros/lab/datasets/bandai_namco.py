"""The second of Bandai Namco Research's motion data sets: actors in seven styles. It is only ever scored."""

from pathlib import Path

from har_ros.lab.datasets import mocap
from har_ros.lab.datasets.clip import Clip
from har_ros.lab.datasets.dataset import Dataset
from har_ros.lab.datasets.files import find, reading
from har_ros.teaching.annotation import shows

NAME = "bandai_namco"
PARTS = ("UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot")
JOINTS = ["Head", *(f"{part}_{side}" for part in PARTS for side in "LR")]
HANDS = ("both-hands", "left-hand", "right-hand")
CLASSES = {
    **{f"wave-{hands}": shows("wave", also=("walk",)) for hands in HANDS},
    **{f"raise-up-{hands}": shows("raise_hand", also=("walk",)) for hands in HANDS},
    **dict.fromkeys(("walk", "walk-turn-left", "walk-turn-right"), shows("walk")),
    "run": shows("jog", also=("walk",)),
}


def load(data: Path) -> list[Clip]:
    clips = []
    for path in find(data, NAME, "dataset-2_*.bvh"):
        with reading(path):
            _, label, style, _ = path.stem.split("_")
            clips.append(mocap.clip_of(NAME, path.stem, style, label, *mocap.read_bvh(path, JOINTS)))
    return clips


DATASET = Dataset.untouched(NAME, "Bandai Namco Research Motiondataset 2", load, CLASSES)
