"""Score events against ground truth."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from har_ros.labels import FALL, ON_FLOOR
from har_ros.observations import IDLE, IGNORE, UNKNOWN, Event
from har_ros.recordings.labels import Span

MIN_OVERLAP, AFTER_FALL_S = 0.25, 10.0
NOTHING = "(nothing)"
CALIBRATION_BINS = 10


@dataclass
class Score:
    """Of one recording, or, added up, of many. Times count from each recording's start."""

    duration_s: float = 0.0
    hits: list[tuple[Span, Event]] = field(default_factory=list)
    missed: list[Span] = field(default_factory=list)
    false: list[Event] = field(default_factory=list)
    withdrawn: list[Event] = field(default_factory=list)
    confusion: Counter[tuple[str, str]] = field(default_factory=Counter)  # truth, then prediction

    @classmethod
    def total(cls, scores: Iterable["Score"]) -> "Score":
        total = cls()
        for score in scores:
            total.duration_s += score.duration_s
            total.hits += score.hits
            total.missed += score.missed
            total.false += score.false
            total.withdrawn += score.withdrawn
            total.confusion += score.confusion
        return total

    def among(self, labels: Collection[str]) -> "Score":
        """The hits, misses and false events of these labels alone."""
        hits = [(span, event) for span, event in self.hits if span.label in labels]
        missed = [span for span in self.missed if span.label in labels]
        return Score(self.duration_s, hits, missed, [event for event in self.false if event.label in labels])

    @property
    def f1(self) -> float:
        return _rates(len(self.hits), len(self.false), len(self.missed))["f1"]

    def summary(self) -> dict[str, Any]:
        hours, true_count = max(self.duration_s, 1e-9) / 3600, len(self.hits) + len(self.missed)
        counts = [
            Counter(one.label for one in group) for group in ([span for span, _ in self.hits], self.false, self.missed)
        ]
        judged = [(event.confidence, True) for _, event in self.hits] + [
            (event.confidence, False) for event in self.false
        ]
        return {
            **_rates(len(self.hits), len(self.false), len(self.missed)),
            "duration_s": round(self.duration_s, 1),
            "false_events_per_hour": len(self.false) / hours,
            "false_starts": len(self.withdrawn),
            "false_starts_per_hour": len(self.withdrawn) / hours,
            "false_starts_per_activity": len(self.withdrawn) / true_count if true_count else None,
            "delay_s": _median([event.first_seen_s - span.start_s for span, event in self.hits]),
            "delay_share": _median([(e.first_seen_s - s.start_s) / (s.end_s - s.start_s) for s, e in self.hits]),
            "closing_delay_s": _median([event.stamp_s - span.end_s for span, event in self.hits]),
            "calibration_error": calibration_error(judged),
            "classes": {name: _rates(*(count[name] for count in counts)) for name in sorted(set().union(*counts))},
        }


def score_events(events: Sequence[Event], truth: Sequence[Span], duration_s: float) -> Score:
    """Only the kinds that `truth` mentions are scored; all of them, if it mentions none."""
    ignored = [span for span in truth if span.label == IGNORE]
    spans = sorted((span for span in truth if span.label not in (IGNORE, IDLE, UNKNOWN)), key=lambda span: span.start_s)
    kinds = {span.kind for span in truth if span.kind and span.label != IGNORE}
    events = [event for event in events if event.label != UNKNOWN and (event.kind in kinds or not kinds)]
    events = [event for event in events if not _follows_a_fall(event, spans)]
    ended = [event for event in events if event.phase == "ended"]

    starts_s, candidates = [span.start_s for span in spans], []
    for index, event in enumerate(ended):
        earliest_s = event.end_s - (event.end_s - event.start_s) / MIN_OVERLAP - (event.end_s - event.start_s)
        for which in range(bisect_left(starts_s, earliest_s), bisect_left(starts_s, event.end_s)):
            span = spans[which]
            if (share := overlap(span, event)) >= MIN_OVERLAP and set(span.people) <= set(event.people):
                candidates.append((span.label != event.label, -share, which, index))

    score = Score(duration_s - sum(span.end_s - span.start_s for span in _merged(ignored)))
    free_spans, free_events = dict(enumerate(spans)), dict(enumerate(ended))
    for mistaken, _, which, index in sorted(candidates):
        if which in free_spans and index in free_events and spans[which].kind == ended[index].kind:
            if mistaken and (_is_ignored(spans[which], ignored) or _is_ignored(ended[index], ignored)):
                continue
            span, event = free_spans.pop(which), free_events.pop(index)
            if mistaken:
                score.missed.append(span)
                score.false.append(event)
            elif _is_ignored(span, ignored):
                continue
            else:
                score.hits.append((span, event))
            score.confusion[span.label, event.label] += 1
    for span in free_spans.values():
        if not _is_ignored(span, ignored):
            score.missed.append(span)
            score.confusion[span.label, NOTHING] += 1
    for event in free_events.values():
        if not _is_ignored(event, ignored):
            score.false.append(event)
            score.confusion[NOTHING, event.label] += 1
    score.withdrawn = [event for event in events if event.phase == "withdrawn" and not _is_ignored(event, ignored)]
    return score


def _follows_a_fall(event: Event, spans: list[Span]) -> bool:
    """Few people label the time on the floor as well. Where they do, it is scored."""
    if event.label != ON_FLOOR:
        return False
    own = [span for span in spans if set(span.people) <= set(event.people or span.people)]
    has_fall = any(
        span.label == FALL and span.start_s - 1 <= event.start_s <= span.end_s + AFTER_FALL_S for span in own
    )
    return has_fall and not any(span.label == ON_FLOOR and overlap(span, event) > 0 for span in own)


def overlap(span: Span, event: Event) -> float:
    """Intersection over union."""
    shared_s = min(span.end_s, event.end_s) - max(span.start_s, event.start_s)
    return max(shared_s, 0) / max(max(span.end_s, event.end_s) - min(span.start_s, event.start_s), 1e-9)


def calibration_error(judged: Sequence[tuple[float, bool]]) -> float | None:
    """The expected calibration error of (confidence, was right) pairs."""
    if not judged:
        return None
    confidence, right = np.array(judged, float).T
    bins = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(judged))


def _is_ignored(one: Span | Event, ignored: list[Span]) -> bool:
    middle_s = (one.start_s + one.end_s) / 2
    return any(
        span.start_s <= middle_s <= span.end_s and set(span.people) <= set(one.people or span.people)
        for span in ignored
    )


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for span in sorted((span for span in spans if not span.people), key=lambda span: span.start_s):
        start_s = max(span.start_s, merged[-1].end_s) if merged else span.start_s
        if span.end_s > start_s:
            merged.append(Span(start_s, span.end_s, IGNORE))
    return merged


def _rates(right: int, false: int, missed: int) -> dict[str, float]:
    return {
        "precision": right / max(right + false, 1),
        "recall": right / max(right + missed, 1),
        "f1": 2 * right / max(2 * right + false + missed, 1),
        "right": right,
        "false": false,
        "missed": missed,
    }


def _median(values: list[float]) -> float | None:
    return float(np.median(values)) if values else None
