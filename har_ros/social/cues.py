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
FACING_COS, REACHING_COS, STEADY_COS, DOUBLED_COS = (math.cos(math.radians(angle)) for angle in (40, 38, 14, 35))
POINT, OFFER = "point", "offer"
BELIEVED, SUSPECTED = 0.4, 0.1
SUSPECTED_TICKS, UNAIDED_TICKS = 2, 18
COMPATIBLE = (IDLE, UNKNOWN, "walk")  # these labels say nothing against a cue
STRAIGHT_ARM, POINTING_SLOPES, OFFERING_SLOPES = 0.86, (-0.45, 0.85), (-0.85, 0.05)
HELD_OUT_M, RAISED_M = 0.26, 0.1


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


class HeldArm:
    """Whether an arm is held as one gesture holds it. The more its label is believed, the sooner that counts."""

    def __init__(self, label: str) -> None:
        self._label, self._steady_ticks = label, 0
        self.side: int | None = None  # 0 for left

    def update(self, fits: Array, is_steady: Array, beliefs: Mapping[str, float]) -> None:
        """`fits` is (moments, 2 sides). `is_steady` is (2,)."""
        belief = beliefs.get(self._label, 0)
        is_explained = sum(one for name, one in beliefs.items() if name not in (self._label, *COMPATIBLE)) > BELIEVED
        is_one_handed = fits[-1].sum() == 1
        is_held = is_one_handed and not is_explained
        self._steady_ticks = self._steady_ticks + bool((fits[-1] & is_steady).any()) if is_held else 0
        needed_ticks = 0 if belief > BELIEVED else SUSPECTED_TICKS if belief > SUSPECTED else UNAIDED_TICKS
        if is_one_handed and self._steady_ticks >= needed_ticks:
            self.side = int(fits[-1].argmax())
        elif self.side is not None and not fits[:, self.side].any():
            self.side = None


class Hands:
    """What one person's hands are doing. Update it ten times a second."""

    def __init__(self) -> None:
        self.pointing, self.offering = HeldArm(POINT), HeldArm(OFFER)
        self.raised: tuple[int, ...] = ()

    def update(
        self, motion: Motion, to_robot: Array, beliefs: Mapping[str, float], is_interacting: bool, is_at_someone: Array
    ) -> None:
        """`is_at_someone` says of each hand whether it is near another person."""
        is_able = motion.has_lasted and motion.posture != "lying"
        self.raised = tuple(np.flatnonzero((motion.above_head_m > RAISED_M).all(axis=0) & is_able).tolist())
        directions, is_free = unit(motion.arms), is_able and not is_interacting
        slopes, is_steady = directions[..., 2], ((directions * directions[-1]).sum(axis=-1) > STEADY_COS).all(axis=0)
        ahead_m, across_m = motion.arms @ to_robot, length(motion.arms[..., :2])
        is_held_out = (ahead_m > HELD_OUT_M) & (ahead_m > REACHING_COS * across_m) & _within(slopes, OFFERING_SLOPES)
        is_stretched = (motion.straightness > STRAIGHT_ARM) & _within(slopes, POINTING_SLOPES)
        if not motion.has_depth and directions[-1, 0] @ directions[-1, 1] > DOUBLED_COS:
            # In profile, a pose network lays the hidden arm on the one that it sees.
            is_stretched[:, motion.straightness[-1].argmin()] = False
        else:
            is_steady &= ~(slopes[-1, ::-1] > POINTING_SLOPES[0])  # the other arm hangs, as it does not in a squat
        is_steady &= ~(is_at_someone & (slopes[-1] < OFFERING_SLOPES[1]))  # it is held out to them
        may_offer = motion.posture != "sitting" and not is_stretched[-1].any()  # or the hand may rest on a knee
        may_offer = may_offer and bool(motion.heading @ to_robot > FACING_COS)
        self.offering.update(is_held_out & is_free, is_steady & may_offer, beliefs)
        is_free = is_free and self.offering.side is None
        self.pointing.update(is_stretched & is_free, is_steady & (not motion.is_walking), beliefs)


def zone_of(distance_m: float) -> str:
    return next(zone for zone, limit_m in ZONES_M.items() if distance_m < limit_m)


def _within(values: Array, limits: tuple[float, float]) -> Array:
    return (values > limits[0]) & (values < limits[1])
