"""The messages that the simulated rig's drivers send."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from har_ros.observations import IMU_RATE_HZ, Frame
from har_ros.sensors.drivers import Driver
from har_ros.sensors.markers import IDS_PER_BODY
from har_ros.sensors.messages import Messages
from har_ros.simulation import rig
from har_ros.simulation.scene import PLACEMENT, Scene
from har_ros.skeleton import Array

SPHERE = 2
TimedMessage = tuple[float, str, Any]  # seconds from the start, a topic, and a message or its bytes


class RigMessages(Messages):
    def markers(self, people: dict[int, Array], header: Any) -> Any:
        """As Azure's body tracker sends the (13, 3) joints of each body id."""
        shared = {"header": header, "type": SPHERE, "scale": self.xyz([0.05] * 3)}
        poses = {
            body * IDS_PER_BODY + index: self.make("geometry_msgs/Pose", position=self.xyz(point, "Point"))
            for body, joints in people.items()
            for index, point in enumerate(rig.azure_joints(joints).tolist())
        }
        markers = [
            self.make("visualization_msgs/Marker", id=number, pose=pose, **shared) for number, pose in poses.items()
        ]
        return self.make("visualization_msgs/MarkerArray", markers=markers)

    def of_frames(self, frames: Iterable[Frame], camera: Driver, start_s: float) -> Iterator[TimedMessage]:
        """Real colour and depth, as a driver would send them at 30 Hz."""
        for number, frame in enumerate(frames):
            assert frame.lens is not None and frame.depth_m is not None
            header, depth_mm = self.header(start_s + number / 30), np.fmax(1000 * frame.depth_m, 0).astype(np.uint16)
            own = {
                camera.info: self.info(frame.lens, header),
                camera.depth: self.image(depth_mm, "16UC1", header),
                camera.colour: self.image(frame.colour, "bgr8", header),
            }
            yield from (((number + 1) / 30, topic, message) for topic, message in own.items())

    def of_scene(
        self, scene: Scene, camera: Driver, wearable: str, start_s: float, rate_hz: float = 15
    ) -> Iterator[TimedMessage]:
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
