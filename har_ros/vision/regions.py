"""A part of the image that the image model may be asked about. A box is two corners, (2, 2) pixels."""

import math
from dataclasses import dataclass, field

import numpy as np

from har_ros.observations import CROP_STATES, Crop, CropKind
from har_ros.skeleton import Array
from har_ros.vision.motion import changed_at

UNCHANGED = 0.03  # the share of its pixels
FIRST_WAIT_S, LONGEST_WAIT_S = 0.6, 5.0  # between two looks at one question. It doubles each time
LIKELY, SAME_PLACE = 0.5, 0.5


@dataclass(frozen=True)
class Answer:
    box: Array
    thumbnail: Array  # of the whole image, when it was cut
    embedding: Array
    states: Array

    def shows(self, *states: str) -> float:
        return float(sum(self.states[CROP_STATES.index(one)] for one in states))


@dataclass(eq=False)
class Region:
    kind: CropKind
    box: Array = field(default_factory=lambda: np.zeros((2, 2)))
    positions: Array = field(default_factory=lambda: np.empty((0, 3)))  # as in `Crop`
    is_suspect: bool = False  # someone was lost here on their way down
    answer: Answer | None = None
    asked_s: float = -math.inf
    same_s: float = -math.inf  # when it last looked as it did to the model
    wait_s: float = FIRST_WAIT_S / 2

    def compare(self, thumbnail: Array, size: Array, now_s: float) -> None:
        if self.answer and changed_at(self.answer.thumbnail, thumbnail, self.answer.box / size) < UNCHANGED:
            self.same_s = now_s if overlap(self.answer.box, self.box) > SAME_PLACE else self.same_s

    def is_due(self, now_s: float) -> bool:
        """A second look at the same pixels would say the same."""
        return self.same_s < now_s and now_s - self.asked_s >= self.wait_s

    def ask(self, now_s: float) -> None:
        self.asked_s, self.wait_s = now_s, min(2 * self.wait_s, LONGEST_WAIT_S)

    def hurry(self) -> None:
        """Something new has happened in it."""
        self.wait_s = FIRST_WAIT_S / 2

    def shows(self, *states: str, at_least: float = LIKELY) -> bool:
        return bool(self.answer and self.answer.shows(*states) >= at_least)

    def crop(self, focal_px: float, now_s: float) -> Crop:
        assert self.answer is not None
        reach_m = float(np.ptp(self.box, axis=0).max() / 2 / focal_px * self.positions[:, 2].mean())
        return Crop(self.kind, self.positions, reach_m, self.answer.embedding, self.answer.states, now_s - self.same_s)


def box_of(points: Array) -> Array:
    return np.array([points.min(axis=0), points.max(axis=0)])


def square_around(box: Array, margin: float, size: Array, least_px: float = 0.0) -> Array:
    """With `margin` times its longer side, and cut off where the image ends."""
    half = max(margin * np.ptp(box, axis=0).max(), least_px) / 2
    return np.clip(box.mean(axis=0).clip(1, size - 1) + np.array([[-half], [half]]), 0, size)


def overlap(first: Array, second: Array) -> float:
    """Intersection over union."""
    shared = np.maximum(np.minimum(first[1], second[1]) - np.maximum(first[0], second[0]), 0).prod()
    return float(shared / ((first[1] - first[0]).prod() + (second[1] - second[0]).prod() - shared + 1e-6))


def contains(box: Array, point: Array) -> bool:
    return bool(((box[0] <= point) & (point <= box[1])).all())
