"""Fit the event detector's numbers, on the tuning people of left-out labs.

The pipeline runs once, and what each detector was told is recorded. Trying other numbers then only replays that.
"""

import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from operator import methodcaller
from typing import Any

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from har_ros.evaluation.scoring import Score
from har_ros.lab.benchmarks.bench import Bench
from har_ros.lab.benchmarks.strangers.protocol import LABS, LONG, Outcome, model_of, stream_for, tested_clips
from har_ros.lab.benchmarks.strangers.scoring import false_events, score_outcome
from har_ros.labels import LABELS
from har_ros.models.model import DetectorFit, Model
from har_ros.observations import KINDS, Event, Kind
from har_ros.pipeline import Input, Perception, recognise
from har_ros.recognition.events import EventDetector, Rules
from har_ros.recognition.recognizer import Recognizer
from har_ros.settings import Settings
from har_ros.skeleton import Array

ODDS = (0.7, 1.0, 1.4, 2.0, 3.0, 4.0, 6.0)
CHOICES = {
    "mean_ticks": (2, 3, 4, 5, 6),
    "end_belief": (0.1, 0.2, 0.3, 0.4),
    "quiet_ticks": (2, 3, 4, 5),
    "settling_s": (0.5, 1.0, 2.0),
}
UNCALIBRATED = (1.0, 0.0)
FIRST_GUESS = DetectorFit({}, 3, 0.2, 2, 1.0, UNCALIBRATED, UNCALIBRATED)
# What is worth one point of F1: a false event every ten minutes of everyday life, or a start that is 0.2 s later.
FALSE_EVENT_COST_MIN, DELAY_COST_PER_S = 0.1, 0.05
LEAST_GAIN = 0.003  # less may well be chance


@dataclass(frozen=True)
class Trace:
    """All that one detector was told."""

    rules: Rules
    calls: list[methodcaller]

    def replayed(self, fit: DetectorFit, ids: Iterator[int]) -> list[Event]:
        detector = EventDetector(replace(self.rules, fit=fit), ids)
        return [event for call in self.calls for event in call(detector)]


Recorded = tuple[Outcome, list[Trace]]


def fit_detectors(bench: Bench) -> dict[Kind, DetectorFit]:
    bench = replace(bench, tuning=True)
    recorded = [one for run in bench.each(_recorded, list(LABS)).values() for one in run]
    return dict(zip(KINDS, bench.each(_fitted, KINDS, recorded).values(), strict=True))


def _recorded(bench: Bench, run: str) -> list[Recorded]:
    model = replace(model_of(bench, run), detectors=dict.fromkeys(KINDS, FIRST_GUESS))
    streams = ((clip, stream_for(clip)) for clip in tested_clips(bench, run))
    return [(Outcome.of(clip, stream, [], model), _traces(stream.inputs, model)) for clip, stream in streams]


def _traces(inputs: list[Input], model: Model) -> list[Trace]:
    traces: list[Trace] = []

    class Tracer(EventDetector):
        def __init__(self, rules: Rules, ids: Iterator[int]) -> None:
            super().__init__(rules, ids)
            self.trace = Trace(rules, [])
            traces.append(self.trace)

        def update(self, probabilities: Array, now_s: float) -> list[Event]:
            self.trace.calls.append(methodcaller("update", probabilities, now_s))
            return super().update(probabilities, now_s)

        def withdraw(self, now_s: float, since_s: float = -np.inf) -> list[Event]:
            self.trace.calls.append(methodcaller("withdraw", now_s, since_s))
            return super().withdraw(now_s, since_s)

    recognizer = Recognizer(Settings().recognizer, model)
    recognizer.detector_type = Tracer
    list(recognise(inputs, Perception(Settings()), recognizer))
    return traces


def _fitted(_: Bench, kind: Kind, recorded: list[Recorded]) -> DetectorFit:
    """One number at a time, twice round."""
    recorded = [(outcome, [one for one in traces if one.rules.kind == kind]) for outcome, traces in recorded]
    groups = sorted({label.odds_group for label in LABELS.values() if label.kind == kind})
    best, merits = replace(FIRST_GUESS, odds=dict.fromkeys(groups, 1.0)), dict[str, float]()
    for name in [*groups, *CHOICES] * 2:
        changes: list[dict[str, Any]] = (
            [{"odds": best.odds | {name: one}} for one in ODDS]
            if name in groups
            else [{name: one} for one in CHOICES[name]]
        )
        tried = {repr(fit): fit for fit in (best, *(replace(best, **one) for one in changes))}
        merits |= {key: _merit(_replayed(recorded, fit)[0], kind) for key, fit in tried.items() if key not in merits}
        key = max(tried, key=merits.__getitem__)
        best = tried[key] if merits[key] > merits[repr(best)] + LEAST_GAIN else best
    return _calibrated(best, *_replayed(recorded, best))


def _replayed(recorded: list[Recorded], fit: DetectorFit) -> tuple[list[Outcome], dict[int, Event]]:
    """The outcomes, and each event as it started, by its id."""
    outcomes, starts, ids = [], dict[int, Event](), itertools.count(1)
    for outcome, traces in recorded:
        events = [event for trace in traces for event in trace.replayed(fit, ids)]
        outcomes.append(replace(outcome, events=[event for event in events if event.phase != "started"]))
        starts |= {event.id: event for event in events if event.phase == "started"}
    return outcomes, starts


def _merit(outcomes: list[Outcome], kind: Kind) -> float:
    """Mean event F1 with every false event counted, less the costs of false events in everyday life and of delay."""
    everyday = [one for one in outcomes if one.clip.dataset in LONG]
    score = _score([one for one in outcomes if one.clip.spans[0].kind == kind])
    right, missed = Counter(span.label for span, _ in score.hits), Counter(span.label for span in score.missed)
    false = Counter(event.label for one in outcomes for event in false_events(one))
    f1 = np.mean([2 * right[name] / (2 * right[name] + missed[name] + false[name]) for name in right + missed])
    false_per_min = sum(len(false_events(one)) for one in everyday) / sum(one.clip.duration_s / 60 for one in everyday)
    return float(f1 - FALSE_EVENT_COST_MIN * false_per_min - DELAY_COST_PER_S * (score.summary()["delay_s"] or 0))


def _score(outcomes: list[Outcome]) -> Score:
    return Score.total(score_outcome(one) for one in outcomes if one.clip.dataset not in LONG)


def _calibrated(fit: DetectorFit, outcomes: list[Outcome], starts: dict[int, Event]) -> DetectorFit:
    """The events' confidences are as yet their beliefs."""
    right = [event for _, event in _score(outcomes).hits]
    ends = right + [event for one in outcomes for event in false_events(one)]

    def line(events: list[Event]) -> tuple[float, float]:
        logits = logit([[event.confidence] for event in events])
        found = LogisticRegression().fit(logits, np.arange(len(events)) < len(right))
        return round(float(found.coef_[0, 0]), 2), round(float(found.intercept_[0]), 2)

    return replace(fit, started=line([starts[event.id] for event in ends]), ended=line(ends))
