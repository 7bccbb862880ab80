"""Stanford 40 Actions (Yao et al. 2011): photos, in the authors' split. Only its training part is ever fitted to."""

from dataclasses import dataclass
from pathlib import Path

import cv2

from har_ros.errors import HarError
from har_ros.lab.datasets.files import find
from har_ros.skeleton import Array

NAME, CREDIT = "stanford40", "Stanford 40 Actions (Yao et al. 2011), its training part"
OUR_LABELS = {"drinking": "drink", "phoning": "phone"}
LOOKALIKES = (  # a hand, or something in it, is near the face
    *("blowing_bubbles", "brushing_teeth", "smoking", "taking_photos", "texting_message"),
    *("looking_through_a_telescope", "pouring_liquid", "waving_hands", "applauding"),
)
DESCRIBED = (  # what people do at home or at work. Nothing is calibrated on their names
    *("cleaning_the_floor", "cooking", "cutting_vegetables", "washing_dishes", "brushing_teeth"),
    *("reading", "using_a_computer", "watching_TV", "writing_on_a_board", "playing_guitar"),
)


@dataclass(frozen=True)
class Photo:
    path: Path
    label: str  # the set's own class

    def image(self) -> Array:
        if (image := cv2.imread(str(self.path))) is None:
            raise HarError(f"{self.path} is damaged")
        return image


def photos(data: Path, training: bool) -> dict[str, list[Photo]]:
    """By class, in the order of the authors' lists, which is a random one."""
    paths, suffix = {path.name: path for path in find(data, NAME, "*.jpg")}, "_train.txt" if training else "_test.txt"
    lists = {path.name.removesuffix(suffix): path for path in find(data, NAME, f"*{suffix}")}
    return {
        label: [Photo(paths[name], label) for name in path.read_text(encoding="utf-8").split()]
        for label, path in lists.items()
    }


def phrase_of(label: str) -> str:
    return label.replace("_", " ")
