"""Teach a model a user's own classes: a small head beside the frozen experts, from the user's recordings alone."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from har_ros.datasets.clip import Clip
from har_ros.datasets.tracked import Tracked
from har_ros.errors import HarError
from har_ros.evaluation.scoring import Score, score_events
from har_ros.observations import IDLE, IGNORE, UNKNOWN, Evidence
from har_ros.parallel import in_parallel
from har_ros.recognition.channels import PAIR, PERSON
from har_ros.models.model import Model
from har_ros.recognition.motion import JOINTS, TICK_HZ
from har_ros.recognition.recognizer import Recognizer
from har_ros.recordings.clock import Clock
from har_ros.recordings.labels import Span
from har_ros.settings import RecognizerSettings
from har_ros.skeleton import SHOULDERS, centre, length
from har_ros.training.recipe import Recipe
from har_ros.training.take import CONTEXT_TICKS, Take, mark
from har_ros.training.trainer import fit, labels_of

FOLDS = 3
MIN_EXAMPLES = 2
BACKGROUND_TICKS = 60
BACKGROUND_TAKES, REHEARSAL_TAKES = 200, 500
NOT_CLASSES = (IDLE, IGNORE, UNKNOWN)
ANY_LABEL = "?"  # a mark that names no label allows them all


@dataclass(frozen=True)
class Lesson:
    """A recording with its labels. Evidence is stamped from the recording's first message."""

    name: str  # of the labels file, for messages
    duration_s: float
    spans: list[Span]
    evidence: list[Evidence]

    def tracked(self) -> Tracked:
        return Tracked.from_observations(Clip("", self.name, "", self.duration_s, self.spans, []), self.evidence)


