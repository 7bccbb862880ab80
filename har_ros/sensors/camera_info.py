"""Decode a CameraInfo message into the lens of the images that come with it."""

import re
from typing import Any

import numpy as np

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.lens import COEFFICIENTS, EQUIDISTANT, PLUMB_BOB, RATIONAL, Distortion, Lens

RECTIFIED = re.compile(r"(?<![a-z])rect(ified)?(?![a-z])")  # in a topic's name, as image_pipeline and drivers have it
MODELS = {"": PLUMB_BOB, "brown conrady": PLUMB_BOB, "radtan": PLUMB_BOB, "fisheye": EQUIDISTANT}  # other names


def is_rectified(topic: str) -> bool:
    return bool(RECTIFIED.search(topic))


def decode_lens(message: Any, faults: Faults, is_rectified: bool = False) -> Lens:
    """A rectified image has the projection matrix, and no distortion."""
    fx, cx, fy, cy = np.take(_field(message, "k"), (0, 2, 4, 5)).tolist()
    if is_rectified and _field(message, "p")[0] > 0:
        fx, cx, fy, cy = np.take(_field(message, "p"), (0, 2, 5, 6)).tolist()
    if not (np.isfinite([fx, fy, cx, cy]).all() and min(fx, fy, message.width, message.height) > 0):
        raise HarError("camera info is zero, so a 60 degree lens is assumed; calibrate the camera")
    roi, distortion = message.roi, None
    with faults.noting("camera_info"):
        distortion = None if is_rectified else _distortion(message)
    if roi.width and roi.height:  # all zeros stand for the whole sensor
        return Lens(roi.width, roi.height, fx, fy, cx - roi.x_offset, cy - roi.y_offset, distortion)
    return Lens(message.width, message.height, fx, fy, cx, cy, distortion)


def _distortion(message: Any) -> Distortion | None:
    """An equidistant lens bends the image even when all its coefficients are zero."""
    model, values = message.distortion_model.lower(), np.trim_zeros(np.asarray(_field(message, "d"), float), "b")
    model = MODELS.get(model, model)
    if model != EQUIDISTANT and not len(values):
        return None
    model = RATIONAL if model == PLUMB_BOB and len(values) > COEFFICIENTS[PLUMB_BOB] else model
    if len(values) > COEFFICIENTS.get(model, 0) or not np.isfinite(values).all():
        raise HarError(
            f"its distortion, {message.distortion_model} with {len(values)} coefficients, cannot be undone, so people "
            f"are misplaced; calibrate as one of {', '.join(COEFFICIENTS)}, or use the rectified image"
        )
    return Distortion(model, tuple(np.pad(values, (0, COEFFICIENTS[model] - len(values))).tolist()))


def _field(message: Any, name: str) -> Any:
    return getattr(message, name if hasattr(message, name) else name.upper())  # ROS 1 spells them in capitals
