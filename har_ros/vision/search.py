"""Where to point the pose network: at the whole image, closer at someone doubtful, or turned for someone who lies."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from har_ros.scores import CONFIRMED, accumulated
from har_ros.skeleton import HIPS, SHOULDERS, Array, length
from har_ros.vision.close_ups import is_too_near, with_shoulders
from har_ros.vision.motion import changed_at
from har_ros.vision.pose import JOINTS, POINT_COUNT, PoseBackend

NOBODY = np.empty((0, POINT_COUNT, 3))
MEMORY_S = 1.0
LOWER_BAR = 0.45  # of `min_person_score`, where someone is expected or their joints are clear
NEAR = 0.4  # of the image's shorter side, for the upper body
SMALL = 0.2  # of the image's longer side
CLOSEST, WIDEST = 0.5, 0.8  # shares of the image, for a window around small people
FROM_AFAR = 1.8  # likewise for someone who is too near, whom the network knows better with a margin
ROOM = 1.6  # a window around one person is this much larger than they are
LEANING_RAD = 0.8
SPARE_LOOKS, SPARE_LOOKS_HZ = 4.0, 3.0  # second looks: how many can be saved up, and how fast they accrue
IDLE_LOOKS = 3  # by then an empty view has been tried every way up
UNCHANGED = 0.03  # the share of someone's pixels


@dataclass(frozen=True)
class Window:
    """A part of the image that has the image's own shape, so that the network need not be resized."""

    middle: Array  # in pixels
    share: float = 1.0
    turn_rad: float = 0.0


@dataclass
class Candidate:
    """Someone who was detected lately."""

    detection: Array
    seen_s: float
    thumbnail: Array  # of the image at that time
    evidence: float

    @property
    def is_proven(self) -> bool:
        return self.evidence >= CONFIRMED


class Search:
    """Each look runs the network once, on the whole image or, while everyone is small, on a window around them.
    While someone is too near, the window is larger than the image.

    A few times a second it runs a second time: for someone who is missing or doubtful, or to find newcomers.
    """

    def __init__(self, backend: Callable[[], PoseBackend], min_person_score: float) -> None:
        """`backend` is called only once it is needed, since loading it may take a download."""
        self._backend, self._min_score = backend, min_person_score
        self.reset()

    def reset(self) -> None:
        self._known: list[Candidate] = []
        self._spare, self._stamp_s, self._turn = SPARE_LOOKS, -math.inf, 0
        self._near_px, self._seems_too_near = 0.0, False
        self._idle_looks = 0  # in a row, at an empty view that has not changed
        self.is_settled = True  # nobody has just come or gone, so another look would add nothing

    @property
    def is_empty(self) -> bool:
        return not self._known

    def update(self, image: Array, thumbnail: Array, moved_at: Array | None, now_s: float) -> Array:
        """(people, 18, 3): each point's column, row and score. `moved_at` is a pixel amid what has changed."""
        size = np.array(image.shape[1::-1])
        self._spare = min(self._spare + abs(now_s - self._stamp_s) * SPARE_LOOKS_HZ, SPARE_LOOKS)
        self._known = [one for one in self._known if one.seen_s == self._stamp_s or 0 <= now_s - one.seen_s < MEMORY_S]
        self._stamp_s, self._near_px = now_s, NEAR * size.min()
        zoom = _around_small_people([one.detection for one in self._known], size)
        if any(is_too_near(one.detection, size) for one in self._known):
            zoom = Window(size / 2, FROM_AFAR)
        found = self._look(image, zoom)
        self._idle_looks = self._idle_looks + 1 if self.is_empty and moved_at is None and not len(found) else 0
        if self._idle_looks <= IDLE_LOOKS and (window := self._second_window(found, size, zoom, moved_at)):
            found = self._merged(found, self._look(image, window, is_second=True))
        return self._remember(found, thumbnail, size)

    def evidence(self, detections: Array) -> Array:
        """That each of (..., 18, 3) is a person."""
        sizes_px = np.ptp(detections[..., : HIPS[1] + 1, :2], axis=-2).max(axis=-1)
        return self._backend().score_thresholds.evidence(detections[..., JOINTS, 2], sizes_px > self._near_px)

    def _look(self, image: Array, window: Window | None, is_second: bool = False) -> Array:
        size = np.array(image.shape[1::-1])
        if window is None:
            found, scores = self._backend().detect(image)
        else:
            to_window = cv2.getRotationMatrix2D(window.middle.tolist(), math.degrees(window.turn_rad), 1 / window.share)
            to_window[:, 2] += size / 2 - window.middle
            found, scores = self._backend().detect(cv2.warpAffine(image, to_window, size.tolist()))
            found[..., 2] *= ((found[..., :2] > 1) & (found[..., :2] < size - 1)).all(axis=-1)
            found[..., :2] = (found[..., :2] - to_window[:, 2]) @ np.linalg.inv(to_window[:, :2]).T
        found = with_shoulders(found, size)
        self._seems_too_near = window is None and any(is_too_near(one, size) for one in found[:1])
        proven = [one.detection for one in self._known if one.is_proven]
        is_expected = np.array([_nearest(one, proven) is not None for one in found], bool)
        is_likely = is_expected | (self.evidence(found) > 0)
        # More looks give more chances to be wrong, so a second one adds nobody doubtful.
        return found[(is_likely & (scores >= LOWER_BAR * self._min_score)) | (scores >= self._min_score + is_second)]

    def _second_window(self, found: Array, size: Array, zoom: Window | None, moved_at: Array | None) -> Window | None:
        clear = list(found[self.evidence(found) > 0])
        proven = [one.detection for one in self._known if one.is_proven]
        # The network knows upright people best.
        lying = [one for one in proven if _lean_rad(one) and _nearest(one, clear) is None]
        windows = [_around(one, size, _lean_rad(one)) for one in lying]
        if not windows and self._spare >= 1:
            missing = [one for one in proven if _nearest(one, list(found)) is None]
            doubtful = [one for one in found if _nearest(one, proven + clear) is None]
            windows = [_around(one, size, turn) for one in missing for turn in (0, 0, math.pi / 2, -math.pi / 2)]
            windows += [_around(one, size, _lean_rad(one)) for one in doubtful[:2]]
            windows += [Window(size / 2)] if zoom else []
            if not proven and not clear and self._seems_too_near:
                windows = [Window(size / 2, FROM_AFAR)]
            elif not proven and not clear:
                windows += [] if moved_at is None else [_inside(moved_at, CLOSEST, size)]
                # The camera may be on its side or upside down.
                middle, share = (size / 2, size.max() / size.min()) if moved_at is None else (moved_at, 1)
                windows += [Window(size / 2, 1, math.pi), *(Window(middle, share, n * math.pi / 2) for n in (1, -1))]
            self._spare -= bool(windows)
        self._turn += 1
        return windows[self._turn % len(windows)] if windows else None

    def _merged(self, first: Array, second: Array) -> Array:
        """Of two detections of one person, the clearer."""
        merged = list(first)
        for detection in second:
            if (index := _nearest(detection, list(first))) is None:
                merged.append(detection)
            elif self.evidence(detection) > self.evidence(merged[index]):
                merged[index] = detection
        return np.array(merged) if merged else NOBODY

    def _remember(self, found: Array, thumbnail: Array, size: Array) -> Array:
        """Adds those whom the network has missed although nothing has changed where they were."""
        earlier, known, self.is_settled = self._known, [], True
        for detection in found:
            index = _nearest(detection, [one.detection for one in earlier])
            before = 0.0 if index is None else earlier.pop(index).evidence
            now = float(self.evidence(detection))
            self.is_settled &= before >= CONFIRMED or now <= 0
            known.append(Candidate(detection, self._stamp_s, thumbnail, accumulated(before, now)))
        motionless = []
        for one in (one for one in earlier if one.is_proven):
            corners = _corners(one.detection) / size
            if (
                _nearest(one.detection, list(found)) is None
                and changed_at(one.thumbnail, thumbnail, corners) < UNCHANGED
            ):
                one.seen_s = self._stamp_s
                motionless.append(one.detection)
            else:
                self.is_settled = False
        self._known = known + earlier
        return np.array([*found, *motionless]).reshape(-1, POINT_COUNT, 3)


