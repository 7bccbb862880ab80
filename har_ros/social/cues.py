"""What a planner wants to know of a person, from beliefs and steady geometry. The robot is where the camera is."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from har_ros.features.geometry import unit
from har_ros.observations import IDLE, UNKNOWN
from har_ros.skeleton import Array, length
from har_ros.social.motion import Motion

ZONES_M = {"intimate": 0.45, "personal": 1.2, "social": 3.6, "public": math.inf}  # Hall's proxemics
APPROACH_M_S = 0.25
FACING_COS, REACHING_COS, STEADY_COS = (math.cos(math.radians(angle)) for angle in (40, 38, 14))
POINT, OFFER = "point", "offer"
BELIEVED = 0.4
COMPATIBLE = (IDLE, UNKNOWN, "walk")  # these labels say nothing against a cue
STRAIGHT_ARM, POINTING_SLOPES, OFFERING_SLOPES = 0.86, (-0.45, 0.85), (-0.85, 0.05)
HELD_OUT_M = 0.26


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
    """For each thing that a hand may be doing, the side that does it: 0 for left."""

    pointing: int | None = None
    offering: int | None = None
    raised: tuple[int, ...] = ()


def hands_of(motion: Motion, to_robot: Array, beliefs: Mapping[str, float], is_interacting: bool) -> Hands:
    """A pose counts once it is steady and no other activity explains it, or sooner if its own label is believed."""
    if motion.posture == "lying" or not motion.has_lasted:
        return Hands()
    raised = tuple(np.flatnonzero((motion.above_head_m > 0).all(axis=0)).tolist())
    directions = unit(motion.arms)
    slopes, is_steady = directions[..., 2], ((directions * directions[-1]).sum(axis=-1) > STEADY_COS).all(axis=0)
    if is_interacting or not (slopes[-1] > OFFERING_SLOPES[0]).any():
        return Hands(raised=raised)

    def side(label: str, fits: Array, may_be_inferred: bool) -> int | None:
        """`fits` is (moments, 2)."""
        is_explained = sum(belief for name, belief in beliefs.items() if name not in (label, *COMPATIBLE)) > BELIEVED
        holds = fits[-1] if beliefs.get(label, 0) > BELIEVED else fits.all(axis=0) & is_steady
        holds = holds & (beliefs.get(label, 0) > BELIEVED or (may_be_inferred and not is_explained))
        return int(np.where(holds, length(motion.arms[-1, :, :2]), -1).argmax()) if holds.any() else None

    ahead_m, across_m = motion.arms @ to_robot, length(motion.arms[..., :2])
    is_held_out = (ahead_m > HELD_OUT_M) & (ahead_m > REACHING_COS * across_m) & _within(slopes, OFFERING_SLOPES)
    is_stretched = (motion.straightness > STRAIGHT_ARM) & _within(slopes, POINTING_SLOPES)
    is_one_handed = not is_stretched[-1].all() and not motion.is_walking
    offering = side(OFFER, is_held_out, not is_held_out[-1].all() and not is_stretched[-1].any())
    return Hands(None if offering is not None else side(POINT, is_stretched, is_one_handed), offering, raised)


def zone_of(distance_m: float) -> str:
    return next(zone for zone, limit_m in ZONES_M.items() if distance_m < limit_m)


def _within(values: Array, limits: tuple[float, float]) -> Array:
    return (values > limits[0]) & (values < limits[1])
