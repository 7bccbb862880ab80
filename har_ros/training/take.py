"""A take is a stretch of motion with what may be said of each tick."""

from dataclasses import dataclass, replace

import numpy as np

from har_ros.observations import IDLE
from har_ros.skeleton import Array

CONTEXT_TICKS = 25  # kept on each side of an example that is cut from a longer recording
MARGIN_TICKS = 2  # nobody can say to the tick when an activity begins or ends
# These go on for as long as someone likes, so their takes may be drawn out.
LASTING = ("walk", "jog", "wave", "clap", "knock", "boxing", "arm_curl", "point", "handshake", "hug", "carry")
HELD = ("handshake", "hug")  # once begun, these go on even when both people keep still


@dataclass(frozen=True)
class Take:
    source: str
    label: str  # what it is an example of
    rows: Array  # (T, people, 15, 3) or (T, 5, 6)
    marks: Array  # (T,) of text: the labels that are right at each tick, joined by `either`
    span: tuple[int, int]  # the ticks of the example itself; the rest is its context
    is_whole: bool = True  # False: it was cut from a longer stretch

    @classmethod
    def marked(cls, source: str, label: str, rows: Array, span: tuple[int, int], elsewhere: str = IDLE) -> "Take":
        marks = np.full(len(rows), elsewhere, object)
        mark(marks, *span, label)
        return cls(source, label, rows, marks, span)

    @classmethod
    def throughout(cls, source: str, label: str, rows: Array, marks: str | Array | None = None) -> "Take":
        every = np.full(len(rows), label if marks is None else marks, object)
        return cls(source, label, rows, every, (0, len(rows)))

    def cut(self, start: int, end: int) -> "Take":
        start, end = max(start, 0), min(end, len(self.rows))
        span = (max(self.span[0] - start, 0), min(self.span[1], end) - start)
        return replace(self, rows=self.rows[start:end], marks=self.marks[start:end], span=span, is_whole=False)

    def clip_rows(self) -> Array:
        """The example as a trimmed clip: as its authors trimmed it, or else without its context."""
        return self.rows if self.is_whole else self.rows[slice(*self.span)]


def either(*labels: str) -> str:
    return "|".join(labels)


def mark(marks: Array, start: int, end: int, label: str) -> None:
    """Label the ticks from `start` to `end` in place, leaving both edges open."""
    edges = [marks[max(start - 1, 0) : start + MARGIN_TICKS], marks[end : end + 1]]
    for edge in edges:
        edge += f"|{label}"
    marks[start + MARGIN_TICKS : end] = label


def allowed_of(marks: Array, labels: list[str]) -> Array:
    """(T,) marks to (T, labels) booleans. A mark that names none of `labels` allows them all."""
    kinds, which = np.unique(marks, return_inverse=True)
    table = np.array([[label in names for label in labels] for names in (set(kind.split("|")) for kind in kinds)])
    table[~table.any(axis=1)] = True
    return table[which]