def _corners(detection: Array) -> Array:
    """(2, 2), around the joints that are not much weaker than the rest."""
    joints = detection[JOINTS]
    pixels = joints[joints[:, 2] >= 0.3 * joints[:, 2].max(), :2]
    return np.array([pixels.min(axis=0), pixels.max(axis=0)])


def _size_px(detection: Array) -> float:
    return float(np.ptp(_corners(detection), axis=0).max())


def _nearest(detection: Array, others: list[Array]) -> int | None:
    """The index of the one whose head and shoulders are in about the same place."""
    if not others:
        return None
    gaps_px = length(np.array(others)[:, :3, :2].mean(axis=1) - detection[:3, :2].mean(axis=0))
    return int(gaps_px.argmin()) if gaps_px.min() < 0.3 * _size_px(detection) else None


def _lean_rad(detection: Array) -> float:
    """From upright, clockwise; zero if it is too little to trouble the network."""
    if detection[HIPS, 2].mean() < 0.2:
        return 0.0
    right, down = detection[SHOULDERS, :2].mean(axis=0) - detection[HIPS, :2].mean(axis=0)
    lean_rad = math.atan2(right, -down)
    return lean_rad if abs(lean_rad) > LEANING_RAD else 0.0


def _around(detection: Array, size: Array, turn_rad: float) -> Window:
    share = max(ROOM * _size_px(detection) / size.min(), 0.3)
    return Window(_corners(detection).mean(axis=0), share, turn_rad)


def _around_small_people(known: list[Array], size: Array) -> Window | None:
    """A window with room for them to move in; None if someone is near, or they are far apart."""
    if not known or (tallest := max(map(_size_px, known))) > SMALL * size.max():
        return None
    pixels = np.concatenate([_corners(one) for one in known])
    low, high = pixels.min(axis=0), pixels.max(axis=0)
    share = max(((high - low + tallest * np.array([1.5, 0.6])) / size).max(), CLOSEST)
    return _inside((low + high) / 2, share, size) if share < WIDEST else None


def _inside(middle: Array, share: float, size: Array) -> Window:
    return Window(np.clip(middle, share * size / 2, size - share * size / 2), share)
