"""Score the events of one clip against what its data set's classes mean in our labels."""

from dataclasses import replace

from har_ros.evaluation.scoring import Score, overlap, score_events
from har_ros.lab.benchmarks.strangers.protocol import OFFER, Outcome
from har_ros.lab.datasets import utkinect
from har_ros.lab.datasets.catalogue import DATASETS
from har_ros.lab.datasets.clip import Clip
from har_ros.labels import LABELS
from har_ros.observations import Event
from har_ros.recordings.labels import Span
from har_ros.teaching.annotation import Annotation, shows

DEFAULT_LABELS = frozenset(name for name, label in LABELS.items() if label.on_by_default)


def score_outcome(outcome: Outcome) -> Score:
    """Of the kind that the clip is labelled with. Where the model lacks the right label, every event is false."""
    clip, is_timed = outcome.clip, DATASETS[outcome.clip.dataset].is_timed
    taught = [
        (span, one.labels)
        for span in clip.spans
        if set((one := meaning(outcome.clip, span)).labels) <= DEFAULT_LABELS & outcome.known
    ]
    truth = [replace(span, label=labels[0]) for span, labels in taught if len(labels) == 1]
    events = [event for event in outcome.events if event.kind == clip.spans[0].kind and not is_excused(outcome, event)]
    if truth and not is_timed:  # the first event that bears the label is the hit, and repeats are not false
        right = [event for event in events if event.label == truth[0].label and event.phase == "ended"]
        events = [event for event in events if event not in right[1:]]
        truth = [replace(truth[0], start_s=right[0].start_s, end_s=right[0].end_s)] if right else truth
    return score_events(events, truth, clip.duration_s)


def meaning(clip: Clip, span: Span) -> Annotation:
    return shows(OFFER, also=("walk",)) if span.label == OFFER else DATASETS[clip.dataset].classes[span.label]


def labels_of(outcome: Outcome) -> set[str]:
    """Of a clip of one class."""
    return {meaning(outcome.clip, span).label for span in outcome.clip.spans} if len(outcome.clip.spans) == 1 else set()


def is_excused(outcome: Outcome, event: Event) -> bool:
    """Whether its label is something that really occurs there, or one of several that may be right."""
    spans = outcome.clip.spans
    meanings = [meaning(outcome.clip, span) for span in spans if len(spans) == 1 or overlap(span, event) > 0]
    if outcome.clip.dataset == utkinect.NAME and event.label == "walk":  # people also walk between its spans
        return not any(one.label == "walk" for one in meanings)
    return any(event.label in (*one.also, *(one.labels if one.labels[1:] else ())) for one in meanings)
