"""What there is to ask the image model, and what is most urgent."""

from collections.abc import Iterator
from enum import IntEnum
from itertools import combinations

import numpy as np

from har_ros.observations import Body, Frame, View
from har_ros.skeleton import Array
from har_ros.vision.figures import Figure, followed
from har_ros.vision.patches import Patches
from har_ros.vision.regions import LIKELY, Region, box_of, contains, square_around

FLOOR, SURE, DOUBTFUL = ("lying", "sitting"), 0.8, 0.1
LOST_S, MERGED_S = 0.7, 4.0  # a figure outlasts its last detection; a pair outlasts one of its figures
PATCH_S, MAX_PATCHES, MAX_PICTURES = 2.5, 4, 8
PAIR_MARGIN, PATCH_MARGIN, LEAST_PATCH = 1.25, 1.6, 0.35  # the last as a share of the image
PATCH_M, PATCH_RANGE_M = 2.4, (1.0, 6.0)  # without depth, a patch is taken to be this wide
TURN_S, OVERDUE_S = 3.0, 8.0  # for described labels


class Question(IntEnum):
    """The most urgent first."""

    FLOOR = 0
    PAIR = 1
    PICTURE = 2
    OVERDUE = 3
    HANDS = 4
    PATCH = 5
    DESCRIBED = 6


