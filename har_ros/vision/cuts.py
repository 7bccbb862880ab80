"""Notice a cut in footage. Across one, the same place in the image is not the same person."""

import cv2

from har_ros.observations import Frame
from har_ros.skeleton import Array, length

THUMBNAIL = (16, 12)  # so coarse that motion hardly changes it
SAME_SHOT = 0.55  # the least correlation between two frames of one shot; brightness does not affect it
FEATURELESS = 3.0  # grey levels of spread, below which correlation is noise


class Cuts:
    def __init__(self) -> None:
        self._before: Array | None = None

    def update(self, frame: Frame) -> bool:
        now = cv2.resize(frame.colour, THUMBNAIL, interpolation=cv2.INTER_AREA).mean(axis=2).ravel()
        now -= now.mean()
        before, self._before = self._before, now
        if before is None or min(length(before), length(now)) < FEATURELESS * len(now) ** 0.5:
            return False
        return bool(before @ now < SAME_SHOT * length(before) * length(now))
