"""Read a video file as camera frames."""

import math
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import cv2

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.observations import Frame
from har_ros.recordings import containers
from har_ros.sensors.images import MAX_SIDE_PX

WHOLE_SHARE = 0.95  # containers round their frame count
LONG_GAP_S = 1.0
RETRIES = 1000  # OpenCV stops at a frame that it cannot decode just as at the end, but it can go on from there


@contextmanager
def name_for_opencv(path: Path) -> Iterator[str]:
    """OpenCV crashes on a name that is not UTF-8, so it gets a link to such a file. What it has opened stays open."""
    if str(path := path.absolute()).isprintable():
        yield str(path)
        return
    with tempfile.TemporaryDirectory() as folder:
        link = Path(folder, f"video{path.suffix if path.suffix.isascii() else ''}")
        link.symlink_to(path)
        yield str(link)


def open_capture(path: Path, *properties: int) -> cv2.VideoCapture:
    with name_for_opencv(path) as name:
        return cv2.VideoCapture(name, cv2.CAP_FFMPEG, properties)


class Video:
    """Opening one reads it through, so that a damaged file is refused before any slow work."""

    def __init__(self, path: Path, faults: Faults | None = None) -> None:
        self._path = path
        capture, stamp_s = open_capture(path), -math.inf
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
        stopped_early = not is_text and any(capture.grab() for _ in range(RETRIES))
        capture.release()
        if len(self._stamps_s) == 1 >= promised:
            raise HarError(f"{path} is a single image; activities need a video")
        if len(self._stamps_s) < 2:
            raise HarError(f"{path} is neither a bag nor a video that can be played; it may be cut off")
        self.duration_s = stamp_s + 1 / rate_hz
        if len(self._stamps_s) < WHOLE_SHARE * promised - 2:
            self._explain_shortfall(promised, rate_hz, stopped_early, faults or Faults())

    def _explain_shortfall(self, promised: float, rate_hz: float, stopped_early: bool, faults: Faults) -> None:
        """The promise also counts frames that a lossless trim hides, and sound that outlasts the picture."""
        shortfall = f"{len(self._stamps_s)} of {promised:.0f} frames can be read"
        if self.duration_s * rate_hz < WHOLE_SHARE * promised - 2:
            if stopped_early or (is_whole := containers.is_whole(self._path)) is False:
                raise HarError(f"{self._path} is cut off or damaged: {shortfall}")
            if is_whole is None:
                faults.note(f"it may be cut off, or its sound may run on: {shortfall}")
        gap_s, start_s = max((after - before, before) for before, after in pairwise(self._stamps_s))
        if gap_s > max(LONG_GAP_S, 3 / rate_hz):
            faults.note(f"it may be damaged: it has no frames from {start_s:.1f} s to {start_s + gap_s:.1f} s")

    def __iter__(self) -> Iterator[Frame]:
        capture = open_capture(self._path)
        try:
            for stamp_s in self._stamps_s:
                if (read := capture.read())[0]:
                    yield Frame(stamp_s, stamp_s, read[1])
        finally:
            capture.release()
