"""Score one recording against its labels file."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from har_ros.api import replay
from har_ros.evaluation.explanations import Explainer, Explanation
from har_ros.evaluation.scoring import Score, score_events
from har_ros.faults import Faults
from har_ros.labels import LEAVE_BED
from har_ros.models.model import Model
from har_ros.observations import Event
from har_ros.recognition.recognizer import Recognizer
from har_ros.recordings.labels import Span, read_labels
from har_ros.recordings.recorded_events import recorded_events
from har_ros.recordings.recording import Reading, open_bag, open_recording


@dataclass(frozen=True)
class Result:
    name: str
    duration_s: float
    truth: list[Span]
    events: list[Event]
    score: Score
    warnings: list[str]
    explanations: list[Explanation] = field(default_factory=list)


def evaluate_recording(
    path: Path, labels: Path, reading: Reading, recorded: bool, explains: bool = False, with_pictures: bool = False
) -> Result:
    """With `recorded`, the events are those that a robot published into the bag."""
    model = Model.load(reading.settings.recognizer.model)
    kinds = model.kinds
    if recorded:
        with open_bag(path, faults := Faults()) as bag:
            duration_s, events = bag.duration_s, recorded_events(bag)
        # A bag of events alone ends with its last event, so its length says nothing about the labels.
        truth = read_labels(labels, float("inf"), kinds | {event.label: event.kind for event in events})
        duration_s = max([duration_s, *(span.end_s for span in truth)])
        if any(span.people for span in truth):
            faults.note("live ids differ from those of `har run`, so the labels' people are not compared")
        truth, warnings = [replace(span, people=()) for span in truth], faults.warnings(path)
    else:
        with open_recording(path, reading) as recording:
            duration_s = recording.duration_s
            truth = read_labels(labels, duration_s, kinds, recording.start_s)
            settings = reading.settings.recognizer
            named = [span.label for span in truth if span.label in kinds]
            settings = replace(
                settings, enabled_labels=tuple(settings.enabled_labels or [*model.enabled(()), LEAVE_BED, *named])
            )
            recognizer, explainer, events = Recognizer(settings, model), Explainer(truth, with_pictures), []
            recognizer.explains = explains
            for step in replay(recording, recognizer, with_frames=with_pictures):
                events += step.closed
                explainer.add(step)
            warnings = recording.warnings()
    score = score_events(events, truth, duration_s)
    explanations = explainer.explanations(score, recognizer.thresholds) if explains and not recorded else []
    return Result(str(path), duration_s, truth, events, score, warnings, explanations)
