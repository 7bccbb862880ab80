"""UTD-MHAD (Chen, Jafari and Kehtarnavaz 2015): 861 clips of one person, with an IMU."""

import re
from pathlib import Path

import numpy as np
from scipy.constants import degree, g
from scipy.io import loadmat

from har_ros.lab.datasets.clip import FROM_KINECT_SDK, KINECT_TO_OPTICAL, Clip, frames_of
from har_ros.lab.datasets.dataset import Dataset, one_person
from har_ros.lab.datasets.files import find, reading
from har_ros.lens import Lens
from har_ros.observations import IMU_RATE_HZ
from har_ros.recordings.labels import Span
from har_ros.skeleton import Array
from har_ros.teaching.annotation import shows

NAME = "utd_mhad"
CREDIT = "UTD-MHAD (Chen, Jafari and Kehtarnavaz 2015)"
WRIST_LABELS = (
    *("swipe_left", "swipe_right", "wave", "clap", "throw", "cross_arms", "basketball_shoot", "draw_x"),
    *("draw_circle_cw", "draw_circle_ccw", "draw_triangle", "bowling", "boxing", "baseball_swing"),
    *("tennis_swing", "arm_curl", "tennis_serve", "two_hand_push", "knock", "catch", "pickup_throw"),
)
THIGH_LABELS = ("jog", "walk", "stand_up", "sit_down", "lunge", "squat")
LABELS = WRIST_LABELS + THIGH_LABELS
CLASSES = {label: shows(label, aimed={"boxing": "punch", "two_hand_push": "push"}.get(label, "")) for label in LABELS}
CLASSES["pickup_throw"] = shows("pickup_throw", also=("bend",))
JOINTS = [0, *FROM_KINECT_SDK[1:]]
DEPTH_LENS = Lens(320, 240, 285.63, 285.63, 160, 120)


def load(data: Path) -> list[Clip]:
    inertial = {path.name: path for path in find(data, NAME, "*_inertial.mat")}
    clips = []
    for path in find(data, NAME, "*_skeleton.mat"):
        with reading(path):
            name = path.name.removesuffix("_skeleton.mat")
            action, subject, _ = re.findall(r"\d+", name)
            label = LABELS[int(action) - 1]
            joints = loadmat(path)["d_skel"].transpose(2, 0, 1)[:, None, JOINTS] * KINECT_TO_OPTICAL
            imu = loadmat(inertial[f"{name}_inertial.mat"])["d_iner"] * np.repeat([g, degree], 3)
        # There are no stamps, and the camera ran slower than documented, so the IMU sets the duration.
        duration_s = len(imu) / IMU_RATE_HZ
        frames = frames_of(joints, np.linspace(0, duration_s, len(joints)))
        placement = "right_wrist" if label in WRIST_LABELS else "right_thigh"
        clips.append(
            Clip(NAME, name, subject, duration_s, [Span(0, duration_s, label, "action")], frames, imu, placement)
        )
    return clips


def load_depth(data: Path) -> dict[str, Array]:
    """For each clip that has them, (T, 240, 320) depth images in metres, unmirrored, NaN off the person."""
    found = {}
    for path in find(data, NAME, "*_depth.mat"):
        with reading(path):
            depth_mm = loadmat(path)["d_depth"].transpose(2, 0, 1)[..., ::-1]
        found[path.name.removesuffix("_depth.mat")] = np.where(depth_mm > 0, depth_mm * np.float32(0.001), np.nan)
    return found


DATASET = Dataset(NAME, CREDIT, load, CLASSES, one_person, frozenset({"1", "3", "7"}))
