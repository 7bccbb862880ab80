"""Check a script's own arrays, and turn them into the core's inputs. Nothing of the caller's is kept or changed."""

import numpy as np
from numpy.typing import ArrayLike

from har_ros.errors import HarError
from har_ros.lens import Lens
from har_ros.observations import MAX_PEOPLE, MAX_READING, Frame
from har_ros.sensors.images import check_size, valid_depth
from har_ros.sensors.layouts import LAYOUTS
from har_ros.sensors.rgbd import has_same_aspect
from har_ros.sensors.skeletons import known_joints
from har_ros.skeleton import JOINT_COUNT, Array


def joints_of(joints: ArrayLike, layout: str) -> Array:
    """(people, 13, 3), NaN where unseen."""
    if layout not in LAYOUTS:
        raise HarError(f"there is no layout {layout!r}; choose from {', '.join(LAYOUTS)}")
    points, count = _numbers("joints", joints).astype(float), LAYOUTS[layout].joint_count
    if points.shape[:1] == (0,):
        return np.empty((0, JOINT_COUNT, 3))
    if points.shape[1:] != (count, 3):
        raise HarError(f"joints in the layout {layout} have the shape (people, {count}, 3), not {points.shape}")
    if len(points) > MAX_PEOPLE:
        raise HarError(f"joints has {len(points)} people; the limit is {MAX_PEOPLE}, and each call takes one frame")
    return known_joints(points[:, LAYOUTS[layout].indices])


def frame_of(
    stamp_s: float, received_s: float, bgr: ArrayLike, depth_m: ArrayLike | None, intrinsics: ArrayLike | None
) -> Frame:
    colour, depth = _numbers("bgr", bgr), None
    if colour.dtype != np.uint8 or colour.shape[2:] != (3,):
        raise HarError(f"bgr must be uint8 with the shape (height, width, 3), not {colour.dtype} with {colour.shape}")
    height, width = colour.shape[:2]
    check_size(width, height)
    if depth_m is not None:
        depth = _numbers("depth_m", depth_m)
        if depth.dtype.kind != "f" or depth.ndim != 2:
            raise HarError(
                f"depth_m must be metres, as floats of the shape (height, width), not {depth.dtype} with {depth.shape}"
            )
        check_size(*depth.shape[::-1])
        if not has_same_aspect(depth.shape, colour.shape):
            raise HarError(f"depth_m is {depth.shape} and bgr is {(height, width)}; register the depth to the image")
        depth = valid_depth(depth.astype(np.float32))
    return Frame(stamp_s, received_s, colour, depth, None if intrinsics is None else _lens(intrinsics, width, height))


def vector_of(name: str, values: ArrayLike) -> Array:
    vector = _numbers(name, values).astype(float)
    if vector.shape != (3,):
        raise HarError(f"{name} must be the x, y and z of one sample, not an array of the shape {vector.shape}")
    if not (np.abs(vector) < MAX_READING).all():
        raise HarError(f"{name} must be a finite reading, not {vector.tolist()}")
    return vector


def _lens(intrinsics: ArrayLike, width: int, height: int) -> Lens:
    values = _numbers("intrinsics", intrinsics).astype(float).ravel()
    if len(values) == 9 and values[6:].tolist() == [0, 0, 1]:
        values = values[[0, 4, 2, 5]]
    if len(values) != 4 or not (np.isfinite(values) & (values > 0)).all() or (values[2:] > (width, height)).any():
        raise HarError(
            f"intrinsics must be fx, fy, cx, cy or the 3x3 camera matrix, in the pixels of this {width}x{height} image"
        )
    return Lens(width, height, *values.tolist())


def _numbers(name: str, values: ArrayLike) -> Array:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise HarError(f"{name} must be an array of numbers, but its rows differ in length") from error
    if array.dtype.kind not in "iuf":
        raise HarError(f"{name} must be an array of numbers, but holds {'None' if values is None else array.dtype}")
    return array
