"""A labelled recording, whatever it came from."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from har_ros.observations import Appearance, Bodies, Body
from har_ros.recordings.labels import Span
from har_ros.skeleton import Array

KINECT_TO_OPTICAL = np.array([-1, -1, 1])  # the first Kinect has x left and y up
# For each of our joints, its index in the Kinect SDK's order, and in CAD-60's with left and right put right.
FROM_KINECT_SDK = [3, 4, 8, 5, 9, 6, 10, 12, 16, 13, 17, 14, 18]
FROM_CORNELL = [0, 5, 3, 6, 4, 12, 11, 9, 7, 10, 8, 14, 13]
EVERY_NTH_FRAME = 2  # of the sets at 30 Hz: 15 Hz is about what a two-core robot manages


@dataclass(frozen=True)
class Clip:
    dataset: str
    name: str
    fold: str  # what is left out together: as the published protocol has it, or else a person
    duration_s: float
    spans: list[Span]  # labelled with the data set's own classes
    frames: list[Bodies]  # stamped from 0
    imu: Array | None = None  # (N, 6) at IMU_RATE_HZ, from 0
    placement: str = ""
    appearances: tuple[Appearance, ...] = ()  # with skeletons, and without
    video: Path | None = None
    people: frozenset[str] = frozenset()  # where a fold is not one person

    @classmethod
    def of_joints(cls, dataset: str, name: str, fold: str, label: str, joints: Array, stamps_s: Array) -> "Clip":
        """One class throughout, from (T, people, 13, 3) optical joints at 30 Hz."""
        frames = frames_of(joints[::EVERY_NTH_FRAME], stamps_s[::EVERY_NTH_FRAME] - stamps_s[0])
        span = Span(0, frames[-1].stamp_s, label, "action" if joints.shape[1] == 1 else "interaction")
        return cls(dataset, name, fold, span.end_s, [span], frames)

    @property
    def label(self) -> str:
        """Of a clip with one class."""
        return self.spans[0].label

    @property
    def performers(self) -> frozenset[str]:
        return self.people or frozenset([self.fold])


def frames_of(joints: Array, stamps_s: Array) -> list[Bodies]:
    """(T, people, 13, 3) optical joints, as a body tracker would have sent them. Zeros are unseen joints."""
    joints = np.where(joints.any(axis=-1, keepdims=True), joints, np.nan)
    return [
        Bodies(stamp_s, stamp_s, [Body(one, 1.0 - np.isnan(one[:, 0]), source_id=n) for n, one in enumerate(people)])
        for stamp_s, people in zip(stamps_s.tolist(), joints, strict=True)
    ]
