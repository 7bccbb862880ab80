"""UT-Interaction (Ryoo and Aggarwal 2010): 120 videos, and, if present, clips of no interaction."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.ndimage import uniform_filter1d

from har_ros.features.geometry import GROUND, neck, same_distance
from har_ros.features.sequences import TICK_HZ
from har_ros.lab.datasets.clip import Clip
from har_ros.lab.datasets.dataset import Classes, Dataset, appearances
from har_ros.lab.datasets.files import find, reading
from har_ros.lab.datasets.tracked import TrackedClip
from har_ros.lab.datasets.video_poses import video_appearances, video_bodies
from har_ros.labels import ON_FOOT
from har_ros.observations import IDLE, UNKNOWN
from har_ros.parallel import in_parallel
from har_ros.recordings.labels import Span
from har_ros.settings import CameraSettings
from har_ros.skeleton import ANKLES, HIPS, SHOULDERS, WRISTS, Array, centre, length
from har_ros.sources.appearance import SCENE
from har_ros.sources.skeletons import PAIR, PERSON
from har_ros.teaching.annotation import idle, shows
from har_ros.teaching.example import Example, frame_labels_of

NAME = "ut_interaction"
CREDIT = "UT-Interaction (Ryoo and Aggarwal 2010)"
LABELS = ("handshake", "hug", "kick", "point", "punch", "push", IDLE)
CLASSES = {
    **{label: shows(label, also=ON_FOOT) for label in ("handshake", "hug", "kick", "punch", "push")},
    "point": shows("point", also=("walk",), share=0.5),
    IDLE: idle("point", "walk", UNKNOWN, *ON_FOOT),  # these clips are noisy: at least one shows a point
}
RATE_HZ = 30  # the negatives say 20, but were cut from the same footage
SEQUENCES_PER_SET = 10


def videos(data: Path) -> list[Path]:
    return find(data, NAME, "*_*_?.avi")


def load(data: Path, channel: str = CameraSettings().channel) -> list[Clip]:
    return in_parallel("reading UT-Interaction", clip, [(path, channel) for path in videos(data)], None)


def clip(path: Path, channel: str = CameraSettings().channel) -> Clip:
    with reading(path):
        _, sequence, category = path.stem.split("_")
        label = LABELS[int(category)]
    frames = video_bodies(path, RATE_HZ)
    span = Span(0, frames[-1].stamp_s, label, "action" if label == "point" else "interaction")
    described = video_appearances(path, RATE_HZ, frames, channel)
    return Clip(NAME, path.stem, sequence, span.end_s, [span], frames, appearances=described, video=path)


def set_of(video: Clip) -> int:
    return 1 if int(video.fold) <= SEQUENCES_PER_SET else 2


def annotate(tracked: TrackedClip, classes: Classes) -> Iterator[Example]:
    annotation, pair, nothing = classes[tracked.clip.label], tracked.main(2), idle()
    if annotation.label in (IDLE, "point"):
        people = [one.sequence for one in tracked.people.values() if len(one.sequence) > TICK_HZ]
        pointer = int(np.argmax(list(map(_sideways_reach_m, people)))) if people else 0
        for index, poses in enumerate(people):
            yield Example.throughout(PERSON, poses, annotation if index == pointer else classes[IDLE])
        if pair:
            yield Example.throughout(PAIR, pair.sequence, classes[IDLE])
        choices = np.array([nothing, annotation if annotation.share else nothing])
        yield from appearances(tracked, lambda source, at: choices[1 * ((at > at[-1] / 3) & (source == SCENE))])
    elif pair:
        start, end = _contact(pair.sequence, annotation.label)
        spans = [(max(start - 6, 0), end + 3, annotation.loosened()), (start, end, annotation)]
        frame_labels = frame_labels_of(len(pair.sequence), spans, idle(*ON_FOOT))
        yield Example(PAIR, pair.sequence, annotation, frame_labels)
        yield from appearances(tracked, lambda _, at: frame_labels[np.clip(at - pair.first, 0, len(frame_labels) - 1)])


def _sideways_reach_m(poses: Array) -> float:
    reach_m = length((poses["joints"][:, 0, WRISTS] - neck(poses)) * GROUND)
    return float(uniform_filter1d(np.nan_to_num(reach_m).max(axis=1), 3).max())


def _contact(poses: Array, label: str) -> tuple[int, int]:
    """The ticks around the closest contact. The appearance experts are trees, which cannot find them for themselves."""
    people = same_distance(poses[:, 0], poses[:, 1])
    limbs = {"kick": ANKLES, "hug": SHOULDERS}.get(label, WRISTS)
    gaps = [
        length(own[:, limbs] - centre(other, target)[:, None])
        for own, other in (people, people[::-1])
        for target in {"kick": [HIPS], "handshake": [WRISTS[:1], WRISTS[1:]]}.get(label, [SHOULDERS])
    ]
    gap = uniform_filter1d(np.fmin.reduce(np.concatenate(gaps, axis=1), axis=1, initial=2), 3)
    far = np.flatnonzero(gap > gap.min() + 0.25)
    before, after = far[far < gap.argmin()], far[far > gap.argmin()]
    start, end = (before[-1] if len(before) else 0), (after[0] if len(after) else len(gap))
    return max(int(start) - 2, 0), min(int(end) + 3, len(gap))


# The two sets have other people and scenes, but within a set people may recur, so the sequences stand in for them.
DATASET = Dataset(
    NAME, CREDIT, load, CLASSES, annotate, frozenset({"1", "2", "3", "11", "12", "13", "14"}), has_depth=False
)
