"""Follow detections in the image, for as long as it takes to notice what the image model should be asked."""

from collections import deque

import numpy as np
from scipy.optimize import linear_sum_assignment

from har_ros.observations import Body
from har_ros.skeleton import ELBOWS, HIPS, SHOULDERS, WRISTS, Array, Joint, centre, length
from har_ros.vision.pose import JOINTS
from har_ros.vision.regions import LIKELY, Answer, Region, box_of, square_around

STEADY_S, DESCENT_S = 0.25, 3.0
BODY_MARGIN, HANDS_SIDE = 1.6, 2.2  # of the skeleton's size; in trunks
WIDER = 1.7
LIFTED, DROPPED, TOUCHING = 0.7, 0.8, 0.6  # in trunks: below the neck; by the neck; between two skeletons
LEANING_COS, SAME_SIZE = 0.7, 1.8


class Figure:
    def __init__(self, now_s: float) -> None:
        self.born_s = now_s
        self.whole, self.hands = Region("body"), Region("hands")
        self.is_down = self.is_lying = self.is_presumed_picture = False
        self._doubted: Answer | None = None  # the one that left open whether this is a picture
        self._lowered_s = now_s
        self._rows: deque[tuple[float, float]] = deque()  # of the neck, with their stamps

    def see(self, body: Body, detection: Array, size: Array, now_s: float) -> None:
        pixels = np.where(body.confidence[:, None] > 0, detection[JOINTS, :2], np.nan)
        self.seen_s, self.has_depth, self.neck = now_s, body.has_depth, centre(pixels, SHOULDERS)
        self.box, trunk = box_of(pixels[body.confidence > 0]), centre(pixels, HIPS) - self.neck
        widths = [
            length(trunk),
            1.4 * length(np.subtract(*pixels[SHOULDERS])),
            2 * length(pixels[Joint.HEAD] - self.neck),
        ]
        self.trunk_px = float(np.fmax.reduce([*widths, 0.03 * size.max()]))
        self._size = size
        self._frame_body()
        self.hands.box = square_around(self.neck[None], 0, size, HANDS_SIDE * self.trunk_px)
        self.whole.positions = self.hands.positions = centre(body.joints, SHOULDERS)[None]
        self._follow_hands(pixels, size, now_s)
        self._follow_descent(trunk, now_s)

    def is_steady(self, now_s: float) -> bool:
        return self.seen_s - self.born_s >= STEADY_S and now_s - self.seen_s < STEADY_S

    @property
    def has_lifted_hand(self) -> bool:
        return self.seen_s - self._lowered_s >= STEADY_S

    @property
    def needs_wider_crop(self) -> bool:
        """Once, to take in a picture's rim or the wall around it."""
        return self._doubted is not None and self._doubted is self.whole.answer

    @property
    def is_picture_twice(self) -> bool:
        """Whether an earlier crop than the present one was likely a picture."""
        return bool(self._doubted and not self.needs_wider_crop and self._doubted.shows("picture") >= LIKELY)

    def doubt(self) -> None:
        self._doubted = self._doubted or self.whole.answer
        self._frame_body()

    def touches(self, other: "Figure") -> bool:
        """In the image, and at about the same distance."""
        small, large = sorted([self.trunk_px, other.trunk_px])
        gap_px = np.maximum(self.box[0] - other.box[1], other.box[0] - self.box[1]).max()
        return bool(gap_px < TOUCHING * large and large < SAME_SIZE * small)

    def _frame_body(self) -> None:
        widening = WIDER if self.needs_wider_crop or (self._doubted and self.whole.shows("picture")) else 1
        self.whole.box = square_around(self.box, widening * BODY_MARGIN, self._size, 3 * widening * self.trunk_px)

    def _follow_hands(self, pixels: Array, size: Array, now_s: float) -> None:
        """Close up, the network loses the wrist of a hand that covers the face, and the elbow is out of view."""
        lowest = self.neck[1] + LIFTED * self.trunk_px
        is_close = self.neck[1] + self.trunk_px > size[1] and np.isnan(pixels[WRISTS + ELBOWS]).any()
        if not (is_close or (pixels[WRISTS, 1] < lowest).any()):
            self._lowered_s, self.hands = now_s, Region("hands", self.hands.box, self.hands.positions)

    def _follow_descent(self, trunk: Array, now_s: float) -> None:
        self._rows.append((now_s, self.neck[1]))
        while now_s - self._rows[0][0] > DESCENT_S:
            self._rows.popleft()
        has_dropped = self.neck[1] - min(row for _, row in self._rows) > DROPPED * self.trunk_px
        self.is_lying = bool(trunk[1] < LEANING_COS * length(trunk))
        was_down, self.is_down = self.is_down, bool(has_dropped or self.is_lying)
        if self.is_down and not was_down:
            self.whole.hurry()


def followed(figures: list[Figure], found: list[tuple[Body, Array]], size: Array, now_s: float) -> list[Figure]:
    """A figure for each body and its detection: the one of `figures` that was there, or a new one."""
    necks = [detection[SHOULDERS, :2].mean(axis=0) for _, detection in found]
    gaps = np.reshape(
        [[length(one.neck - neck) / one.trunk_px for one in figures] for neck in necks], (len(found), len(figures))
    )
    matches = zip(*linear_sum_assignment(np.minimum(gaps, 1)), strict=True)
    earlier = {row: figures[column] for row, column in matches if gaps[row, column] < 1}
    seen = [earlier.get(row) or Figure(now_s) for row in range(len(found))]
    for figure, (body, detection) in zip(seen, found, strict=True):
        figure.see(body, detection, size, now_s)
    return seen
