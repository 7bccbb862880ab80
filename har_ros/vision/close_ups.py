"""People who are so near that the image's edge cuts off their head or their shoulders."""

import numpy as np

from har_ros.skeleton import SHOULDERS, Array, Joint, length
from har_ros.vision.pose import FACE, JOINTS

FACE_M, SHOULDER_OFFSETS_M = 0.14, np.array([(0.17, 0.2), (-0.17, 0.2)])  # from ear to ear; from the head
LARGE_FACE, WIDE_BODY = 0.15, 0.3  # of the image's shorter side
CLEAR_FACE, WEAK_JOINT, BY_THE_FACE = 0.4, 0.3, 0.6  # scores


def with_shoulders(detections: Array, size: Array) -> Array:
    """A clear, large face at the bottom of the image is a person. Their shoulders are put where they must be."""
    for detection in detections:
        face_px = _face_px(detection)
        shoulders = detection[Joint.HEAD, :2] + SHOULDER_OFFSETS_M * face_px / FACE_M
        is_clear = face_px > LARGE_FACE * size.min() and np.sort(detection[FACE, 2])[1:].mean() > CLEAR_FACE
        if is_clear and shoulders[0, 1] + face_px / 2 > size[1] and detection[SHOULDERS, 2].min() < WEAK_JOINT:
            detection[SHOULDERS] = np.column_stack([shoulders, [BY_THE_FACE] * 2])
    return detections


def is_too_near(detection: Array, size: Array) -> bool:
    """Whether they are large, and their shoulders are at the top or the bottom of the image."""
    width_px, row = length(np.subtract(*detection[SHOULDERS, :2])), detection[SHOULDERS, 1].mean()
    is_large = width_px > WIDE_BODY * size.min() and detection[JOINTS, 2].max() > WEAK_JOINT / 2
    return bool(is_large and not 0.45 * width_px < row < size[1] - 0.2 * width_px)


def _face_px(detection: Array) -> float:
    return float(length(detection[FACE, None, :2] - detection[FACE, :2]).max())
