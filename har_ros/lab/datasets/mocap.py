"""Motion capture, as a body tracker in front of the performer would have sent it."""

from pathlib import Path

import numpy as np

from har_ros.errors import HarError
from har_ros.features.geometry import GROUND, facing, in_axes, neck, unit
from har_ros.lab.datasets.clip import Clip, frames_of
from har_ros.recordings.labels import Span
from har_ros.skeleton import Array, length, unlevel

CAMERA_HEIGHT_M, CLEARANCE_M, MAX_RATE_HZ = 1.1, 2.5, 15


def clip_of(dataset: str, name: str, fold: str, label: str, joints: Array, rate_hz: float) -> Clip:
    """For (T, 13, 3) joints in metres, with y up from the floor. The performer begins by facing the camera."""
    step = max(round(rate_hz / MAX_RATE_HZ), 1)
    upright = joints[::step][..., [2, 0, 1]]
    upright = in_axes(upright - neck(upright).mean(axis=0) * GROUND, -unit(facing(upright[0])))
    upright += (length(neck(upright) * GROUND).max() + CLEARANCE_M, 0, -CAMERA_HEIGHT_M)
    frames = frames_of(unlevel(upright)[:, None], np.arange(len(upright)) * step / rate_hz)
    return Clip(dataset, name, fold, frames[-1].stamp_s, [Span(0, frames[-1].stamp_s, label, "action")], frames)


def read_bvh(path: Path, names: list[str]) -> tuple[Array, float]:
    """The (T, names, 3) joints of a file in centimetres, as metres, and their rate."""
    try:
        from pymotion.io.bvh import BVH
        from pymotion.ops.skeleton import fk
    except ModuleNotFoundError as error:
        raise HarError(f"reading {path.name} needs `pip install upc-pymotion`") from error

    (bvh := BVH()).load(str(path))
    rotations, offsets, parents, *_ = bvh.get_data()
    joints, _ = fk(rotations, offsets[:, 0], offsets, parents)
    return joints[:, [list(bvh.data["names"]).index(name) for name in names]] / 100, 1 / bvh.data["frame_time"]
