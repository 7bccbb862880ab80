"""Run an ONNX network."""

import cv2
import numpy as np

from har_ros.skeleton import Array


class Network:
    """Run by OpenCV, which is loaded anyway. OpenCV 4 needs fixed shapes, so most take one input at a time."""

    def __init__(self, onnx: bytes) -> None:
        self._net = cv2.dnn.readNetFromONNX(np.frombuffer(onnx, np.uint8))

    def __call__(self, inputs: Array) -> Array:
        """(N, ...) to (N, outputs). An unknown input counts as 0."""
        return np.concatenate([self.all_at_once(one[None]) for one in inputs]) if len(inputs) else np.empty(0)

    def all_at_once(self, inputs: Array) -> Array:
        """The same, for a network in which no layer names the number of its inputs."""
        known = np.where(np.isnan(inputs), np.float32(0), inputs.astype(np.float32, copy=False))
        # OpenCV 4 would take the last of three axes for an image's channels.
        self._net.setInput(cv2.Mat(np.ascontiguousarray(known), wrap_channels=False))
        return self._net.forward().reshape(len(inputs), -1).copy()
