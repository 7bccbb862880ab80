"""UMAFall (Casilari et al. 2017): everyday activities and staged falls, with IMUs at wrist, waist, chest and ankle."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.constants import degree, g

from har_ros.features.imu import mirrored_samples
from har_ros.lab.datasets.clip import Clip
from har_ros.lab.datasets.dataset import Classes, Dataset
from har_ros.lab.datasets.files import find, reading
from har_ros.lab.datasets.tracked import TrackedClip
from har_ros.labels import FALL
from har_ros.observations import IMU_RATE_HZ, UNKNOWN
from har_ros.recordings.labels import Span
from har_ros.skeleton import Array, length
from har_ros.sources.catalogue import falls_of
from har_ros.teaching.annotation import idle, other_motion, shows
from har_ros.teaching.example import Example, frame_labels_of

NAME = "umafall"
PLACEMENTS = {"WRIST": "right_wrist", "WAIST": "waist", "CHEST": "chest", "ANKLE": "right_ankle"}  # sides are unknown
ACCELEROMETER, GYROSCOPE, MIN_SAMPLES = 0, 1, 100
CHAIR = "sitting_gettinguponachair"
CLASSES = {
    **dict.fromkeys(("backwardfall", "forwardfall", "lateralfall"), shows(FALL)),
    **dict.fromkeys(("walking", "goupstairs", "godownstairs"), shows("walk", share=0.8)),
    "jogging": shows("jog", also=("walk",)),
    "bending": shows("bend", share=0.4),
    CHAIR: shows("sit_down", "stand_up", share=0.4),
    "hopping": other_motion(),
    "lyingdown_onabed": idle(UNKNOWN, "sit_down", "stand_up"),
    "openingdoor": idle(UNKNOWN, "walk"),
    "aplausing": shows("clap"),
    "handsup": other_motion("raise_hand"),
    "makingacall": idle(UNKNOWN, "phone"),
}
OF_THE_ARMS = ("aplausing", "handsup", "makingacall")  # to any other placement, these are idle


def load(data: Path) -> list[Clip]:
    """A clip for each trial and placement."""
    clips = []
    for path in find(data, NAME, "UMAFall_Subject_*.csv"):
        with reading(path):
            [(person, label)] = re.findall(r"Subject_0?(\d+)_(?:ADL|Fall)_(\D+)_\d", path.stem)
            text = path.read_text(encoding="latin-1")
            rows = [line.split(";")[:7] for line in text.splitlines() if line[:1].isdigit()]
            if any(cell.count(".") > 1 for row in rows for cell in row):
                continue  # a spreadsheet has put thousands separators into a few files, so their sizes are lost
            table = np.array(rows, float).reshape(-1, 7)
            for sensor, position in re.findall(r"; *(\d); *(WRIST|WAIST|CHEST|ANKLE)", text):
                if (imu := _resampled(table[table[:, 6] == int(sensor)])) is not None:
                    span = Span(0, len(imu) / IMU_RATE_HZ, label.lower(), "action")
                    clips.append(Clip(NAME, path.stem, person, span.end_s, [span], [], imu, PLACEMENTS[position]))
    return clips


def _resampled(table: Array) -> Array | None:
    """Samples arrive in bursts, and were taken evenly."""
    sensors = [table[table[:, 5] == kind] for kind in (ACCELEROMETER, GYROSCOPE)]
    if min(map(len, sensors)) < MIN_SAMPLES:
        return None
    times_s = np.arange(0, np.ptp(sensors[0][:, 0]) / 1000, 1 / IMU_RATE_HZ)
    axes = [
        np.interp(times_s, np.linspace(0, times_s[-1], len(own)), axis) for own in sensors for axis in own[:, 2:5].T
    ]
    return (np.column_stack(axes) * np.repeat([g, degree], 3)).astype(np.float32)


def annotate(tracked: TrackedClip, classes: Classes) -> Iterator[Example]:
    name = tracked.clip.label
    for placement, wearable in tracked.wearables.items():
        is_wrist, samples = placement == PLACEMENTS["WRIST"], wearable.sequence
        annotation = classes[name] if is_wrist or name not in OF_THE_ARMS else idle(UNKNOWN)
        if annotation.label == FALL:
            yield Example.throughout(falls_of(placement), samples, annotation)
            continue
        samples = mirrored_samples(samples) if len(samples) % 2 else samples
        if name in (CHAIR, "bending") and not placement.endswith(("waist", "chest")):
            annotation = idle(UNKNOWN, *annotation.labels)  # a wrist or an ankle hardly shows these
        elif name == CHAIR:
            yield from _sitting_and_rising(placement, samples)
            continue
        yield from Example.throughout(placement, samples, annotation).pieces()


def _sitting_and_rising(placement: str, samples: Array) -> Iterator[Example]:
    """People sit down, wait, and get up. The two are told apart by the longest rest between them."""
    moving = np.flatnonzero(length(samples[..., 3:]).mean(axis=1) > 0.35)
    if len(moving) < 10 or np.diff(moving).max() < 5:
        yield from Example.throughout(placement, samples, idle(UNKNOWN, "sit_down", "stand_up")).pieces()
        return
    rest = np.diff(moving).argmax()
    seated, risen = moving[rest : rest + 2].tolist()
    for label, start, end in (
        ("sit_down", seated - 22, seated + 2),
        ("stand_up", risen - 2, risen + 22),
    ):
        annotation = shows(label, also=("walk",), share=0.6)
        frame_labels = frame_labels_of(
            len(samples), [(max(start, 0), end, annotation)], idle(UNKNOWN, "walk", "sit_down", "stand_up")
        )
        yield Example(placement, samples, annotation, frame_labels).cut(start - 3, end + 3)


TUNING_PEOPLE = frozenset(map(str, range(1, 20, 3)))
DATASET = Dataset(NAME, "UMAFall (Casilari et al. 2017)", load, CLASSES, annotate, TUNING_PEOPLE, False, False)
