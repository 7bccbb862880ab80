"""Turn one subject's belief over time into events: one for each activity, started early, then ended or withdrawn."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from har_ros.features.sequences import TICK_S
from har_ros.labels import Label, is_named
from har_ros.models.model import Model
from har_ros.observations import UNKNOWN, Event, Kind, Phase
from har_ros.recognition.belief import BeliefFilter
from har_ros.settings import RecognizerSettings
from har_ros.skeleton import Array

MAX_BELIEF = 0.97  # no label's `extra_belief` takes it out of reach
LAG_S = 0.3  # a belief rises about this long after the motion begins
QUIET_S = 0.2  # idle for this long ends an activity
LONG_QUIET_S = 0.6  # the same for one that has outlasted its typical length, such as a long walk
STEADY_S = 0.2  # a label must lead for this long before it is published
EARLIEST_SHARE = 0.4  # of its typical length: many activities begin alike
FINISHED_SHARE = 0.9  # a label that takes over before this much of an event's typical length corrects it
TALLY_MEMORY_S = 0.8
KEEP_SHARE = 0.4  # an event that ends with less of the tally than this is withdrawn
HINDSIGHT = 0.2  # with the whole activity seen, this much less belief is enough
UNKNOWN_S = 1.5


@dataclass(frozen=True)
class Rules:
    """What the labels of one kind need to become events, as arrays over them."""

    kind: Kind
    labels: list[str]
    threshold: Array  # infinite for idle and for labels that are switched off
    typical_s: Array
    earliest_s: Array
    needs: dict[str, Array]  # by limbs: the labels that need them in view
    rhythms: dict[str, Array]  # likewise
    travels: Array
    is_aimed: Array
    silences_actions: Array
    silenced_by: dict[str, Array]  # by label
    memory_s: float
    calibration: tuple[float, float]

    @classmethod
    def of(cls, model: Model, kind: Kind, settings: RecognizerSettings) -> "Rules":
        names = model.labels_of(kind)
        labels = [model.labels.get(name, Label(kind, typical_s=UNKNOWN_S)) for name in names]
        usual = np.array([settings.fight_belief if one.is_fight else settings.start_belief for one in labels])
        threshold = np.minimum(usual + [one.extra_belief for one in labels], np.maximum(usual, MAX_BELIEF))
        typical_s = np.array([one.typical_s for one in labels])
        patience_s = np.array([one.patience_s for one in labels])
        return cls(
            kind,
            names,
            np.where(np.isin(names, model.enabled(settings.enabled_labels)), threshold, np.inf),
            typical_s,
            np.where(is_named(names), np.minimum(EARLIEST_SHARE * typical_s, patience_s), UNKNOWN_S),
            _masks([one.needs for one in labels]),
            _masks([one.rhythm for one in labels]),
            np.array([one.travels for one in labels]),
            np.array([one.is_aimed for one in labels]),
            np.array([one.silences_actions for one in labels]),
            {name: np.array([name in one.silences for one in labels]) for label in labels for name in label.silences},
            settings.belief_memory_s if settings.belief_memory_s >= 0 else model.belief_memory_s,
            model.calibration,
        )

    def confidence(self, share: float) -> float:
        """How often a label is right, on strangers, when it has this share of a segment's tally."""
        slope, offset = self.calibration
        return float(expit(slope * logit(min(max(share, 1e-4), 1 - 1e-4)) + offset))


def _masks(names: list[str]) -> dict[str, Array]:
    return {name: np.array(names) == name for name in set(names) - {""}}


