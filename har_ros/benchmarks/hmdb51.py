"""HMDB51, by its official splits."""

import numpy as np

from har_ros.benchmarks.bench import Bench, Figures
from har_ros.datasets import hmdb51
from har_ros.datasets.tracked import Tracked
from har_ros.errors import HarError
from har_ros.evaluation.clips import FUSED, by_looks, judge
from har_ros.parallel import in_parallel
from har_ros.recognition.channels import PERSON
from har_ros.features.sequences import SCENE
from har_ros.models.model import Model
from har_ros.training import public
from har_ros.training.public_takes import takes_of
from har_ros.training.trainer import train


def splits(bench: Bench) -> Figures:
    """From the main person's skeleton or, with `--pose none`, from appearance. `--classes` chooses classes."""
    accuracies = {}
    for split in bench.chosen(hmdb51.SPLITS):
        videos = hmdb51.videos(bench.data, split, bench.classes)
        if absent := len(hmdb51.listed(bench.data, split, bench.classes)) - len(videos):
            raise HarError(f"{bench.data / hmdb51.NAME} lacks {absent} of split {split}'s videos; add its archives")
        tasks = [(*video, bench.pose != "none") for video in videos]
        clips = public.track(in_parallel("reading HMDB51", hmdb51.clip, tasks, bench.jobs), bench.jobs)
        takes = [take for one in clips if one.clip.fold == "train" for take in takes_of(one)]
        model = train(takes, bench.recipe, [SCENE if bench.pose == "none" else PERSON])
        accuracies[split] = float(
            np.mean([_label(model, one) == one.clip.label for one in clips if one.clip.fold == "test"])
        )
    return {"accuracy": float(np.mean(list(accuracies.values()))), "splits": accuracies}


def _label(model: Model, tracked: Tracked) -> str | None:
    if PERSON in model.experts:
        return model.labels_of("action")[judge(model, tracked, "action")[FUSED].argmax()]
    look = by_looks(model, tracked, SCENE)
    return look[0].labels[look[1].argmax()] if look else None
