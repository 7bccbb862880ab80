"""Named places: polygons on the floor of the fixed frame, or in the image."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from har_ros.errors import HarError
from har_ros.skeleton import Array

BED, SOFA, IGNORED = KINDS = ("bed", "sofa", "ignore")
MAX_AREAS, MAX_CORNERS, MAX_M = 200, 100, 1e5
HEADING = re.compile(rf"\s*(\w[\w-]*)(?:\s+\(?({'|'.join(KINDS)})\)?)?\s*", re.IGNORECASE)
NUMBERED_KIND = re.compile(rf"({'|'.join(KINDS)})[_-]?\d*", re.IGNORECASE)
EXAMPLE = '"kitchen: 0 0, 2 0, 2 3, 0 3", or with a kind, "mirror ignore: ..."'


@dataclass(frozen=True, eq=False)
class Area:
    name: str
    kind: str  # one of KINDS, or empty
    corners: Array  # (N, 2): x and y in metres, or column and row as shares of the image
    is_in_image: bool

    def contains(self, point: Array) -> bool:
        return cv2.pointPolygonTest(self.corners, point[:2].tolist(), measureDist=False) >= 0


def areas_from(in_frame: Sequence[str], in_image: Sequence[str]) -> tuple[Area, ...]:
    """From the settings `areas` and `image_areas`. Several polygons may share a name."""
    if len(in_frame) + len(in_image) > MAX_AREAS:
        raise HarError(f"there can be at most {MAX_AREAS} areas")
    return (*(_area(text, False) for text in in_frame), *(_area(text, True) for text in in_image))


def _area(text: str, is_in_image: bool) -> Area:
    where, (heading, _, rest) = f"{'image_' * is_in_image}areas: {text[:40]!r}", text.partition(":")
    if not (named := HEADING.fullmatch(heading)) or not rest:
        raise HarError(f"{where} is not like {EXAMPLE}; the kinds are {', '.join(KINDS)}")
    try:
        numbers = np.array(re.findall(r"[^\s,;()\[\]]+", rest), np.float32)
    except ValueError as error:
        raise HarError(f"{where} has a corner that is no number") from error
    if re.search(r"\d,\d+\s+-?\d+,\d+\s*;", rest):
        raise HarError(f"{where} seems to have decimal commas; write 1.5, not 1,5")
    if len(numbers) % 2 or not 3 <= len(numbers) // 2 <= MAX_CORNERS or not np.abs(numbers).max() < MAX_M:
        raise HarError(f"{where} needs 3 to {MAX_CORNERS} corners, each an x and a y")
    if is_in_image and not np.abs(numbers - 0.5).max() <= 0.5:
        raise HarError(f"{where} must be in shares of the image, from 0 to 1; divide pixels by its width and height")
    corners = numbers.reshape(-1, 2)
    if cv2.contourArea(corners) <= 1e-3 * cv2.contourArea(cv2.convexHull(corners)):
        raise HarError(f"{where} encloses nothing; list its corners in their order around it")
    kind = named[2] or ((implied := NUMBERED_KIND.fullmatch(named[1])) and implied[1]) or ""
    return Area(named[1], kind.lower(), corners, is_in_image)
