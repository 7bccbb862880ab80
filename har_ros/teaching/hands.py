"""Taught classes that are a shape of the hand: the arm keeps still, and the hand is not at rest."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from har_ros.features import hands
from har_ros.hand import SHAPES
from har_ros.labels import LABELS, Label
from har_ros.observations import People
from har_ros.skeleton import Array, length
from har_ros.sources.hands import HANDS
from har_ros.sources.skeletons import PERSON
from har_ros.teaching.annotation import shows
from har_ros.teaching.example import Example

STILL_ARM_M, KEPT_READINGS = 0.15, 8
UNCLAIMED = np.isin(SHAPES, ("fist", "other"))  # the shapes that are no shipped label's


def hand_examples(frames: Iterable[People], person: int, label: str) -> Iterator[Example]:
    """At most one, of (T, WIDTH) readings of one hand, from the middle of a span's frames."""
    readings = [hands.reading_of(one, frame) for frame in frames for one in frame.people if one.id == person]
    middle = np.array(readings[len(readings) // 4 : -len(readings) // 4]).reshape(-1, 2, hands.WIDTH)
    sides = [own[own[:, hands.RELAXED] < 0.5] for own in middle.swapaxes(0, 1)]
    own = max(sides, key=lambda one: (1 + one[:, hands.IS_HIGHER]).sum())
    if len(own) > len(middle) / 2 and length(np.ptp(own[:, hands.BASE], axis=0)) < STILL_ARM_M:
        kept = own[np.linspace(0, len(own) - 1, KEPT_READINGS).astype(int)]
        yield Example.throughout(HANDS, kept, shows(label))


def shapes_among(examples: list[Example]) -> dict[str, Array]:
    """The (N, WIDTH) readings of each of the user's own classes, if most of its examples have some."""
    found, counts = defaultdict(list), Counter(one.label for one in examples if one.source == PERSON)
    for example in examples:
        if example.source == HANDS and example.label not in LABELS:
            found[example.label].append(example.sequence)
    return {name: np.concatenate(own) for name, own in found.items() if len(own) > counts[name] / 2}


def as_shape(label: Label, readings: Array) -> Label:
    """The hand alone shows it, unless its shape is a shipped label's too. Then the arm must agree."""
    return replace(label, hand_sign="taught" if (readings[:, hands.SHAPE] @ UNCLAIMED).mean() > 0.5 else "")
