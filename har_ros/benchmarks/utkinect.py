"""UTKinect's continuous recordings: its own ten classes, and those that it shares with UTD-MHAD."""

from dataclasses import replace

import numpy as np

from har_ros.benchmarks import trimmed
from har_ros.benchmarks.bench import Bench, Figures, by_fold
from har_ros.benchmarks.untrimmed import headlines
from har_ros.datasets import utd_mhad, utkinect
from har_ros.datasets.annotation import shows
from har_ros.datasets.clip import Clip
from har_ros.datasets.tracked import TrackedClip, Tracklet
from har_ros.evaluation.scoring import Score, score_events
from har_ros.models.model import Model
from har_ros.observations import IGNORE, Event
from har_ros.pipeline import events_in
from har_ros.recordings.labels import Span
from har_ros.settings import Settings
from har_ros.training.trainer import train

SHARED = {name: one.label for name, one in utkinect.CLASSES.items() if one.label in utd_mhad.LABELS}
Scores = tuple[Score, Score]  # of whole recordings, and with what nobody labelled left out


def own_classes(bench: Bench) -> Figures:
    """UTKinect's ten classes, leaving one person out: clip accuracy, and events in the whole recordings."""
    results = bench.each(_one_person, bench.folds(utkinect.NAME))
    clips = trimmed.report(utkinect.NAME, {fold: predictions for fold, (predictions, _) in results.items()})
    return clips | {"events": by_fold(utkinect.NAME, {fold: scores for fold, (_, scores) in results.items()}, _both)}


def from_utd(bench: Bench) -> Figures:
    """Trained on UTD-MHAD alone: events of the shared classes in UTKinect's recordings."""
    bench.model_without(utd_mhad.NAME, [])
    return by_fold(utkinect.NAME, bench.each(_transferred, bench.folds(utkinect.NAME)), _both)


def held_out(bench: Bench, fold: str) -> list[trimmed.ClipPrediction]:
    own = [one for one in bench.tracked(utkinect.NAME) if one.clip.fold == fold]
    clips = [_trimmed(one, span) for one in own for span in one.clip.spans]
    return trimmed.predictions(_model_without(bench, fold), clips, "action")


def _model_without(bench: Bench, fold: str) -> Model:
    others = [one for one in bench.tracked(utkinect.NAME) if one.clip.fold != fold]
    classes = {name: shows(name) for name in utkinect.CLASSES}
    examples = [example for one in others for example in utkinect.DATASET.examples(one, classes)]
    return bench.model(f"utkinect-without-{fold}", lambda: train(examples, bench.config))


def _one_person(bench: Bench, fold: str) -> tuple[list[trimmed.ClipPrediction], list[Scores]]:
    model = _model_without(bench, fold)
    own = [clip for clip in bench.clips(utkinect.NAME) if clip.fold == fold]
    return held_out(bench, fold), [_scores(events_in(clip.frames, model), clip, clip.spans) for clip in own]


def _transferred(bench: Bench, fold: str) -> list[Scores]:
    model = bench.model_without(utd_mhad.NAME, [])
    settings = Settings().changed("recognizer", {"enabled_labels": sorted(set(SHARED.values()))})
    return [
        _scores(
            events_in(clip.frames, model, settings),
            clip,
            [replace(s, label=SHARED.get(s.label, IGNORE)) for s in clip.spans],
        )
        for clip in bench.clips(utkinect.NAME)
        if clip.fold == fold
    ]


def _scores(events: list[Event], clip: Clip, truth: list[Span]) -> Scores:
    """People also walk, and repeat a gesture, between the labelled spans. The second score leaves those events out."""
    within = [
        event for event in events if any(span.start_s < event.end_s and event.start_s < span.end_s for span in truth)
    ]
    return score_events(events, truth, clip.duration_s), score_events(within, truth, clip.duration_s)


def _both(folds: list[list[Scores]]) -> Figures:
    whole, labelled = zip(*(scores for fold in folds for scores in fold), strict=True)
    false = Score.total(whole).summary()["classes"]
    return headlines(list(whole)) | {
        "false_walks": false.get("walk", {}).get("false", 0),
        "f1_of_events_that_touch_a_labelled_span": Score.total(labelled).f1,
    }


def _trimmed(tracked: TrackedClip, span: Span) -> TrackedClip:
    cuts = {
        person: one.sequence[one.tick_of(span.start_s) : one.tick_of(span.end_s) + 1]
        for person, one in tracked.people.items()
    }
    people = {
        person: Tracklet(0, rows[np.minimum(range(max(len(rows), 3)), len(rows) - 1)])
        for person, rows in cuts.items()
        if len(rows)
    }
    return TrackedClip(replace(tracked.clip, spans=[span]), people, {}, [])
