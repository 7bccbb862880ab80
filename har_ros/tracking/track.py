"""One person's extended Kalman filter, and their smoothed pose."""

import math
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np
from filterpy.kalman import ExtendedKalmanFilter

from har_ros.hand import NO_HANDS, transformed
from har_ros.observations import CLOTHING_PARTS, Body, Person
from har_ros.scores import accumulated
from har_ros.sensors.skeletons import misfit
from har_ros.skeleton import ANKLES, BONES, HIPS, JOINT_COUNT, SHOULDERS, WRISTS, Array, bone_lengths, centre, length
from har_ros.tracking.sides import Sides

ACCELERATION_M_S2, ACCELERATION_LASTS_S = 4.0, 0.1
GUESSED_DEPTH_DAMPING = 0.9
START_SPEED_M_S = 1.0
SIDEWAYS_NOISE_M = 0.04
DEPTH_NOISE_M = 0.05
GUESSED_DEPTH_NOISE = 0.25  # as a share of the distance
# An unseen person is expected to walk on for about this long, but to stop at once in someone's arms.
COAST_S, EMBRACE_COAST_S = 2.0, 0.2
JOINT_MEMORY_S, GAZE_MEMORY_S = 0.4, 0.25
SURE_GAZE = 0.3
LOOKS_GAIN = 0.05
MAX_CARRY_S = 0.15  # between looks. A longer wait means that nothing moves
MAX_MISFIT, NEAR_M = 0.5, 2.0
LEANING, FALLING_M_S = 0.6, 0.6
WALKING_M_S, STRIDE_M = 0.6, 0.15
WALKING_EVIDENCE = 0.1  # what resembles a person and also takes steps needs less of a score
MIN_DEPTH_M = 0.1
JUMP = (0.25, 1.5)  # what a take-off, a landing or a fall adds in height, in m and m/s
JUMP_COST = 9.0  # in squared sigmas. Jumps are rare, so one must explain a detection this much better
RESTING_DOUBT_M = 0.3


class State(Enum):
    TENTATIVE = auto()
    CONFIRMED = auto()
    OCCLUDED = auto()
    LOST = auto()


@dataclass(frozen=True)
class Detection:
    """A body as the filter sees it: where the midpoint of its shoulders is in the image, and how deep."""

    body: Body
    seen: Array  # (3,): x / z and y / z, which are pixels over focal length, then z
    variance: Array  # (3,)
    pose: Array  # (13, 3): joints from that midpoint, in the optical frame

    @classmethod
    def of(cls, body: Body) -> "Detection | None":
        neck = centre(body.joints, SHOULDERS)
        if not neck[2] > MIN_DEPTH_M:
            return None
        # With one shoulder, the midpoint is off by up to half a body's width.
        sideways = (SIDEWAYS_NOISE_M if body.confidence[SHOULDERS].all() else 0.2) / neck[2]
        along = DEPTH_NOISE_M if body.has_depth else GUESSED_DEPTH_NOISE * neck[2]
        return cls(body, _view(neck), np.array([sideways, sideways, along]) ** 2, body.joints - neck)


def _view(point: Array) -> Array:
    depth = max(point[2], MIN_DEPTH_M)
    return np.array([point[0] / depth, point[1] / depth, depth])


def _evidence(body: Body) -> float:
    """Another's body tracker has made up its mind. A detection in an image must be clear, and shaped like a person."""
    if body.score_thresholds is None:
        return math.inf
    evidence = float(body.score_thresholds.evidence(body.confidence, centre(body.joints, SHOULDERS)[2] < NEAR_M))
    return min(evidence, 0) if evidence > 0 and misfit(body.joints[None]) > MAX_MISFIT else evidence


def _averaged(mean: Array, seen: Array, counts: Array) -> Array:
    """A mean that slowly forgets, over values that may be NaN. `counts` is kept up to date in place."""
    counts += ~np.isnan(seen)
    both = mean + np.maximum(1 / np.maximum(counts, 1), LOOKS_GAIN) * (seen - mean)
    return np.where(np.isnan(both), np.fmax(seen, mean), both)


