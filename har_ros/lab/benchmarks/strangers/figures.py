"""`har benchmark strangers`: the figures."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from har_ros.evaluation.scoring import Score, overlap
from har_ros.lab.benchmarks.bench import Bench, Figures, share
from har_ros.lab.benchmarks.strangers import untouched
from har_ros.lab.benchmarks.strangers.held import is_held_gesture, is_one_event_when_held
from har_ros.lab.benchmarks.strangers.protocol import (
    LABS,
    LONG,
    OFFER,
    ONE_LAB_LABELS,
    RUNS,
    Outcome,
    model_of,
    outcomes_of,
    tested_clips,
)
from har_ros.lab.benchmarks.strangers.scoring import (
    false_events,
    false_rate,
    is_excused,
    labels_of,
    meaning,
    score_outcome,
)
from har_ros.lab.datasets import cad60, kinder_gator, uol_social
from har_ros.lab.datasets.catalogue import DATASETS, UNTOUCHED
from har_ros.lab.datasets.clip import Clip
from har_ros.lab.datasets.files import is_present
from har_ros.labels import FIGHTS, LABELS
from har_ros.observations import IDLE, KINDS, UNKNOWN, Event, Kind
from har_ros.teaching.annotation import ANY

PEACEFUL = ("handshake", "hug", "help_to_walk", "help_to_stand_up", "conversation")
UNTOUCHED_RUN = "untouched"


def strangers(bench: Bench) -> Figures:
    figures: Figures = {}
    runs = bench.chosen([UNTOUCHED_RUN] * (not bench.tuning) + list(RUNS))
    if UNTOUCHED_RUN in runs:
        present = [name for name in UNTOUCHED if is_present(bench.data, name)]
        figures[UNTOUCHED_RUN] = untouched.figures_of(bench.each(untouched.outcomes_of, present))
    if runs := [run for run in runs if run in RUNS]:
        bench.training_clips()
        figures |= figures_of(bench.each(outcomes_of, runs))
        held = bench.each(_held, [run for run in runs if run not in LABS])
        figures["held_gestures_that_are_one_event"] = share([one for own in held.values() for one in own])
    if absent := [name for name in (*DATASETS, *UNTOUCHED) if not is_present(bench.data, name)]:
        figures["data_sets_that_were_missing"] = ", ".join(absent)
    return figures


def _held(bench: Bench, run: str) -> list[bool]:
    model = model_of(bench, run)
    return [is_one_event_when_held(clip, model) for clip in tested_clips(bench, run) if is_held_gesture(clip)]


def figures_of(runs: dict[str, list[Outcome]]) -> Figures:
    labs = [one for run, own in runs.items() if run in LABS for one in own]
    people = [one for run, own in runs.items() if run not in LABS for one in own]
    score = Score.total(score_outcome(one) for one in labs if one.clip.dataset not in LONG)
    summary = score.summary()
    classes = {name: one for name, one in summary["classes"].items() if one["right"] + one["missed"]}
    by_kind = {kind: {name: one for name, one in classes.items() if LABELS[name].kind == kind} for kind in KINDS}
    strict = replace(score, false=[event for one in labs for event in false_events(one)])
    on_people = Score.total(map(score_outcome, people)).summary()["classes"]
    return {
        **{f"mean_f1_of_{kind}s": _mean(one["f1"] for one in own.values()) for kind, own in by_kind.items()},
        **{f"f1_of_{kind}s_with_every_false_event": strict.among(_labels_of(kind)).f1 for kind in KINDS},
        "left_out_labs": classes,
        "every_false_event": false_rate(labs)["labels"],
        "left_out_people": {name: on_people[name] for name in ONE_LAB_LABELS if name in on_people},
        "waves_found": _waves(labs),
        "point_stop_or_wave_taken_for_offer": share(
            [any(e.label == OFFER for e in one.events) for one in labs if labels_of(one) & {"point", "stop", "wave"}]
        ),
        "untaught_motions_given_a_default_label": _untaught(labs),
        **_social([one for one in labs if one.clip.dataset == uol_social.NAME]),
        "false_events_in_everyday_life": false_rate([one for one in labs if _is_everyday(one.clip)]),
        "false_events_among_greetings": false_rate([one for one in labs if _is_greeting(one.clip)]),
        "calibration_error": strict.summary()["calibration_error"],
        "withdrawn_for_each_true_event": len(score.withdrawn) / max(len(score.hits), 1),
        "first_published_at": Score.total(
            score_outcome(one) for one in labs if DATASETS[one.clip.dataset].is_timed
        ).summary()["delay_share"],
    }


def _waves(outcomes: list[Outcome]) -> Figures:
    found: dict[str, list[bool]] = {}
    for outcome in outcomes:
        hits = {span.start_s for span, event in score_outcome(outcome).hits if event.label == "wave"}
        for span in (span for span in outcome.clip.spans if meaning(outcome.clip, span).labels == ("wave",)):
            hit = bool(hits) and (len(outcome.clip.spans) == 1 or span.start_s in hits)
            found.setdefault(f"{outcome.clip.dataset} {span.label}", []).append(hit)
            if outcome.clip.dataset == kinder_gator.NAME and outcome.clip.fold in kinder_gator.CHILDREN:
                found.setdefault("children", []).append(hit)
    return {name: share(hits) for name, hits in found.items()}


def _untaught(outcomes: list[Outcome]) -> Figures:
    """Motions of no class that the model has. Withdrawn events count."""
    labelled = []
    for outcome in outcomes:
        wrong = [one for one in outcome.events if one.label != UNKNOWN and not is_excused(outcome, one)]
        wrong = [one for one in wrong if one.kind == outcome.clip.spans[0].kind]
        for span in outcome.clip.spans:
            labels = set(meaning(outcome.clip, span).labels)
            if not labels & (outcome.known | {IDLE}):
                labelled.append(any(len(outcome.clip.spans) == 1 or overlap(span, one) > 0 for one in wrong))
    return share(labelled)


def _social(outcomes: list[Outcome]) -> Figures:
    """UoL. A recording bears a label when most of its interactions do, approaching and departing aside."""

    def is_fight(event: Event) -> bool:
        return event.label in FIGHTS

    def mostly(names: tuple[str, ...], is_right: Callable[[Event], bool]) -> Figures:
        own = ([e for e in one.events if _is_contact(e)] for one in outcomes if one.clip.label in names)
        return share([2 * sum(map(is_right, events)) > len(events) for events in own])

    peaceful = [one for one in outcomes if one.clip.label in PEACEFUL]
    return {
        "uol_fights_and_pushes_found": mostly(("fight", "push"), is_fight),
        "uol_handshakes_found": mostly(("handshake",), lambda event: event.label == "handshake"),
        "uol_hugs_found": mostly(("hug",), lambda event: event.label == "hug"),
        "uol_fights_among_peaceful_people": sum(is_fight(event) for one in peaceful for event in one.events),
    }


def _is_contact(event: Event) -> bool:
    return event.phase == "ended" and event.label in LABELS and LABELS[event.label].silences_actions


def _is_everyday(clip: Clip) -> bool:
    return clip.label == "conversation" or (clip.dataset == cad60.NAME and ANY not in cad60.CLASSES[clip.label].also)


def _is_greeting(clip: Clip) -> bool:
    """Or helping someone."""
    return clip.dataset == uol_social.NAME and clip.label in PEACEFUL and not _is_everyday(clip)


def _labels_of(kind: Kind) -> list[str]:
    return [name for name, label in LABELS.items() if label.kind == kind]


def _mean(values: Iterable[float]) -> float | None:
    return float(np.mean(listed)) if (listed := list(values)) else None
