"""Find a part of the view that has changed and stays without a skeleton. Someone may lie there."""

import cv2
import numpy as np

from har_ros.skeleton import Array

CHANGED_LEVELS, LEAST_SHARE, STAYS_S = 20, 0.01, 0.6
JOINING = np.ones((5, 5), np.uint8)  # a body matches the background here and there


class Patches:
    """Boxes are shares of the image."""

    def __init__(self, thumbnail: Array, now_s: float) -> None:
        self._background, self._calm_s = thumbnail.copy(), now_s

    def update(self, thumbnail: Array, explained: list[Array], now_s: float) -> Array | None:
        """The largest outside the boxes that are `explained`. It is given once, and is then part of the background."""
        changed = (cv2.absdiff(self._background, thumbnail) > CHANGED_LEVELS).astype(np.uint8)
        size = np.array(thumbnail.shape[::-1])
        for box in explained:
            (left, top), (right, bottom) = np.rint(box * size).astype(int).tolist()
            changed[top : bottom + 1, left : right + 1] = 0
        if changed.mean() >= LEAST_SHARE:
            parts = cv2.connectedComponentsWithStats(cv2.morphologyEx(changed, cv2.MORPH_CLOSE, JOINING))[2][1:]
            left, top, width, height, area = parts[parts[:, -1].argmax()].tolist()
            if area >= LEAST_SHARE * changed.size:
                if now_s - self._calm_s < STAYS_S:
                    return None
                part, self._calm_s = np.s_[top : top + height, left : left + width], now_s
                self._background[part] = thumbnail[part]
                return np.array([[left, top], [left + width, top + height]]) / size
        self._calm_s = now_s
        return None
