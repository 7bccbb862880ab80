"""Turn a frame by quarter turns until people stand upright in it, and turn back what is found there."""

from dataclasses import replace

import numpy as np

from har_ros.observations import Frame
from har_ros.skeleton import Array

QUARTER = np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]])  # takes optical vectors along with an anticlockwise turn
CLEARLY_BETTER = 0.25


def rotation(turns: int) -> Array:
    """(3, 3): `vectors @ rotation(turns)` takes them from the turned image back to the camera's own axes."""
    return np.linalg.matrix_power(QUARTER, turns)


def turns_for(up: Array, turns: int) -> int:
    """The anticlockwise quarter turns that bring `up`, in the optical frame, to the top. In doubt, `turns` stays."""
    tops = [-(rotation(count) @ up)[1] for count in range(4)]
    return int(np.argmax(tops)) if max(tops) > tops[turns] + CLEARLY_BETTER else turns


def turned(frame: Frame, turns: int) -> Frame:
    if not turns:
        return frame
    lens = frame.lens
    assert lens is not None
    for _ in range(turns):
        lens = lens.turned()
    images = {name: getattr(frame, name) for name in ("colour", "depth_m", "channel", "detail")}
    upright = {name: np.rot90(image, turns).copy() for name, image in images.items() if image is not None}
    return replace(frame, lens=lens, **upright)
