"""Run an ONNX network."""

import cv2
import numpy as np

from har_ros.skeleton import Array


class Network:
    """Run by OpenCV, which is loaded anyway. Its batch size is 1, since OpenCV 4 needs fixed shapes."""

    def __init__(self, onnx: bytes) -> None:
        self._net = cv2.dnn.readNetFromONNX(np.frombuffer(onnx, np.uint8))

    def __call__(self, inputs: Array) -> Array:
        """(N, ...) to (N, outputs). An unknown input counts as 0."""
        outputs = []
        for one in np.where(np.isnan(inputs), np.float32(0), inputs.astype(np.float32, copy=False)):
            # OpenCV 4 would take the last of three axes for an image's channels.
            self._net.setInput(cv2.Mat(np.ascontiguousarray(one[None]), wrap_channels=False))
            outputs.append(self._net.forward().flatten())
        return np.array(outputs)
