"""HMDB51, by its official splits."""

import numpy as np

from har_ros.errors import HarError
from har_ros.lab.benchmarks.bench import Bench, Figures
from har_ros.lab.benchmarks.clips import FUSED, classify_clip, label_by_appearance
from har_ros.lab.datasets import hmdb51
from har_ros.lab.datasets.catalogue import track
from har_ros.lab.datasets.tracked import TrackedClip
from har_ros.lab.training.trainer import train
from har_ros.models.model import Model
from har_ros.parallel import in_parallel
from har_ros.sources.appearance import SCENE
from har_ros.sources.skeletons import PERSON


def splits(bench: Bench) -> Figures:
    """From the main person's skeleton or, with `--pose none`, from appearance. `--classes` chooses classes."""
    accuracies = {}
    for split in bench.chosen(hmdb51.SPLITS):
        videos = hmdb51.videos(bench.data, split, bench.classes)
        if absent := len(hmdb51.listed(bench.data, split, bench.classes)) - len(videos):
            raise HarError(f"{bench.data / hmdb51.NAME} lacks {absent} of split {split}'s videos; add its archives")
        tasks = [(*video, bench.pose != "none") for video in videos]
        clips = track(in_parallel("reading HMDB51", hmdb51.clip, tasks, bench.jobs), bench.jobs)
        examples = [example for one in clips if one.clip.fold == "train" for example in hmdb51.examples_of(one)]
        model = train(examples, bench.config, [SCENE if bench.pose == "none" else PERSON])
        accuracies[split] = float(
            np.mean([_label(model, one) == one.clip.label for one in clips if one.clip.fold == "test"])
        )
    return {"accuracy": float(np.mean(list(accuracies.values()))), "splits": accuracies}


def _label(model: Model, tracked: TrackedClip) -> str | None:
    if PERSON in model.experts:
        return model.labels_of("action")[classify_clip(model, tracked, "action")[FUSED].argmax()]
    return label_by_appearance(model, tracked)
