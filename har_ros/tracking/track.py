"""What is known of one person. `following` moves all tracks on at once."""

import math
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from har_ros.hand import NO_HANDS, transformed
from har_ros.observations import CLOTHING_PARTS, Body, Person
from har_ros.scores import accumulated
from har_ros.sensors.skeletons import misfit
from har_ros.skeleton import ANKLES, BONES, HIPS, JOINT_COUNT, SHOULDERS, Array, centre, length
from har_ros.tracking.kalman import MIN_DEPTH_M, observed
from har_ros.tracking.sides import Sides

SIDEWAYS_NOISE_M, ONE_SHOULDER_NOISE_M, DEPTH_NOISE_M = 0.04, 0.2, 0.05
GUESSED_DEPTH_NOISE = 0.25  # as a share of the distance
GAZE_MEMORY_S, SURE_GAZE = 0.25, 0.3
MAX_MISFIT, NEAR_M = 0.5, 2.0
LEANING, FALLING_M_S = 0.6, 0.6
WALKING_M_S, STRIDE_M = 0.6, 0.15
WALKING_EVIDENCE = 0.1  # what resembles a person and also takes steps needs less of a score
NO_CLOTHING = np.full((len(CLOTHING_PARTS), 3), np.nan)


class State(Enum):
    TENTATIVE = auto()
    CONFIRMED = auto()
    OCCLUDED = auto()
    LOST = auto()


@dataclass(frozen=True)
class Detections:
    """Bodies as the filter sees them: where the midpoint of the shoulders is in the image, and how deep."""

    bodies: list[Body]
    seen: Array  # (N, 3), as `kalman` has it
    variances: Array  # (N, 3)
    poses: Array  # (N, 13, 3): joints from that midpoint, in the optical frame

    @classmethod
    def of(cls, bodies: list[Body]) -> "Detections":
        """Less those behind the camera."""
        joints = np.array([one.joints for one in bodies]).reshape(-1, JOINT_COUNT, 3)
        necks = centre(joints, SHOULDERS)
        noise_m = [
            (
                sideways_m / depth_m,
                sideways_m / depth_m,
                DEPTH_NOISE_M if one.has_depth else GUESSED_DEPTH_NOISE * depth_m,
            )
            for one, depth_m in zip(bodies, np.fmax(necks[:, 2], MIN_DEPTH_M).tolist(), strict=True)
            for sideways_m in [SIDEWAYS_NOISE_M if one.confidence[1] and one.confidence[2] else ONE_SHOULDER_NOISE_M]
        ]
        found = cls(bodies, observed(necks), np.square(noise_m).reshape(-1, 3), joints - necks[:, None])
        return found if (is_ahead := necks[:, 2] > MIN_DEPTH_M).all() else found[np.flatnonzero(is_ahead).tolist()]

    def __getitem__(self, indices: list[int]) -> "Detections":
        if indices == list(range(len(self.bodies))):
            return self
        return Detections(
            [self.bodies[index] for index in indices], self.seen[indices], self.variances[indices], self.poses[indices]
        )


