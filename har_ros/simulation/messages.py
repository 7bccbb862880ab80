"""The standard messages that a driver would send, as rclpy or as rosbags makes them."""

import array
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from har_ros.observations import IMU_RATE_HZ, Lens
from har_ros.sensors.drivers import Driver
from har_ros.sensors.markers import IDS_PER_BODY
from har_ros.simulation import rig
from har_ros.simulation.scene import PLACEMENT, Scene
from har_ros.skeleton import Array

FRAME_ID = "camera_optical_frame"
SPHERE = 2
Cue = tuple[float, str, Any]  # seconds from the start, a topic, and a message or its bytes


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

    def image(self, pixels: Array, encoding: str, header: Any) -> Any:
        height, width = pixels.shape[:2]
        data = array.array("B", pixels.tobytes())  # rclpy checks any other type byte by byte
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
        return self.make("sensor_msgs/CameraInfo", header=header, width=lens.width, height=lens.height, k=matrix)

    def imu(self, reading: Array, header: Any) -> Any:
        no_orientation = np.array([-1.0, *[0] * 8])
        push, turn = self.xyz(reading[:3]), self.xyz(reading[3:])
        return self.make(
            "sensor_msgs/Imu",
            header=header,
            linear_acceleration=push,
            angular_velocity=turn,
            orientation_covariance=no_orientation,
        )

    def markers(self, people: dict[int, Array], header: Any) -> Any:
        """As Azure's body tracker sends the (13, 3) joints of each body id."""
        looks = {"header": header, "type": SPHERE, "scale": self.xyz([0.05] * 3)}
        poses = {
            body * IDS_PER_BODY + index: self.make("geometry_msgs/Pose", position=self.xyz(point, "Point"))
            for body, joints in people.items()
            for index, point in enumerate(rig.azure_joints(joints).tolist())
        }
        markers = [
            self.make("visualization_msgs/Marker", id=number, pose=pose, **looks) for number, pose in poses.items()
        ]
        return self.make("visualization_msgs/MarkerArray", markers=markers)

    def of_scene(
        self, scene: Scene, camera: Driver, wearable: str, start_s: float, rate_hz: float = 15
    ) -> Iterator[Cue]:
        """Everything that the rig sends, on those of the topics that are not empty."""
        frame = 0
        for index, reading in enumerate(scene.imu):
            time_s = index / IMU_RATE_HZ
            if wearable:
                yield time_s, wearable, self.imu(reading, self.header(start_s + time_s, PLACEMENT))
            while (frame_s := frame / rate_hz) < time_s + 1 / IMU_RATE_HZ:
                people, header = scene.people_at(frame_s), self.header(start_s + frame_s)
                if camera.markers:
                    yield frame_s, camera.markers, self.markers(people, header)
                if camera.colour:
                    colour, depth_mm = rig.film(list(people.values()))
                    yield frame_s, camera.info, self.info(rig.LENS, header)
                    yield frame_s, camera.colour, self.image(colour, "bgr8", header)
                    yield frame_s, camera.depth, self.image(depth_mm, "16UC1", header)
                frame += 1
