"""Decode a wearable's sensor_msgs/Imu."""

from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.observations import ImuSample
from har_ros.sensors.stamps import StampFiller
from har_ros.settings import PLACEMENTS, ImuSettings

DEFAULT_PLACEMENT = "right_wrist"
ABSENT = -1  # REP-145: a covariance that starts with this marks a field that is not measured


class WearableDecoder:
    """For the topic at `index` of the settings."""

    def __init__(self, settings: ImuSettings, index: int, faults: Faults) -> None:
        placement, mounting = (
            entries[index] if entries else "" for entries in (settings.placements, settings.mountings)
        )
        self.topic = settings.topics[index]
        self._placement, self._wearer = placement, settings.wearer(index)
        angles = [float(angle) for angle in mounting.split()] or [0, 0, 0]
        self._to_standard = np.kron(
            np.diag(settings.to_si()), Rotation.from_euler("xyz", angles, degrees=True).as_matrix()
        )
        self._stamps = StampFiller(faults)

    def decode(self, message: Any, received_s: float) -> ImuSample:
        if message.angular_velocity_covariance[0] == ABSENT:
            raise HarError("it has no gyroscope, so it is not used")
        if message.linear_acceleration_covariance[0] == ABSENT:
            raise HarError("it has no accelerometer, so it is not used")
        reading = np.ravel([(one.x, one.y, one.z) for one in (message.linear_acceleration, message.angular_velocity)])
        if not np.abs(reading).max() < 1e6:
            raise HarError("a NaN or infinite sample was dropped")
        frame_id = message.header.frame_id.lower()
        placement = self._placement or next((name for name in PLACEMENTS if name in frame_id), DEFAULT_PLACEMENT)
        stamp_s = self._stamps.stamp_s(message.header, received_s, self.topic)
        return ImuSample(stamp_s, received_s, self._wearer, placement, self._to_standard @ reading)
