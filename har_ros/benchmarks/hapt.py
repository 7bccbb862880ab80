"""HAPT's six basic classes, on people who were not trained on."""

from dataclasses import replace

import numpy as np

from har_ros.benchmarks.bench import Bench, Figures
from har_ros.benchmarks.cost import cost
from har_ros.datasets import hapt
from har_ros.datasets.tracked import Stretch, Tracked
from har_ros.methods.parts.deep import WEARABLE_TICKS
from har_ros.methods.parts.pretraining import PRETRAININGS
from har_ros.models.model import Model
from har_ros.recognition.motion import SAMPLES_PER_TICK, last_ticks, windows_at
from har_ros.skeleton import Array
from har_ros.training.public_takes import takes_of
from har_ros.training.take import Take
from har_ros.training.trainer import train

PLACEMENT = "waist"
# Design choices were made on these people of the training split, held out from it.
VALIDATION_PEOPLE = ("5", "7", "14", "16", "21", "25")
FEW_PEOPLE = (("1", "3"), ("6", "8"), ("11", "15"))
FEW_EFFORT = 0.5


def hapt_people(bench: Bench) -> Figures:
    """HAPT's published split: windows of 2.6 s, overlapping by half, of the nine test people."""
    validating = bench.chosen(["test", "validation"]) == ["validation"]
    tested = VALIDATION_PEOPLE if validating else hapt.TEST_PEOPLE
    takes, recordings = _read(bench)
    people = [person for person in takes if person not in (*tested, *hapt.TEST_PEOPLE)]
    unlabelled = {PLACEMENT: [rows for person in people for rows in recordings[person]]}
    recipe = replace(bench.recipe, steady=True, unlabelled=unlabelled)
    model = train([take for person in people for take in takes[person]], recipe, talk=True)
    return {"accuracy": _accuracy(model, [take for person in tested for take in takes[person]]), **cost(model)}


def few_labels(bench: Bench) -> Figures:
    """What pre-training on all training people's unlabelled recordings adds when two people's are labelled."""
    replace(bench.recipe, pretraining=PRETRAININGS[0])  # a method that cannot is refused before any work
    _read(bench)
    trials = [f"{how} {index}" for how in ("none", *PRETRAININGS) for index in range(len(FEW_PEOPLE))]
    results = bench.each(_few, trials)
    return {
        how: float(np.mean([value for trial, value in results.items() if trial.startswith(how)]))
        for how in ("none", *PRETRAININGS)
    }


def _few(bench: Bench, trial: str) -> float:
    how, index = trial.split()
    takes, recordings = _read(bench)
    unlabelled = [rows for person, own in recordings.items() if person not in hapt.TEST_PEOPLE for rows in own]
    recipe = replace(
        bench.recipe,
        steady=True,
        unlabelled={PLACEMENT: unlabelled},
        pretraining="" if how == "none" else how,
        effort=bench.recipe.effort * FEW_EFFORT,
    )
    model = train([take for person in FEW_PEOPLE[int(index)] for take in takes[person]], recipe)
    return _accuracy(model, [take for person in hapt.TEST_PEOPLE for take in takes[person]])


def _read(bench: Bench) -> tuple[dict[str, list[Take]], dict[str, list[Array]]]:
    """By person: the labelled takes, and the whole recordings. They are already on the 50 Hz grid."""
    takes: dict[str, list[Take]] = {}
    recordings: dict[str, list[Array]] = {}
    for clip in bench.cached(hapt.NAME, lambda: hapt.load(bench.data)):
        assert clip.imu is not None
        whole = len(clip.imu) // SAMPLES_PER_TICK * SAMPLES_PER_TICK
        band = Stretch(0, clip.imu[:whole].reshape(-1, SAMPLES_PER_TICK, 6).astype(np.float32))
        recordings.setdefault(clip.fold, []).append(band.rows)
        takes.setdefault(clip.fold, []).extend(takes_of(Tracked(clip, {}, {PLACEMENT: band}, [])))
    return takes, recordings


def _accuracy(model: Model, takes: list[Take]) -> float:
    expert, right = model.experts[PLACEMENT], []
    for take in takes:
        ends = np.arange(WEARABLE_TICKS - 1, len(take.rows), WEARABLE_TICKS // 2)
        if len(ends):
            windows = [last_ticks(rows, expert.context_ticks) for rows in windows_at(take.rows, ends, WEARABLE_TICKS)]
            opinions = expert.predict(np.array(windows)) * np.isin(expert.labels, hapt.BASIC_LABELS)
            right += list(opinions.argmax(axis=1) == expert.labels.index(take.label))
    return float(np.mean(right))
