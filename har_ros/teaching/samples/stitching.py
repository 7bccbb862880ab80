"""Join examples into one untrimmed sample, with pauses between them, as a robot would see them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from har_ros.features.sequences import blend
from har_ros.labels import Label
from har_ros.observations import UNKNOWN
from har_ros.skeleton import Array
from har_ros.teaching.annotation import idle
from har_ros.teaching.example import MARGIN_TICKS, Example
from har_ros.teaching.synthesis.motions import Rng

SAMPLE_TICKS = 80
ENTERED_SHARE = 0.2  # of samples, in which people come into view in the middle of an activity
NOTHING = idle()


class Stitcher(ABC):
    def __init__(self, classes: Mapping[str, Label], rng: Rng) -> None:
        self._classes, self._rng = classes, rng
        self.held = {name for name, label in classes.items() if label.duration == "held"}

    def sample(self, draw: Callable[[], Example]) -> Example:
        rng, first = self._rng, draw()
        if not first.is_whole or rng.random() < ENTERED_SHARE:
            spare = len(first.sequence) * 3 // 5 if first.is_whole else len(first.sequence) - SAMPLE_TICKS // 2
            first = self._entered(first, int(rng.integers(max(spare, 0) + 1)))
            parts = [(first.sequence, first.frame_labels)]
        else:
            parts = [self._pause(first.sequence[0], first.sequence[0], int(rng.integers(15)), None)]
            parts.append((first.sequence, first.frame_labels))
        before = first
        for _ in range(4):
            left, last = SAMPLE_TICKS - sum(len(sequence) for sequence, _ in parts), parts[-1][0][-1]
            if left < 15 or not self._can_go_on(last):
                break
            example = draw()
            if following := self._following(last, example):
                sequence, ticks = following[0], max((0, 3, 6, 12, 20)[rng.integers(5)], following[1])
                parts += [self._pause(last, sequence[0], ticks, before), (sequence, example.frame_labels)]
                before = example
        parts.append(self._pause(parts[-1][0][-1], parts[-1][0][-1], SAMPLE_TICKS, before))
        sequence, frame_labels = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
        # What the sample's end cuts short may not have shown itself yet.
        if (cut := frame_labels[SAMPLE_TICKS]).share and frame_labels[SAMPLE_TICKS - 25] is not cut:
            frame_labels[SAMPLE_TICKS - 25 :][frame_labels[SAMPLE_TICKS - 25 :] == cut] = cut.loosened()
        return replace(first, sequence=sequence[:SAMPLE_TICKS], frame_labels=frame_labels[:SAMPLE_TICKS])

    def _entered(self, example: Example, skipped: int) -> Example:
        """Without its beginning. Something brief may then never be clear, and the rest takes a moment."""
        example, label = example.cut(skipped, len(example.sequence)), self._classes.get(example.label)
        frame_labels = example.frame_labels.copy()
        if frame_labels[0].share:
            lasts = not example.is_whole or (label and label.duration != "brief")
            unclear = frame_labels[: 4 if lasts else len(frame_labels)]
            unclear[unclear == frame_labels[0]] = idle(UNKNOWN, *frame_labels[0].loosened().also)
        return replace(example, frame_labels=frame_labels)

    def _pause(self, start: Array, end: Array, ticks: int, after: Example | None) -> tuple[Array, Array]:
        """Idle ticks that lead from one pose or reading to the other."""
        start, end = self._at_rest(start), self._at_rest(end)
        shares = ((np.arange(ticks) + 1) / (ticks + 1)).reshape(-1, *[1] * start.ndim)
        frame_labels = np.full(ticks, NOTHING, object)
        if after:  # a clip that ends in an embrace is followed by that same pose, which may well still be one
            may_last = after.label in self.held and (not after.is_whole or self.is_held(start))
            frame_labels[: ticks if may_last else MARGIN_TICKS] = after.frame_labels[-1].loosened()
        return blend(start[None], end[None], shares), frame_labels

    @abstractmethod
    def _following(self, last: Array, example: Example) -> tuple[Array, int] | None:
        """Its sequence, made to carry on from `last`, and the ticks that it takes to get there. None if it cannot."""

    def _can_go_on(self, last: Array) -> bool:
        return True

    def _at_rest(self, reading: Array) -> Array:
        return reading

    def is_held(self, reading: Array) -> bool:
        """Whether this may be a class's own pose, if it does not change."""
        return False
