"""Read a video file as camera frames."""

import math
from collections.abc import Iterator
from pathlib import Path

import cv2

from har_ros.errors import HarError
from har_ros.observations import Frame
from har_ros.sensors.images import MAX_SIDE_PX

# Containers round their frame count, and some count frames that an edit list then hides.
WHOLE_SHARE = 0.95


class Video:
    """Opening one reads it through, so that a damaged file is refused before any slow work."""

    def __init__(self, path: Path) -> None:
        self._path = path
        capture, stamp_s = self._open(), -math.inf
        rate_hz, promised = capture.get(cv2.CAP_PROP_FPS), capture.get(cv2.CAP_PROP_FRAME_COUNT)
        is_text = capture.get(cv2.CAP_PROP_FOURCC) == cv2.VideoWriter.fourcc(*"ansi")  # FFmpeg plays those too
        side_px = max(capture.get(cv2.CAP_PROP_FRAME_WIDTH), capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
        if side_px > MAX_SIDE_PX:
            raise HarError(f"{path} is {side_px:.0f} pixels across; the limit is {MAX_SIDE_PX}")
        self._stamps_s: list[float] = []
        while rate_hz > 0 and not is_text and capture.grab():
            # Phones vary their frame rate, so the file's own times come first.
            shown_s = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            stamp_s = shown_s if shown_s > stamp_s else stamp_s + 1 / rate_hz
            self._stamps_s.append(stamp_s)
        capture.release()
        if len(self._stamps_s) < 2:
            raise HarError(f"{path} is neither a bag nor a video that can be played; it may be cut off")
        self.duration_s = stamp_s + 1 / rate_hz
        if max(len(self._stamps_s), self.duration_s * rate_hz) < WHOLE_SHARE * promised - 2:
            raise HarError(f"{path} is cut off or damaged: {len(self._stamps_s)} of {promised:.0f} frames can be read")

    def _open(self) -> cv2.VideoCapture:
        return cv2.VideoCapture(str(self._path.resolve()), cv2.CAP_FFMPEG)

    def __iter__(self) -> Iterator[Frame]:
        capture = self._open()
        try:
            for stamp_s in self._stamps_s:
                if (read := capture.read())[0]:
                    yield Frame(stamp_s, stamp_s, read[1])
        finally:
            capture.release()
