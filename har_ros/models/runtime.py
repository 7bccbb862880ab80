"""What an expert is made of, beside a network: XGBoost's trees, and arrays."""

import io

import numpy as np
import xgboost

from har_ros.skeleton import Array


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
