"""SBU Kinect Interaction (Yun et al. 2012): 282 clips of two people, with colour images if they are there."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from har_ros.lab.datasets.clip import KINECT_TO_OPTICAL, Clip, frames_of
from har_ros.lab.datasets.dataset import Classes, Dataset, appearances, offers
from har_ros.lab.datasets.files import find, reading
from har_ros.lab.datasets.tracked import TrackedClip
from har_ros.lab.datasets.video_poses import appearances_of
from har_ros.labels import LABELS
from har_ros.lens import Lens
from har_ros.observations import UNKNOWN, Frame
from har_ros.progress import progress
from har_ros.recognition.actors import actor_of
from har_ros.recordings.labels import Span
from har_ros.settings import CameraSettings
from har_ros.skeleton import Array
from har_ros.sources.skeletons import PAIR, PERSON
from har_ros.teaching.annotation import idle, shows
from har_ros.teaching.example import Example

NAME = "sbu"
CLASSES = {
    "approach": shows("approach"),
    "depart": shows("depart"),
    "kick": shows("kick", share=0.55),
    "push": shows("push", share=0.6),
    "handshake": shows("handshake", share=0.6),
    "hug": shows("hug", share=0.6),
    "exchange": shows("exchange", share=0.6),
    "punch": shows("punch", share=0.55),
}
JOINTS = [0, 3, 6, 4, 7, 5, 8, 9, 12, 10, 13, 11, 14]
RATE_HZ = 15
SIZE_PX = (640, 480)
FOLDS = {
    "1": "s01s02 s03s04 s05s02 s06s04",
    "2": "s02s03 s02s07 s03s05 s05s03",
    "3": "s01s03 s01s07 s07s01 s07s03",
    "4": "s02s01 s02s06 s03s02 s03s06",
    "5": "s04s02 s04s03 s04s06 s06s02 s06s03",
}


def load(data: Path) -> list[Clip]:
    paths, clips = find(data, NAME, "skeleton_pos.txt"), []
    with progress("reading SBU") as advance:
        for path in paths:
            with reading(path):
                clips.append(_clip(path))
            advance(len(clips) / len(paths))
    return clips


def _clip(path: Path) -> Clip:
    pair, category, take = path.parts[-4:-1]
    table = np.loadtxt(path, delimiter=",")
    normalised = table[:, 1:].reshape(-1, 2, 15, 3)[:, :, JOINTS]
    joints = (normalised * (-2.56, -1.92, 1.28) + (1.28, 0.96, 0)) * KINECT_TO_OPTICAL
    fold = next(name for name, pairs in FOLDS.items() if pair in pairs)
    duration_s = len(joints) / RATE_HZ
    spans = [Span(0, duration_s, list(CLASSES)[int(category) - 1], "interaction")]
    frames = frames_of(joints, np.linspace(0, duration_s, len(joints)))
    clip = Clip(
        NAME, f"{pair}/{category}/{take}", fold, duration_s, spans, frames, people=frozenset({pair[:3], pair[3:]})
    )
    if not any(path.parent.glob("rgb_*.png")):
        return clip
    return _with_images(clip, normalised, [path.with_name(f"rgb_{number:06.0f}.png") for number in table[:, 0]])


def _with_images(clip: Clip, normalised: Array, paths: list[Path]) -> Clip:
    """SBU's metres are pixels times a constant, so the lens that fits them depends on how far away the people are."""
    depths_m, stamps_s = normalised[..., 2:] * 1.28, np.array([frame.stamp_s for frame in clip.frames])
    focal_px = SIZE_PX[0] / 2.56 * float(np.median(depths_m))
    lens = Lens(*SIZE_PX, focal_px, focal_px, SIZE_PX[0] / 2, SIZE_PX[1] / 2)
    on_their_pixels = frames_of(lens.rays(normalised[..., :2] * SIZE_PX) * np.maximum(depths_m, 0.5), stamps_s)
    images = (
        Frame(stamp_s, stamp_s, np.asarray(Image.open(path).convert("RGB"))[..., ::-1].copy(), lens=lens)
        for path, stamp_s in zip(paths, stamps_s.tolist(), strict=True)
    )
    described = appearances_of(images, on_their_pixels, CameraSettings().channel)
    return replace(clip, frames=[replace(frame, lens=lens) for frame in clip.frames], appearances=described)


def annotate(tracked: TrackedClip, classes: Classes) -> Iterator[Example]:
    annotation, pair = classes[tracked.clip.label], tracked.main(2)
    if pair is None:
        return
    label, poses = LABELS[annotation.label], pair.sequence
    yield Example.throughout(PAIR, poses, annotation)
    # A step towards someone is not yet an interaction.
    yield from appearances(tracked, lambda _, ticks: np.array([annotation.loosened(), annotation])[1 * (ticks > 3)])
    if annotation.label in ("handshake", "exchange"):
        yield from offers(poses, share=0.6)
        return
    actor = actor_of(label, poses)
    for side in (0, 1):
        if label.actor == "mover":  # the one who waits is real idling
            alone = shows("walk", share=0.4) if side == actor else idle()
        else:
            alone = replace(idle(UNKNOWN, "walk"), aimed=annotation.label if side == actor else "")
        yield Example.throughout(PERSON, poses[:, [side]], alone)


TUNING_PEOPLE = frozenset({"s01", "s02", "s07"})
DATASET = Dataset(NAME, "SBU Kinect Interaction (Yun et al. 2012)", load, CLASSES, annotate, TUNING_PEOPLE)
