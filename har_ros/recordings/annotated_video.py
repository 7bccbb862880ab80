"""Write a video of what the pipeline saw, on the clock that labels files use."""

from pathlib import Path

import cv2

from har_ros.errors import HarError
from har_ros.observations import Event, Frame, track_open
from har_ros.pipeline import Output
from har_ros.recordings.containers import sign
from har_ros.recordings.video import name_for_opencv, open_capture
from har_ros.skeleton import Array
from har_ros.social import overlay
from har_ros.social.observer import Scene

RATE_HZ = 30
CODECS = {".mp4": "mp4v", ".mov": "mp4v", ".mkv": "mp4v", ".avi": "MJPG"}
MAX_PAUSE_S = 60  # a longer gap in the recording is skipped


class AnnotatedVideo:
    """Frames are repeated or skipped to keep to real time, so a player's clock is the labels' clock too."""

    def __init__(self, path: Path, start_s: float) -> None:
        if path.suffix.lower() not in CODECS:
            raise HarError(f"the video's name must end in one of {', '.join(CODECS)}")
        self._path, self._start_s = path, start_s
        self._writer: cv2.VideoWriter | None = None
        self._size = (0, 0)
        self._next_frame = self._written = 0
        self._colour: Array | None = None
        self._scene: Scene | None = None
        self._open: dict[int, Event] = {}

    def add(self, output: Output) -> None:
        if output.sensed is not None and (self._colour is not None or self._scene is not None or self._overdue(output)):
            self._write_until(round((output.sensed.received_s - self._start_s) * RATE_HZ))
        if isinstance(output.sensed, Frame):
            self._colour = output.sensed.colour
        self._scene = output.scenes[-1] if output.scenes else self._scene
        track_open(self._open, output.events)

    def close(self) -> None:
        """OpenCV hides its failures to write, so the file is read back. Raises OSError if it is not whole."""
        self._write_until(self._next_frame + 1)
        assert self._writer is not None
        self._writer.release()
        sign(self._path)
        packets = open_capture(self._path, cv2.CAP_PROP_FORMAT, -1)  # undecoded
        if (count := sum(iter(packets.grab, False))) < self._written:
            raise OSError(f"only {count} of its {self._written} frames were stored; is the disk full?")

    def _overdue(self, output: Output) -> bool:
        """The first image sets the video's size, so it is worth waiting for, but a wearable alone has none."""
        return output.sensed is not None and output.sensed.received_s - self._start_s > 5

    def _write_until(self, end: int) -> None:
        if end - self._next_frame > MAX_PAUSE_S * RATE_HZ:
            self._next_frame = end - 1
        people, cues = (self._scene.people, self._scene.cues) if self._scene else (None, [])
        for frame in range(self._next_frame, end):
            canvas = overlay.draw(
                overlay.canvas_for(self._colour), people, cues, self._open.values(), f"{frame / RATE_HZ:.1f} s"
            )
            if self._writer is None:
                self._size = (canvas.shape[1], canvas.shape[0])
                codec = cv2.VideoWriter.fourcc(*CODECS[self._path.suffix.lower()])
                with name_for_opencv(self._path) as name:
                    self._writer = cv2.VideoWriter(name, codec, RATE_HZ, self._size)
                if not self._writer.isOpened():
                    self._path.write_bytes(bytes(1))  # on a full disk, this raises the cause
                    raise HarError(f"this OpenCV cannot write {self._path.suffix} videos")
            self._writer.write(cv2.resize(canvas, self._size))
            self._written += 1
        self._next_frame = max(self._next_frame, end)
