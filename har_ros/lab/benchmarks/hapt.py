"""HAPT's six basic classes, on people who were not trained on."""

from dataclasses import replace

import numpy as np

from har_ros.features.sequences import last_ticks, windows_at
from har_ros.lab.benchmarks.bench import Bench, Figures, size_of
from har_ros.lab.datasets import hapt
from har_ros.lab.training.trainer import train
from har_ros.models.model import Model
from har_ros.skeleton import Array
from har_ros.teaching.example import Example

WINDOW_TICKS = 26
# Design choices were made on these people of the training split, held out from it.
VALIDATION_PEOPLE = ("5", "7", "14", "16", "21", "25")


def hapt_people(bench: Bench) -> Figures:
    """HAPT's published split: windows of 2.6 s, overlapping by half, of the nine test people."""
    validating = bench.chosen(["test", "validation"]) == ["validation"]
    tested = VALIDATION_PEOPLE if validating else hapt.TEST_PEOPLE
    examples, recordings = _read(bench)
    people = [person for person in examples if person not in (*tested, *hapt.TEST_PEOPLE)]
    unlabelled = {hapt.PLACEMENT: [samples for person in people for samples in recordings[person]]}
    config = replace(bench.config, steady=True, unlabelled=unlabelled)
    model = train([example for person in people for example in examples[person]], config, talk=True)
    return {
        "accuracy": _accuracy(model, [example for person in tested for example in examples[person]]),
        **size_of(model),
    }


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
