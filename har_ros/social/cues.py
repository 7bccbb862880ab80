"""What a planner wants to know of a person, from their events and their pose."""

import math
from collections.abc import Collection
from dataclasses import dataclass

from har_ros.observations import Person
from har_ros.skeleton import Array
from har_ros.social.motion import Motion

ZONES_M = {"intimate": 0.45, "personal": 1.2, "social": 3.6, "public": math.inf}  # Hall's proxemics
APPROACH_M_S = 0.25
FACING_COS = math.cos(math.radians(40))
POINT, OFFER = "point", "offer"


@dataclass(frozen=True)
class Cues:
    distance_m: float  # along the ground
    zone: str
    facing_robot: bool
    approaching_robot: bool
    reaching_to_robot: bool
    posture: str  # standing, sitting, lying or unknown
    hand_raised: bool
    pointing: tuple[Array, Array] | None  # the wrist and a unit direction, in the frame of the people


@dataclass(frozen=True)
class Hands:
    """Which of one person's hands does what. A side is 0 for the left, and 1 for the right."""

    raised: tuple[int, ...] = ()
    pointing: int | None = None
    offering: int | None = None

    @classmethod
    def of(cls, person: Person, motion: Motion, doing: Collection[str], is_facing: bool) -> "Hands":
        """`doing` holds the labels of their open events. A gesture is that of the arm that reaches further."""
        fingers = [number for number, hand in enumerate(person.hands) if hand and hand.shape == "index"]
        return cls(
            motion.raised,
            (fingers[0] if len(fingers) == 1 else motion.reaching_side) if POINT in doing else None,
            motion.reaching_side if OFFER in doing and is_facing else None,
        )


def zone_of(distance_m: float) -> str:
    return next(zone for zone, limit_m in ZONES_M.items() if distance_m < limit_m)
