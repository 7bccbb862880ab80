"""`har benchmark strangers`: the figures."""

from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from har_ros.evaluation.scoring import Score, overlap
from har_ros.lab.benchmarks.bench import Bench, Figures, share
from har_ros.lab.benchmarks.strangers.protocol import LABS, OFFER, ONE_LAB_LABELS, RUNS, Outcome, outcomes_of
from har_ros.lab.benchmarks.strangers.scoring import is_excused, labels_of, meaning, score_outcome
from har_ros.lab.datasets import cad60, kinder_gator, uol_social
from har_ros.lab.datasets.catalogue import DATASETS
from har_ros.lab.training.public import CALIBRATION
from har_ros.labels import FIGHTS, LABELS
from har_ros.observations import IDLE, KINDS, UNKNOWN, Event
from har_ros.teaching.annotation import ANY

LONG = (uol_social.NAME, cad60.NAME)  # minutes of one thing, so they have measures of their own
EVERYDAY_LABELS = ("walk", "sit_down", "stand_up", "bend", "drink", "phone")  # these really occur there
PEACEFUL = ("handshake", "hug", "help_to_walk", "help_to_stand_up", "conversation")


def strangers(bench: Bench) -> Figures:
    for name in DATASETS:
        bench.tracked(name)
    return figures_of(bench.each(outcomes_of, bench.chosen(RUNS)), bench.tuning)


def figures_of(runs: dict[str, list[Outcome]], tuning: bool = False) -> Figures:
    labs = [one for run, own in runs.items() if run in LABS for one in own]
    people = [one for run, own in runs.items() if run not in LABS for one in own]
    score = Score.total(score_outcome(one) for one in labs if one.clip.dataset not in LONG)
    summary = score.summary()
    classes = {name: one for name, one in summary["classes"].items() if one["right"] + one["missed"]}
    by_kind = {kind: {name: one for name, one in classes.items() if LABELS[name].kind == kind} for kind in KINDS}
    on_people = Score.total(map(score_outcome, people)).summary()["classes"]
    return {
        **{f"mean_f1_of_{kind}s": _mean(one["f1"] for one in own.values()) for kind, own in by_kind.items()},
        "left_out_labs": classes,
        "false_events_of_other_labels": dict(Counter(one.label for one in score.false if one.label not in classes)),
        "left_out_people": {name: on_people[name] for name in ONE_LAB_LABELS if name in on_people},
        "waves_found": _waves(labs),
        "point_stop_or_wave_taken_for_offer": share(
            [any(e.label == OFFER for e in one.events) for one in labs if labels_of(one) & {"point", "stop", "wave"}]
        ),
        "untaught_motions_given_a_default_label": _untaught(labs),
        **_social([one for one in labs if one.clip.dataset == uol_social.NAME]),
        "everyday_life": _everyday(labs),
        "calibration_error": summary["calibration_error"],
        "withdrawn_for_each_true_event": len(score.withdrawn) / max(len(score.hits), 1),
        "first_published_at": Score.total(
            score_outcome(one) for one in labs if DATASETS[one.clip.dataset].is_timed
        ).summary()["delay_share"],
        **({"calibration_that_fits": _calibration(score)} if tuning else {}),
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
        "uol_fights_among_peaceful_people": _false_events(peaceful, is_fight),
    }


def _is_contact(event: Event) -> bool:
    return event.phase == "ended" and event.label in LABELS and LABELS[event.label].silences_actions


def _everyday(outcomes: list[Outcome]) -> Figures:
    at_home = [
        one for one in outcomes if one.clip.dataset == cad60.NAME and ANY not in cad60.CLASSES[one.clip.label].also
    ]
    ordinary = at_home + [one for one in outcomes if one.clip.label == "conversation"]
    unknown = sum(event.label == UNKNOWN for one in ordinary for event in one.events)
    return _false_events(ordinary, lambda event: event.label not in (*EVERYDAY_LABELS, UNKNOWN)) | {UNKNOWN: unknown}


def _false_events(outcomes: list[Outcome], is_false: Callable[[Event], bool]) -> Figures:
    """Withdrawn ones included."""
    labels = Counter(event.label for one in outcomes for event in one.events if is_false(event))
    return {
        "events": labels.total(),
        "minutes": sum(one.clip.duration_s for one in outcomes) / 60,
        "labels": dict(labels),
    }


def _calibration(score: Score) -> Figures:
    """The slope and offset for `CALIBRATION`, which these events' confidences have already been through."""
    confidences = [event.confidence for event in (*(event for _, event in score.hits), *score.false)]
    if not score.hits or not score.false:
        return {}
    raw = (logit(np.array(confidences)) - CALIBRATION[1]) / CALIBRATION[0]
    fit = LogisticRegression(C=100).fit(raw[:, None], np.arange(len(raw)) < len(score.hits))
    return {"slope": float(fit.coef_[0, 0]), "offset": float(fit.intercept_[0])}


def _mean(values: Iterable[float]) -> float | None:
    return float(np.mean(listed)) if (listed := list(values)) else None
