"""Real ways of lying down, which are no falls."""

from collections.abc import Iterator

from har_ros.lab.datasets.dataset import Classes
from har_ros.lab.datasets.tracked import TrackedClip
from har_ros.sources.catalogue import falls_of
from har_ros.sources.skeletons import PERSON
from har_ros.teaching.example import Example

LYING_DOWN = "lying_down"


def lying_examples(tracked: TrackedClip, classes: Classes) -> Iterator[Example]:
    if person := tracked.main(1):
        yield Example.throughout(falls_of(PERSON), person.sequence, classes[LYING_DOWN])
