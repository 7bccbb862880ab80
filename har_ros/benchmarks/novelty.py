"""Classes that were left out of training: telling them from known ones, and teaching them from five examples."""

from time import perf_counter

import numpy as np
from scipy.stats import mannwhitneyu

from har_ros.benchmarks.bench import Bench, Figures
from har_ros.datasets import sbu, utd_mhad
from har_ros.datasets.clip import Clip
from har_ros.evaluation.scoring import Score, overlap, score_events
from har_ros.evaluation.streams import Staging, stream_of
from har_ros.observations import UNKNOWN
from har_ros.pipeline import Perception, events_in
from har_ros.models.model import Model
from har_ros.settings import Settings
from har_ros.training import public
from har_ros.training.teaching import Lesson, teach

# For each trial: the data set, the folds that are tested, and the classes that are left out (every fourth).
TRIALS = {
    "utd-development": (utd_mhad.NAME, ("1", "3"), utd_mhad.LABELS[0::4]),
    "sbu-development": (sbu.NAME, ("1",), sbu.LABELS[1::4]),
    "utd": (utd_mhad.NAME, ("2", "4"), utd_mhad.LABELS[2::4]),
    "sbu": (sbu.NAME, ("3", "4"), sbu.LABELS[2::4]),
}
EXAMPLES = 5
MAX_TAUGHT = 4


def open_set(bench: Bench) -> Figures:
    """How well an event's confidence tells known classes from those left out of training (AUROC)."""
    return bench.each(_auroc, _trials(bench))


def teaching(bench: Bench) -> Figures:
    """A left-out class, taught from five examples, among all classes done by other people."""
    return bench.each(_taught, _trials(bench))


def _trials(bench: Bench) -> list[str]:
    for dataset in (sbu.NAME, utd_mhad.NAME):
        bench.clips(dataset)
    return bench.chosen(list(TRIALS)) if bench.only_folds else ["utd", "sbu"]


def _setting(bench: Bench, trial: str) -> tuple[Model, list[Clip]]:
    dataset, folds, left_out = TRIALS[trial]
    rest = [one for one in bench.tracked(dataset) if one.clip.fold not in folds and one.clip.label not in left_out]
    tested = [clip for clip in bench.clips(dataset) if clip.fold in folds and not clip.name.endswith(("t3", "t4"))]
    return bench.model(f"novelty-{trial}", lambda: public.build(rest, bench.recipe)), tested


def _auroc(bench: Bench, trial: str) -> Figures:
    model, clips = _setting(bench, trial)
    # A model without `walk` is taught synthetic walking as idle, so walking is not new to it.
    stream = stream_of([clip for clip in clips if clip.label != "walk" or "walk" in model.labels], Staging())
    events = [event for event in events_in(stream.inputs, model) if event.phase == "ended"]
    found = [[event for event in events if overlap(span, event) > 0] for span in stream.truth]
    sureness = np.array(
        [max((event.confidence for event in own if event.label != UNKNOWN), default=0) for own in found]
    )
    is_known = np.array([span.label in model.labels for span in stream.truth])
    known, left_out = sureness[is_known], sureness[~is_known]
    return {
        "auroc": float(mannwhitneyu(known, left_out).statistic / (len(known) * len(left_out))),
        "left_out_given_a_known_label": float(np.mean(left_out > 0)),
    }


def _taught(bench: Bench, trial: str) -> Figures:
    dataset, folds, left_out = TRIALS[trial]
    (base, clips), rng = _setting(bench, trial), np.random.default_rng(0)
    scores, times_s = {}, []
    for label in left_out[:MAX_TAUGHT]:
        examples = [clip for clip in bench.clips(dataset) if clip.label == label and clip.fold not in folds]
        shown = stream_of(
            [examples[index] for index in rng.permutation(len(examples))[:EXAMPLES]], Staging(wearable=False)
        )
        began_s, perception = perf_counter(), Perception(Settings())
        evidence = [one for sensed in shown.inputs for one in perception.update(sensed)]
        model = teach(base, [Lesson(label, shown.duration_s, shown.truth, evidence)], bench.recipe)
        times_s.append(perf_counter() - began_s)
        own = [clip for clip in bench.clips(dataset) if clip.label == label and clip.fold in folds]
        tested = stream_of(own + [clip for clip in clips[::3] if clip.label != label], Staging(wearable=False))
        events = [event for event in events_in(tested.inputs, model) if event.label == label]
        scores[label] = score_events(events, [span for span in tested.truth if span.label == label], tested.duration_s)
    by_class = {label: score.f1 for label, score in scores.items()}
    return {"f1": Score.total(scores.values()).f1, "classes": by_class, "longest_training_s": round(max(times_s), 1)}
