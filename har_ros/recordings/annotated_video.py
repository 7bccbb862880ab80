"""Write a video of what the pipeline saw, on the clock that labels files use."""

from pathlib import Path
from typing import Any

import av
import cv2

from har_ros.errors import HarError
from har_ros.observations import Event, Frame, track_open
from har_ros.pipeline import Output
from har_ros.skeleton import Array
from har_ros.social import overlay
from har_ros.social.scene import Scene

RATE_HZ = 30
SUFFIXES = (".mp4", ".mov", ".mkv", ".avi")
SIGNATURE, SIGNED_BYTES = "annotated by har_ros", 8192  # it stands this near to one end of the file
MAX_PAUSE_S = 60  # a longer gap in the recording is skipped


def is_annotated_video(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(SIGNED_BYTES)
        file.seek(max(path.stat().st_size - SIGNED_BYTES, 0))
        return SIGNATURE.encode() in head + file.read()


class AnnotatedVideo:
    """H.264. Frames are repeated or skipped to keep to real time, so a player's clock is the labels' clock too."""

    def __init__(self, path: Path, start_s: float) -> None:
        if path.suffix.lower() not in SUFFIXES:
            raise HarError(f"the video's name must end in one of {', '.join(SUFFIXES)}")
        self._container, self._start_s = av.open(str(path.absolute()), "w"), start_s
        self._container.metadata["comment"] = SIGNATURE
        self._stream: Any = None
        self._next_frame = 0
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
        self._write_until(self._next_frame + 1)
        self._container.mux(self._stream.encode())
        self._container.close()

    def _overdue(self, output: Output) -> bool:
        """The first image sets the video's size, so it is worth waiting for, but a wearable alone has none."""
        return output.sensed is not None and output.sensed.received_s - self._start_s > 5

    def _write_until(self, end: int) -> None:
        if end - self._next_frame > MAX_PAUSE_S * RATE_HZ:
            self._next_frame = end - 1
        people, shown = (self._scene.people, overlay.Shown.of(self._scene)) if self._scene else (None, [])
        for frame in range(self._next_frame, end):
            canvas = overlay.draw(
                overlay.canvas_for(self._colour), people, shown, self._open.values(), f"{frame / RATE_HZ:.1f} s"
            )
            if self._stream is None:
                self._stream = self._container.add_stream("h264", RATE_HZ, {"preset": "veryfast"})
                self._stream.codec_context.height, self._stream.codec_context.width = canvas.shape[:2]
            sized: Array = cv2.resize(canvas, (self._stream.codec_context.width, self._stream.codec_context.height))
            self._container.mux(self._stream.encode(av.VideoFrame.from_ndarray(sized, "bgr24")))
        self._next_frame = max(self._next_frame, end)
