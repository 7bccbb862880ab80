"""Find the floor in a depth image that is roughly upright: a wide plane with nothing beneath it."""

import numpy as np

from har_ros.lens import Lens
from har_ros.skeleton import Array, length

GRID, TRIALS = 32, 100
MAX_RANGE_M = 8.0
CAMERA_HEIGHTS_M = (0.15, 4.0)
UPWARD = 0.5  # of its normal in the image; a wall's points down, unless the camera looks up
ON_IT_M, BENEATH_M = 0.04, 0.15
SAME_SLOPE = 0.94
MIN_SHARE, MIN_SPREAD_M = 0.05, 0.15


def floor_in(depth_m: Array, lens: Lens) -> Array | None:
    """A plane (4,) in the optical frame: its upward unit normal, then the camera's height above it."""
    step = max(max(depth_m.shape) // GRID, 1)
    sample_m = depth_m[::step, ::step]
    grid = lens.rays(step * np.moveaxis(np.indices(sample_m.shape)[::-1], 0, 2) + 0.5) * sample_m[..., None]
    points = grid[1:, 1:].reshape(-1, 3)
    local = _through(points, np.cross(grid[1:, 1:] - grid[1:, :-1], grid[1:, 1:] - grid[:-1, 1:]).reshape(-1, 3))
    is_near = (points[:, 2] < MAX_RANGE_M) & ~np.isnan(local[:, 3])
    points, local = points[is_near], local[is_near]
    flat = np.flatnonzero(_is_floor_like(local))
    if len(flat) < (least := max(MIN_SHARE * sample_m.size, 10)):
        return None
    first, second, third = points[np.random.default_rng(0).choice(flat, (3, TRIALS))]
    planes = _through(first, np.cross(second - first, third - first))
    planes = planes[_is_floor_like(planes)]
    if not len(planes):
        return None
    heights_m = planes[:, :3] @ points.T + planes[:, 3:]
    # Any plane cuts through some clutter, but only the floor's points also face its way.
    on_it = (np.abs(heights_m) < ON_IT_M) & (planes[:, :3] @ local[:, :3].T > SAME_SLOPE)
    votes = on_it.sum(axis=1) - 4 * (heights_m < -BENEATH_M - 0.02 * points[:, 2]).sum(axis=1)
    if votes.max() < least:
        return None
    inliers = points[on_it[votes.argmax()]]
    variances, axes = np.linalg.eigh(np.cov(inliers.T))
    plane = _through(inliers.mean(axis=0)[None], axes[None, :, 0])
    return plane[0] if variances[1] > MIN_SPREAD_M**2 and _is_floor_like(plane)[0] else None


def _through(points: Array, normals: Array) -> Array:
    """(N, 4) planes that face the camera."""
    normals = normals / np.maximum(length(normals), 1e-9)[:, None]
    offsets_m = -(normals * points).sum(axis=1, keepdims=True)
    return np.hstack([normals, offsets_m]) * np.sign(offsets_m)


def _is_floor_like(planes: Array) -> Array:
    return (-planes[:, 1] > UPWARD) & (planes[:, 3] > CAMERA_HEIGHTS_M[0]) & (planes[:, 3] < CAMERA_HEIGHTS_M[1])
