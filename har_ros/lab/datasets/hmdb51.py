"""HMDB51 (Kuehne et al. 2011): videos of 51 classes, with three official splits."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from har_ros.errors import HarError
from har_ros.lab.datasets.clip import Clip
from har_ros.lab.datasets.dataset import appearances, one_person
from har_ros.lab.datasets.files import find, reading
from har_ros.lab.datasets.tracked import TrackedClip
from har_ros.lab.datasets.video_poses import video_appearances, video_bodies, video_frames
from har_ros.lens import Lens
from har_ros.observations import Appearance, Bodies
from har_ros.recordings.labels import Span
from har_ros.settings import CameraSettings
from har_ros.teaching.annotation import shows
from har_ros.teaching.example import Example

NAME = "hmdb51"
SPLITS = ("1", "2", "3")
ROLES = {"1": "train", "2": "test"}
RATE_HZ = 30


def listed(data: Path, split: str, classes: Sequence[str] = ()) -> dict[str, tuple[str, str]]:
    """For each file name that the split uses: its class, and `train` or `test`."""
    lists = {path.name.partition("_test_split")[0]: path for path in find(data, NAME, f"*_test_split{split}.txt")}
    if strange := set(classes) - lists.keys():
        raise HarError(f"HMDB51 has no class {min(strange)!r}; it has {', '.join(lists)}")
    entries: dict[str, tuple[str, str]] = {}
    for label in classes or lists:
        with reading(lists[label]):
            rows = (
                line.rsplit(maxsplit=1)
                for line in lists[label].read_text(encoding="utf-8").splitlines()
                if line.strip()
            )
            entries |= {name: (label, ROLES[role]) for name, role in rows if role in ROLES}
    return entries


def videos(data: Path, split: str, classes: Sequence[str] = ()) -> list[tuple[Path, str, str]]:
    """Those of `listed` that are there: each file, its class and its role."""
    entries = listed(data, split, classes)
    return [(path, *entries[path.name]) for path in find(data, NAME, "*.avi") if path.name in entries]


def clip(path: Path, label: str, role: str, with_pose: bool = True) -> Clip:
    """With skeletons or with appearance, since all the videos with both would not fit in memory."""
    if with_pose:
        frames, described = video_bodies(path, RATE_HZ), tuple[Appearance, ...]()
    else:
        frames = [
            Bodies(one.stamp_s, one.stamp_s, [], Lens.typical(*one.colour.shape[1::-1]))
            for one in video_frames(path, RATE_HZ)
        ]
        described = video_appearances(path, RATE_HZ, frames, CameraSettings().channel)
    span = Span(0, frames[-1].stamp_s, label, "action")
    return Clip(NAME, path.stem, role, span.end_s, [span], frames, appearances=described, video=path)


def examples_of(tracked: TrackedClip) -> list[Example]:
    annotation = shows(tracked.clip.label, share=0.9)
    by_appearance = appearances(tracked, lambda _, ticks: np.full(len(ticks), annotation, object))
    return [*one_person(tracked, {annotation.label: annotation}), *by_appearance]