class Track:
    def __init__(self, body: Body, stamp_s: float) -> None:
        self.id: int | None = None  # given on confirmation
        self.state, self.body = State.TENTATIVE, body
        self.born_s = self.seen_s = self.stamp_s = stamp_s
        self.present_s = stamp_s  # when they were last seen, or nobody looked since
        self.measured_s = -math.inf  # when they last had depth
        self.evidence = 0.0  # that this is a person
        self.is_resting = False
        self.touching = False  # whether someone else is within reach
        self.motion: Array = np.zeros(6)  # the filter's state
        self.covariance: Array = np.eye(6)
        self.last_motion = self.motion  # when they were last seen
        self.pose: Array = np.full((JOINT_COUNT, 3), np.nan)  # from the neck
        self.confidence, self.joint_seen_s, self.sides = body.confidence, np.full(JOINT_COUNT, -np.inf), Sides()
        self.hands = NO_HANDS  # from the neck too
        # The clothing's colours and the bones' lengths, and how often each was seen.
        self.looks: Array = np.full(NO_CLOTHING.size + len(BONES), np.nan)
        self.look_counts: Array = np.zeros(len(self.looks))
        self._gaze: Array | None = None  # a mean of unit directions, so it is short while they disagree or are missing
        self._strides_m: list[float] = []

    @property
    def position(self) -> Array:
        return self.motion[:3]

    @property
    def last_position(self) -> Array:
        return self.last_motion[:3]

    @property
    def clothing(self) -> Array:
        return self.looks[: NO_CLOTHING.size].reshape(-1, 3)

    @property
    def build_m(self) -> Array:
        return self.looks[NO_CLOTHING.size :]

    def rest(self, stamp_s: float) -> None:
        """In place of a prediction, for someone who was lost on the floor or on their way there."""
        self.motion, self.stamp_s, self.is_resting = np.concatenate([self.last_position, np.zeros(3)]), stamp_s, True

    def weigh(self) -> None:
        """Add the latest detection to the evidence."""
        self.evidence = accumulated(self.evidence, _evidence(self.body) + WALKING_EVIDENCE * self._is_walking())

    def follow_details(self, rotation: Array, scale: float, is_flipped: bool) -> None:
        """The latest body's hands and gaze. Call it before `seen_s` is moved on."""
        body, self.hands = self.body, NO_HANDS
        if any(body.hands):
            neck = centre(body.joints, SHOULDERS)
            left, right = (hand and replace(hand, points=(hand.points - neck) * scale) for hand in body.hands)
            self.hands = transformed((right, left) if is_flipped else (left, right), rotation)
        if self._gaze is not None:
            seen = np.zeros(3) if body.gaze is None else body.gaze @ rotation
            self._gaze = seen + (self._gaze - seen) * math.exp((self.seen_s - self.stamp_s) / GAZE_MEMORY_S)
        elif body.gaze is not None:
            self._gaze = body.gaze @ rotation

    def person(self, position: Array, joints: Array) -> Person:
        assert self.id is not None
        visible = self.state is State.CONFIRMED
        hands = transformed(self.hands, np.eye(3), position) if visible and any(self.hands) else NO_HANDS
        gaze = self._gaze / length(self._gaze) if self._gaze is not None and length(self._gaze) > SURE_GAZE else None
        confidence = self.confidence if visible else np.zeros(JOINT_COUNT)
        return Person(
            self.id,
            position,
            self.motion[3:],
            self.covariance,
            joints,
            confidence,
            self.body.has_depth,
            visible,
            hands,
            gaze,
        )

    def is_down(self, up: Array) -> bool:
        """Whether they were lying or on their way down when last seen. Pose networks lose people there."""
        return self.is_leaning(up) or bool(-self.last_motion[3:] @ up > FALLING_M_S)

    def is_leaning(self, up: Array) -> bool:
        trunk = -centre(self.pose, HIPS)
        return bool(trunk @ up < LEANING * length(trunk))

    def _is_walking(self) -> bool:
        if self.seen_s == self.born_s:
            return False
        self._strides_m = [*self._strides_m[-5:], float(length(np.subtract(*self.pose[ANKLES])))]
        return bool(length(self.motion[3:]) > WALKING_M_S and np.ptp(self._strides_m) > STRIDE_M)


def _evidence(body: Body) -> float:
    """Another's body tracker has made up its mind. A detection in an image must be clear, and shaped like a person."""
    if body.score_thresholds is None:
        return math.inf
    evidence = float(body.score_thresholds.evidence(body.confidence, centre(body.joints, SHOULDERS)[2] < NEAR_M))
    return min(evidence, 0) if evidence > 0 and misfit(body.joints[None]) > MAX_MISFIT else evidence
