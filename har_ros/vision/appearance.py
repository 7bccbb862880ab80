"""BRISK, SIFT and optical flow on the silhouettes: at a low rate, and only where there are people."""

import math
from collections import deque
from functools import cache
from typing import Any

import cv2
import numpy as np

from har_ros.observations import Appearance, Body, Frame
from har_ros.skeleton import Array

MAP_SIDE_PX = 80
CROP_SIDE_PX = 128  # people are scaled to this, which bounds the cost and evens out distance
MAX_KEYPOINTS = 60
FLOW_STEP_S = 0.06
SHARE_BESIDE_SKELETONS = 0.5  # of the rate: there, appearance only settles close calls
PANNING = 0.15  # image heights a second


@cache
def detectors() -> dict[str, Any]:
    home: Any = cv2 if int(cv2.__version__.split(".")[0]) < 5 else cv2.xfeatures2d  # OpenCV 5 moved BRISK
    return {"brisk": home.BRISK_create(thresh=20, octaves=1, patternScale=0.6), "sift": cv2.SIFT.create(MAX_KEYPOINTS)}


class Describer:
    def __init__(self, rate_hz: float) -> None:
        self._rate_hz = rate_hz
        self._stamp_s = 0.0
        self._earlier: deque[tuple[float, Array]] = deque(maxlen=6)
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        self._flow.setFinestScale(1)

    def reset(self) -> None:
        self._earlier.clear()

    def is_due(self, frame: Frame, bodies: list[Body] | None) -> bool:
        rate_hz = self._rate_hz * (1 if bodies is None else SHARE_BESIDE_SKELETONS)
        return math.floor(frame.stamp_s * rate_hz + 1e-3) != math.floor(self._stamp_s * rate_hz + 1e-3)

    def update(self, frame: Frame, silhouettes: Array | None, bodies: list[Body] | None) -> Appearance | None:
        assert frame.channel is not None
        due, self._stamp_s = self.is_due(frame, bodies), frame.stamp_s
        earlier = [
            (stamp_s, image)
            for stamp_s, image in self._earlier
            if FLOW_STEP_S <= frame.stamp_s - stamp_s < 1 and image.shape == frame.channel.shape
        ]
        self._earlier.append((frame.stamp_s, frame.channel))
        # Nobody in view, or nothing moving, leaves nothing to describe.
        if not due or not earlier or silhouettes is None or not silhouettes.any():
            return None

        mask = np.where(silhouettes > 0, np.uint8(255), np.uint8(0))
        size = [max(round(side * MAP_SIDE_PX / max(mask.shape)), 16) for side in mask.shape[::-1]]
        small = cv2.resize(mask, size, interpolation=cv2.INTER_AREA)
        then_s, then = earlier[-1]
        now, before = (
            cv2.resize(image, [2 * side for side in size], interpolation=cv2.INTER_AREA)
            for image in (frame.channel, then)
        )
        backward: Array = cv2.resize(self._flow.calc(now, before, None), size, interpolation=cv2.INTER_AREA)  # type: ignore[call-overload]
        camera_motion = np.median(backward[::4, ::4], axis=(0, 1))
        if bodies is None and np.hypot(*camera_motion) / len(now) > PANNING * (frame.stamp_s - then_s):
            return None  # without skeletons, what moves is only people while the camera is still
        flow = (camera_motion - backward) * (small[..., None] > 0) / np.float32(len(now) * (frame.stamp_s - then_s))
        brisk, sift = (keypoints(detector, frame.channel, mask) for detector in detectors().values())
        return Appearance(frame.stamp_s, frame.received_s, small, flow, *brisk, *sift, has_skeletons=bodies is not None)


def keypoints(detector: Any, channel: Array, mask: Array) -> tuple[Array, Array]:
    """The positions of the strongest within `mask`, as shares of the image, and their descriptors."""
    left, top, width, height = cv2.boundingRect(mask)
    region = np.s_[top : top + height, left : left + width]
    factor, border = min(CROP_SIDE_PX / max(width, height), 2), 10
    size = (max(round(width * factor), 1), max(round(height * factor), 1))
    crop = np.pad(cv2.resize(channel[region], size), border, "edge")
    inside = np.pad(cv2.resize(mask[region], size), border)
    points, descriptors = detector.detectAndCompute(crop, inside)
    strongest = np.argsort([-point.response for point in points])[:MAX_KEYPOINTS]
    pixels = (np.array([point.pt for point in points]).reshape(-1, 2)[strongest] - border) / factor + (left, top)
    descriptors = descriptors[strongest] if points else np.empty((0, detector.descriptorSize()))
    return (pixels / mask.shape[::-1]).astype(np.float32), descriptors.astype(np.uint8)