class EventDetector:
    """Follows one person, pair or wearer. A segment is a stretch of time in which it is not idle."""

    def __init__(self, rules: Rules, ids: Iterator[int]) -> None:
        self.rules = rules
        self.belief: Array = np.eye(len(rules.labels))[0]
        self.event: Event | None = None
        self.describe: Callable[[Event], Event] = lambda event: event  # fills in who, and by which sensors
        self._ids = ids
        self._filter = BeliefFilter(len(rules.labels))
        self._segment_s: float | None = None
        self._busy_s = self._ended_s = self._lead_s = -math.inf
        self._leader = 0
        self._tally: Array = np.zeros(len(rules.labels))

    def update(self, probabilities: Array, now_s: float) -> list[Event]:
        belief = self.belief = self._filter.update(probabilities, self.rules.memory_s)
        if belief[0] >= 0.5:
            self._leader = 0
            if self._segment_s is None:
                return []
            lasting = (
                self.event and self._busy_s - self._segment_s > 1.5 * self.rules.typical_s[self._index(self.event)]
            )
            return self.close(now_s) if now_s - self._busy_s > (LONG_QUIET_S if lasting else QUIET_S) - 1e-3 else []

        if self._segment_s is None:
            self._segment_s = max(now_s - LAG_S, self._ended_s)
        self._busy_s = now_s
        self._tally = self._tally * math.exp(-TICK_S / TALLY_MEMORY_S) + belief
        self._tally[0] = 0
        best = int(belief.argmax())
        leader = best if belief[best] >= self.rules.threshold[best] else 0
        if leader != self._leader:
            self._leader, self._lead_s = leader, now_s - TICK_S
        if self.event and best == self._index(self.event):
            share = float(self._tally[best] / self._tally.sum())
            self.event = self.describe(replace(self.event, end_s=now_s, confidence=self.rules.confidence(share)))
            return []

        steady = leader and now_s - self._lead_s > STEADY_S - 1e-3
        events = []
        if self.event and steady and self._tally[leader] > self._tally[self._index(self.event)]:
            finished = (
                self.event.end_s - self.event.start_s > FINISHED_SHARE * self.rules.typical_s[self._index(self.event)]
            )
            events.append(self._finish("ended" if finished else "withdrawn", now_s))
        elif self.event and now_s - self.event.end_s > UNKNOWN_S:
            events.append(self._finish("ended", now_s))
        if not self.event and steady and now_s - self._segment_s >= self.rules.earliest_s[leader]:
            events.append(self._start(leader, float(belief[leader]), now_s))
        return events

    def close(self, now_s: float) -> list[Event]:
        """End the segment, as when the subject falls idle or vanishes, and classify it as a whole."""
        if self._segment_s is None:
            return []
        events, length_s = [], self._busy_s - self._segment_s
        shares = self._tally / max(self._tally.sum(), 1e-9)
        if self.event:
            finished = self.event.end_s - self.event.start_s > self.rules.typical_s[self._index(self.event)]
            kept = finished or shares[self._index(self.event)] >= KEEP_SHARE
            events.append(self._finish("ended" if kept else "withdrawn", now_s))
        if self._segment_s > self._ended_s:  # nothing has been made of this segment yet
            best = int(shares.argmax())
            enabled = np.isfinite(self.rules.threshold)
            if enabled[best] and shares[best] < self.rules.threshold[best] - HINDSIGHT:
                best = self.rules.labels.index(UNKNOWN)
            if length_s >= self.rules.earliest_s[best] + STEADY_S and enabled[best]:
                events += [self._start(best, float(shares[best]), now_s), self._finish("ended", now_s)]
        self._segment_s, self._leader = None, 0
        self._tally[:] = 0
        return events

    def withdraw(self, now_s: float) -> list[Event]:
        """Drop the segment, because something else explains it."""
        events = [self._finish("withdrawn", now_s)] if self.event else []
        self._segment_s, self._leader = None, 0
        self._tally[:] = 0
        return events

    def _index(self, event: Event) -> int:
        return self.rules.labels.index(event.label)

    def _start(self, index: int, share: float, now_s: float) -> Event:
        assert self._segment_s is not None
        label, confidence = self.rules.labels[index], self.rules.confidence(share)
        times_s = (self._segment_s, self._busy_s, now_s, now_s)
        self.event = self.describe(Event(next(self._ids), "started", self.rules.kind, label, confidence, *times_s))
        return self.event

    def _finish(self, phase: Phase, now_s: float) -> Event:
        assert self.event is not None
        event, self.event = replace(self.event, phase=phase, stamp_s=now_s), None
        if phase == "ended":
            self._segment_s = self._ended_s = event.end_s
        return event
