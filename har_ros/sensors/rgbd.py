"""Pair colour with depth by stamp, and decode the pair into a frame. Depth may come and go."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.lens import Lens
from har_ros.observations import Frame
from har_ros.sensors import images
from har_ros.sensors.camera_info import decode_lens, is_rectified
from har_ros.sensors.stamps import StampFiller
from har_ros.sensors.tone import ToneMap
from har_ros.settings import CameraSettings

QUEUE_SIZE = 10
MAX_WAITING = 60
ASPECT_TOLERANCE = 0.03


def has_same_aspect(first: tuple[int, ...], second: tuple[int, ...]) -> bool:
    """Of two images' shapes. Registered depth may be smaller than its colour image, but has its proportions."""
    return abs(first[0] * second[1] / (first[1] * second[0]) - 1) <= ASPECT_TOLERANCE


@dataclass(eq=False)
class Shot:
    """An image message, not yet decoded."""

    stamp_s: float
    received_s: float
    message: Any
    depth: "Shot | None" = None


class Matcher(Protocol):
    def add(self, shot: Shot, is_depth: bool) -> tuple[Shot, Shot] | None:
        """The colour and depth that `shot` completes, if it does."""


class StampMatcher:
    """Pairs each image with the nearest unpaired one of the other kind, like message_filters."""

    def __init__(self, max_skew_s: float) -> None:
        self._max_skew_s = max_skew_s
        self._queues: tuple[deque[Shot], ...] = (deque(maxlen=QUEUE_SIZE), deque(maxlen=QUEUE_SIZE))

    def add(self, shot: Shot, is_depth: bool) -> tuple[Shot, Shot] | None:
        others = self._queues[not is_depth]
        other = min(others, key=lambda one: abs(one.stamp_s - shot.stamp_s), default=None)
        if other is None or abs(other.stamp_s - shot.stamp_s) >= self._max_skew_s:
            self._queues[is_depth].append(shot)
            return None
        others.remove(other)
        return (other, shot) if is_depth else (shot, other)


class RgbdDecoder:
    """Colour waits for its depth while pairs keep coming, and goes on alone at once when they do not."""

    def __init__(
        self,
        settings: CameraSettings,
        faults: Faults,
        topic: str = "",
        make_matcher: Callable[[float], Matcher] = StampMatcher,
        unpacker: images.Unpacker = images.unpack,
    ) -> None:
        """`topic` is the colour image's, whose name says whether it is rectified, or infrared."""
        self._settings, self._faults, self._topic, self._unpacker = settings, faults, topic, unpacker
        self._tone_map = ToneMap()
        self._make_matcher = make_matcher
        self._matcher = make_matcher(settings.max_skew_s)
        self._stamps = StampFiller(faults)
        self._lens: Lens | None = None
        self._waiting: deque[Shot] = deque(maxlen=MAX_WAITING)
        self._expects_depth = True
        self.unpaired = 0  # colour images that were dropped for want of their depth
        self._newest: dict[bool, Shot] = {}

    def add_info(self, message: Any) -> None:
        self._lens = decode_lens(message, self._faults, is_rectified(self._topic))

    def add(self, message: Any, received_s: float, is_depth: bool) -> list[Shot]:
        """The colour shots that are now ready to decode, oldest first."""
        stamp_s = self._stamps.stamp_s(message.header, received_s, "depth" if is_depth else "colour")
        shot = Shot(stamp_s, received_s, message)
        if is_depth in self._newest and stamp_s < self._newest[is_depth].stamp_s - 1:
            # message_filters would keep the old, later stamps for ever and throw each new image away.
            self._matcher = self._make_matcher(self._settings.max_skew_s)
            self._newest.clear()
        self._newest[is_depth] = shot
        if not is_depth:
            self._waiting.append(shot)

        if pair := self._matcher.add(shot, is_depth):
            colour, depth = pair
            # Depth that is back must also be prompt enough to be worth waiting for.
            self._expects_depth |= received_s - colour.received_s < self._settings.depth_timeout_s / 2
            if colour in self._waiting:
                colour.depth = depth
                # Older colour that found no depth is dropped: depth that comes and goes tracks badly.
                while self._waiting.popleft() is not colour:
                    self.unpaired += 1
                return [colour]
        if not self._waiting:
            return []
        self._expects_depth &= 0 <= received_s - self._waiting[0].received_s < self._settings.depth_timeout_s
        if self._expects_depth:
            return []
        self._explain_lone_colour(received_s)
        return self.flush()

    def flush(self) -> list[Shot]:
        """Give up waiting for depth."""
        return [self._waiting.popleft() for _ in range(len(self._waiting))]

    def decode(self, shot: Shot) -> Frame:
        colour, depth_m = images.decode_colour(shot.message, self._unpacker, self._topic), None
        colour = colour if colour.dtype == np.uint8 else self._tone_map(colour)
        if self._lens and not has_same_aspect((self._lens.height, self._lens.width), colour.shape):
            self._faults.note(
                f"camera_info: it is for {self._lens.width}x{self._lens.height} and the image has other proportions, "
                "so people may be misplaced; calibrate at the image's size"
            )
        with self._faults.noting("depth"):
            if shot.depth is not None:
                found = images.decode_depth(shot.depth.message, self._unpacker, self._settings.max_side_px)
                if not has_same_aspect(found.shape, colour.shape):
                    raise HarError("its shape differs from colour's, so it is not registered and is not used")
                depth_m = found
        return Frame(shot.stamp_s, shot.received_s, colour, depth_m, self._lens, frame_id=shot.message.header.frame_id)

    def _explain_lone_colour(self, now_s: float) -> None:
        colour, depth = self._newest.get(False), self._newest.get(True)
        if colour and depth and now_s - depth.received_s < self._settings.depth_timeout_s:
            offset_s = (depth.stamp_s - depth.received_s) - (colour.stamp_s - colour.received_s)
            self._faults.note(f"depth: it is {abs(offset_s):.1f} s out of step with colour, so colour is used alone")
