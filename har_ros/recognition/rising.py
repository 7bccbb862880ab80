"""Whether someone who was down has got up, by their skeleton or by a wearable. Sitting up on the floor is not up."""

import math
from collections import deque
from collections.abc import Mapping

import numpy as np

from har_ros.features.falls import STANDING_NECK_M
from har_ros.features.geometry import GROUND, neck, unit
from har_ros.features.posture import is_lying, is_upright, posture_of
from har_ros.observations import People
from har_ros.skeleton import ANKLES, HIPS, KNEES, Array, centre, length
from har_ros.sources.wearables import part_of

ON_FLOOR_M, ON_FURNITURE_M = 0.38, 0.45  # above the floor: of a trunk's middle; of its lower end
RISEN_M = 0.4
SEATED_HIPS_M, SEATED_NECK_M = 0.35, 0.75  # on the lowest of seats
LYING_TRUNK_M, ANKLE_M = 0.1, 0.07
STEADY_TICKS = 5
TRUNK_PARTS, TRUNK_TURNED = ("waist", "chest", "thigh"), math.cos(math.radians(55))


def lies_on_floor(pose: Array, frame: People) -> bool:
    """False wherever the floor is unknown."""
    return bool(np.mean(_trunk_heights_m(pose, frame)) < ON_FLOOR_M and is_lying(pose["joints"]))


def is_on_furniture(poses: Array, frame: People) -> bool:
    """Whether depth shows neck, hips and knees all at a seat's height or above, at the end of (T,) poses."""
    highest, joints = poses[neck(poses)[:, 2].argmax()]["joints"], poses[-1]["joints"]
    points = np.array([neck(joints), centre(joints, HIPS), centre(joints, KNEES)])
    if frame.ground.floor is not None:
        heights_m = frame.height_m(points @ frame.axes)
    else:  # it is where their feet were. If they stood, their body tells which way is up, however the camera tilts
        feet = centre(highest, ANKLES)
        up = unit(neck(highest) - feet) if posture_of(highest) == "standing" else np.eye(3)[2]
        heights_m = (points - feet) @ up + ANKLE_M
    return bool(not poses[-1]["no_depth"] and heights_m.min() > SEATED_HIPS_M)


class SeenRising:
    """Near the floor a skeleton is often garbled, so looking upright is not enough: they must also be higher."""

    def __init__(self, poses: Array, frame: People) -> None:
        """`poses` is their history, up to the moment at which they are found to be down."""
        highest = poses[neck(poses)[:, 2].argmax()]
        self._anchor = neck(highest) @ frame.axes  # heights are from here, since which way is up may be refined
        feet_m = (centre(highest["joints"], ANKLES) - neck(highest))[2]
        self._floor_m = -STANDING_NECK_M * is_upright(highest["joints"]) if np.isnan(feet_m) else float(feet_m)
        self._lowest_m = float(neck(self._from_anchor(poses[-1], frame))[2])
        self._recent: deque[Array] = deque(maxlen=STEADY_TICKS)

    def is_up(self, pose: Array, frame: People) -> bool:
        if not pose["no_depth"] and min(_trunk_heights_m(pose, frame)) > ON_FURNITURE_M and is_lying(pose["joints"]):
            return True
        joints = self._from_anchor(pose, frame)
        neck_m, hips_m = neck(joints)[2], centre(joints, HIPS)[2]
        self._recent.append(np.array([neck_m, np.fmin(neck_m, hips_m) - LYING_TRUNK_M]))
        if len(self._recent) == STEADY_TICKS:
            self._lowest_m, self._floor_m = np.minimum((self._lowest_m, self._floor_m), np.median(self._recent, axis=0))
        is_high = neck_m > self._floor_m + SEATED_NECK_M and not hips_m < self._floor_m + SEATED_HIPS_M
        return bool(is_upright(joints) and is_high and neck_m > self._lowest_m + RISEN_M)

    def _from_anchor(self, pose: Array, frame: People) -> Array:
        """Without depth they are put at the anchor's distance, since a garbled skeleton's size tells none."""
        anchor, camera = frame.upright(self._anchor), pose["camera"]
        ranges_m = length((np.array([anchor, neck(pose)]) - camera) * GROUND)
        scale = ranges_m[0] / max(ranges_m[1], 0.1) if pose["no_depth"] else 1
        return camera + (pose["joints"] - camera) * scale - anchor


class FeltRising:
    """A wearable on the trunk tells by gravity, against how it was turned before the fall. One on a limb cannot."""

    def __init__(self, worn: Mapping[str, Array]) -> None:
        """`worn` holds histories by placement, up to the moment at which the fall is noticed."""
        on_trunk = {at: samples for at, samples in worn.items() if part_of(at) in TRUNK_PARTS and len(samples) > 25}
        self.upright = {at: _gravity(samples[-45:-25]) for at, samples in on_trunk.items()}

    def is_up(self, worn: Mapping[str, Array]) -> bool | None:
        turns = [up @ _gravity(worn[at][-5:]) for at, up in self.upright.items() if at in worn]
        return bool(min(turns) > TRUNK_TURNED) if turns else None


def _trunk_heights_m(pose: Array, frame: People) -> Array:
    return frame.height_m(np.array([neck(pose), centre(pose["joints"], HIPS)]) @ frame.axes)


def _gravity(samples: Array) -> Array:
    return unit(samples[..., :3].mean(axis=(0, 1)))
