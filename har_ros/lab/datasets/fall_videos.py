"""Staged falls: GMDCSA24 (Alam et al. 2024), UR Fall (Kwolek and Kepski 2014), and thanhnc58/fall-detector."""

from collections.abc import Iterator
from dataclasses import dataclass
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
FOR_CHECKS = "more_falls"  # KeenBean024/ElderWatch; nothing is fitted to it
ENDS_ON_A_BED = ("Subject 2/Fall/14.mp4",)
CLASSES = {FALL: shows(FALL), EVERYDAY: idle()}
CREDITS = {
    "gmdcsa24": "GMDCSA24 (Alam et al. 2024)",
    "ur_fall": "UR Fall (Kwolek and Kepski 2014)",
    "home_falls": "thanhnc58/fall-detector",
}


@dataclass(frozen=True)
class FallVideo:
    path: Path

    @property
    def name(self) -> str:
        return "/".join(self.path.parts[-3:])

    @property
    def is_fall(self) -> bool:
        """A fall has the word in its file's name, or in that of its folder."""
        return self.path.parent.name in ("Fall", FOR_CHECKS) or self.path.stem.lower().startswith(FALL)

    @property
    def ends_on_a_bed(self) -> bool:
        return self.name in ENDS_ON_A_BED


def videos(name: str, data: Path) -> list[FallVideo]:
    return list(map(FallVideo, find(data, name, "*.mp4")))


def load(name: str, data: Path) -> list[Clip]:
    clips = []
    for number, video in enumerate(videos(name, data), 1):
        frames = video_bodies(video.path)
        span = Span(0, frames[-1].stamp_s, FALL if video.is_fall else EVERYDAY, "action")
        clips.append(Clip(name, video.name, str(number), span.end_s, [span], frames, video=video.path))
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
