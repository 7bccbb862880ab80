"""Skeletons as another package sent them, in our order of joints."""

import zlib
from dataclasses import dataclass
from typing import Any, Literal

from har_ros.skeleton import Array


@dataclass(frozen=True)
class Keypoints:
    header: Any
    ids: list[int | None]
    points: Array  # (people, 13, 3): metres, NaN where unseen; or in 2D each joint's column, row and score
    unit: Literal["m", "pixels", "shares of the image"] = "m"
    frame_id: str = ""  # where it is not the header's
    from_depth_pixels: bool = False  # each joint was read from one pixel of depth, and then moved to `frame_id` by TF


def number_of(name: str) -> int | None:
    """For a package whose ids are text."""
    return zlib.crc32(name.encode()) if name else None