class Track:
    """The state is position and velocity in the tracking frame. `camera` is always the optical frame's (4, 4) pose."""

    def __init__(self, detection: Detection, stamp_s: float, camera: Array) -> None:
        self.id: int | None = None  # given on confirmation
        self.state = State.TENTATIVE
        self.born_s = self.seen_s = self._stamp_s = stamp_s
        self.present_s = stamp_s  # when they were last seen, or nobody looked since
        self.evidence = accumulated(0, _evidence(detection.body))  # that this is a person
        self.body = detection.body
        self._measured_s = stamp_s if detection.body.has_depth else -math.inf
        self.is_resting = False
        self._jump = np.zeros((6, 6))  # the covariance that a jump would add
        self.touching = False  # whether someone else is within reach
        self.pose: Array = np.full((JOINT_COUNT, 3), np.nan)
        self._hands = NO_HANDS  # from the neck, like the pose
        self._gaze: Array | None = None  # a mean of unit directions, so it is short while they disagree or are missing
        self._joint_seen_s = np.full(JOINT_COUNT, -np.inf)
        self._sides, self._strides_m = Sides(), list[float]()
        self.clothing: Array = np.full((len(CLOTHING_PARTS), 3), np.nan)
        self.build_m: Array = np.full(len(BONES), np.nan)
        self._clothing_counts, self._build_counts = np.zeros(self.clothing.shape), np.zeros(len(BONES))
        self._filter = ExtendedKalmanFilter(dim_x=6, dim_z=3)
        self._place(detection, camera)
        self._follow_pose(detection, camera, smoothing_s=0)
        self.last_position, self._last_velocity = self._filter.x.reshape(2, 3).copy()  # when they were last seen

    @property
    def position(self) -> Array:
        return self._filter.x[:3]

    def rest(self, stamp_s: float) -> None:
        """In place of `predict`, for someone who was lost on the floor or on their way there."""
        self._filter.x = np.concatenate([self.last_position, np.zeros(3)])
        self._stamp_s, self.is_resting = stamp_s, True

    def predict(self, stamp_s: float, camera: Array, up: Array) -> None:
        step_s, self._stamp_s, self.is_resting = stamp_s - self._stamp_s, stamp_s, False
        ekf = self._filter
        self._jump = np.outer(jump := np.outer(JUMP, up), jump)
        if self.state is State.OCCLUDED:  # someone unseen may walk on, but neither sinks nor climbs
            ekf.x[3:] -= (ekf.x[3:] @ up) * up
        kept = (
            math.exp(-step_s / (EMBRACE_COAST_S if self.touching else COAST_S)) if self.state is State.OCCLUDED else 1
        )
        ekf.F = np.eye(6)
        ekf.F[:3, 3:], ekf.F[3:, 3:] = step_s * np.eye(3), kept * np.eye(3)
        # Distance from proportions is so rough that it is only allowed to change slowly.
        ray = self.position - camera[:3, 3]
        agility = np.eye(3) - (0.0 if self.body.has_depth else GUESSED_DEPTH_DAMPING) * np.outer(ray, ray) / (
            ray @ ray + 1e-9
        )
        density = ACCELERATION_M_S2**2 * ACCELERATION_LASTS_S * agility
        spread = np.array([[step_s**3 / 3, step_s**2 / 2], [step_s**2 / 2, step_s]])
        ekf.Q = (spread[:, None, :, None] * density[None, :, None, :]).reshape(6, 6)  # np.kron, but far quicker
        ekf.predict()

    def in_view(self, camera: Array) -> Array:
        """Where the camera should see this person, as in `Detection.seen`."""
        return self._observe(self._filter.x, camera)

    def expect(self, camera: Array) -> tuple[Array, Array]:
        """What the camera should see of this person, and its (2, 3, 3) covariance: without a jump, and with one."""
        jacobian = self._jacobian(self._filter.x, camera)
        return self.in_view(camera), jacobian @ np.array([self._filter.P, self._filter.P + self._jump]) @ jacobian.T

    def correct(self, detection: Detection, camera: Array, smoothing_s: float) -> None:
        is_measured_again = detection.body.has_depth and self._stamp_s - self._measured_s > JOINT_MEMORY_S
        if self.is_resting and detection.body.has_depth:
            self._place(detection, camera)
        elif is_measured_again and not self.body.has_depth:
            self._place(detection, camera)  # the guess was biased, and correcting it is not a step
        else:
            self._filter.P[:3, :3] += self.is_resting * RESTING_DOUBT_M**2 * np.eye(3)
            noise = np.diag(detection.variance)
            self._filter.P += self._has_jumped(detection, camera) * self._jump
            self._filter.update(detection.seen, self._jacobian, self._observe, noise, (camera,), (camera,))
        self.body = detection.body
        self._follow_pose(detection, camera, smoothing_s)
        self.seen_s = self.present_s = self._stamp_s
        self.last_position, self._last_velocity = self._filter.x.reshape(2, 3).copy()
        if self.id is None:
            self.evidence = accumulated(
                self.evidence, _evidence(detection.body) + WALKING_EVIDENCE * self._is_walking()
            )
        self._measured_s = self._stamp_s if detection.body.has_depth else self._measured_s

    def remember_looks(self) -> None:
        """To be called only while nobody overlaps this person in the image."""
        if self.body.clothing is not None:
            self.clothing = _averaged(self.clothing, self.body.clothing, self._clothing_counts)
        if self.body.has_depth:
            self.build_m = _averaged(self.build_m, np.maximum(bone_lengths(self.pose), 0.01), self._build_counts)

    def person(self, stamp_s: float) -> Person:
        """As the filter expects them at `stamp_s`, which is not before its own time."""
        assert self.id is not None
        state, visible = self._filter.x.copy(), self.state is State.CONFIRMED
        state[:3] += min(stamp_s - self._stamp_s, MAX_CARRY_S) * state[3:]
        confidence = self._confidence * visible
        joints = self.pose + state[:3]
        hands = transformed(self._hands, np.eye(3), state[:3]) if visible and any(self._hands) else NO_HANDS
        gaze = self._gaze / length(self._gaze) if self._gaze is not None and length(self._gaze) > SURE_GAZE else None
        motion = state[:3], state[3:], self._filter.P.copy()
        return Person(self.id, *motion, joints, confidence, self.body.has_depth, visible, hands, gaze)

    def is_down(self, up: Array) -> bool:
        """Whether they were lying or on their way down when last seen. Pose networks lose people there."""
        return self.is_leaning(up) or bool(-self._last_velocity @ up > FALLING_M_S)

    def is_leaning(self, up: Array) -> bool:
        trunk = -centre(self.pose, HIPS)
        return bool(trunk @ up < LEANING * length(trunk))

    def _has_jumped(self, detection: Detection, camera: Array) -> bool:
        """Whether a jump explains the detection far better than the gentle motion that the filter expects."""
        expected, spreads = self.expect(camera)
        miss = detection.seen - expected
        gentle, sudden = np.linalg.solve(spreads + np.diag(detection.variance), miss[None, :, None])[..., 0] @ miss
        return bool(gentle - sudden > JUMP_COST)

    def _is_walking(self) -> bool:
        self._strides_m = [*self._strides_m[-5:], float(length(np.subtract(*self.pose[ANKLES])))]
        return bool(length(self._filter.x[3:]) > WALKING_M_S and np.ptp(self._strides_m) > STRIDE_M)

    def _place(self, detection: Detection, camera: Array) -> None:
        neck = np.array([*detection.seen[:2], 1]) * detection.seen[2]
        self._filter.x = np.concatenate([camera[:3, :3] @ neck + camera[:3, 3], np.zeros(3)])
        back = np.linalg.inv(self._jacobian(self._filter.x, camera)[:, :3])
        self._filter.P = np.eye(6) * START_SPEED_M_S**2
        self._filter.P[:3, :3] = back @ np.diag(detection.variance) @ back.T

    def _follow_pose(self, detection: Detection, camera: Array, smoothing_s: float) -> None:
        optical = self._optical(self._filter.x, camera)
        scale = 1.0 if detection.body.has_depth else max(optical[2], MIN_DEPTH_M) / detection.seen[2]
        pose, self._confidence = (detection.pose * scale) @ camera[:3, :3].T, detection.body.confidence
        self._follow_details(detection.body, camera[:3, :3].T, scale)
        if detection.body.source_id is None:  # a body tracker follows each limb over time itself
            order = self._sides.order(self.pose, pose, self._stamp_s, self._stamp_s - self.seen_s)
            pose, self._confidence = pose[order], self._confidence[order]
            self._hands = self._hands if order[WRISTS[0]] == WRISTS[0] else self._hands[::-1]
        seen = ~np.isnan(pose[:, 0])
        gap_s = self._stamp_s - self._joint_seen_s
        gain = 1 - np.exp(-gap_s / max(smoothing_s, 1e-6))
        blended = np.where(np.isnan(self.pose), pose, self.pose + gain[:, None] * (pose - self.pose))
        self.pose = np.where(seen[:, None], blended, np.where(gap_s[:, None] < JOINT_MEMORY_S, self.pose, np.nan))
        self._joint_seen_s[seen] = self._stamp_s

    def _follow_details(self, body: Body, rotation: Array, scale: float) -> None:
        neck = centre(body.joints, SHOULDERS) if any(body.hands) else np.zeros(3)
        left, right = (hand and replace(hand, points=(hand.points - neck) * scale) for hand in body.hands)
        self._hands = transformed((left, right), rotation)
        seen = np.zeros(3) if body.gaze is None else body.gaze @ rotation
        if self._gaze is not None:
            self._gaze = seen + (self._gaze - seen) * math.exp((self.seen_s - self._stamp_s) / GAZE_MEMORY_S)
        elif body.gaze is not None:
            self._gaze = seen

    @staticmethod
    def _optical(state: Array, camera: Array) -> Array:
        return (state[:3] - camera[:3, 3]) @ camera[:3, :3]

    @classmethod
    def _observe(cls, state: Array, camera: Array) -> Array:
        return _view(cls._optical(state, camera))

    @classmethod
    def _jacobian(cls, state: Array, camera: Array) -> Array:
        across, down, depth = cls._observe(state, camera)
        jacobian = np.zeros((3, 6))
        by_optical = np.array([[1 / depth, 0, -across / depth], [0, 1 / depth, -down / depth], [0, 0, 1]])
        jacobian[:, :3] = by_optical @ camera[:3, :3].T
        return jacobian
