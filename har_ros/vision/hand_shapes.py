"""Name a hand's shape from its points, with a small network that learned it from HaGRID's."""

from pathlib import Path

import numpy as np
from scipy.special import softmax

from har_ros.hand import outline
from har_ros.network import Network
from har_ros.skeleton import Array, length

SHIPPED = Path(__file__).with_name("hand_shapes.onnx")  # `har train-hands` makes it
PAIRS = np.array(
    [(first, second) for second in (4, 8, 12, 16, 20) for first in (0, 4, 5, 8, 12, 17) if first != second]
)


def shape_inputs(points: Array) -> Array:
    """(N, features), for (N, 21, 2) points of an upright image. The distances are the same however a hand is turned."""
    shown = outline(points)
    gaps = length(shown[:, PAIRS[:, 0]] - shown[:, PAIRS[:, 1]])
    return np.hstack([2 * shown.reshape(len(points), -1), 4 * gaps - 2], dtype=np.float32)


class ShapeNamer:
    def __init__(self, onnx: bytes | None = None) -> None:
        self._network = Network(onnx or SHIPPED.read_bytes())

    def __call__(self, points: Array) -> tuple[Array, float]:
        """For (21, 2) points: the probability of each shape, and of a relaxed hand, which is a part of `other`."""
        *shapes, other, relaxed = softmax(self._network(shape_inputs(points[None]))[0])
        return np.array([*shapes, other + relaxed]), float(relaxed)