def teach(base: Model, lessons: list[Lesson], recipe: Recipe, keep_labels: bool = True) -> Model:
    """Without `keep_labels`, the base model's own classes are no longer reported."""
    takes = [take for lesson in lessons for take in _takes(lesson.tracked())]
    examples = [take for take in takes if take.label != IDLE]
    background = [take for take in takes if take.label == IDLE]
    takes = examples + background * (BACKGROUND_TAKES // max(len(background), 1) or 1)
    taught = labels_of(examples)
    heads = []
    for source in sorted({take.source for take in examples}):
        if source not in base.experts:
            raise HarError(f"the base model has no {source} expert to build on")
        # The base model's average motions show what its own classes look like, without the data behind them.
        known = [(key.partition("/"), rows) for key, rows in base.motions.items()]
        rehearsal = [
            Take.throughout(of, IDLE, rows)
            for (of, _, label), rows in known
            if of in (PERSON, PAIR) and label not in taught
        ]
        count = max(sum(take.source == source for take in rehearsal), 1)
        heads.append(fit(source, takes + rehearsal * (REHEARSAL_TAKES // count), recipe, base.experts[source]))
    notes = [
        *base.training_data,
        f"taught: {', '.join(f'{n} of {label}' for label, n in Counter(t.label for t in examples).items())}",
    ]
    # One example of each new class is kept, so that a later head can rehearse it too.
    motions = base.motions | {
        f"{take.source}/{take.label}": take.rows[slice(*take.span)]
        for take in examples
        if take.label not in base.labels
    }
    return replace(
        base,
        labels=(base.labels if keep_labels else {}) | taught,
        heads=base.heads + heads,
        training_data=notes,
        motions=motions,
    )


def teach_and_score(
    base: Model, lessons: list[Lesson], recipe: Recipe, keep_labels: bool, jobs: int
) -> tuple[Model, Score]:
    """The model, and its taught classes' event score, cross-validated over the stretches around the examples."""
    counts = Counter(span.label for lesson in lessons for span in lesson.spans if span.label not in NOT_CLASSES)
    if not counts:
        raise HarError(f"{lessons[0].name} has no example of a class")
    if rare := [label for label, count in counts.items() if count < MIN_EXAMPLES and label not in base.labels]:
        raise HarError(
            f"{rare[0]} has only one example; a new class needs {MIN_EXAMPLES}, and five or more to work well"
        )
    pieces = _pieces(lessons, counts)
    folds = sorted({fold for own in pieces for _, fold in own})
    tasks = [(base, lessons, recipe, keep_labels, pieces, fold) for fold in [None, *(folds if len(folds) > 1 else [])]]
    (model, _), *trials = in_parallel("training and cross-validating", _trial, tasks, jobs)
    score = Score.total(one for _, one in trials)
    model.scores = model.scores | {"taught classes, cross-validated": score.summary()}
    return model, score


def _trial(
    base: Model,
    lessons: list[Lesson],
    recipe: Recipe,
    keep_labels: bool,
    pieces: list[list[tuple[Span, int]]],
    fold: int | None,
) -> tuple[Model, Score]:
    def hiding(lesson: Lesson, hidden: list[Span]) -> Lesson:
        shown = [
            span
            for span in lesson.spans
            if span.label == IGNORE or not any(one.start_s <= span.start_s < one.end_s for one in hidden)
        ]
        return replace(lesson, spans=shown + hidden)

    paired = list(zip(lessons, pieces, strict=True))
    model = teach(
        base, [hiding(lesson, [one for one, n in own if n == fold]) for lesson, own in paired], recipe, keep_labels
    )
    labels = {span.label for lesson in lessons for span in lesson.spans}
    scores = []
    for lesson, own in paired:
        if any(n == fold for _, n in own):
            recognizer, clock = Recognizer(RecognizerSettings(), model), Clock(0)
            found = [*(recognizer.update(one, one.received_s) for one in lesson.evidence), recognizer.reset()]
            events = [clock.relative(event) for one in found for event in one.events if event.label in labels]
            scores.append(
                score_events(events, hiding(lesson, [one for one, n in own if n != fold]).spans, lesson.duration_s)
            )
    return model, Score.total(scores)


def _pieces(lessons: list[Lesson], counts: Counter[str]) -> list[list[tuple[Span, int]]]:
    """Each recording, cut midway between its examples. A class's first examples go to the first fold, and so on."""
    seen: Counter[str] = Counter()
    pieces = []
    for lesson in lessons:
        cuts_s: list[float] = []
        folds, reached_s = [], -1.0
        for span in sorted(
            (span for span in lesson.spans if span.label not in NOT_CLASSES), key=lambda span: span.start_s
        ):
            if span.start_s >= reached_s:
                cuts_s.append((reached_s + span.start_s) / 2 if cuts_s else 0.0)
                folds.append(seen[span.label] * FOLDS // counts[span.label])
            seen[span.label] += 1
            reached_s = max(reached_s, span.end_s)
        if not cuts_s:  # only ordinary movement, in which false events count too
            cuts_s, folds = [lesson.duration_s * fold / FOLDS for fold in range(FOLDS)], list(range(FOLDS))
        ends_s = [*cuts_s[1:], lesson.duration_s]
        pieces.append(
            [(Span(start_s, end_s, IGNORE), fold) for start_s, end_s, fold in zip(cuts_s, ends_s, folds, strict=False)]
        )
    return pieces


def _takes(tracked: Tracked) -> Iterator[Take]:
    """The examples, and everything that was left unlabelled as examples of none of them."""
    spans: dict[tuple[int, ...], list[Span]] = defaultdict(list)
    for span in tracked.clip.spans:
        if span.label not in NOT_CLASSES:
            spans[_who(tracked, span)].append(span)
    for ids in [*combinations(tracked.people, 1), *combinations(tracked.people, 2)]:
        if (stretch := tracked.together(ids)) is None:
            continue
        source, marks = PAIR if len(ids) == 2 else PERSON, np.full(len(stretch.rows), IDLE, object)
        # Where a row names nobody, others in view may be doing it too.
        unsure = [
            span
            for span in tracked.clip.spans
            if (span.label == IGNORE and set(span.people) <= set(ids)) or not (span.people or span.label in NOT_CLASSES)
        ]
        for span in unsure:
            marks[stretch.tick_of(span.start_s) : stretch.tick_of(span.end_s)] = (
                ANY_LABEL if span.label == IGNORE else f"{IDLE}|{span.label}"
            )
        ticks = [
            (stretch.tick_of(span.start_s), stretch.tick_of(span.end_s), span.label) for span in spans.get(ids, [])
        ]
        for start, end, label in ticks:
            mark(marks, start, end, label)
        # What is ignored must not be learned from even as context, so it becomes a held pose.
        shown = np.flatnonzero(marks != ANY_LABEL)
        if not len(shown):
            continue
        rows = stretch.rows[shown[np.maximum(np.searchsorted(shown, np.arange(len(marks)), "right") - 1, 0)]]
        for start, end, label in ticks:
            yield Take(source, label, rows, marks, (start, end)).cut(start - CONTEXT_TICKS, end + CONTEXT_TICKS)
        for start in range(0, len(marks) - 10, BACKGROUND_TICKS):
            window = np.s_[start : start + BACKGROUND_TICKS]
            if (marks[window] == IDLE).mean() > 0.5:
                yield Take.throughout(source, IDLE, rows[window], marks[window])


def _who(tracked: Tracked, span: Span) -> tuple[int, ...]:
    """The people whom the row names; otherwise the one who moves most, or the two who come closest."""
    present = [
        person
        for person, one in tracked.people.items()
        if one.tick_of(span.end_s) - one.tick_of(span.start_s) > 0.5 * TICK_HZ * (span.end_s - span.start_s)
    ]
    count, where = 2 if span.kind == "interaction" else 1, f"{tracked.clip.name}: line {span.line}"
    if span.end_s - span.start_s < 0.4:
        raise HarError(f"{where}: an example must last at least 0.4 s")
    if absent := [person for person in span.people if person not in present]:
        raise HarError(
            f"{where}: person {absent[0]} is not in view then; in view are: {', '.join(map(str, present)) or 'none'}"
        )
    candidates = {
        ids: one
        for ids in combinations(present, count)
        if set(span.people) <= set(ids) and (one := tracked.together(ids))
    }
    if not candidates:
        needed = "two people" if count == 2 else "a person"
        raise HarError(f"{where}: {span.label} needs {needed} in view, and {len(present)} can be seen then")

    def likelihood(ids: tuple[int, ...]) -> float:
        stretch = candidates[ids]
        joints = stretch.rows[stretch.tick_of(span.start_s) : stretch.tick_of(span.end_s)][JOINTS]
        necks = centre(joints, SHOULDERS)
        return float(
            np.nansum(length(np.diff(joints, axis=0)))
            if count == 1
            else -length(necks[:, 0] - necks[:, 1]).min(initial=9)
        )

    return max(candidates, key=likelihood)
