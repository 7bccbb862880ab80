"""MediaPipe's hand network: from a crop around one hand to its 21 points."""

from dataclasses import dataclass

import cv2
import numpy as np

from har_ros.errors import HarError
from har_ros.hand import KNUCKLES, POINT_COUNT, WRIST
from har_ros.skeleton import Array, length
from har_ros.vision.downloads import HAND_MODEL

SIDE_PX = 224


@dataclass(frozen=True)
class Crop:
    """A square of the image, in pixels. The network expects the fingers to point along `up`."""

    middle: Array
    side: float
    up: Array

    @classmethod
    def around(cls, points: Array, room: float) -> "Crop":
        """`room` times as large as they are."""
        up = points[KNUCKLES[:3], :2].mean(axis=0) - points[WRIST, :2]
        turned = points[:, :2] @ (axes := _axes(up)).T
        return cls((turned.min(axis=0) + turned.max(axis=0)) / 2 @ axes, room * np.ptp(turned, axis=0).max(), up)


@dataclass(frozen=True)
class Landmarks:
    points: Array  # (21, 3): column, row, and how far behind the wrist, all in pixels
    presence: float
    rightness: float  # the probability that it is a right hand


class HandNetwork:
    def __init__(self, named: str) -> None:
        from ai_edge_litert.interpreter import Interpreter  # slow to load

        path = HAND_MODEL.locate(named)
        try:
            self._network = Interpreter(str(path), num_threads=1)
        except ValueError as error:
            raise HarError(f"the hand model {path} is not a LiteRT (.tflite) file") from error
        outputs = self._network.get_output_details()
        if [one["shape"][-1] for one in outputs[:3]] != [3 * POINT_COUNT, 1, 1]:
            raise HarError(f"the hand model {path} is not MediaPipe's hand_landmark")
        self._network.allocate_tensors()
        self._input, self._outputs = self._network.get_input_details()[0]["index"], [one["index"] for one in outputs]

    def detect(self, colour: Array, crop: Crop) -> Landmarks:
        scale = max(crop.side, 1) / SIDE_PX
        axes = _axes(crop.up) * scale
        corner = crop.middle - SIDE_PX / 2 * axes.sum(axis=0)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        patch = cv2.warpAffine(colour, np.column_stack([*axes, corner]), (SIDE_PX, SIDE_PX), flags=flags)
        self._network.set_tensor(self._input, cv2.cvtColor(patch, cv2.COLOR_BGR2RGB)[None] * np.float32(1 / 255))
        self._network.invoke()
        points, presence, rightness = (self._network.get_tensor(index)[0] for index in self._outputs[:3])
        points = points.reshape(POINT_COUNT, 3)
        points = np.column_stack([points[:, :2] @ axes + corner, (points[:, 2] - points[WRIST, 2]) * scale])
        return Landmarks(points, float(presence[0]), float(rightness[0]))


def _axes(up: Array) -> Array:
    """(2, 2): a crop's right and down, as rows."""
    x, y = up / max(float(length(up)), 1e-6)
    return np.array([[-y, x], [-x, -y]])
