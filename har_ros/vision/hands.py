"""Look at lifted hands, in the camera's full image. There are only so many looks a second, so hands take turns."""

import math
from dataclasses import dataclass, replace

import numpy as np

from har_ros.hand import KNUCKLES, LENGTH_M, SHAPES, WRIST, Hand
from har_ros.lens import Lens
from har_ros.observations import Body
from har_ros.skeleton import ELBOWS, SHOULDERS, WRISTS, Array, centre, length
from har_ros.vision.hand_network import Crop, HandNetwork, Landmarks
from har_ros.vision.hand_shapes import ShapeNamer

LIFTED_M = 0.4  # a wrist that is less far below its shoulder is lifted
LEAST_LENGTH_PX = 22  # a smaller hand is left alone
# This near, the pose network hardly knows wrists, so a score like this is worth a look.
NEAR_M, GUESSED_WRIST = 1.6, 0.02
# First crops, tried in turn: the side, how far beyond the wrist in metres, and which way the hand is taken to point.
# Near by, the pose network often loses the elbow, and puts the wrist too low. Two more looks close in on the hand.
FIRST_CROPS = (
    (0.33, 0.07, "forearm"),
    (0.33, 0.07, "across"),
    (0.36, 0.24, "up"),
    (0.45, 0.1, "up"),
    (0.36, 0.2, "across"),
)
FIRST_LOOKS, PRESENT, HOPELESS = 3, 0.5, 0.005
CLOSING_ROOM, FOLLOWING_ROOM = 1.7, 2.0  # by the next frame, a fist may have opened
FOLLOWED_URGENCY = 5  # against a wrist whose hand is not found yet
SAVED_S = 0.4  # looks can be saved up for this long
RELAXED_PERIOD_S, RETRY_PERIOD_S, KEPT_S = 0.25, 0.45, 0.55
SAME_WRIST_M, JITTER_M = 0.3, 0.04


@dataclass
class Wrist:
    """One that is worth a look, and what is known of its hand. Positions are pixels of the full image."""

    body: int
    side: int
    at: Array
    ways: dict[str, Array]  # unit directions, by the names in FIRST_CROPS
    px_per_m: float
    looked_s: float = -math.inf
    misses: int = 0  # in a row
    is_still: bool = False  # since the last frame
    landmarks: Landmarks | None = None
    shapes: tuple[Array, float] = (np.eye(len(SHAPES))[-1], 1.0)

    def urgency(self, now_s: float, may_hurry: bool) -> float:
        """Positive once it is due. With `may_hurry`, no other hand is waiting for the looks that a search takes."""
        waited_s = min(abs(now_s - self.looked_s), 2)
        if self.landmarks:
            return FOLLOWED_URGENCY * (waited_s - RELAXED_PERIOD_S * (self.is_still and self.shapes[1] > 0.5))
        return waited_s - RETRY_PERIOD_S * (self.misses >= (len(FIRST_CROPS) if may_hurry else 1))


