"""See that the place where someone lay is empty: by depth, or because it looks as it did before they came."""

from collections.abc import Iterable

import numpy as np

from har_ros.lens import Lens
from har_ros.observations import People, Thumbnail
from har_ros.skeleton import HIPS, SHOULDERS, TORSO, Array, centre, length

COVERING_M, SEARCHED_M = 0.35, 0.8  # around a skeleton: what its body covers; where a lost one's body may be
CHANGED_LEVELS = 20
BODY_M2, NOBODY_M2 = 0.15, 0.06  # of the picture that differs from the background
BODY_HEIGHTS_M, FLOOR_SEEN_M, STRAY_POINTS = (0.1, 0.6), 0.3, 2
EMPTY_LOOKS = 2


class Background:
    """How each pixel looked when it was last free of people. NaN where it never was."""

    def __init__(self) -> None:
        self.grey: Array = np.empty(0)
        self._before: Array = np.empty(0)

    def update(self, thumbnail: Thumbnail, people: People, places: Iterable["Place"]) -> None:
        """A picture is learned one picture later, since the tracker takes a moment to notice someone."""
        if self.grey.shape != thumbnail.grey.shape:
            self.grey = self._before = np.full(thumbnail.grey.shape, np.nan)
        covered = np.zeros(self.grey.shape, bool)
        for person in people.people:
            covered |= _around(people.in_camera(person.joints), COVERING_M, thumbnail.lens)
        for place in places:
            covered |= _around(people.in_camera(place.joints), SEARCHED_M, thumbnail.lens)
        self.grey = np.where(covered | np.isnan(self._before), self.grey, self._before)
        self._before = np.where(covered, np.nan, thumbnail.grey)


class Place:
    """Where someone who is down was last seen. A place that is hidden, or out of view, is not empty."""

    def __init__(self, joints: Array, has_depth: bool) -> None:
        self._has_shown_a_body = False
        self.seen(joints, has_depth)

    def seen(self, joints: Array, has_depth: bool) -> None:
        """`joints` is (13, 3), in the frame of the people."""
        self.joints, self.has_depth = joints, has_depth
        self._empty_looks, self._is_lost = 0, False

    @property
    def is_empty(self) -> bool:
        return self._empty_looks >= EMPTY_LOOKS

    def look(self, thumbnail: Thumbnail, people: People, background: Background) -> None:
        self._is_lost |= people.ground.camera_moves  # and no TF says where to
        joints = people.in_camera(self.joints)
        is_empty = self._looks_as_before(joints, thumbnail, background)
        if self.has_depth and thumbnail.depth_m is not None and people.ground.floor is not None:
            is_empty |= _is_bare_floor(joints, thumbnail, people.ground.floor)
        self._empty_looks = self._empty_looks + 1 if is_empty and not self._is_lost else 0

    def _looks_as_before(self, joints: Array, thumbnail: Thumbnail, background: Background) -> bool:
        """That counts only once their body has shown against the background, as dark clothes on a dark floor do not."""
        lens, middle = thumbnail.lens, centre(joints, TORSO)
        if not _around(middle[None], 0, lens).any():
            return False
        changed = (np.abs(thumbnail.grey - background.grey) > CHANGED_LEVELS) & _around(joints, SEARCHED_M, lens)
        changed_m2 = changed.sum() * middle[2] ** 2 / (lens.fx * lens.fy)
        self._has_shown_a_body |= bool(changed_m2 > BODY_M2)
        return bool(self._has_shown_a_body and changed_m2 < NOBODY_M2)


def _is_bare_floor(joints: Array, thumbnail: Thumbnail, floor: Array) -> bool:
    """The floor is seen under their trunk, and nothing of a body's height is near it."""
    assert thumbnail.depth_m is not None
    points = (thumbnail.lens.rays(thumbnail.lens.pixels()) * thumbnail.depth_m[..., None]).reshape(-1, 3)
    trunk = np.array([centre(joints, which) for which in (SHOULDERS, HIPS)])
    offsets = points[:, None] - trunk[~np.isnan(trunk[:, 0])]
    apart_m = length(offsets - (offsets @ floor[:3])[..., None] * floor[:3])
    heights_m = points @ floor[:3] + floor[3]
    is_floor, is_raised = np.abs(heights_m) < BODY_HEIGHTS_M[0], heights_m > BODY_HEIGHTS_M[0]
    is_body = is_raised & (heights_m < BODY_HEIGHTS_M[1]) & (apart_m < SEARCHED_M).any(axis=1)
    return bool((apart_m[is_floor] < FLOOR_SEEN_M).any(axis=0).all() and is_body.sum() <= STRAY_POINTS)


def _around(joints: Array, margin_m: float, lens: Lens) -> Array:
    """(h, w) booleans: the box around (N, 3) optical points."""
    joints = joints[joints[:, 2] > 0.1]
    corners = lens.project(joints + margin_m * np.array([[[-1, -1, 0]], [[1, 1, 0]]]))
    low, high = corners[0].min(axis=0, initial=np.inf), corners[1].max(axis=0, initial=-np.inf)
    return ((lens.pixels() >= low - 0.5) & (lens.pixels() <= high + 0.5)).all(axis=-1)
