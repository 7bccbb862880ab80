"""MD4FD (Longo, Bono, Guaragnella and D'Orazio 2025): 3 s windows of 2D poses from Le2i and UR Fall."""

import json
from pathlib import Path

import numpy as np

from har_ros.faults import Faults
from har_ros.lab.datasets.clip import Clip
from har_ros.lab.datasets.dataset import Dataset
from har_ros.lab.datasets.fall_videos import CLASSES, EVERYDAY, annotate
from har_ros.lab.datasets.files import find, reading
from har_ros.labels import FALL
from har_ros.lens import Lens
from har_ros.observations import Bodies
from har_ros.recordings.labels import Span
from har_ros.skeleton import SHOULDERS, Array
from har_ros.vision.lifting import Lifter

NAME = "md4fd"
LENS, RATE_HZ, EVERY_NTH_FRAME = Lens.typical(320, 240), 30, 3
JOINTS = [0, 1, 2, 11, 11, 9, 10, 3, 4, 5, 6, 8, 7]  # there are no elbows; the twelfth point is always unseen
DESCENT = 0.15  # of the image's height. Other windows of a fall show only its beginning or its end
UNCLEAR = "part_of_a_fall"
HELD_FRAMES = 10  # a window may end at the impact


def load(data: Path) -> list[Clip]:
    """A fold is a file, since its windows overlap."""
    clips = []
    for fold, path in enumerate(find(data, NAME, "*.json"), 1):
        with reading(path):
            for number, (*rows, label) in enumerate(json.loads(path.read_bytes())):
                shares = np.pad(np.array(rows)[::EVERY_NTH_FRAME, :22].reshape(-1, 11, 2), ((0, 0), (0, 1), (0, 0)))
                clips.append(_clip(f"{path.stem}/{number}", str(fold), shares[:, JOINTS], bool(np.ravel(label)[0])))
    return clips


def _clip(name: str, fold: str, shares: Array, is_fall: bool) -> Clip:
    shares, lifter = np.concatenate([shares, shares[[-1] * HELD_FRAMES]]), Lifter(0.5, Faults())
    detections = np.concatenate([shares * (LENS.width, LENS.height), shares.all(axis=2, keepdims=True)], axis=2)
    stamps_s = (np.arange(len(shares)) * EVERY_NTH_FRAME / RATE_HZ).tolist()
    frames = [
        Bodies(s, s, lifter.lift(one[None], LENS, None), LENS) for s, one in zip(stamps_s, detections, strict=True)
    ]
    rows = shares[shares[:, SHOULDERS].all(axis=(1, 2))][:, SHOULDERS, 1].mean(axis=1)
    descends = (rows - np.minimum.accumulate(rows)).max(initial=0) > DESCENT
    span = Span(0, stamps_s[-1], EVERYDAY if not is_fall else FALL if descends else UNCLEAR, "action")
    return Clip(NAME, name, fold, span.end_s, [span], frames)


DATASET = Dataset(
    NAME,
    "MD4FD (Longo, Bono, Guaragnella and D'Orazio 2025)",
    load,
    CLASSES,
    lambda tracked, classes: annotate(tracked, classes) if tracked.clip.label in classes else iter(()),
    frozenset({"1"}),
    is_timed=False,
    has_depth=False,
)
