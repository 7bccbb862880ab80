"""The one hand model: 21 points in MediaPipe's order, and what is made of them."""

from dataclasses import dataclass, replace

import numpy as np

from har_ros.skeleton import Array, length

SHAPES = ("open", "fist", "index", "thumb_up", "thumb_down", "other")
SURE_SHAPE = 0.6  # a shape that is less likely is called other
POINT_COUNT, WRIST = 21, 0
# Of the index, middle, ring and little finger. Points 1 to 4 are the thumb's.
KNUCKLES, TIPS = [5, 9, 13, 17], [8, 12, 16, 20]
BONES = np.array([(WRIST if point % 4 == 1 else point - 1, point) for point in range(1, POINT_COUNT)])
LENGTH_M = 0.19


@dataclass(frozen=True)
class Hand:
    points: Array  # (21, 3) in metres, in the frame of its body's joints
    palm: Array  # (3,): the unit direction in which the palm faces
    shapes: Array  # the probability of each of SHAPES
    relaxed: float  # the part of `other` that is a hand at rest, and no sign of any kind

    @property
    def shape(self) -> str:
        return SHAPES[self.shapes.argmax() if self.shapes.max() >= SURE_SHAPE else -1]

    def transformed(self, rotation: Array, shift: Array | float = 0) -> "Hand":
        """`rotation` is applied from the right."""
        return replace(self, points=self.points @ rotation + shift, palm=self.palm @ rotation)


Hands = tuple[Hand | None, Hand | None]  # left and right. None while that hand is not looked at
NO_HANDS: Hands = (None, None)


def transformed(hands: Hands, rotation: Array, shift: Array | float = 0) -> Hands:
    left, right = (hand and hand.transformed(rotation, shift) for hand in hands)
    return left, right


def outline(points: Array) -> Array:
    """(..., 21, 2) points of an upright image, from the wrist and scaled so that the furthest is at 1."""
    from_wrist = points - points[..., [WRIST], :]
    return from_wrist / np.maximum(length(from_wrist).max(axis=-1), 1e-9)[..., None, None]
