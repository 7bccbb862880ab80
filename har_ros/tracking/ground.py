"""Which way is up, and where the floor is: from TF, else from the depth's floor plane, else from people."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from har_ros.observations import LEVEL_UP, Ground, People, Person, View
from har_ros.skeleton import ANKLES, HIPS, KNEES, SHOULDERS, Array, centre, length

PERIOD_S, MEMORY_S = 0.19, 2.0
ANKLE_M = 0.08
FLOOR_TOLERANCE_M = 0.3  # a floor that is further than this from standing people's feet is not theirs
BED_M = 0.9
TF_HEIGHTS_M = (0.1, 4.0)  # of a camera, if the fixed frame's origin is on the floor
GAIN = 0.1
# Cosines. People lean, so a camera that seems nearly level by them is taken as level.
STRAIGHT, TRUNK_IN_LINE, PARALLEL = 0.94, 0.65, 0.96
TILTED, CLEARLY_TILTED, TILTED_WITHOUT_DEPTH, SIDEWAYS, INVERTED = np.cos(np.radians([13, 26, 35, 55, 140]))
SAME_PLANE = math.cos(math.radians(4))
MOVES_WITHOUT_TF = "the camera moves and no TF says how, so nobody is reported to walk, approach or depart"


@dataclass(frozen=True)
class Stance:
    """One person at one moment, in the frame of the people."""

    joints: Array
    axis: Array  # a unit vector, from their lowest joints in view to their neck
    is_straight: bool
    has_depth: bool

    @classmethod
    def of(cls, person: Person) -> "Stance | None":
        """None for someone whose trunk and legs go different ways, as in a stoop."""
        hips, knees, ankles = (centre(person.joints, which) for which in (HIPS, KNEES, ANKLES))
        lowest = hips if np.isnan(ankles[0]) else ankles
        parts = np.array([person.position - lowest, person.position - hips, hips - knees, knees - ankles])
        parts[:, 2] *= person.has_depth  # a guessed depth tells the roll alone
        parts /= np.maximum(length(parts), 1e-6)[:, None]
        in_line = parts[1:] @ parts[0]
        if not in_line[0] > TRUNK_IN_LINE:
            return None
        return cls(person.joints, parts[0], bool((in_line > STRAIGHT).all()), person.has_depth)


class GroundFinder:
    def __init__(self) -> None:
        self._up, self._source = LEVEL_UP, "assumed"
        self._stances: dict[int, deque[Stance]] = {}
        self._stamp_s = -math.inf
        self._axis: Array | None = None  # the mean of people who stand
        self._feet: Array | None = None  # where one last stood
        self._count = 0

    def update(self, people: People, view: View) -> Ground:
        if not 0 <= people.stamp_s - self._stamp_s < PERIOD_S or len(people.people) > len(self._stances):
            self._stamp_s = people.stamp_s
            self._watch(people, view)
        if people.camera is not None:
            return self._by_tf(people.camera, view)
        floor = view.floor
        if floor is not None and (self._axis is None or floor[:3] @ self._axis > CLEARLY_TILTED):
            if self._source != "depth" or floor[:3] @ self._up < SAME_PLANE:
                self._up, self._source = floor[:3], "depth"
        else:
            floor = None
        return Ground(self._up, self._floor([floor], self._axis), self._source, view.camera_moves)

    def _by_tf(self, camera: Array, view: View) -> Ground:
        up = camera[2, :3]
        heights_m = [camera[2, 3] if TF_HEIGHTS_M[0] < camera[2, 3] < TF_HEIGHTS_M[1] else None]
        heights_m += [view.floor[3]] if view.floor is not None and view.floor[:3] @ up > TILTED else []
        planes = [None if one is None else np.array([0, 0, 1, one - camera[2, 3]]) for one in heights_m]
        floor = self._floor(planes, np.array([0.0, 0, 1]))
        return Ground(up, None if floor is None else np.append(up, floor[3] + camera[2, 3]), "tf")

    def _floor(self, planes: list[Array | None], normal: Array | None) -> Array | None:
        """The first of `planes` that people's feet agree with, or else the one through their feet."""
        for plane in planes:
            if plane is not None and (self._feet is None or abs(plane[:3] @ self._feet + plane[3]) < FLOOR_TOLERANCE_M):
                return plane
        return None if self._feet is None or normal is None else np.append(normal, -normal @ self._feet)

    def _watch(self, people: People, view: View) -> None:
        self._stances = {
            one.id: self._stances.get(one.id, deque(maxlen=round(MEMORY_S / PERIOD_S))) for one in people.people
        }
        for person in people.people:
            if person.visible and (stance := Stance.of(person)):
                self._stances[person.id].append(stance)
            else:
                self._stances[person.id].clear()
        up = self._up if people.camera is None else np.array([0.0, 0, 1])
        for own in filter(None, self._stances.values()):
            if own[-1].axis @ up < SIDEWAYS:
                if people.camera is None and self._is_upright(own, view):
                    self._axis, self._feet, self._count = None, None, 0
                    self._learn(own[-1], may_turn=True)
                    return
            elif own[-1].is_straight and (self._count < 1 / GAIN or own[-1].axis @ up > CLEARLY_TILTED or _walks(own)):
                self._learn(own[-1], may_turn=people.camera is None and (self._source != "depth" or view.floor is None))

    def _is_upright(self, own: deque[Stance], view: View) -> bool:
        """Of someone who seems to lie or to be upside down: is it the camera that is turned?"""
        now, joints = own[-1], np.array([one.joints for one in own])
        if view.floor is not None and np.nanmedian(now.joints @ view.floor[:3]) + view.floor[3] < BED_M:
            return False
        if _walks(own):
            return True
        if self._axis is not None:  # it has been seen which way people stand, and that is held
            return False
        is_inverted = now.axis @ self._up < INVERTED
        others = [one[-1] for one in self._stances.values() if one and one is not own]
        if (is_inverted and now.has_depth) or any(one.axis @ now.axis > STRAIGHT for one in others):
            return True
        chest = np.cross(np.subtract(*now.joints[SHOULDERS]), now.axis)
        is_supine = abs(chest @ self._up) > 0.7 * length(chest)
        is_lively = np.fmax.reduce(length(np.ptp(joints, axis=0))) > 0.2
        return bool(is_lively and not is_supine and (is_inverted or all(one.is_straight for one in own)))

    def _learn(self, stance: Stance, may_turn: bool) -> None:
        self._count += 1
        axis = stance.axis if self._axis is None else self._axis
        axis = axis + max(1 / self._count, GAIN) * (stance.axis - axis)
        self._axis = axis / length(axis)
        if stance.has_depth and stance.is_straight:
            self._feet = centre(stance.joints, ANKLES) - ANKLE_M * stance.axis
        limit = (TILTED if self._count >= 1 / GAIN else CLEARLY_TILTED) if stance.has_depth else TILTED_WITHOUT_DEPTH
        if may_turn and self._axis @ self._up < limit:
            self._up, self._source = self._axis, "people"


def is_same_ground(first: Ground, second: Ground) -> bool:
    """To within a centimetre or half a degree."""
    if (first.source, first.camera_moves, first.floor is None) != (
        second.source,
        second.camera_moves,
        second.floor is None,
    ):
        return False
    gaps = first.up - second.up if first.floor is None else np.append(first.up - second.up, first.floor - second.floor)
    return bool(np.abs(gaps).max() < 0.01)


def _walks(own: deque[Stance]) -> bool:
    """They step, and travel across their own axis while it keeps its direction."""
    if len(own) < 6 or min(one.axis @ own[-1].axis for one in own) < PARALLEL:
        return False
    joints = np.array([one.joints for one in own])
    travel = centre(joints[-1], SHOULDERS) - centre(joints[0], SHOULDERS)
    strides_m = length(joints[:, ANKLES[0]] - joints[:, ANKLES[1]])
    return bool(length(np.cross(travel, own[-1].axis)) > 0.7 and np.ptp(strides_m) > 0.15)
