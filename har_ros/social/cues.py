"""What a planner wants to know of a person, from geometry alone. The robot is taken to be at the camera."""

from dataclasses import dataclass

import numpy as np

from har_ros.features.geometry import facing
from har_ros.features.posture import posture_of
from har_ros.observations import People, Person
from har_ros.skeleton import ELBOWS, SHOULDERS, WRISTS, Array, Joint, length

ZONES_M = {"intimate": 0.45, "personal": 1.2, "social": 3.6, "public": np.inf}  # Hall's proxemics
APPROACH_M_S = 0.25
FACING_COS, REACHING_COS = np.cos(np.radians(40)), np.cos(np.radians(35))
LYING_SLOPE, SITTING_SLOPE = 0.5, 0.85  # the trunk's and the thighs' height, over their length
STRAIGHT_ARM = 0.9
HANGING_SLOPE = -0.7
FLAT_TRUNK_M = 0.25  # without depth, shoulders that look this wide are square to the camera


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


def cues_of(person: Person, people: People) -> Cues:
    joints = people.upright(person.joints)
    to_robot = (people.camera_position - people.upright(person.position)) * (1, 1, 0)
    distance_m = float(length(to_robot))
    to_robot /= max(distance_m, 1e-6)

    forward = facing(joints, with_hips=False)
    arms = joints[WRISTS] - joints[SHOULDERS]
    reach_m = np.maximum(length(arms), 1e-6)
    bones_m = length(joints[WRISTS] - joints[ELBOWS]) + length(joints[ELBOWS] - joints[SHOULDERS])
    outstretched = (reach_m > STRAIGHT_ARM * bones_m) & (arms[:, 2] / reach_m > HANGING_SLOPE)
    posture = posture_of(joints)

    pointing = None
    if outstretched.any() and posture != "lying":
        side = int(np.where(outstretched, length(arms[:, :2]), -1).argmax())
        wrist, shoulder = person.joints[WRISTS[side]], person.joints[SHOULDERS[side]]
        pointing = (wrist, (wrist - shoulder) / reach_m[side])
    return Cues(
        distance_m,
        next(zone for zone, limit_m in ZONES_M.items() if distance_m < limit_m),
        bool(forward @ to_robot > (FACING_COS * length(forward) if person.has_depth else FLAT_TRUNK_M)),
        bool(people.upright(person.velocity) @ to_robot > APPROACH_M_S),
        bool(((arms @ to_robot > 0.35) & (arms @ to_robot > REACHING_COS * length(arms[:, :2]))).any()),
        posture,
        bool(
            posture != "lying"
            and (joints[WRISTS, 2] > np.fmax(joints[Joint.HEAD, 2], joints[SHOULDERS, 2] + 0.15)).any()
        ),
        pointing,
    )
