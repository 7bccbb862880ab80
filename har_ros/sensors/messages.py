"""Build standard messages, as rclpy's classes or as those of rosbags."""

import array
import math
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from har_ros.lens import Lens
from har_ros.skeleton import Array

FRAME_ID = "camera_optical_frame"


def quaternion_of(pose: Array) -> list[float]:
    """x, y, z and w, of a pose's rotation. SciPy would take ten times as long, checking that it is one."""
    vector = cv2.Rodrigues(pose[:3, :3])[0].ravel().tolist()
    angle_rad = math.hypot(*vector)
    return [*(one * math.sin(angle_rad / 2) / max(angle_rad, 1e-12) for one in vector), math.cos(angle_rad / 2)]


class Messages:
    def __init__(self, make: Callable[..., Any]) -> None:
        """`make("std_msgs/Header", frame_id="map")` gives a message whose other fields are zero."""
        self.make = make

    def header(self, stamp_s: float, frame_id: str = FRAME_ID) -> Any:
        sec, microseconds = divmod(round(min(max(stamp_s, 0), 2**31 - 1) * 1e6), 10**6)
        return self.make(
            "std_msgs/Header",
            stamp=self.make("builtin_interfaces/Time", sec=sec, nanosec=microseconds * 1000),
            frame_id=frame_id,
        )

    def xyz(self, values: Any, kind: str = "Vector3") -> Any:
        x, y, z = map(float, values)
        return self.make(f"geometry_msgs/{kind}", x=x, y=y, z=z)

    def time(self, time_s: float) -> Any:
        return self.header(time_s).stamp

    def point(self, xyz: Any) -> Any:
        return self.xyz(xyz, "Point")

    def pose(self, matrix: Array) -> Any:
        x, y, z, w = quaternion_of(matrix)
        orientation = self.make("geometry_msgs/Quaternion", x=x, y=y, z=z, w=w)
        return self.make("geometry_msgs/Pose", position=self.point(matrix[:3, 3]), orientation=orientation)

    def image(self, pixels: Array, encoding: str, header: Any) -> Any:
        height, width = pixels.shape[:2]
        data = array.array("B")  # rclpy checks any other type byte by byte
        data.frombytes(np.ascontiguousarray(pixels).data.cast("B"))
        return self.make(
            "sensor_msgs/Image",
            header=header,
            height=height,
            width=width,
            encoding=encoding,
            step=len(data) // height,
            data=data,
        )

    def info(self, lens: Lens, header: Any) -> Any:
        matrix = np.array([lens.fx, 0, lens.cx, 0, lens.fy, lens.cy, 0, 0, 1], float)
        info = self.make("sensor_msgs/CameraInfo", header=header, width=lens.width, height=lens.height, k=matrix)
        if lens.distortion:
            info.distortion_model, info.d = lens.distortion.model, array.array("d", lens.distortion.coefficients)
        return info

    def imu(self, reading: Array, header: Any) -> Any:
        no_orientation = np.array([-1.0, *[0] * 8])
        return self.make(
            "sensor_msgs/Imu",
            header=header,
            linear_acceleration=self.xyz(reading[:3]),
            angular_velocity=self.xyz(reading[3:]),
            orientation_covariance=no_orientation,
        )
