"""Build a model from the public data sets, as the shipped one was."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np

from har_ros.datasets import sbu, ut_interaction, utd_mhad, utkinect
from har_ros.datasets.clip import Clip
from har_ros.datasets.tracked import Tracked
from har_ros.evaluation.clips import SKELETON, by_looks, judge
from har_ros.parallel import in_parallel
from har_ros.recognition.channels import PAIR, PERSON
from har_ros.recognition.glimpse import APPEARANCE
from har_ros.recognition.model import Model
from har_ros.recognition.pool import relabelled
from har_ros.training.averages import class_averages
from har_ros.training.public_takes import takes_of
from har_ros.training.recipe import Recipe
from har_ros.training.trainer import train

DATASETS = {module.NAME: module for module in (sbu, utd_mhad, ut_interaction, utkinect)}
APPEARANCE_WEIGHTS = (0.0, 0.1, 0.2, 0.3, 0.5)
TRIAL_EFFORT = 0.3
CHUNK = 40


def load(name: str, data: Path, jobs: int) -> list[Clip]:
    clips: list[Clip] = ut_interaction.load(data, jobs) if name == ut_interaction.NAME else DATASETS[name].load(data)
    return clips


def track(clips: list[Clip], jobs: int) -> list[Tracked]:
    chunks = [(clips[start : start + CHUNK],) for start in range(0, len(clips), CHUNK)]
    return [one for chunk in in_parallel(f"tracking {clips[0].dataset}", _track, chunks, jobs) for one in chunk]


def build(
    clips: list[Tracked], recipe: Recipe, sources: Iterable[str] | None = None, jobs: int = 1, talk: bool = False
) -> Model:
    model = train([take for tracked in clips for take in takes_of(tracked)], recipe, sources, jobs, talk)
    model.motions = class_averages([tracked for tracked in clips if tracked.clip.label in model.labels])
    for name, module in DATASETS.items():
        if folds := sorted({int(tracked.clip.fold) for tracked in clips if tracked.clip.dataset == name}):
            model.training_data.append(f"{module.CREDIT}, folds {' '.join(map(str, folds))}")
    model.training_data.append("synthetic fidgeting, flailing, pointing and walking, animated on those recordings")
    if recipe.pretraining:
        unlabelled = ", ".join(f"{len(own)} at {placement}" for placement, own in recipe.unlabelled.items())
        model.training_data.append(
            f"pre-trained by {recipe.pretraining}; unlabelled recordings: {unlabelled or 'none'}"
        )
    if {PAIR, APPEARANCE} <= model.experts.keys():
        weigh_appearance(model, clips, recipe, jobs)
    return model


def weigh_appearance(model: Model, clips: list[Tracked], recipe: Recipe, jobs: int) -> None:
    """Learn the weight on videos that trial experts never saw: the later half of each data set's folds.

    In UT-Interaction that half is another scene.
    """
    filmed = sorted({(one.clip.dataset, int(one.clip.fold)) for one in clips if one.looks})
    folds = [list(own) for _, own in groupby(filmed, key=lambda fold: fold[0])]
    held = {(dataset, str(fold)) for own in folds for dataset, fold in own[(len(own) + 1) // 2 :]}
    rest = [one for one in clips if (one.clip.dataset, one.clip.fold) not in held]
    takes = [take for tracked in rest for take in takes_of(tracked) if take.source in (PAIR, PERSON, APPEARANCE)]
    trial = train(takes, replace(recipe, effort=recipe.effort * TRIAL_EFFORT), (PAIR, APPEARANCE), jobs)
    labels, right, chances = trial.labels_of("interaction"), [], []
    for tracked in clips:
        tested = (tracked.clip.dataset, tracked.clip.fold) in held and tracked.clip.label in labels[2:]
        if tested and (look := by_looks(trial, tracked, APPEARANCE)):
            belief, truth = judge(trial, tracked, "interaction")[SKELETON], labels.index(tracked.clip.label)
            pooled = np.array([relabelled(belief, labels, *look, weight) for weight in APPEARANCE_WEIGHTS])
            right.append(pooled.argmax(axis=1) == truth)
            chances.append(pooled[:, truth])
    if right:
        accuracy, loss = np.mean(right, axis=0), -np.log(np.array(chances) + 1e-3).mean(axis=0)
        best = int(np.where(accuracy >= accuracy[0], loss, np.inf).argmin())
        model.weights[APPEARANCE] = APPEARANCE_WEIGHTS[best]
        model.scores["held-out videos, by trial experts"] = {
            "videos": len(right),
            "accuracy without appearance": round(float(accuracy[0]), 3),
            "accuracy with appearance": round(float(accuracy[best]), 3),
        }


def _track(clips: list[Clip]) -> list[Tracked]:
    return [Tracked.of(clip) for clip in clips]
