"""Score the events of one clip against what its data set's classes mean in our labels."""

from collections import Counter
from dataclasses import replace

from har_ros.evaluation.scoring import Score, overlap, score_events
from har_ros.lab.benchmarks.bench import Figures
from har_ros.lab.benchmarks.strangers.protocol import LONG, OFFER, Outcome
from har_ros.lab.datasets import uol_social, utkinect
from har_ros.lab.datasets.catalogue import dataset_of
from har_ros.lab.datasets.clip import Clip
from har_ros.labels import LABELS
from har_ros.observations import UNKNOWN, Event
from har_ros.recordings.labels import Span
from har_ros.teaching.annotation import ANY, Annotation, shows

DEFAULT_LABELS = frozenset(name for name, label in LABELS.items() if label.on_by_default)
MOVEMENTS = ("walk", "sit_down", "stand_up", "bend")  # people do these unasked, and no data set marks them all


def score_outcome(outcome: Outcome) -> Score:
    """Of the kind that the clip is labelled with. Where the model lacks the right label, every event is false."""
    clip, is_timed = outcome.clip, dataset_of(outcome.clip).is_timed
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


def false_events(outcome: Outcome) -> list[Event]:
    """Every one: also the withdrawn, those of the other kind, and those in long recordings."""
    clip = outcome.clip
    annotation = meaning(clip, clip.spans[0])
    real = {UNKNOWN, *MOVEMENTS, *annotation.labels, *annotation.also}
    if clip.dataset in LONG:
        real |= {*uol_social.ALONE.get(clip.label, annotation).also}
        return [] if ANY in real else [event for event in outcome.events if event.label not in real]
    score = score_outcome(outcome)
    others = [event for event in outcome.events if event.kind != clip.spans[0].kind and event.label not in real]
    return score.false + score.withdrawn + others


def false_rate(outcomes: list[Outcome]) -> Figures:
    labels = Counter(event.label for one in outcomes for event in false_events(one))
    minutes = sum(one.clip.duration_s for one in outcomes) / 60
    return {"events": labels.total(), "minutes": minutes, "labels": dict(labels.most_common())}


def meaning(clip: Clip, span: Span) -> Annotation:
    return shows(OFFER, also=("walk",)) if span.label == OFFER else dataset_of(clip).classes[span.label]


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
