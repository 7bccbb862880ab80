"""Decode a wearable's sensor_msgs/Imu."""

from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.observations import MAX_READING, ImuSample
from har_ros.sensors.stamps import StampFiller
from har_ros.settings import PLACEMENTS, ImuSettings
from har_ros.skeleton import Array

DEFAULT_PLACEMENT = "right_wrist"
ABSENT = -1  # REP-145: a covariance that starts with this marks a field that is not measured


def to_standard(settings: ImuSettings, index: int) -> Array:
    """(6, 6): turns a reading by that wearable's mounting."""
    angles = [float(angle) for angle in "".join(settings.mountings[index : index + 1]).split()] or [0, 0, 0]
    return np.kron(np.eye(2), Rotation.from_euler("xyz", angles, degrees=True).as_matrix())


class WearableDecoder:
    """For the topic at `index` of the settings."""

    def __init__(self, settings: ImuSettings, index: int, faults: Faults) -> None:
        self.topic = settings.topics[index]
        self._placement, self._wearer = "".join(settings.placements[index : index + 1]), settings.wearer(index)
        self._to_standard = to_standard(settings, index) * np.repeat(settings.to_si(), 3)
        self._stamps = StampFiller(faults)

    def decode(self, message: Any, received_s: float) -> ImuSample:
        if message.linear_acceleration_covariance[0] == ABSENT:
            raise HarError("it has no accelerometer, so it is not used")
        reading = np.ravel([(one.x, one.y, one.z) for one in (message.linear_acceleration, message.angular_velocity)])
        reading[3:] = 0 if message.angular_velocity_covariance[0] == ABSENT else reading[3:]
        if not np.abs(reading[:3]).max() < MAX_READING:
            raise HarError("a NaN or infinite sample was dropped")
        reading[3:] = reading[3:] if np.abs(reading[3:]).max() < MAX_READING else np.nan
        frame_id = message.header.frame_id.lower()
        placement = self._placement or next((name for name in PLACEMENTS if name in frame_id), DEFAULT_PLACEMENT)
        stamp_s = self._stamps.stamp_s(message.header, received_s, self.topic)
        standard = np.r_[self._to_standard[:3, :3] @ reading[:3], self._to_standard[3:, 3:] @ reading[3:]]
        return ImuSample(stamp_s, received_s, self._wearer, placement, standard)
