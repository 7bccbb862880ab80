"""The `camera` stage: shrink once, early, then denoise and pick an HSI channel."""

from dataclasses import replace

import cv2
import numpy as np

from har_ros.lens import Lens
from har_ros.observations import Frame
from har_ros.settings import CameraSettings
from har_ros.skeleton import Array


def prepare(frame: Frame, settings: CameraSettings) -> Frame:
    """The frame at working size, with a lens, a channel, and depth on the colour image's grid."""
    height, width = frame.colour.shape[:2]
    size = _fitting(frame.colour, settings.max_side_px)
    colour = cv2.resize(frame.colour, size, interpolation=cv2.INTER_AREA)
    channel = hsi_channel(colour, settings.channel)
    if settings.blur_sigma_px:
        colour, channel = (cv2.GaussianBlur(image, (0, 0), settings.blur_sigma_px) for image in (colour, channel))
    depth_m = frame.depth_m
    if depth_m is not None:
        # Averaging depth across an edge would invent surfaces between a person and the wall.
        depth_m = cv2.resize(depth_m, size, interpolation=cv2.INTER_NEAREST_EXACT)
    lens = (frame.lens or Lens.typical(width, height)).resized(*size)
    return replace(frame, colour=colour, channel=channel, depth_m=depth_m, lens=lens, detail=frame.colour)


def detail_of(colour: Array, settings: CameraSettings) -> Array:
    """The image that hands are cut from."""
    size = _fitting(colour, settings.detail_side_px)
    return colour if size == colour.shape[1::-1] else cv2.resize(colour, size)


def _fitting(image: Array, side_px: int) -> tuple[int, int]:
    height, width = image.shape[:2]
    factor = min(1.0, side_px / max(width, height))
    return max(1, round(width * factor)), max(1, round(height * factor))


def hsi_channel(colour: Array, name: str) -> Array:
    """One channel of hue, saturation and intensity, as uint8. The first two ignore how bright the light is."""
    if name == "intensity":
        return cv2.transform(colour, np.full((1, 3), 1 / 3))
    raised = colour.astype(np.float32) + 1  # black has no colour, rather than 0 / 0
    blue, green, red = np.moveaxis(raised / raised.sum(axis=2, keepdims=True), 2, 0)
    if name == "saturation":
        share = 1 - 3 * np.minimum(np.minimum(red, green), blue)
    else:
        share = np.arctan2(np.sqrt(3) * (green - blue), 2 * red - green - blue) / (2 * np.pi) % 1
    return np.rint(255 * share.clip(0, 1)).astype(np.uint8)
