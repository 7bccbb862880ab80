"""What has moved in the image: anything at all, and the camera itself."""

import math

import cv2
import numpy as np

from har_ros.skeleton import Array, length

THUMBNAIL_SIDE_PX = 107  # coarse enough to average a sensor's noise away
CHANGED_LEVELS, CHANGED_PIXELS = 9, 2
NEWCOMER_PIXELS = 20  # in an empty view: a quarter of the smallest person whom the pose network finds
CHANGED_BACKGROUND = 0.005  # with less of it changed, the camera has not moved
MIN_FEATURES = 8
MOVING = 0.015  # image widths a second, of the background's median feature
SMOOTHING_S, SETTLING_S = 0.3, 1.5


def thumbnail_of(channel: Array) -> Array:
    factor = min(THUMBNAIL_SIDE_PX / max(channel.shape), 1)
    size = [max(round(side * factor), 1) for side in channel.shape[::-1]]
    return cv2.resize(channel, size, interpolation=cv2.INTER_AREA)


def moved_at(before: Array | None, now: Array, is_empty: bool = False) -> Array | None:
    """The middle of what differs between two thumbnails, as shares of their width and height; None if nothing does."""
    if before is None or before.shape != now.shape:
        return np.full(2, 0.5)
    rows, columns = np.nonzero(cv2.absdiff(before, now) > CHANGED_LEVELS)
    if len(rows) < (NEWCOMER_PIXELS if is_empty else CHANGED_PIXELS):
        return None
    return np.array([columns.mean(), rows[len(rows) // 2]]) / now.shape[::-1]


def changed_at(before: Array, now: Array, corners: Array) -> float:
    """The share of the pixels that differ between two (2, 2) corners, which are shares of the image."""
    if before.shape != now.shape:
        return 1.0
    changed = cv2.absdiff(before, now)[_region(corners, now)] > CHANGED_LEVELS
    return float(changed.mean()) if changed.size else 1.0


class CameraMotion:
    """Follows features of the background from one look to the next."""

    def __init__(self) -> None:
        self._before: tuple[float, Array] | None = None
        self._speed, self._moved_s = 0.0, -math.inf

    def update(self, thumbnail: Array, people: list[Array], now_s: float) -> bool:
        """Whether the camera moves, or did a moment ago. `people` are their corners, as shares of the image."""
        before, self._before = self._before, (now_s, thumbnail)
        if before and before[1].shape == thumbnail.shape and (step_s := now_s - before[0]) > 0:
            speed = _background_shift(before[1], thumbnail, people) / step_s
            self._speed += (speed - self._speed) * min(step_s / SMOOTHING_S, 1)
        self._moved_s = now_s if self._speed > MOVING else self._moved_s
        return 0 <= now_s - self._moved_s < SETTLING_S


def _background_shift(before: Array, now: Array, people: list[Array]) -> float:
    background = np.ones(now.shape, np.uint8)
    for corners in people:
        background[_region(corners + 0.25 * np.ptp(corners, axis=0).max() * np.array([[-1], [1]]), now)] = 0
    if ((cv2.absdiff(before, now) > CHANGED_LEVELS) & background).mean() < CHANGED_BACKGROUND:
        return 0.0
    features = cv2.goodFeaturesToTrack(before, 40, 0.02, 6, mask=background)
    if features is None or len(features) < MIN_FEATURES:
        return 0.0
    followed = cv2.calcOpticalFlowPyrLK(before, now, features, features.copy(), winSize=(9, 9), maxLevel=2)[0]
    return float(np.median(length(followed - features))) / max(now.shape)


def _region(corners: Array, image: Array) -> tuple[slice, slice]:
    (left, top), (right, bottom) = (corners.clip(0, 1) * image.shape[::-1]).astype(int).tolist()
    return np.s_[top : bottom + 1, left : right + 1]