class Questions:
    """In an upright frame."""

    def __init__(self) -> None:
        self._figures: list[Figure] = []
        self._pairs: dict[tuple[Figure, Figure], Region] = {}
        self._patches: list[Region] = []
        self._changes: Patches | None = None
        self._pictures: list[Array] = []  # the boxes in which one was seen
        self._searched_s, self._knows_floor = 0.0, False

    def update(self, frame: Frame, found: list[tuple[Body, Array]], thumbnail: Array, view: View) -> list[bool]:
        """For a frame that was searched. Which of the bodies are people, and not pictures of people."""
        size, now_s = np.array(frame.colour.shape[1::-1]), frame.stamp_s
        seen = followed(self._figures, found, size, now_s)
        for figure in (one for one in seen if one not in self._figures):
            figure.is_presumed_picture = not figure.has_depth and self._is_in_a_picture(figure)
        missing = [one for one in self._figures if one not in seen]
        lost = [one for one in missing if now_s - one.seen_s > LOST_S]
        self._figures = seen + [one for one in missing if one not in lost]
        self._searched_s, self._knows_floor = now_s, view.floor is not None
        self._follow_pictures(view)
        self._follow_pairs(size, now_s)
        self._follow_patches(frame, thumbnail, view, [one for one in lost if one.is_down or one.whole.shows(*FLOOR)])
        return [not _is_picture(one) for one in seen]

    def regions(self) -> list[Region]:
        own = [region for one in self._figures for region in (one.whole, one.hands)]
        return [*own, *self._pairs.values(), *self._patches]

    def answered(self) -> list[Region]:
        """Less those of pictures."""
        pictures = {region for one in filter(_is_picture, self._figures) for region in (one.whole, one.hands)}
        return [
            one
            for one in self.regions()
            if one.answer and one not in pictures and not one.shows("picture", at_least=SURE)
        ]

    def due(self, now_s: float, describes: bool) -> list[tuple[Question, Region]]:
        """The most urgent first, and of those whoever has waited longest."""
        widened = [one.whole for one in self._figures if one.needs_wider_crop]
        due = (one for one in self._open(now_s, describes) if one[1] in widened or one[1].is_due(now_s))
        return sorted(due, key=lambda one: (one[0], one[1].asked_s))

    def _open(self, now_s: float, describes: bool) -> Iterator[tuple[Question, Region]]:
        for one in (one for one in self._figures if one.is_steady(self._searched_s)):
            waited_s = now_s - one.whole.asked_s
            if _is_picture(one):
                yield Question.PATCH if one.whole.answer else Question.PICTURE, one.whole
                continue
            if one.is_down or one.whole.shows(*FLOOR):
                yield Question.FLOOR, one.whole
            elif one.needs_wider_crop or (not one.whole.answer and not (one.has_depth and self._knows_floor)):
                yield Question.PICTURE, one.whole
            elif describes and waited_s >= TURN_S:
                yield Question.OVERDUE if waited_s > OVERDUE_S else Question.DESCRIBED, one.whole
            if one.has_lifted_hand:
                yield Question.HANDS, one.hands
        yield from ((Question.PAIR, one) for one in self._pairs.values())
        for patch in self._patches:
            if patch.shows(*FLOOR) or not patch.answer:
                yield Question.FLOOR if patch.answer or patch.is_suspect else Question.PATCH, patch

    def _is_in_a_picture(self, figure: Figure) -> bool:
        """On a screen people come and go faster than the model can look."""
        size = np.ptp(figure.box, axis=0)
        return any(contains(box, figure.neck) and (size < np.ptp(box, axis=0)).all() for box in self._pictures)

    def _follow_pictures(self, view: View) -> None:
        for figure in self._figures:
            if not figure.has_depth and figure.whole.shows("picture", at_least=DOUBTFUL) and not _is_picture(figure):
                figure.doubt()
            if (answer := figure.whole.answer) and _is_picture(figure):
                self._pictures = [*(one for one in self._pictures if one is not answer.box), answer.box]
            elif answer and figure.is_presumed_picture:
                figure.is_presumed_picture = False
                self._pictures = [one for one in self._pictures if not contains(one, figure.neck)]
        self._pictures = [] if view.camera_moves else self._pictures[-MAX_PICTURES:]

    def _follow_pairs(self, size: Array, now_s: float) -> None:
        people = sorted((one for one in self._figures if not _is_picture(one)), key=lambda one: one.born_s)
        pairs = {
            pair: region
            for pair, region in self._pairs.items()
            if sum(one in people for one in pair) == 1 and now_s - min(one.seen_s for one in pair) < MERGED_S
        }
        for first, second in combinations(people, 2):
            known = self._pairs.get((first, second)) or self._pairs.get((second, first))
            if first.touches(second) and (known or (first.is_steady(now_s) and second.is_steady(now_s))):
                pairs[first, second] = known or Region("pair")
        for pair, region in pairs.items():
            present = [one for one in pair if one in people]
            corners = np.concatenate([one.box for one in present])
            region.box = square_around(box_of(corners), PAIR_MARGIN, size, 3 * present[0].trunk_px)
            region.positions = np.concatenate([one.whole.positions for one in present])
        self._pairs = pairs

    def _follow_patches(self, frame: Frame, thumbnail: Array, view: View, fallen: list[Figure]) -> None:
        """A patch is kept while someone may be on the floor in it. A view that is new is one patch."""
        size, now_s = np.array(frame.colour.shape[1::-1]), frame.stamp_s
        has_own = [one for one in self._figures if one.whole.shows("lying")]
        patches = [
            one
            for one in self._patches
            if not one.answer or now_s - one.asked_s < PATCH_S or (one.shows(*FLOOR) and not view.camera_moves)
            if not any(contains(one.box, figure.neck) for figure in has_own)
        ]
        if self._changes is None or view.camera_moves:
            self._changes = Patches(thumbnail, now_s)
            patches += [] if patches else [_patch(np.array([(0, 0), size], float), frame)]
        explained = [one.whole.box for one in self._figures] + [one.box for one in patches if one.shows(*FLOOR)]
        if (changed := self._changes.update(thumbnail, [box / size for box in explained], now_s)) is not None:
            patches.append(_patch(square_around(changed * size, PATCH_MARGIN, size, LEAST_PATCH * size.max()), frame))
        patches += [_patch(one.whole.box, frame, one.whole.positions) for one in fallen if not _is_picture(one)]
        self._patches = sorted(patches, key=lambda one: one.shows(*FLOOR) or one.is_suspect)[-MAX_PATCHES:]


def _is_picture(figure: Figure) -> bool:
    """Whoever lies is taken for a person, and so is anyone whose depth is not flat."""
    least = LIKELY if figure.is_picture_twice else SURE
    is_shown = figure.whole.shows("picture", at_least=least) if figure.whole.answer else figure.is_presumed_picture
    return is_shown and not figure.has_depth and not figure.is_lying


def _patch(box: Array, frame: Frame, lost_at: Array | None = None) -> Region:
    if lost_at is not None:
        return Region("patch", box, lost_at, is_suspect=True)
    assert frame.lens is not None
    range_m = np.clip(PATCH_M * frame.lens.fx / np.ptp(box, axis=0).max(), *PATCH_RANGE_M)
    if frame.depth_m is not None:
        (left, top), (right, bottom) = box.astype(int).tolist()
        depths_m = frame.depth_m[top:bottom, left:right]
        range_m = np.median(np.append(depths_m[depths_m > 0], range_m))
    return Region("patch", box, frame.lens.rays(box.mean(axis=0)[None]) * range_m)
