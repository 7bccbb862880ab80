"""A labelled recording, whatever it came from."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from har_ros.observations import Appearance, Bodies, Body
from har_ros.recordings.labels import Span
from har_ros.skeleton import Array

KINECT_TO_OPTICAL = np.array([-1, -1, 1])  # the first Kinect has x left and y up


@dataclass(frozen=True)
class Clip:
    dataset: str
    name: str
    fold: str  # what the published protocol leaves out together
    duration_s: float
    spans: list[Span]
    frames: list[Bodies]  # stamped from 0
    imu: Array | None = None  # (N, 6) at IMU_RATE_HZ, from 0
    placement: str = ""
    appearances: tuple[Appearance, ...] = ()  # with skeletons, and without
    video: Path | None = None

    @property
    def label(self) -> str:
        """Of a trimmed clip."""
        return self.spans[0].label


def frames_of(joints: Array, stamps_s: Array) -> list[Bodies]:
    """(T, people, 13, 3) optical joints, as a body tracker would have sent them."""
    return [
        Bodies(stamp_s, stamp_s, [Body(one, 1.0 - np.isnan(one[:, 0]), source_id=n) for n, one in enumerate(people)])
        for stamp_s, people in zip(stamps_s.tolist(), joints, strict=True)
    ]
