"""The ZED's body tracking: zed_msgs/ObjectsStamped."""

from typing import Any

import numpy as np

from har_ros.errors import HarError
from har_ros.sensors.formats.keypoints import Keypoints
from har_ros.sensors.layouts import OPENPOSE18, ZED34, ZED38
from har_ros.sensors.transforms import as_optical
from har_ros.skeleton import JOINT_COUNT, unlevel

TYPES = ("zed_msgs/msg/ObjectsStamped", "zed_interfaces/msg/ObjectsStamped")  # the package's name, and its former one
LAYOUTS = (OPENPOSE18, ZED34, ZED38)  # by body_format
SEARCHING = 2  # from this tracking_state on, a body is only predicted


def read(message: Any) -> Keypoints:
    """The driver sends them in the camera's body frame, with x forward and z up."""
    bodies = [one for one in message.objects if one.skeleton_available and one.tracking_state < SEARCHING]
    if strange := [one.body_format for one in bodies if not 0 <= one.body_format < len(LAYOUTS)]:
        raise HarError(f"the body format {strange[0]} is not known; choose BODY_18, BODY_34 or BODY_38")
    points = [[one.skeleton_3d.keypoints[index].kp for index in LAYOUTS[one.body_format].indices] for one in bodies]
    ids = [int(one.label_id) if one.label_id >= 0 else None for one in bodies]
    return Keypoints(
        message.header,
        ids,
        unlevel(np.reshape(points, (-1, JOINT_COUNT, 3)).astype(float)),
        frame_id=as_optical(message.header.frame_id),
    )
