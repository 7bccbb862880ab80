"""Point the pose network at distant people, who are too small for it in the whole image."""

import math
from collections import deque
from collections.abc import Callable

import cv2
import numpy as np

from har_ros.observations import Frame
from har_ros.skeleton import JOINT_COUNT, Array

SMALL = 0.2  # of the image's longer side
CLOSEST, WIDEST = 0.5, 0.8  # a window's share of the image
MEMORY_S = 1.0
SEARCH_PERIOD_S = 0.3  # how often a second inference may be spent on finding newcomers
MOVED_LEVELS = 15


class Zoom:
    """While everyone in view is small, the network sees a window around them, and now and then the whole image.

    While nobody is in view, it sees the whole image, and now and then a window around whatever moves.
    """

    def __init__(self, detect: Callable[[Array], Array]) -> None:
        self._detect = detect
        self.reset()

    def reset(self) -> None:
        self._seen: deque[tuple[float, Array]] = deque(maxlen=60)
        self._searched_s = -math.inf
        self._before: Array | None = None

    def update(self, frame: Frame) -> Array:
        """(people, 13, 3): each joint's column, row and score in the whole image."""
        image, now_s = frame.colour, frame.stamp_s
        size = np.array(image.shape[1::-1])
        recent = [found for then_s, found in self._seen if 0 <= now_s - then_s < MEMORY_S]
        known = np.concatenate([np.empty((0, JOINT_COUNT, 3)), *recent])[..., :2]
        may_search = not 0 <= now_s - self._searched_s < SEARCH_PERIOD_S

        if (window := _around_small_people(known, size)) is not None:
            found = self._within(image, window)
            if may_search:
                self._searched_s, whole = now_s, self._detect(image)
                middles = whole[..., :2].mean(axis=1)
                outside = ((middles < window[0]) | (middles > window[1])).any(axis=1)
                large = _sizes(whole) > SMALL * size.max()
                found = whole if large.any() else np.concatenate([found, whole[outside]])
        else:
            found = self._detect(image)
            if may_search and not len(known) and not len(found) and (moved := self._motion(image)) is not None:
                self._searched_s, found = now_s, self._within(image, _window(moved, CLOSEST, size))
        self._seen.append((now_s, found))
        self._before = image
        return found

    def _within(self, image: Array, window: Array) -> Array:
        (left, top), (right, bottom) = window
        found = self._detect(image[top:bottom, left:right]) + (left, top, 0)
        found[..., 2] *= ((found[..., :2] > window[0] + 1) & (found[..., :2] < window[1] - 1)).all(axis=-1)
        return found

    def _motion(self, image: Array) -> Array | None:
        """The middle of what changed since the last frame."""
        if self._before is None or self._before.shape != image.shape:
            return None
        moved = np.argwhere(cv2.absdiff(image, self._before)[..., 1] > MOVED_LEVELS)
        return np.median(moved, axis=0)[::-1] if len(moved) else None


def _sizes(people: Array) -> Array:
    return np.ptp(people[..., :2], axis=1).max(axis=1)


def _around_small_people(known: Array, size: Array) -> Array | None:
    """A window with room for them to move in; None if someone is near, or they are far apart."""
    if not len(known) or (tallest := _sizes(known).max()) > SMALL * size.max():
        return None
    low, high = known.min(axis=(0, 1)), known.max(axis=(0, 1))
    share = max(((high - low + tallest * np.array([1.5, 0.6])) / size).max(), CLOSEST)
    return _window((low + high) / 2, share, size) if share < WIDEST else None


def _window(middle: Array, share: float, size: Array) -> Array:
    """Two corners. It has the image's own shape, so that the network need not be resized."""
    extent = np.maximum(np.floor(size * round(share * size.max()) / size.max()), 1)
    corner = np.clip(np.rint(middle - extent / 2), 0, size - extent)
    return np.array([corner, corner + extent], int)
