"""Read a video file as camera frames: upright, and with square pixels."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

import av
import numpy as np

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.observations import Frame
from har_ros.sensors.images import MAX_SIDE_PX

WHOLE_SHARE = 0.95  # containers round their length
LONG_GAP_S = 1.0
# Before 19, which Python 3.10 cannot have, PyAV refuses a title that is not UTF-8.
ANY_METADATA: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.partition(".")[0]) < 19 else {}
TEXT_CODECS = ("ansi", "bintext", "xbin", "idf")  # FFmpeg plays text files too


class Video:
    """Opening one reads its packets through, so that a damaged file is refused before any slow work."""

    def __init__(self, path: Path, faults: Faults | None = None) -> None:
        self._path, self._faults = path, faults or Faults()
        with self._opened() as (container, stream):
            if (side_px := max(stream.codec_context.width, stream.codec_context.height)) > MAX_SIDE_PX:
                raise HarError(f"{path} is {side_px} pixels across; the limit is {MAX_SIDE_PX}")
            self._period_s = float(1 / (stream.average_rate or stream.guessed_rate or 25))
            starts_s, ends_s = self._read_times(container, stream)
            promised_s, is_image = self._promised_s(stream), container.format.name.endswith(("_pipe", "image2"))
            if promised_s is None:  # the container's own length counts sound that outlasts the picture
                promised_s, read_s = (container.duration or 0) / av.time_base, max(ends_s, default=0)
            else:
                read_s = max(starts_s, default=0) + self._period_s
        if len(starts_s) == 1 and (is_image or promised_s <= 2 * self._period_s):
            raise HarError(f"{path} is a single image; activities need a video")
        if len(starts_s) < 2:
            raise self._unplayable()
        if read_s < WHOLE_SHARE * promised_s - 2 * self._period_s:
            raise HarError(f"{path} is cut off or damaged: {read_s:.1f} s of {promised_s:.1f} s can be read")
        self._start_s, self.duration_s = starts_s[0], starts_s[-1] - starts_s[0] + self._period_s
        gap_s, at_s = max((after - before, before - self._start_s) for before, after in pairwise(starts_s))
        if gap_s > max(LONG_GAP_S, 3 * self._period_s):
            self._faults.note(f"it may be damaged: it has no frames from {at_s:.1f} s to {at_s + gap_s:.1f} s")

    def __iter__(self) -> Iterator[Frame]:
        stamp_s, first_s = -self._period_s, None
        with self._opened() as (container, stream):
            aspect = float(stream.sample_aspect_ratio or 1)
            for frame in self._decoded(container, stream):
                first_s = frame.time if first_s is None else first_s
                # Phones vary their frame rate, so the file's own times come first.
                shown_s = -math.inf if frame.time is None else frame.time - first_s
                stamp_s = shown_s if shown_s > stamp_s else stamp_s + self._period_s
                width = min(max(round(frame.width * aspect), 1), MAX_SIDE_PX)
                pixels = np.rot90(frame.to_ndarray(width=width, format="bgr24"), round(frame.rotation / 90))
                yield Frame(stamp_s, stamp_s, np.ascontiguousarray(pixels))

    @contextmanager
    def _opened(self) -> Iterator[tuple[Any, Any]]:
        try:
            container = av.open(str(self._path.absolute()), **ANY_METADATA)
        except av.FFmpegError as error:
            raise self._unplayable() from error
        with container:
            stream: Any = container.streams.best("video")
            if stream is None or stream.codec_context is None or stream.codec_context.name in TEXT_CODECS:
                raise self._unplayable()
            yield container, stream

    def _read_times(self, container: Any, stream: Any) -> tuple[list[float], list[float]]:
        """When each picture is shown, in order; and when each packet of any stream ends."""
        starts_s, ends_s = list[float](), list[float]()
        with suppress(av.FFmpegError):
            for packet in (one for one in container.demux() if one.size and not one.is_discard):
                ticks = packet.dts if packet.pts is None else packet.pts
                start_s = len(starts_s) * self._period_s if ticks is None else float(ticks * packet.time_base)
                starts_s += [start_s] * (packet.stream is stream)
                ends_s.append(start_s + float((packet.duration or 0) * packet.time_base))
        return sorted(starts_s), ends_s

    def _promised_s(self, stream: Any) -> float | None:
        """The picture's length, by the container's header."""
        if stream.container.format.name == "avi":  # FFmpeg shortens its duration to fit a file that is cut off
            return float(stream.frames * stream.time_base)
        with suppress(KeyError, ValueError):
            return float(np.dot((3600, 60, 1), [float(part) for part in stream.metadata["DURATION"].split(":")]))
        return float(stream.duration * stream.time_base) if stream.duration and stream.frames else None

    def _decoded(self, container: Any, stream: Any) -> Iterator[Any]:
        with suppress(av.FFmpegError):  # an end that is damaged, and short enough not to be refused
            for packet in container.demux(stream):
                try:
                    yield from packet.decode()
                except av.FFmpegError:
                    self._faults.note("it is damaged: a frame that cannot be decoded was dropped")

    def _unplayable(self) -> HarError:
        return HarError(f"{self._path} is neither a bag nor a video that can be played; it may be cut off")
