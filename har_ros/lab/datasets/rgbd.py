"""Real colour with depth, for checks: felixchenfy/ros_openpose_rgbd (MIT) and fsousa96/image_processing.

Neither has stamps. The rates are judged by how fast people move in them.
"""

import json
from pathlib import Path

import cv2
import numpy as np
from scipy.io import loadmat

from har_ros.lab.datasets.files import find, reading
from har_ros.lens import Lens
from har_ros.observations import Frame
from har_ros.sensors.images import valid_depth
from har_ros.skeleton import Array

NAME = "rgbd"
REALSENSE_HZ, LISBON_HZ = 10, 3
SIZE_PX = (640, 480)


def realsense(data: Path) -> list[Frame]:
    """One person stands and gestures. On the left another sits, and points throughout."""
    with reading(path := find(data, NAME, "cam_params_realsense.json")[0]):
        lens = _lens(np.reshape(json.loads(path.read_bytes())["intrinsic_matrix"], (3, 3)).T)
    frames = []
    for number, path in enumerate(find(data, NAME, "realsense/color/*.jpg")):
        with reading(path):
            depth_mm = np.asarray(cv2.imread(str(path.parents[1] / "depth" / f"{path.stem}.png"), cv2.IMREAD_UNCHANGED))
            frames.append(_frame(number / REALSENSE_HZ, path, depth_mm * np.float32(0.001), lens))
    return frames


def lisbon(data: Path, sequence: str) -> list[Frame]:
    """Seen from above, people walk up and down a classroom: five in `filinha`, and one in `imgseq1`."""
    with reading(path := find(data, NAME, "cameraparametersAsus.mat")[0]):
        cameras = loadmat(path, simplify_cells=True)["cam_params"]
    frames = []
    for number, path in enumerate(find(data, NAME, f"{sequence}/*.jpg")):
        with reading(path):
            depth_m = _registered(loadmat(path.with_suffix(".mat"))["depth_array"] / 1000, cameras)
            frames.append(_frame(number / LISBON_HZ, path, depth_m, _lens(cameras["Krgb"])))
    return frames


def _registered(depth_m: Array, cameras: dict[str, Array]) -> Array:
    rows, columns = np.nonzero(depth_m)
    points = _lens(cameras["Kdepth"]).rays(np.column_stack([columns, rows])) * depth_m[rows, columns, None]
    points = points @ cameras["R"].T + cameras["T"]
    points = points[np.argsort(-points[:, 2])]  # the nearest is painted last
    columns, rows = np.rint(_lens(cameras["Krgb"]).project(points)).clip(0, np.subtract(SIZE_PX, 1)).astype(int).T
    registered = np.zeros(depth_m.shape, np.float32)
    registered[rows, columns] = points[:, 2]
    return registered


def _lens(matrix: Array) -> Lens:
    return Lens(*SIZE_PX, matrix[0, 0], matrix[1, 1], matrix[0, 2], matrix[1, 2])


def _frame(stamp_s: float, colour: Path, depth_m: Array, lens: Lens) -> Frame:
    return Frame(stamp_s, stamp_s, np.asarray(cv2.imread(str(colour))), valid_depth(depth_m), lens)
