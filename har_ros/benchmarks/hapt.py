"""HAPT's six basic classes, on people who were not trained on."""

from dataclasses import replace

import numpy as np

from har_ros.benchmarks.bench import Bench, Figures
from har_ros.benchmarks.cost import cost
from har_ros.datasets import hapt
from har_ros.datasets.example import Example
from har_ros.features.sequences import last_ticks, windows_at
from har_ros.models.model import Model
from har_ros.skeleton import Array
from har_ros.training.config import PRETRAININGS
from har_ros.training.trainer import checked_method, train

WINDOW_TICKS = 26
# Design choices were made on these people of the training split, held out from it.
VALIDATION_PEOPLE = ("5", "7", "14", "16", "21", "25")
FEW_PEOPLE = (("1", "3"), ("6", "8"), ("11", "15"))
FEW_EFFORT = 0.5


def hapt_people(bench: Bench) -> Figures:
    """HAPT's published split: windows of 2.6 s, overlapping by half, of the nine test people."""
    validating = bench.chosen(["test", "validation"]) == ["validation"]
    tested = VALIDATION_PEOPLE if validating else hapt.TEST_PEOPLE
    examples, recordings = _read(bench)
    people = [person for person in examples if person not in (*tested, *hapt.TEST_PEOPLE)]
    unlabelled = {hapt.PLACEMENT: [samples for person in people for samples in recordings[person]]}
    config = replace(bench.config, steady=True, unlabelled=unlabelled)
    model = train([example for person in people for example in examples[person]], config, talk=True)
    return {"accuracy": _accuracy(model, [example for person in tested for example in examples[person]]), **cost(model)}


def few_labels(bench: Bench) -> Figures:
    """What pre-training on all training people's unlabelled recordings adds when two people's are labelled."""
    checked_method(replace(bench.config, pretraining=PRETRAININGS[0]))
    _read(bench)
    trials = [f"{how} {index}" for how in ("none", *PRETRAININGS) for index in range(len(FEW_PEOPLE))]
    results = bench.each(_few, trials)
    return {
        how: float(np.mean([value for trial, value in results.items() if trial.startswith(how)]))
        for how in ("none", *PRETRAININGS)
    }


def _few(bench: Bench, trial: str) -> float:
    how, index = trial.split()
    examples, recordings = _read(bench)
    unlabelled = [samples for person, own in recordings.items() if person not in hapt.TEST_PEOPLE for samples in own]
    config = replace(
        bench.config,
        steady=True,
        unlabelled={hapt.PLACEMENT: unlabelled},
        pretraining="" if how == "none" else how,
        effort=bench.config.effort * FEW_EFFORT,
    )
    model = train([example for person in FEW_PEOPLE[int(index)] for example in examples[person]], config)
    return _accuracy(model, [example for person in hapt.TEST_PEOPLE for example in examples[person]])


def _read(bench: Bench) -> tuple[dict[str, list[Example]], dict[str, list[Array]]]:
    """By person: the labelled examples, and the whole recordings."""
    examples: dict[str, list[Example]] = {}
    recordings: dict[str, list[Array]] = {}
    for clip in bench.cached(hapt.NAME, lambda: hapt.load(bench.data)):
        recordings.setdefault(clip.fold, []).append(hapt.sequence_of(clip))
        examples.setdefault(clip.fold, []).extend(hapt.examples_of(clip))
    return examples, recordings


def _accuracy(model: Model, examples: list[Example]) -> float:
    expert, right = model.experts[hapt.PLACEMENT], []
    for example in examples:
        ends = np.arange(WINDOW_TICKS - 1, len(example.sequence), WINDOW_TICKS // 2)
        if len(ends):
            windows = [
                last_ticks(samples, expert.context_ticks)
                for samples in windows_at(example.sequence, ends, WINDOW_TICKS)
            ]
            probabilities = expert.predict(np.array(windows)) * np.isin(expert.labels, hapt.BASIC_LABELS)
            right += list(probabilities.argmax(axis=1) == expert.labels.index(example.label))
    return float(np.mean(right))
