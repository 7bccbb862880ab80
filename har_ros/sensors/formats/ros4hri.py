"""ROS4HRI's bodies: a list of ids on /humans/bodies/tracked, and hri_msgs/Skeleton2D on a topic for each."""

from typing import Any

import numpy as np

from har_ros.sensors.formats.keypoints import Keypoints, number_of
from har_ros.sensors.layouts import OPENPOSE18
from har_ros.sensors.stamps import seconds
from har_ros.skeleton import JOINT_COUNT

IDS_TYPE, SKELETON_TYPE = "hri_msgs/msg/IdsList", "hri_msgs/msg/Skeleton2D"
TRACKED, SKELETON = "/bodies/tracked", "/skeleton2d"  # how their topics end


def skeleton_topic(tracked_topic: str, body: str) -> str:
    return f"{tracked_topic.rpartition('/')[0]}/{body}{SKELETON}"


class Assembler:
    """A frame is whole once every tracked body has been heard of, or the next one has begun."""

    def __init__(self) -> None:
        self._tracked: set[str] = set()
        self._pending: dict[str, Any] = {}

    def add(self, topic: str, message: Any) -> list[Keypoints]:
        if hasattr(message, "ids"):
            self._tracked = set(message.ids)
            return [] if self._tracked else [*self._flush(), _frame(message.header, {})]
        is_later = any(seconds(one.header.stamp) != seconds(message.header.stamp) for one in self._pending.values())
        frames = self._flush() if is_later else []
        self._pending[topic.split("/")[-2]] = message
        return frames + (self._flush() if self._tracked and self._tracked <= self._pending.keys() else [])

    def _flush(self) -> list[Keypoints]:
        pending, self._pending = self._pending, {}
        return [_frame(next(iter(pending.values())).header, pending)] if pending else []


def _frame(header: Any, skeletons: dict[str, Any]) -> Keypoints:
    points = [
        [(p.x, p.y, p.c) for p in map(one.skeleton.__getitem__, OPENPOSE18.indices)] for one in skeletons.values()
    ]
    ids = list(map(number_of, skeletons))
    return Keypoints(header, ids, np.reshape(points, (-1, JOINT_COUNT, 3)), "shares of the image")
