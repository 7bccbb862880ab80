"""An example is a sequence of one source of evidence, with an annotation for each tick."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from har_ros.skeleton import Array
from har_ros.teaching.annotation import Annotation, idle

MARGIN_TICKS = 2  # nobody can say to the tick when an activity ends
PIECE_TICKS = 100
TickSpan = tuple[int, int, Annotation]


@dataclass(frozen=True, eq=False)
class Example:
    source: str
    sequence: Array  # (T, people) poses, (T, 5, 6), or (T,) of `AppearanceWindow`
    annotation: Annotation  # what it is an example of
    frame_labels: Array  # (T,) of `Annotation`
    is_whole: bool = True  # False: it is a piece of a long recording, so it may begin or end in mid-activity
    keeps_view: bool = False  # its label depends on where the camera is
    dataset: str = ""

    @classmethod
    def throughout(cls, source: str, sequence: Array, annotation: Annotation) -> "Example":
        return cls(source, sequence, annotation, np.full(len(sequence), annotation, object))

    def __getstate__(self) -> dict[str, Any]:
        """joblib pickles each array apart, after which no frame label would be `annotation` itself."""
        return vars(self) | {"frame_labels": self.frame_labels.tolist()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, frame_labels=np.array(state["frame_labels"], object))

    @property
    def label(self) -> str:
        return self.annotation.label

    def trimmed(self) -> Array:
        """The sequence without the context around the activity."""
        return self.sequence[self.frame_labels == self.annotation]

    def cut(self, start: int, end: int) -> "Example":
        ticks = np.s_[max(start, 0) : end]
        return replace(self, sequence=self.sequence[ticks], frame_labels=self.frame_labels[ticks])

    def pieces(self) -> Iterator["Example"]:
        """A long recording, as overlapping pieces."""
        for start in range(0, max(len(self.sequence) - PIECE_TICKS // 2, 1), PIECE_TICKS // 2):
            yield replace(self.cut(start, start + PIECE_TICKS), is_whole=False)


def frame_labels_of(ticks: int, spans: Iterable[TickSpan], elsewhere: Annotation | None = None) -> Array:
    frame_labels = np.full(ticks, elsewhere or idle(), object)
    for start, end, annotation in sorted(spans, key=lambda span: span[0]):
        frame_labels[end : end + MARGIN_TICKS] = idle(*annotation.loosened().also, *(elsewhere or idle()).also)
        frame_labels[start:end] = annotation
    return frame_labels


def around_spans(
    source: str, sequence: Array, spans: list[TickSpan], frame_labels: Array, context_ticks: int
) -> Iterator[Example]:
    """An example for each span of a continuous recording. Other spans within its context teach nothing there."""
    for start, end, annotation in spans:
        first, last = max(start - context_ticks, 0), end + context_ticks
        loosened = {one: one.loosened() for one in set(frame_labels[first:last])}
        own = np.array([loosened[one] for one in frame_labels[first:last]], object)
        own[start - first : end - first] = annotation
        yield Example(source, sequence[first:last], annotation, own)
