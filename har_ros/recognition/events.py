"""Turn one subject's probabilities into events: a mean over a few ticks, one threshold to start, and one to end."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from har_ros.features.sequences import TICK_S
from har_ros.labels import Label
from har_ros.models.model import DetectorFit, Model
from har_ros.observations import IDLE, UNKNOWN, Event, Kind, Phase
from har_ros.recognition.belief import BeliefFilter
from har_ros.settings import RecognizerSettings
from har_ros.skeleton import Array
from har_ros.sources.tiers import by_tier, marginals_of

LAG_S = 0.3  # a belief rises about this long after the motion begins
UNKNOWN_S = 1.0  # `unknown` waits this long for a better label
DECISIVENESS = 4


@dataclass(frozen=True)
class Rules:
    """What the labels of one kind need to become events."""

    kind: Kind
    labels: list[str]
    tiers: Array  # (tiers, labels) booleans
    threshold: Array  # infinite for idle and for labels that are switched off
    odds_groups: list[str]
    fights: Array  # booleans
    memory_s: float
    fit: DetectorFit

    @classmethod
    def of(cls, model: Model, kind: Kind, settings: RecognizerSettings) -> "Rules":
        names = model.labels_of(kind)
        labels, fit = [model.labels.get(name, Label(kind)) for name in names], model.detectors[kind]
        threshold = np.array([settings.fight_belief if one.is_fight else settings.start_belief for one in labels])
        threshold[~np.isin(names, model.enabled(settings.enabled_labels))] = np.inf
        memory_s = settings.belief_memory_s if settings.belief_memory_s >= 0 else model.belief_memory_s
        plain = {IDLE, UNKNOWN, *(name for head in model.heads for name in head.labels)}  # no stranger showed these
        groups = ["" if name in plain else label.odds_group for name, label in zip(names, labels, strict=True)]
        fights = np.array([label.is_fight for label in labels]) & np.isfinite(threshold)
        return cls(kind, names, model.tiers_of(kind), threshold, groups, fights, memory_s, fit)

    def among(self, names: Iterable[str]) -> Array:
        """Booleans over the labels."""
        mask = np.zeros(len(self.labels), bool)
        for name in set(names).intersection(self.labels):
            mask[self.labels.index(name)] = True
        return mask

    @cached_property
    def is_off(self) -> Array:
        return np.isinf(self.threshold)

    @cached_property
    def odds(self) -> Array:
        return np.array([self.fit.odds.get(group, 1) for group in self.odds_groups])


@dataclass
class Segment:
    """A stretch of time in which one tier is not idle, and its event once it has one."""

    start_s: float
    event: Event | None = None
    peak: float = 0.0  # the event's highest belief


class EventDetector:
    """Follows one person, pair or wearer. Each tier of labels may have an open event."""

    def __init__(self, rules: Rules, ids: Iterator[int]) -> None:
        self.rules = rules
        self.beliefs: Array = by_tier(np.eye(len(rules.labels))[0], rules.tiers)
        self.describe: Callable[[Event], Event] = lambda event: event  # fills in who, and by which sensors
        self._ids = ids
        self._filters = [BeliefFilter(own.sum()) for own in rules.tiers]
        self._recent = deque([self.beliefs] * rules.fit.mean_ticks, rules.fit.mean_ticks)
        self._segments: dict[int, Segment] = {}  # by tier
        self._ended_s = [-math.inf] * len(rules.tiers)

    @property
    def belief(self) -> Array:
        """Over all labels."""
        return marginals_of(self.beliefs)

    @property
    def events(self) -> dict[int, Event]:
        """The open ones, by tier."""
        return {tier: segment.event for tier, segment in self._segments.items() if segment.event}

    def update(self, probabilities: Array, now_s: float) -> list[Event]:
        self._recent.append(self._filtered(probabilities))
        self.beliefs = np.add.reduce(self._recent) / len(self._recent)
        busy = np.flatnonzero(self.beliefs[:, 0] < 1 - self.rules.fit.end_belief).tolist()
        return [event for tier in sorted({*busy, *self._segments}) for event in self._follow(tier, tier in busy, now_s)]

    def close(self, now_s: float) -> list[Event]:
        """End every event, as when the subject vanishes."""
        return self.withdraw(now_s, since_s=math.inf)

    def withdraw(self, now_s: float, since_s: float = -math.inf) -> list[Event]:
        """Something else explains what began after `since_s`. What began earlier did happen, and ends."""
        phases: dict[int, Phase] = {
            tier: "withdrawn" if event.start_s > since_s else "ended" for tier, event in self.events.items()
        }
        events = [self._finish(tier, phase, now_s) for tier, phase in phases.items()]
        self._segments.clear()
        self._recent.extend([by_tier(np.eye(len(self.rules.labels))[0], self.rules.tiers)] * len(self._recent))
        return events

    def _filtered(self, probabilities: Array) -> Array:
        rows = by_tier(probabilities, self.rules.tiers)
        for row, own, ekf in zip(rows, self.rules.tiers, self._filters, strict=True) if self.rules.memory_s else ():
            row[own] = ekf.update(row[own], self.rules.memory_s)
        rows *= self.rules.odds
        return with_leading_fight(rows / rows.sum(axis=1, keepdims=True), self.rules.fights)

    def _follow(self, tier: int, is_busy: bool, now_s: float) -> list[Event]:
        belief, fit = self.beliefs[tier], self.rules.fit
        segment = self._segments.setdefault(tier, Segment(max(now_s - LAG_S, self._ended_s[tier])))
        leader, events = self._leader(belief, segment, now_s), []
        if event := segment.event:
            own = float(belief[self.rules.labels.index(event.label)])
            if own >= fit.end_belief and leader in ("", event.label):
                segment.peak = max(segment.peak, own)
                segment.event = self.describe(replace(event, end_s=now_s))
            elif leader:
                is_corrected = now_s - event.first_seen_s < fit.settling_s
                events.append(self._finish(tier, "withdrawn" if is_corrected else "ended", now_s))
            elif now_s - event.end_s > (fit.quiet_ticks - 0.5) * TICK_S:
                events.append(self._finish(tier, "ended", now_s))
        if leader and not segment.event:
            events.append(self._start(segment, leader, float(belief.max()), now_s))
        elif not is_busy and not segment.event:
            del self._segments[tier]
        return events

    def _leader(self, belief: Array, segment: Segment, now_s: float) -> str:
        """The label that is believed enough to start, if there is one."""
        best = int(belief[1:].argmax()) + 1
        is_early = self.rules.labels[best] == UNKNOWN and now_s - segment.start_s < UNKNOWN_S + LAG_S
        return self.rules.labels[best] if belief[best] >= self.rules.threshold[best] and not is_early else ""

    def _start(self, segment: Segment, label: str, belief: float, now_s: float) -> Event:
        confidence, times_s = _calibrated(belief, self.rules.fit.started), (segment.start_s, now_s, now_s, now_s)
        segment.peak = belief
        segment.event = self.describe(Event(next(self._ids), "started", self.rules.kind, label, confidence, *times_s))
        return segment.event

    def _finish(self, tier: int, phase: Phase, now_s: float) -> Event:
        """A label that corrects an event inherits its start."""
        segment = self._segments[tier]
        assert segment.event is not None
        confidence = _calibrated(segment.peak, self.rules.fit.ended)
        event, segment.event = replace(segment.event, phase=phase, confidence=confidence, stamp_s=now_s), None
        if phase == "ended":
            segment.start_s = self._ended_s[tier] = event.end_s
        return event


def with_leading_fight(probabilities: Array, fights: Array) -> Array:
    """A blow is seldom clearly a punch, a push or a kick. Most of the belief in any of them goes to the likeliest."""
    if fights.any():
        own = probabilities[..., fights]
        shares = own**DECISIVENESS / (own**DECISIVENESS).sum(axis=-1, keepdims=True).clip(min=1e-30)
        probabilities[..., fights] = shares * own.sum(axis=-1, keepdims=True)
    return probabilities


def _calibrated(belief: float, line: tuple[float, float]) -> float:
    slope, offset = line
    return float(expit(slope * logit(min(belief, 1 - 1e-4)) + offset))
