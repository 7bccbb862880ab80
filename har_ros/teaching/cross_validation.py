"""Score what a user teaches on their own recordings, with each third left out in turn."""

from collections import Counter
from dataclasses import replace

from har_ros.errors import HarError
from har_ros.evaluation.scoring import Score, score_events
from har_ros.models.model import Model
from har_ros.observations import IGNORE, Event, Switching
from har_ros.parallel import in_parallel
from har_ros.recognition.recognizer import Recognizer
from har_ros.recordings.clock import Clock
from har_ros.recordings.labels import Span
from har_ros.settings import RecognizerSettings
from har_ros.teaching.config import TrainingConfig
from har_ros.teaching.labelled_recording import LabelledRecording
from har_ros.teaching.teach import teach, without_examples_from

FOLDS = 3
MIN_EXAMPLES = 2
FoldSpans = dict[Span, int]  # of one recording, each with its fold


def teach_and_score(
    base: Model,
    recordings: list[LabelledRecording],
    config: TrainingConfig,
    settings: RecognizerSettings,
    keep_labels: bool,
    jobs: int,
) -> tuple[Model, Score]:
    counts = Counter(span.label for recording in recordings for span in recording.classes)
    if not counts:
        raise HarError(f"{recordings[0].name} has no example of a class")
    if rare := [label for label, count in counts.items() if count < MIN_EXAMPLES and label not in base.labels]:
        raise HarError(f"{rare[0]} has only one example; a new class needs two, and five or more to work well")
    seen: Counter[str] = Counter()
    split = [(recording, _fold_spans(recording, counts, seen)) for recording in recordings]
    folds = sorted({fold for _, spans in split for fold in spans.values()})
    base, settings = without_examples_from(base, recordings), replace(settings, enabled_labels=())
    tasks = [(base, split, config, settings, keep_labels, fold) for fold in [None, *(folds if len(folds) > 1 else [])]]
    (model, _), *trials = in_parallel("training and cross-validating", _trial, tasks, jobs)
    score = Score.total(one for _, one in trials)
    model.scores = model.scores | {"taught classes, cross-validated": score.summary()}
    return model, score


def _trial(
    base: Model,
    split: list[tuple[LabelledRecording, FoldSpans]],
    config: TrainingConfig,
    settings: RecognizerSettings,
    keep_labels: bool,
    fold: int | None,
) -> tuple[Model, Score]:
    shown = [_hiding(recording, [one for one in own if own[one] == fold]) for recording, own in split]
    model = teach(base, shown, config, keep_labels)
    labels, scores = {span.label for recording, _ in split for span in recording.classes}, []
    for recording, own in split:
        if fold in own.values():
            events = [event for event in _events_in(recording, Recognizer(settings, model)) if event.label in labels]
            truth = _hiding(recording, [one for one in own if own[one] != fold]).spans
            scores.append(score_events(events, truth, recording.duration_s))
    return model, Score.total(scores)


def _events_in(recording: LabelledRecording, recognizer: Recognizer) -> list[Event]:
    """The room is told the time of day, so all is played on the recording's own clock."""
    origin_s = recording.origin_s * any(isinstance(one, Switching) for one in recording.evidence)
    evidence = (
        one
        if isinstance(one, Switching)
        else replace(one, stamp_s=one.stamp_s + origin_s, received_s=one.received_s + origin_s)
        for one in recording.evidence
    )
    found = [*(recognizer.update(one, one.received_s) for one in evidence), recognizer.reset()]
    return [Clock(origin_s).relative(event) for one in found for event in one.events]


def _hiding(recording: LabelledRecording, hidden: list[Span]) -> LabelledRecording:
    def is_shown(span: Span) -> bool:
        return span.label == IGNORE or not any(one.start_s <= span.start_s < one.end_s for one in hidden)

    return replace(recording, spans=[*filter(is_shown, recording.spans), *hidden])


def _fold_spans(recording: LabelledRecording, counts: Counter[str], seen: Counter[str]) -> FoldSpans:
    """The recording, cut midway between its examples. A class's first examples go to the first fold, and so on."""
    folds: dict[float, int] = {}  # by the time of the cut
    reached_s = -1.0
    for span in recording.classes:
        if span.start_s >= reached_s:
            folds[(reached_s + span.start_s) / 2 if folds else 0.0] = seen[span.label] * FOLDS // counts[span.label]
        seen[span.label] += 1
        reached_s = max(reached_s, span.end_s)
    # With only ordinary movement, false events count all the same.
    folds = folds or {recording.duration_s * fold / FOLDS: fold for fold in range(FOLDS)}
    ends_s = [*list(folds)[1:], recording.duration_s]
    return {Span(start_s, end_s, IGNORE): folds[start_s] for start_s, end_s in zip(folds, ends_s, strict=True)}
