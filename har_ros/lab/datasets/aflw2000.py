"""AFLW2000 (Köstinger et al. 2011; Zhu et al. 2016): the points and the yaw of 2,000 heads. It is for checks only."""

from pathlib import Path

import numpy as np

from har_ros.lab.datasets.files import find, reading
from har_ros.skeleton import Array

NAME = "aflw2000"
POINTS = [14, 10, 7, 16, 12]  # the nose, the left and right eye, and the left and right ear
MAX_YAW_DEG = 99


def load(data: Path) -> tuple[Array, Array]:
    """(N, 5, 2) pixels, NaN where unseen, and the yaws in degrees. A head that turns to the image's right has more."""
    [points_path], [yaws_path] = (find(data, NAME, f"*.{part}.npy") for part in ("pts21", "pose"))
    with reading(points_path):
        points, yaws = np.load(points_path).swapaxes(1, 2)[:, POINTS], -np.load(yaws_path)
    kept = np.abs(yaws) <= MAX_YAW_DEG
    return np.where(points[..., :1] < 0, np.nan, points)[kept], yaws[kept]
