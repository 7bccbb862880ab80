"""Teach a model motions that it never saw, from labs that it never saw."""

from time import perf_counter

import numpy as np

from har_ros.evaluation.scoring import Score, score_events
from har_ros.lab.benchmarks.bench import Bench, Figures
from har_ros.lab.benchmarks.strangers.protocol import LABS, is_scored, model_of, play
from har_ros.lab.benchmarks.strangers.scoring import DEFAULT_LABELS, score_outcome
from har_ros.lab.benchmarks.streams import Staging, stream_of
from har_ros.lab.datasets import kard, sbu, utd_mhad
from har_ros.lab.datasets.catalogue import DATASETS
from har_ros.lab.training.method import with_its_heads
from har_ros.pipeline import Perception
from har_ros.settings import Settings
from har_ros.teaching.labelled_recording import LabelledRecording
from har_ros.teaching.teach import teach

# Each class that is taught, and its data set.
TAUGHT = {
    **dict.fromkeys(("catch_cap", "draw_tick", "side_kick"), kard.NAME),
    **dict.fromkeys(("cross_arms", "arm_curl", "tennis_serve"), utd_mhad.NAME),
    "exchange": sbu.NAME,
}
EXAMPLES = 5


def teaching(bench: Bench) -> Figures:
    """Each class is taught from five clips of tuning people, and looked for among other people's clips of its lab."""
    labels = bench.chosen(list(TAUGHT))
    bench.each(model_of, sorted({_run_without(TAUGHT[label]) for label in labels}))
    classes = bench.each(_taught, labels)
    means = {name: float(np.mean([one[name] for one in classes.values()])) for name in ("f1", "loss_on_other_classes")}
    return means | {"classes": classes}


def _run_without(dataset: str) -> str:
    return next(run for run, datasets in LABS.items() if dataset in datasets)


def _taught(bench: Bench, label: str) -> Figures:
    dataset = TAUGHT[label]
    base, clips = model_of(bench, _run_without(dataset)), bench.clips(dataset)
    teachers = frozenset(sorted(DATASETS[dataset].tuning_people)[: 2 if bench.tuning else None])
    own = [clip for clip in clips if clip.label == label and clip.performers <= teachers]
    order = np.random.default_rng(0).permutation(len(own))
    shown = stream_of([own[number] for number in order[:EXAMPLES]], Staging(wearable=False))
    began_s, perception = perf_counter(), Perception(Settings())
    evidence = [one for sensed in shown.inputs for one in perception.update(sensed)]
    model = teach(
        base, [LabelledRecording(label, shown.duration_s, shown.truth, evidence)], with_its_heads(bench.config)
    )
    training_s = perf_counter() - began_s

    others = [clip for clip in clips if is_scored(bench, clip) and not clip.performers <= teachers]
    tested = others if dataset == sbu.NAME else {(clip.label, clip.fold): clip for clip in others}.values()
    after = [play(clip, model) for clip in tested]
    score = Score.total(score_events(one.events, one.clip.spans, 0) for one in after).among([label])
    shipped = DEFAULT_LABELS - {label}
    f1_before = Score.total(score_outcome(play(clip, base)) for clip in tested if clip.label != label).among(shipped).f1
    f1_after = Score.total(score_outcome(one) for one in after if one.clip.label != label).among(shipped).f1
    counts = {"right": len(score.hits), "false": len(score.false), "missed": len(score.missed)}
    return {"f1": score.f1, **counts, "loss_on_other_classes": f1_before - f1_after, "training_s": training_s}