class HandFinder:
    def __init__(self, network: HandNetwork, looks_hz: float) -> None:
        self._network, self._looks_hz, self._name_shape = network, looks_hz, ShapeNamer()
        self._wrists: list[Wrist] = []
        self._looks, self._stamp_s = 0.0, -math.inf
        self.lifted_s = -math.inf  # when a hand was last lifted, however small

    @property
    def is_searching(self) -> bool:
        """Whether a wrist has first crops left to try."""
        return any(not one.landmarks and one.misses < len(FIRST_CROPS) for one in self._wrists)

    def update(self, bodies: list[Body], guesses: list[Array], image: Array, lens: Lens, now_s: float) -> list[Body]:
        """The bodies with their hands. `guesses` holds the pose network's (2, 3) wrists of each, as in `lens`."""
        saved = max(SAVED_S * self._looks_hz, FIRST_LOOKS)
        self._looks, self._stamp_s = min(self._looks + abs(now_s - self._stamp_s) * self._looks_hz, saved), now_s
        full = lens.resized(*image.shape[1::-1])
        lifted = [
            wrist
            for number, (body, guess) in enumerate(zip(bodies, guesses, strict=True))
            for side in (0, 1)
            if (wrist := _lifted(number, side, body, guess[side] * (full.fx / lens.fx, full.fy / lens.fy, 1), full))
        ]
        self.lifted_s = now_s if lifted else self.lifted_s
        self._wrists = [self._followed(one) for one in lifted if one.px_per_m * LENGTH_M >= LEAST_LENGTH_PX]
        may_hurry = all(not one.landmarks or one.shapes[1] > 0.5 for one in self._wrists)
        for wrist in sorted(self._wrists, key=lambda one: -one.urgency(now_s, may_hurry)):
            if wrist.urgency(now_s, may_hurry) > 0 and self._looks >= 1:
                self._look(wrist, image, now_s)
        bodies = list(bodies)
        for wrist in self._wrists:
            if wrist.landmarks and abs(now_s - wrist.looked_s) < KEPT_S and not self._is_double(wrist):
                bodies[wrist.body] = _with_hand(bodies[wrist.body], wrist, wrist.landmarks, full)
        return bodies

    def _followed(self, wrist: Wrist) -> Wrist:
        """With what was known of it at the last frame, moved along."""
        earlier = min(
            (one for one in self._wrists if one.side == wrist.side),
            key=lambda one: length(one.at - wrist.at),
            default=None,
        )
        if earlier is None or length(shift := wrist.at - earlier.at) > SAME_WRIST_M * wrist.px_per_m:
            return wrist
        landmarks, is_still = earlier.landmarks, bool(length(shift) < JITTER_M * wrist.px_per_m)
        if landmarks and not is_still:
            landmarks = replace(landmarks, points=landmarks.points + (*shift, 0))
        return replace(
            earlier,
            body=wrist.body,
            at=wrist.at,
            ways=wrist.ways,
            px_per_m=wrist.px_per_m,
            is_still=is_still,
            landmarks=landmarks,
        )

    def _look(self, wrist: Wrist, image: Array, now_s: float) -> None:
        found = wrist.landmarks and self._detect(image, Crop.around(wrist.landmarks.points, FOLLOWING_ROOM))
        if not found or not _is_hand(found, wrist):
            side_m, ahead_m, way = FIRST_CROPS[wrist.misses % len(FIRST_CROPS)]
            up = wrist.ways[way]
            found = self._detect(image, Crop(wrist.at + up * ahead_m * wrist.px_per_m, side_m * wrist.px_per_m, up))
            for _ in range(FIRST_LOOKS - 1):
                if found.presence > HOPELESS:
                    found = self._detect(image, Crop.around(found.points, CLOSING_ROOM))
        wrist.looked_s, wrist.landmarks = now_s, found if _is_hand(found, wrist) else None
        wrist.misses = 0 if wrist.landmarks else wrist.misses + 1
        if wrist.landmarks:
            wrist.shapes = self._name_shape(found.points[:, :2])

    def _detect(self, image: Array, crop: Crop) -> Landmarks:
        self._looks -= 1
        return self._network.detect(image, crop)

    def _is_double(self, wrist: Wrist) -> bool:
        """Two wrists may lead to one hand. It is that of the nearer."""

        def place(one: Wrist) -> Array:
            return np.full(2, np.inf) if one.landmarks is None else one.landmarks.points[:, :2].mean(axis=0)

        rivals = [one for one in self._wrists if length(place(one) - place(wrist)) < 0.2 * LENGTH_M * wrist.px_per_m]
        return min(rivals, key=lambda one: length(one.at - place(wrist))) is not wrist


def _lifted(number: int, side: int, body: Body, guess: Array, lens: Lens) -> Wrist | None:
    neck, joint = centre(body.joints, SHOULDERS), body.joints[WRISTS[side]]
    if np.isnan(joint[0]):
        if neck[2] > NEAR_M or guess[2] < GUESSED_WRIST or guess[1] > 0.9 * lens.height:  # pressed against the edge
            return None
        joint = lens.rays(guess[:2]) * neck[2]
    if not (joint[1] / joint[2] - neck[1] / neck[2]) * neck[2] < LIFTED_M:
        return None
    at, elbow = lens.project(np.array([joint, body.joints[ELBOWS[side]]]))
    forearm = np.nan_to_num(at - elbow) - (0, 0.05 * lens.fy / joint[2])  # up, where it is unseen or points at us
    is_from_behind = body.joints[SHOULDERS[0], 0] < body.joints[SHOULDERS[1], 0]
    across = np.array([1.0 if side != is_from_behind else -1.0, 0])  # the chest, towards the other arm
    return Wrist(
        number,
        side,
        at,
        {"forearm": forearm / length(forearm), "across": across, "up": np.array([0.0, -1])},
        lens.fx / joint[2],
    )


def _is_hand(found: Landmarks, wrist: Wrist) -> bool:
    """It must also be at this wrist, and of about the size that is expected there."""
    size_m = length(found.points - found.points[WRIST]).max() / wrist.px_per_m
    gap_m = length(found.points[:, :2] - wrist.at).min() / wrist.px_per_m
    return bool(found.presence > PRESENT and gap_m < 1.5 * LENGTH_M and 0.25 < size_m / LENGTH_M < 3)


def _with_hand(body: Body, wrist: Wrist, found: Landmarks, lens: Lens) -> Body:
    """A hand also shows where an unseen wrist is."""
    points = lens.rays(found.points[:, :2]) * (lens.fx + found.points[:, 2:]) / wrist.px_per_m
    palm = np.cross(*(points[[KNUCKLES[0], KNUCKLES[-1]]] - points[WRIST])) * np.sign(found.rightness - 0.5)
    if np.isnan(points).any() or not palm.any():
        return body
    hand, joint = Hand(points, palm / length(palm), *wrist.shapes), WRISTS[wrist.side]
    joints, confidence = body.joints.copy(), body.confidence.copy()
    if np.isnan(joints[joint, 0]):
        joints[joint], confidence[joint] = points[WRIST], found.presence / 2
    hands = (body.hands[0], hand) if wrist.side else (hand, body.hands[1])
    return replace(body, joints=joints, confidence=confidence, hands=hands)
