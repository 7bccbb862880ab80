"""The training set of each source that can be learned."""

from har_ros.settings import PLACEMENTS
from har_ros.sources.skeletons import PAIR, PERSON
from har_ros.teaching.samples.skeleton_sets import PairSet, PersonSet
from har_ros.teaching.samples.training_set import TrainingSet
from har_ros.teaching.samples.wearable_set import WearableSet

TRAINING_SETS: dict[str, type[TrainingSet]] = {PERSON: PersonSet, PAIR: PairSet} | dict.fromkeys(
    PLACEMENTS, WearableSet
)
