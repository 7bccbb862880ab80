"""Tell a person from a poster or a screen by depth: a real head stands out from what is around it."""

import numpy as np

from har_ros.lens import Lens
from har_ros.skeleton import SHOULDERS, Array, Joint, centre, length

FLAT_M = 0.025  # someone with their back to a wall stands out from it by several times this
MAX_RANGE_M = 5.0  # further away, a depth camera smooths people into the wall
PATCH = np.stack(np.meshgrid(*[np.linspace(-0.15, 0.15, 5)] * 2), axis=-1).reshape(-1, 2)
# Spots across and along the body, from the neck, in head heights: the head and the chest; then around the head.
ON_THE_BODY = np.array([(0, 1), (0, 0), (-0.4, -0.6), (0.4, -0.6), (0, -1.2)])
AROUND_THE_HEAD = np.array([(-1.1, 1.2), (1.1, 1.2), (0, 2.2)])
FLOOR_LIKE = 0.5  # of a normal, upwards in the image


def is_flat(pixels: Array, depth_m: Array, lens: Lens) -> bool:
    """Whether the head and chest of (13, 2) joints lie in one wall with most of what is around the head."""
    neck = centre(pixels, SHOULDERS)
    along = pixels[Joint.HEAD] - neck
    if not length(along) > 1:
        return False
    along *= np.fmax(1, 0.55 * length(np.subtract(*pixels[SHOULDERS])) / length(along))  # the head may be bowed
    axes, spots = np.array([(-along[1], along[0]), along]), np.concatenate([ON_THE_BODY, AROUND_THE_HEAD])
    samples_m = np.sort(depths_at(neck + (spots[:, None] + PATCH) @ axes, depth_m), axis=1)
    counts = np.isfinite(samples_m).sum(axis=1)
    medians_m = np.where(counts > len(PATCH) // 2, samples_m[np.arange(len(spots)), counts // 2], np.nan)
    body, around = np.split(lens.rays(neck + spots @ axes) * medians_m[:, None], [len(ON_THE_BODY)])
    body = body[np.isfinite(body).all(axis=1)]
    if len(body) < len(ON_THE_BODY) - 1 or not medians_m[0] < MAX_RANGE_M:
        return False
    walls = (np.vstack([body, np.delete(around, index, axis=0)]) for index in range(len(around)))
    return any(map(_is_wall, walls)) and _has_relief(depth_m)


def depths_at(pixels: Array, depth_m: Array) -> Array:
    """The depth under each of (..., 2) pixels; NaN off the image."""
    inside = np.asarray(((pixels >= 0) & (pixels < depth_m.shape[::-1])).all(axis=-1))
    at = np.where(inside[..., None], pixels, 0).astype(int)
    return np.where(inside, depth_m[at[..., 1], at[..., 0]], np.nan)


def _is_wall(points: Array) -> bool:
    if np.isnan(points).any():
        return False
    middle = points.mean(axis=0)
    normal = np.linalg.svd(points - middle)[2][2]
    facing = -(normal @ middle) / length(middle)  # any points along one ray lie in a plane that is seen edge on
    is_wall = abs(facing) > 0.3 and -normal[1] * np.sign(facing) < FLOOR_LIKE
    return bool(is_wall and np.abs((points - middle) @ normal).max() < FLAT_M)


def _has_relief(depth_m: Array) -> bool:
    """One value throughout is a stand-in for a distance, and says nothing about shape."""
    return bool(np.nanmax(depth_m) > np.nanmin(depth_m))
