"""Move, turn and mirror (T, people, 15, 3) motion rows."""

import numpy as np

from har_ros.recognition.motion import JOINTS, POINTS
from har_ros.skeleton import MIRRORED, SHOULDERS, Array, centre


def anchor(row: Array) -> tuple[Array, float]:
    """Where a (people, 15, 3) row is and which way it points: a person's facing, or from one of two to the other."""
    necks = centre(row[JOINTS], SHOULDERS)
    if len(row) == 2:
        x, y, _ = necks[1] - necks[0]
    else:
        y, x, _ = np.nansum(row[0, [1, 7]] - row[0, [2, 8]], axis=0) * (-1, 1, 0)
    return necks.mean(axis=0), float(np.arctan2(y, x))


def transformed(rows: Array, rotation: Array, shift: Array | float = 0) -> Array:
    rows = rows.copy()
    rows[POINTS] = rows[POINTS] @ rotation.T.astype(np.float32) + shift
    return rows


def yaw(angle: float) -> Array:
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def placed(rows: Array, position: Array, heading: float) -> Array:
    """The rows, moved so that their first `anchor` is at `position` and points along `heading`."""
    here, facing = anchor(rows[0])
    rotation = yaw(heading - facing)
    return transformed(rows, rotation, position - rotation @ here)


def on_floor(rows: Array, x: float, y: float, heading: float) -> Array:
    """One person, starting at `x` and `y` with their neck at height 0."""
    return placed(rows, np.array([x, y, 0]), heading)


def mirrored(rows: Array) -> Array:
    rows = transformed(rows, np.diag([1, -1, 1]))
    rows[JOINTS] = rows[..., MIRRORED, :]
    return rows
