"""yolo_ros with a pose model: yolo_msgs/DetectionArray, in 3D if it has been given depth, else in pixels."""

from collections import defaultdict
from typing import Any

import numpy as np

from har_ros.sensors.formats.keypoints import Keypoints, number_of
from har_ros.sensors.layouts import COCO17

TYPES = ("yolo_msgs/msg/DetectionArray", "yolov8_msgs/msg/DetectionArray")  # the package's name, and its former one
SAME_PIXEL_PX = 2


def read(message: Any) -> Keypoints:
    """A keypoint's id is its COCO index + 1, and unseen ones are left out."""
    people = [one for one in message.detections if one.keypoints3d.data]
    is_3d, people = bool(people), people or [one for one in message.detections if one.keypoints.data]
    points = np.full((len(people), COCO17.joint_count, 3), np.nan if is_3d else 0.0)
    for own, person in zip(points, people, strict=True):
        for one in _measured(person) if is_3d else person.keypoints.data:
            if 1 <= one.id <= COCO17.joint_count:
                own[one.id - 1] = one.point.x, one.point.y, one.point.z if is_3d else one.score
    ids, points = [number_of(one.id) for one in people], points[:, COCO17.indices]
    if is_3d:
        return Keypoints(message.header, ids, points, frame_id=people[0].keypoints3d.frame_id, from_depth_pixels=True)
    return Keypoints(message.header, ids, points, "pixels")


def _measured(person: Any) -> list[Any]:
    """Its 3D keypoints, less those of different pixels that share a point: only the camera's own place does that."""
    pixels = {one.id: (one.point.x, one.point.y) for one in person.keypoints.data}
    by_point = defaultdict(list)
    for one in person.keypoints3d.data:
        by_point[one.point.x, one.point.y, one.point.z].append(one)
    return [
        one
        for shared in by_point.values()
        if len(shared) == 1 or np.ptp([pixels.get(one.id, (0, 0)) for one in shared], axis=0).max() < SAME_PIXEL_PX
        for one in shared
    ]
