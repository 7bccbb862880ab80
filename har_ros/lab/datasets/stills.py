"""One image as a camera's frames, and synthetic pictures of people on a wall."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from har_ros.observations import Frame
from har_ros.skeleton import Array
from har_ros.teaching.synthesis.motions import Rng

RATE_HZ, WIDTH, HEIGHT = 10, 640, 480


def frames_of(images: Iterable[Array]) -> Iterator[Frame]:
    return (Frame(number / RATE_HZ, number / RATE_HZ, image) for number, image in enumerate(images))


def held(image: Array, seconds: float) -> Iterator[Frame]:
    return frames_of([image] * round(seconds * RATE_HZ))


@dataclass(frozen=True)
class Wall:
    """With a place for a poster or a screen, which may have a rim and be seen from the side."""

    room: Array
    corners: Array  # (4, 2), clockwise from the top left
    rim: float  # as a share of the picture
    rim_level: int

    @classmethod
    def drawn(cls, aspect: float, rooms: list[Array], rng: Rng) -> "Wall":
        """A plain one above a floor, or one of the `rooms`."""
        if rng.random() < 0.5:
            room = cv2.resize(rooms[rng.integers(len(rooms))], (WIDTH, HEIGHT))
        else:
            is_wall, (wall, floor) = (
                np.arange(HEIGHT) < rng.uniform(0.8, 1.2) * HEIGHT,
                rng.uniform((120, 50), (235, 150)),
            )
            levels = np.where(is_wall, wall, floor)
            shading = np.linspace(0, rng.normal(0, 15), WIDTH)[:, None] + rng.normal(0, 8, 3)
            room = (
                (levels[:, None, None] + shading + rng.normal(0, 2, (HEIGHT, WIDTH, 1))).clip(0, 255).astype(np.uint8)
            )
        size = np.array([aspect, 1]) * min(rng.uniform(0.3, 0.75) * HEIGHT, rng.uniform(0.4, 0.7) * WIDTH / aspect)
        slant = rng.normal(0, 0.04) * (rng.random() < 0.6)
        corners = np.array([(0, slant), (1, -slant), (1, 1 + slant), (0, 1 - slant)]) * size
        corners += rng.uniform(0.15, (0.85, 0.6)) * ((WIDTH, HEIGHT) - size)
        return cls(room, corners.astype(np.float32), rng.choice([0, 0.02, 0.05]), int(rng.choice([15, 15, 90, 240])))

    def showing(self, picture: Array) -> Array:
        size = np.ptp(self.corners, axis=0).astype(int)
        rim = round(self.rim * size.max())
        picture = cv2.resize(picture, size.tolist(), interpolation=cv2.INTER_AREA)
        picture = np.pad(picture, ((rim, rim), (rim, rim), (0, 0)), constant_values=self.rim_level)
        own = (np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * picture.shape[1::-1]).astype(np.float32)
        matrix, room = cv2.getPerspectiveTransform(own, self.corners), self.room.copy()
        return cv2.warpPerspective(picture, matrix, (WIDTH, HEIGHT), room, borderMode=cv2.BORDER_TRANSPARENT)
