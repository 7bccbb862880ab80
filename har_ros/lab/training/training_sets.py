"""Training sets that also compose examples of the labels. Teaching does not: a user's `walk` is theirs to define."""

from har_ros.lab.training.synthesis.pairs import InteractionComposer
from har_ros.lab.training.synthesis.people import ActionComposer
from har_ros.sources.skeletons import PAIR, PERSON
from har_ros.teaching.samples.catalogue import TRAINING_SETS
from har_ros.teaching.samples.skeleton_sets import PairSet, PersonSet


class ActionSet(PersonSet):
    people_type = ActionComposer


class InteractionSet(PairSet):
    pairs_type = InteractionComposer


COMPOSING_SETS = TRAINING_SETS | {PERSON: ActionSet, PAIR: InteractionSet}
