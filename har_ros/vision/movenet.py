"""MoveNet MultiPose: from an image to up to six people's joints, in pixels."""

import cv2
import numpy as np

from har_ros.errors import HarError
from har_ros.scores import ScoreThresholds
from har_ros.sensors.layouts.coco17 import COCO17
from har_ros.settings import BodySettings
from har_ros.skeleton import Array
from har_ros.vision.downloads import POSE_MODEL

STRIDE_PX = 32
FACE = slice(0, 5)  # nose, eyes and ears


class MoveNet:
    score_thresholds = ScoreThresholds(whole_body=0.57, upper_body=0.52, close_up=0.37, unseen_leg=0.2)

    def __init__(self, settings: BodySettings) -> None:
        from ai_edge_litert.interpreter import Interpreter  # slow to load, and only the `body` stage on images needs it

        self._settings = settings
        path = POSE_MODEL.locate(settings.pose_model)
        try:
            self._network = Interpreter(str(path), num_threads=settings.pose_threads)
        except ValueError as error:
            raise HarError(f"the pose model {path} is not a LiteRT (.tflite) file") from error
        output = self._network.get_output_details()[0]
        if output["shape"][-1] != 56:
            raise HarError(f"the pose model {path} is not MoveNet MultiPose")
        self._input, self._output = self._network.get_input_details()[0]["index"], output["index"]
        self._shape: tuple[int, ...] = ()

    def detect(self, colour: Array) -> tuple[Array, Array]:
        height, width = colour.shape[:2]
        factor = self._settings.pose_side_px / max(height, width)
        rows, columns = max(1, round(height * factor)), max(1, round(width * factor))
        padded = np.zeros((1, rows + -rows % STRIDE_PX, columns + -columns % STRIDE_PX, 3), np.uint8)
        padded[0, :rows, :columns] = cv2.cvtColor(cv2.resize(colour, (columns, rows)), cv2.COLOR_BGR2RGB)

        found = self.run(padded)
        found = found[np.argsort(-found[:, 55])]
        found = found[found[:, 55] > 0]
        coco = found[:, :51].reshape(-1, 17, 3)
        points = coco[..., [1, 0, 2]] * (padded.shape[2] / factor, padded.shape[1] / factor, 1)
        joints = points[:, COCO17.indices]
        # Body trackers put the head at its centre, and the nose is unseen from behind.
        scores = points[:, FACE, 2:] + 1e-6
        joints[:, 0, :2] = (points[:, FACE, :2] * scores).sum(axis=1) / scores.sum(axis=1)
        joints[:, 0, 2] = scores.max(axis=(1, 2))
        return np.concatenate([joints, points[:, FACE]], axis=1), found[:, 55]

    def run(self, image: Array) -> Array:
        """The bare network: (1, H, W, 3) RGB to (6, 56)."""
        if image.shape != self._shape:
            self._network.resize_tensor_input(self._input, image.shape)
            self._network.allocate_tensors()
            self._shape = image.shape
        self._network.set_tensor(self._input, image)
        self._network.invoke()
        return self._network.get_tensor(self._output)[0]
