"""Synthetic examples of what one person does, on the bodies of training people."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

import numpy as np

from har_ros.lab.training.synthesis.gestures import GESTURES
from har_ros.lab.training.synthesis.ragdoll import falls
from har_ros.observations import IDLE, UNKNOWN
from har_ros.skeleton import Array
from har_ros.sources.skeletons import PERSON
from har_ros.teaching.annotation import idle, other_motion, shows
from har_ros.teaching.example import Example, frame_labels_of
from har_ros.teaching.synthesis import motions
from har_ros.teaching.synthesis.gestures import flail, gesture
from har_ros.teaching.synthesis.motions import Rng
from har_ros.teaching.synthesis.people import GAITS_M_S, PeopleComposer

FALL_SHARE = 0.5  # of the unknown motion that is no lookalike of a gesture
LOOKALIKE_SHARE = 0.7  # of unknown motion


class ActionComposer(PeopleComposer):
    def __init__(self, examples: list[Example], classes: Collection[str], rng: Rng) -> None:
        super().__init__(examples, classes, rng)
        untaught = [ways[0] for label, ways in GESTURES.items() if label not in (*classes, UNKNOWN)]
        self._gestures = GESTURES | {UNKNOWN: GESTURES[UNKNOWN] + untaught}

    @cached_property
    def _falls(self) -> list[Array]:
        rng = np.random.default_rng(0)  # of its own, since any process may be the first to need them
        return falls(np.array([self._poses[index] for index in rng.integers(len(self._poses), size=200)]), rng)

    def can_make(self, label: str) -> bool:
        return label in (IDLE, "bend", *GESTURES, *GAITS_M_S)

    def make(self, label: str) -> Example:
        if label == IDLE:
            return super().make(label)
        rng, pose = self._rng, self.pose()
        if label in GESTURES and rng.random() < (LOOKALIKE_SHARE if label == UNKNOWN else 1):
            how = self._gestures[label][rng.integers(len(self._gestures[label]))]
            annotation = other_motion() if label == UNKNOWN else shows(label)
            return replace(Example.throughout(PERSON, gesture(pose, how, rng), annotation), keeps_view=how.at_the_robot)
        if label == "bend":
            return Example.throughout(PERSON, motions.stoop(pose, rng), shows(label))
        if label in GAITS_M_S:
            poses = self._gait(label)
            first = int(rng.integers(4, 10)) * (rng.random() < 0.3)  # they are under way as they come into view
            spans = [(0, len(poses), idle(label)), (4, len(poses) - 2, annotation := shows(label, share=0.9))]
            example = Example(PERSON, poses, annotation, frame_labels_of(len(poses), spans))
            return replace(example.cut(first, len(poses)), is_whole=not first)
        if rng.random() < FALL_SHARE:  # it must not pass for sitting down
            return Example.throughout(PERSON, self._falls[rng.integers(len(self._falls))], other_motion("walk"))
        return Example.throughout(PERSON, flail(pose, rng), other_motion())
