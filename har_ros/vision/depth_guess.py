"""Guess how deep each joint is from a 2D skeleton alone, with a small network that learned it from 3D ones."""

from pathlib import Path

import numpy as np

from har_ros.network import Network
from har_ros.skeleton import ANKLES, BONE_LENGTHS_M, BONES, KNEES, SHOULDERS, Array, bone_lengths, centre

SHIPPED = Path(__file__).with_name("lifter.onnx")  # `har train-lifter` makes it


def distance_from_proportions(rays: Array) -> Array:
    """The depth at which bodies of (..., 13, 3) rays would be of average size.

    Foreshortening only ever makes a bone look shorter, so the bones that look longest are believed.
    """
    sizes = np.sort(np.fmax(bone_lengths(rays) / BONE_LENGTHS_M, 0), axis=-1)[..., ::-1]
    believed = np.arange(len(BONES)) < np.ceil((sizes > 0).sum(axis=-1, keepdims=True) * 0.6)
    return believed.sum(axis=-1) / np.maximum((sizes * believed).sum(axis=-1), 1e-9)


def lifter_inputs(rays: Array, rough_m: Array) -> Array:
    """(N, 42), for (N, 13, 3) rays in an upright image and their `distance_from_proportions`."""
    neck = centre(rays, SHOULDERS)[:, :2]
    pose_m = (rays[..., :2] - neck[:, None]) * rough_m[:, None, None]
    parts = [3 * np.nan_to_num(pose_m).reshape(len(rays), -1), np.isnan(rays[..., 0]), neck, 1 / rough_m[:, None]]
    return np.concatenate(parts, axis=1, dtype=np.float32)


class DepthGuesser:
    def __init__(self, onnx: bytes | None = None) -> None:
        self._network = Network(onnx or SHIPPED.read_bytes())

    def __call__(self, rays: Array, rough_m: Array) -> Array:
        """(N, 13) depths, at which each would be an average adult. The network corrects the neck's, and adds to it."""
        outputs = self._network(lifter_inputs(rays, rough_m)).astype(float)
        # With legs in view, proportions tell the distance as well as the network does, and more steadily.
        is_close_up = np.isnan(rays[:, KNEES + ANKLES, :1]).all(axis=1)
        neck_m = rough_m[:, None] * np.exp(is_close_up * outputs[:, :1].clip(-1, 1))
        return np.maximum(neck_m + outputs[:, 1:], 0.5 * neck_m)
