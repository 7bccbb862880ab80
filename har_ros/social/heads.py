"""Where someone looks."""

import math
from dataclasses import dataclass, field

import numpy as np

from har_ros.features.geometry import GROUND, unit
from har_ros.observations import People, Person
from har_ros.skeleton import Array

LOOKING_COS = math.cos(math.radians(30))


@dataclass(frozen=True)
class Head:
    """`Head.msg` comments each field."""

    direction: Array = field(default_factory=lambda: np.zeros(3))  # in upright axes
    looking_at_robot: bool = False
    from_face: bool = False

    @classmethod
    def of(cls, person: Person, people: People, heading: Array, to_robot: Array, is_facing: bool) -> "Head":
        """Only the turn counts, since people look down at a robot with their eyes. Without a face, the trunk does."""
        if person.gaze is None:
            return cls(heading, is_facing)
        direction = people.upright(person.gaze)
        return cls(direction, bool(unit(direction * GROUND) @ to_robot > LOOKING_COS), True)

    @property
    def heading(self) -> Array:
        return unit(self.direction * GROUND)
