"""Run the three kinds of file that an expert is made of: ONNX networks, XGBoost's trees, and arrays."""

import io

import cv2
import numpy as np
import xgboost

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


class Trees:
    def __init__(self, ubj: bytes) -> None:
        self._booster = xgboost.Booster({"nthread": 1}, model_file=bytearray(ubj))

    def __call__(self, features: Array) -> Array:
        """(N, features) to (N, labels) probabilities."""
        return self._booster.inplace_predict(features, validate_features=False)


def unpack_arrays(npz: bytes) -> dict[str, Array]:
    with np.load(io.BytesIO(npz)) as arrays:
        return dict(arrays)


def pack_arrays(arrays: dict[str, Array]) -> bytes:
    np.savez_compressed(npz := io.BytesIO(), **arrays)  # type: ignore[arg-type]
    return npz.getvalue()
