"""Put questions to the image model: within a budget, one at a time, and beside the frame loop."""

import math
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from har_ros.observations import Body, Crop, Frame, View
from har_ros.skeleton import Array
from har_ros.vision.encoders import SIDE_PX
from har_ros.vision.phrases import PhraseClassifier
from har_ros.vision.questions import Question, Questions
from har_ros.vision.regions import Answer, Region, overlap

SAVED_LOOKS = 8
# Looks that must be saved up before one is spent on a question. So one is always left for a fall.
NEEDED_LOOKS = {Question.FLOOR: 1, Question.PATCH: 3, Question.DESCRIBED: 4}
USUALLY_NEEDED = 2
ANSWER_S = 0.35  # by the stamps. A replay waits for the answer then, so that its events are the same on any machine
DETAIL_WAIT_S, SHARP_PX = 0.25, 0.7 * SIDE_PX  # live, the full image comes only on request
SAME_CROP = 0.85


@dataclass(frozen=True)
class Pending:
    region: Region
    box: Array
    thumbnail: Array
    stamp_s: float
    embedding: "Future[Array]"


class Asker:
    """In an upright frame."""

    def __init__(
        self, encode: Callable[[Array], Array], states: PhraseClassifier, looks_hz: float, is_live: bool
    ) -> None:
        self._encode, self._states, self._looks_hz, self._is_live = encode, states, looks_hz, is_live
        self._thread = ThreadPoolExecutor(1, "image model")
        self._saved, self._stamp_s = float(SAVED_LOOKS), math.inf
        self._pending: Pending | None = None
        self.wanted_s = self._waiting_s = -math.inf  # when the full image was last of use, and first missed
        self.reset()

    def reset(self) -> None:
        self._questions = Questions()

    def people_among(
        self, frame: Frame, found: list[tuple[Body, Array]], thumbnail: Array, view: View
    ) -> list[tuple[Body, Array]]:
        """For each frame that was searched: its bodies and their detections, less the pictures."""
        if frame.stamp_s < self._stamp_s:
            self.reset()
        are_people = self._questions.update(frame, found, thumbnail, view)
        return [one for one, is_person in zip(found, are_people, strict=True) if is_person]

    def update(self, frame: Frame, thumbnail: Array, describes: bool) -> list[Crop]:
        """For each frame, searched or not: the crops that stand."""
        assert frame.lens is not None
        now_s, size = frame.stamp_s, np.array(frame.colour.shape[1::-1])
        self._saved = min(self._saved + max(now_s - self._stamp_s, 0) * self._looks_hz, SAVED_LOOKS)
        self._stamp_s = now_s
        self._collect(now_s)
        for region in self._questions.regions():
            region.compare(thumbnail, size, now_s)
        for question, region in self._questions.due(now_s, describes):
            if (self._pending and self._pending.region is region) or self._borrow(region, now_s):
                continue
            if not self._pending and self._saved >= NEEDED_LOOKS.get(question, USUALLY_NEEDED):
                self._ask(region, frame, thumbnail)
                break
        return [region.crop(frame.lens.fx, now_s) for region in self._questions.answered()]

    def _collect(self, now_s: float) -> None:
        if not (one := self._pending) or (
            not one.embedding.done() if self._is_live else 0 <= now_s - one.stamp_s < ANSWER_S
        ):
            return
        self._pending = None
        embedding = one.embedding.result()
        one.region.answer = Answer(one.box, one.thumbnail, embedding, np.exp(self._states(embedding)))
        one.region.same_s = one.stamp_s

    def _borrow(self, region: Region, now_s: float) -> bool:
        """Close up, every crop is most of the image."""
        for other in (one for one in self._questions.regions() if one.answer is not region.answer):
            if other.answer and other.same_s == now_s and overlap(other.answer.box, region.box) > SAME_CROP:
                region.answer, region.same_s = other.answer, now_s
                region.ask(now_s)
                return True
        return False

    def _ask(self, region: Region, frame: Frame, thumbnail: Array) -> None:
        now_s = frame.stamp_s
        if np.ptp(region.box, axis=0).max() < SHARP_PX:
            self._waiting_s = self._waiting_s if now_s - self.wanted_s < DETAIL_WAIT_S else now_s
            self.wanted_s = now_s
            if self._is_live and frame.detail is None and now_s - self._waiting_s < DETAIL_WAIT_S:
                return
        image = frame.colour if frame.detail is None else frame.detail
        (left, top), (right, bottom) = (region.box * image.shape[1] / frame.colour.shape[1]).astype(int).tolist()
        embedding = self._thread.submit(self._encode, image[top : bottom + 1, left : right + 1].copy())
        self._pending, self._saved = Pending(region, region.box, thumbnail, now_s, embedding), self._saved - 1
        region.ask(now_s)
