"""Which way a head is turned, from the nose, eyes and ears. An average head is tried in every direction."""

import numpy as np
from scipy.spatial.transform import Rotation
from scipy.special import expit, softmax

from har_ros.lens import Lens
from har_ros.skeleton import Array, length

# The nose, the left and right eye, and the left and right ear, of a head that faces the camera: in optical axes.
POINTS_M = np.array([(0, 30, -115), (32, -5, -80), (-32, -5, -80), (76, 12, 0), (-76, 12, 0)]) / 1000
OUTWARD = np.array([(0, 0, -1), (0.45, 0, -0.9), (-0.45, 0, -0.9), (1, 0, 0), (-1, 0, 0)])  # where each is seen from
SPREAD_M = np.array([9, 5, 5, 14, 14]) / 1000  # between heads
NOISE_PX = 1.0  # of a pose network, at the working size
PITCH_SPREAD_RAD, ROLL_SPREAD_RAD = 0.35, 0.4
SEEN_SCORE, CLEAR_SCORE = 0.1, 0.3
SURE = 0.8  # the length of the mean of the likely directions

_ANGLES = np.radians([(yaw, pitch) for yaw in range(-180, 180, 6) for pitch in (-36, -18, 0, 18, 36)])
_TURNS = Rotation.from_euler("YX", _ANGLES).as_matrix().swapaxes(1, 2)
_SHAPES = (POINTS_M @ _TURNS)[..., :2] @ (
    1,
    1j,
)  # (directions, 5), as complex numbers, which turn and scale by one product
_CHANCES = 0.15 + 0.8 * expit(-6 * (OUTWARD @ _TURNS)[..., 2] + 1.5)  # that each point is clearly seen
_DIRECTIONS, _PRIOR = -_TURNS[:, 2], -0.5 * (_ANGLES[:, 1] / PITCH_SPREAD_RAD) ** 2


def head_turn(face: Array) -> Array | None:
    """For the (5, 3) columns, rows and scores of a face: a unit direction, which is (0, 0, -1) if it looks at us."""
    is_seen, points = face[:, 2] >= SEEN_SCORE, face[:, :2] @ (1, 1j)
    if is_seen.sum() < 3 or face[:, 2].max() < CLEAR_SCORE:
        return None
    px_per_m = max(np.abs(points[is_seen, None] - points[is_seen]).max() / 0.14, 1)
    weights = is_seen * np.minimum(face[:, 2] / CLEAR_SCORE, 1) ** 2 / ((SPREAD_M * px_per_m) ** 2 + NOISE_PX**2)
    points, shapes = (one - (one @ weights / weights.sum())[..., None] for one in (points, _SHAPES))
    fits = (shapes.conj() * points) @ weights / (np.abs(shapes) ** 2 @ weights)
    misfits = np.abs(points - fits[:, None] * shapes) ** 2 @ weights + (np.angle(fits) / ROLL_SPREAD_RAD) ** 2
    clear = face[:, 2] / face[:, 2].max()
    shown = np.log(_CHANCES) @ clear + np.log(1 - _CHANCES) @ (1 - clear)
    direction = softmax(_PRIOR + shown - misfits / 2) @ _DIRECTIONS
    return direction / length(direction) if length(direction) > SURE else None


def head_direction(face: Array, lens: Lens) -> Array | None:
    """The same in the optical frame. Whoever looks at the camera from beside its axis looks along their own ray."""
    if (turn := head_turn(face)) is None or np.isnan(ray := lens.rays(face[face[:, 2].argmax(), :2])).any():
        return None
    ray /= length(ray)
    right = np.array([ray[2], 0, -ray[0]]) / length(ray[::2])
    return turn @ [right, np.cross(ray, right), ray]
