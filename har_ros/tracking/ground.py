"""Which way is up, and where the floor is: from TF, else from the depth's floor plane, else from people."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from har_ros.observations import LEVEL_UP, Ground, People, Person, View
from har_ros.skeleton import ANKLES, HIPS, KNEES, SHOULDERS, Array, centre, length

PERIOD_S, MEMORY_S = 0.19, 2.0
WATCHED = 6  # more people tell no more of which way is up
ANKLE_M = 0.08
FLOOR_TOLERANCE_M = 0.3  # a floor that is further than this from standing people's feet is not theirs
BED_M = 0.9
TF_HEIGHTS_M = (0.1, 4.0)  # of a camera, if the fixed frame's origin is on the floor
GAIN = 0.1
# Cosines. People lean, so a camera that seems nearly level by them is taken as level.
STRAIGHT, TRUNK_IN_LINE, PARALLEL = 0.94, 0.65, 0.96
TILTED, CLEARLY_TILTED, TILTED_WITHOUT_DEPTH, SIDEWAYS = np.cos(np.radians([13, 26, 35, 55]))
ALONG_THE_ROOM, DIAGONAL, ASIDE = np.cos(np.radians([20, 45, 77]))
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
        for person in people.people[:WATCHED]:
            if person.visible and (stance := Stance.of(person)):
                self._stances[person.id].append(stance)
            else:
                self._stances[person.id].clear()
        up = self._up if people.camera is None else np.array([0.0, 0, 1])
        for own in filter(None, self._stances.values()):
            now, may_turn = own[-1], people.camera is None and (self._source != "depth" or view.floor is None)
            if now.axis @ up < SIDEWAYS:
                if people.camera is None and self._shows_roll(own, view):
                    self._axis, self._feet, self._count = None, None, 0
                    self._learn(now, view, may_turn=True)
                    return
            elif now.is_straight and (self._count < 1 / GAIN or now.axis @ up > CLEARLY_TILTED or _walks(own)):
                leans_aside = people.camera is None and abs(now.axis @ Ground(up).axes[1]) > ASIDE
                if not leans_aside or self._shows_roll(own, view):
                    self._learn(now, view, may_turn)

    def _shows_roll(self, own: deque[Stance], view: View) -> bool:
        """Of someone who seems to lean, lie or be upside down: is it the camera that is rolled?

        One person who stays in place never shows that alone, since they may have fallen.
        """
        now = own[-1]
        is_low = view.floor is not None and np.nanmedian(now.joints @ view.floor[:3]) + view.floor[3] < BED_M
        if is_low and now.axis @ self._up < SIDEWAYS:
            return False
        vertical = _room_vertical(now.axis, view)
        if vertical is not None and vertical @ now.axis < ALONG_THE_ROOM:
            return False
        if _walks(own):
            return True
        if self._axis is not None and now.axis @ self._axis < CLEARLY_TILTED:  # it has been seen which way people stand
            return False
        others = [one[-1].axis for one in self._stances.values() if one and one is not own]
        if any(axis @ now.axis > STRAIGHT for axis in others):
            return not any(axis @ self._up > TILTED for axis in others)
        # Someone who lies is also in line with the room, so it can confirm only a roll that is no quarter turn.
        return vertical is not None and bool(DIAGONAL < vertical @ self._up < TILTED)

    def _learn(self, stance: Stance, view: View, may_turn: bool) -> None:
        self._count += 1
        axis = stance.axis if self._axis is None else self._axis
        axis = axis + max(1 / self._count, GAIN) * (stance.axis - axis)
        self._axis = axis / length(axis)
        if stance.has_depth and stance.is_straight:
            self._feet = centre(stance.joints, ANKLES) - ANKLE_M * stance.axis
        limit = (TILTED if self._count >= 1 / GAIN else CLEARLY_TILTED) if stance.has_depth else TILTED_WITHOUT_DEPTH
        if may_turn and self._axis @ self._up < limit:
            vertical = _room_vertical(self._axis, view)
            self._up, self._source = self._axis if vertical is None else vertical, "people"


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


def _room_vertical(axis: Array, view: View) -> Array | None:
    """`axis`, turned about the line of sight onto the nearest direction of the room's edges."""
    if view.edge_angle_rad is None:
        return None
    quarters = round((math.atan2(axis[0], -axis[1]) - view.edge_angle_rad) / (math.pi / 2))
    angle_rad, across = view.edge_angle_rad + quarters * math.pi / 2, math.hypot(*axis[:2])
    return np.array([across * math.sin(angle_rad), -across * math.cos(angle_rad), axis[2]])


def _walks(own: deque[Stance]) -> bool:
    """They step, and travel across their own axis while it keeps its direction."""
    if len(own) < 6 or min(one.axis @ own[-1].axis for one in own) < PARALLEL:
        return False
    joints = np.array([one.joints for one in own])
    if not own[-1].has_depth:  # a guessed distance drifts when the pose is misread, so only the bearing counts
        depths_m = centre(joints, SHOULDERS)[:, 2, None, None]
        joints = joints * depths_m[-1] / depths_m
    travel = centre(joints[-1], SHOULDERS) - centre(joints[0], SHOULDERS)
    strides_m = length(joints[:, ANKLES[0]] - joints[:, ANKLES[1]])
    return bool(length(np.cross(travel, own[-1].axis)) > 0.7 and np.ptp(strides_m) > 0.15)
