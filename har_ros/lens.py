"""Between pixels and rays. Images stay as the lens drew them, since straightening would cut their edges off."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from har_ros.skeleton import Array

PLUMB_BOB, RATIONAL, EQUIDISTANT = "plumb_bob", "rational_polynomial", "equidistant"
COEFFICIENTS = {PLUMB_BOB: 5, RATIONAL: 8, EQUIDISTANT: 4}
UNDISTORTING = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 1e-5)
MAX_SLOPE = 20.0  # a ray that is further off the axis, at 87 degrees, has no usable depth


@dataclass(frozen=True)
class Distortion:
    """As in sensor_msgs/CameraInfo. It works on slopes, x / z and y / z, so it holds at any size of image."""

    model: str
    coefficients: tuple[float, ...]

    def applied(self, slopes: Array) -> Array:
        """For (N, 1, 2) finite slopes, as is the next."""
        if self.model == EQUIDISTANT:
            return cv2.fisheye.distortPoints(slopes, np.eye(3), np.array(self.coefficients))
        points = np.dstack([slopes, np.ones(slopes.shape[:2])])
        return cv2.projectPoints(points, np.zeros(3), np.zeros(3), np.eye(3), np.array(self.coefficients))[0]

    def removed(self, slopes: Array) -> Array:
        if self.model != EQUIDISTANT:
            return cv2.undistortImagePoints(slopes, np.eye(3), np.array(self.coefficients), None, UNDISTORTING)
        straight = cv2.fisheye.undistortPoints(slopes, np.eye(3), np.array(self.coefficients))
        return np.where(np.abs(straight).max(axis=-1, keepdims=True) < MAX_SLOPE, straight, np.nan)

    def turned(self) -> "Distortion":
        """By a quarter turn anticlockwise. Only the two tangential coefficients have a direction."""
        k1, k2, p1, p2, *rest = self.coefficients
        return self if self.model == EQUIDISTANT else replace(self, coefficients=(k1, k2, -p2, p1, *rest))


@dataclass(frozen=True)
class Lens:
    """A camera's intrinsics, in pixels."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: Distortion | None = None

    @classmethod
    def typical(cls, width: int, height: int) -> "Lens":
        """For a camera that says nothing of itself: 60 degrees across the longer side."""
        focal = max(width, height) / 2 / np.tan(np.radians(30))
        return cls(width, height, focal, focal, width / 2, height / 2)

    def resized(self, width: int, height: int) -> "Lens":
        across, down = width / self.width, height / self.height
        return Lens(width, height, self.fx * across, self.fy * down, self.cx * across, self.cy * down, self.distortion)

    def turned(self) -> "Lens":
        """For the image after a quarter turn anticlockwise."""
        distortion = self.distortion and self.distortion.turned()
        return Lens(self.height, self.width, self.fy, self.fx, self.cy, self.width - self.cx, distortion)

    def pixels(self) -> Array:
        """(H, W, 2): the middle of each pixel."""
        return np.moveaxis(np.indices((self.height, self.width))[::-1], 0, 2) + 0.5

    def project(self, points_m: Array) -> Array:
        """(..., 3) points to (..., 2) pixels."""
        slopes = points_m[..., :2] / points_m[..., 2:]
        slopes = _where_known(self.distortion.applied, slopes) if self.distortion else slopes
        return slopes * (self.fx, self.fy) + (self.cx, self.cy)

    def rays(self, pixels: Array) -> Array:
        """(..., 2) pixels to the (..., 3) points behind them at a depth of 1 m."""
        slopes = (pixels - (self.cx, self.cy)) / (self.fx, self.fy)
        slopes = _where_known(self.distortion.removed, slopes) if self.distortion else slopes
        return np.concatenate([slopes, np.ones_like(slopes[..., :1])], axis=-1)


def _where_known(change: Callable[[Array], Array], slopes: Array) -> Array:
    known, changed = np.isfinite(slopes).all(axis=-1), np.full(slopes.shape, np.nan)
    if known.any():
        changed[known] = change(slopes[known].astype(float)[:, None]).reshape(-1, 2)
    return changed
