"""Staged falls: GMDCSA24 (Alam et al. 2024), UR Fall (Kwolek and Kepski 2014), and thanhnc58/fall-detector."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from har_ros.features.geometry import neck
from har_ros.lab.datasets.clip import Clip
from har_ros.lab.datasets.dataset import Classes, Dataset
from har_ros.lab.datasets.files import find
from har_ros.lab.datasets.tracked import TrackedClip
from har_ros.lab.datasets.video_poses import video_bodies
from har_ros.labels import FALL
from har_ros.recordings.labels import Span
from har_ros.sources.catalogue import falls_of
from har_ros.sources.skeletons import PERSON
from har_ros.teaching.annotation import idle, shows
from har_ros.teaching.example import Example

EVERYDAY = "everyday"
ENDS_ON_A_BED = ("Subject 2/Fall/14.mp4",)
CLASSES = {FALL: shows(FALL), EVERYDAY: idle()}
CREDITS = {
    "gmdcsa24": "GMDCSA24 (Alam et al. 2024)",
    "ur_fall": "UR Fall (Kwolek and Kepski 2014)",
    "home_falls": "thanhnc58/fall-detector",
}


def load(name: str, data: Path) -> list[Clip]:
    """A fall has the word in its file's name, or in that of GMDCSA24's folder."""
    clips = []
    for number, path in enumerate(find(data, name, "*.mp4"), 1):
        label = FALL if path.parent.name == "Fall" or path.stem.lower().startswith(FALL) else EVERYDAY
        frames = video_bodies(path)
        span = Span(0, frames[-1].stamp_s, label, "action")
        clips.append(Clip(name, "/".join(path.parts[-3:]), str(number), span.end_s, [span], frames, video=path))
    return clips


def annotate(tracked: TrackedClip, classes: Classes) -> Iterator[Example]:
    """Of whoever goes down furthest."""
    if tracked.people:
        poses = max(
            (one.sequence for one in tracked.people.values()), key=lambda one: (z := neck(one)[..., 2]).max() - z.min()
        )
        yield Example.throughout(falls_of(PERSON), poses, classes[tracked.clip.label])


DATASETS = [
    Dataset(name, credit, partial(load, name), CLASSES, annotate, frozenset(), is_timed=False, has_depth=False)
    for name, credit in CREDITS.items()
]
