"""Build a model from the public data sets, as the shipped one was."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from har_ros.errors import HarError
from har_ros.lab.datasets.catalogue import DATASETS, tracked_of
from har_ros.lab.datasets.files import is_present
from har_ros.lab.datasets.tracked import TrackedClip
from har_ros.lab.training.averages import class_averages
from har_ros.lab.training.synthesis.wearables import simulated
from har_ros.lab.training.trainer import train
from har_ros.labels import LABELS
from har_ros.models.hand_expert import HandExpert
from har_ros.models.model import MOTIONS, Model, shipped_detectors
from har_ros.models.runtime import pack_arrays
from har_ros.progress import say
from har_ros.settings import PLACEMENTS
from har_ros.sources import crops
from har_ros.sources.appearance import APPEARANCE
from har_ros.sources.hands import HANDS
from har_ros.sources.skeletons import PERSON
from har_ros.teaching.config import DEFAULT_METHOD, TrainingConfig
from har_ros.teaching.example import Example

CROPS_CREDIT = "for the experts on crops"


def examples_of(clips: Iterable[TrackedClip]) -> list[Example]:
    return [example for tracked in clips for example in DATASETS[tracked.clip.dataset].examples(tracked)]


def chosen_clips(data: Path, datasets: list[str], hold_out: list[str], jobs: int) -> list[TrackedClip]:
    """Of the named sets, or else of all that are in `data`, less the folds named as in `utd_mhad:2,4`."""
    if not data.is_dir():
        raise HarError(f"--data {data} is not a folder")
    names = [name.lower().replace("-", "_") for name in datasets]
    if strange := set(names) - DATASETS.keys():
        raise HarError(f"there is no data set {min(strange)!r} to train on; choose from {', '.join(DATASETS)}")
    if not names and (absent := [name for name in DATASETS if not is_present(data, name)]):
        say(f"{data} lacks {', '.join(absent)}, so the model will know less than the shipped one")
    names = names or [name for name in DATASETS if is_present(data, name)] or list(DATASETS)
    named = (one.partition(":") for one in hold_out)
    held = {(name.replace("-", "_"), fold) for name, _, folds in named for fold in folds.split(",")}
    clips = [one for name in names for one in tracked_of(name, data, jobs)]
    if missing := held - {(one.clip.dataset, one.clip.fold) for one in clips}:
        raise HarError(
            f"--hold-out {':'.join(min(missing))} names no fold of the data; write it as sbu:1 or utd_mhad:2,4. "
            "docs/methods.md lists the folds"
        )
    return [one for one in clips if (one.clip.dataset, one.clip.fold) not in held]


def with_hands(model: Model) -> Model:
    """The expert on hands needs no training here, since the `body` stage names their shapes."""
    labels = dict(sorted(({name: label for name, label in LABELS.items() if label.hand_sign} | model.labels).items()))
    return replace(model, labels=labels, experts=model.experts | {HANDS: HandExpert.of(labels)})


def with_crops(model: Model) -> Model:
    """The shipped experts on crops serve any model, until `har fit-image` fits its own."""
    shipped = Model.load()
    experts = {one.name: shipped.experts[one.name] for one in crops.SOURCES}
    labels = model.labels | {name: label for name, label in shipped.labels.items() if label.phrase}
    credits = [*model.training_data, *(one for one in shipped.training_data if one.startswith(CROPS_CREDIT))]
    weights = model.weights | {name: one for name, one in shipped.weights.items() if name in experts}
    model = replace(model, labels=dict(sorted(labels.items())), experts=model.experts | experts, weights=weights)
    return replace(model, training_data=credits)


def build(
    clips: list[TrackedClip], config: TrainingConfig, sources: Iterable[str] = (), jobs: int = 1, talk: bool = False
) -> Model:
    examples, sources, is_whole = examples_of(clips), set(sources), not sources
    is_shipped_recipe = config.method == DEFAULT_METHOD and len({one.clip.dataset for one in clips}) > 1
    if is_shipped_recipe:
        present = {one.source for one in examples}
        # Appearance only says which interaction it is. On foreign footage, what fails is finding one at all.
        sources = sources or present - {APPEARANCE}
        examples += [
            one
            for placement in PLACEMENTS
            if placement in present & sources
            for one in simulated(placement, examples, np.random.default_rng(config.seed))
        ]
    model = train(examples, config, sources, jobs, talk)
    if is_shipped_recipe and PERSON in model.experts:
        model = replace(with_hands(model), detectors=shipped_detectors(with_odds=True))
        model = with_crops(model) if is_whole else model
    model.attachments[MOTIONS] = pack_arrays(class_averages([one for one in clips if one.clip.label in model.labels]))
    for name, dataset in DATASETS.items():
        if folds := sorted({int(tracked.clip.fold) for tracked in clips if tracked.clip.dataset == name}):
            model.training_data.append(f"{dataset.credit}, folds {' '.join(map(str, folds))}")
    model.training_data.append("synthetic gestures, falls, fidgeting, walking, pairs and wearables, made from those")
    if config.pretraining:
        unlabelled = ", ".join(f"{len(own)} at {placement}" for placement, own in config.unlabelled.items())
        model.training_data.append(
            f"pre-trained by {config.pretraining}; unlabelled recordings: {unlabelled or 'none'}"
        )
    return model
