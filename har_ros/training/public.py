"""Build a model from the public data sets, as the shipped one was."""

from collections.abc import Iterable

from har_ros.datasets.catalogue import DATASETS
from har_ros.datasets.example import Example
from har_ros.datasets.tracked import TrackedClip
from har_ros.models.model import MOTIONS, Model
from har_ros.models.runtime import pack_arrays
from har_ros.training.averages import class_averages
from har_ros.training.config import TrainingConfig
from har_ros.training.trainer import train

# Fitted on the tuning people of left-out labs; `har benchmark strangers --tuning` prints the current fit.
CALIBRATION = (1.0, 0.0)


def examples_of(clips: Iterable[TrackedClip]) -> list[Example]:
    return [example for tracked in clips for example in DATASETS[tracked.clip.dataset].examples(tracked)]


def build(
    clips: list[TrackedClip], config: TrainingConfig, sources: Iterable[str] = (), jobs: int = 1, talk: bool = False
) -> Model:
    model = train(examples_of(clips), config, sources, jobs, talk)
    model.calibration = CALIBRATION
    model.attachments[MOTIONS] = pack_arrays(class_averages([one for one in clips if one.clip.label in model.labels]))
    for name, dataset in DATASETS.items():
        if folds := sorted({int(tracked.clip.fold) for tracked in clips if tracked.clip.dataset == name}):
            model.training_data.append(f"{dataset.credit}, folds {' '.join(map(str, folds))}")
    model.training_data.append("synthetic gestures, fidgeting and walking, and pairs composed from those recordings")
    if config.pretraining:
        unlabelled = ", ".join(f"{len(own)} at {placement}" for placement, own in config.unlabelled.items())
        model.training_data.append(f"pre-trained by {config.pretraining}; unlabelled recordings: {unlabelled or 'none'}")
    return model
