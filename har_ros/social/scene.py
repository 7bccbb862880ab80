"""One frame's people, and all that a planner wants to know of them. Each part is worked out only if it is read."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from har_ros.features.geometry import GROUND, unit
from har_ros.observations import People, Person
from har_ros.skeleton import SHOULDERS, WRISTS, Array, length
from har_ros.social import space
from har_ros.social.cues import Cues, Hands, zone_of
from har_ros.social.engagement import Level
from har_ros.social.groups import Group
from har_ros.social.heads import Head
from har_ros.social.heard import PlacedEvent
from har_ros.social.occupancy import Occupancy

FARTHEST_POINT_M = 10.0


@dataclass(frozen=True)
class Status:
    """What the observer last made of one person. Directions are in upright axes."""

    heading: Array
    heading_deviation_rad: float
    posture: str
    head: Head
    hands: Hands
    is_facing: bool
    is_approaching: bool
    gesture_at_robot: str
    is_halted: bool
    engagement: Level
    engaged_since_s: float  # infinite if they are not
    on_floor_since_s: float  # likewise


@dataclass(frozen=True)
class Attention:
    """`Attention.msg` comments each field. Points and directions are in the frame of the people."""

    heading: Array
    heading_deviation_rad: float
    engagement: int
    engaged_s: float
    on_floor_s: float
    gesture_at_robot: str
    group_id: int
    offered_hand: Array | None
    pointed_at: Array | None


@dataclass(frozen=True)
class Scene:
    """Its lists are in the order of the people."""

    people: People
    statuses: Mapping[int, Status]  # by id
    level_groups: list[Group]  # with their centres on the ground, in upright axes
    events: list[PlacedEvent]  # those that are open, or ended in the last few seconds
    occupancy: Occupancy

    @cached_property
    def places(self) -> Array:
        """(N, 3): their positions, in upright axes."""
        return self.people.upright(np.array([one.position for one in self.people.people]).reshape(-1, 3))

    @cached_property
    def distances_m(self) -> list[float]:
        """From the robot, along the ground."""
        return length(self.places[:, :2] - self.people.robot_position[:2]).tolist()

    @cached_property
    def cues(self) -> list[Cues]:
        return [
            Cues(
                distance_m,
                zone_of(distance_m),
                one.is_facing,
                one.is_approaching,
                one.hands.offering is not None,
                one.posture,
                bool(one.hands.raised),
                _ray(person, one.hands),
            )
            for (person, one), distance_m in zip(self._each, self.distances_m, strict=True)
        ]

    @cached_property
    def heads(self) -> list[Head]:
        """With their directions in the people's frame."""
        return [replace(one.head, direction=one.head.direction @ self.people.axes) for _, one in self._each]

    @cached_property
    def groups(self) -> list[Group]:
        """Their centres are at their members' shoulder height, in the frame of the people."""
        positions = {one.id: one.position for one in self.people.people}
        return [
            replace(one, centre=np.mean([positions[id_] for id_ in one.members], axis=0)) for one in self.level_groups
        ]

    @cached_property
    def attention(self) -> list[Attention]:
        group_ids, now_s = {id_: one.id for one in self.level_groups for id_ in one.members}, self.people.stamp_s
        return [
            Attention(
                one.heading @ self.people.axes,
                one.heading_deviation_rad,
                int(one.engagement),
                max(now_s - one.engaged_since_s, 0.0),
                max(now_s - one.on_floor_since_s, 0.0),
                one.gesture_at_robot,
                group_ids.get(person.id, 0),
                _wrist(person, one.hands.offering),
                self._floor_point(*ray) if (ray := _ray(person, one.hands)) else None,
            )
            for person, one in self._each
        ]

    @cached_property
    def approaches(self) -> list[Array | None]:
        """Each a (4, 4) pose. None where nothing is free, and for someone who has halted the robot."""
        if not (people := self.people).people:
            return []
        aheads = np.array([self._ahead(*one, place) for one, place in zip(self._each, self.places, strict=True)])
        spots = space.approach_points(
            self.places, aheads, self.discs, lambda spots: self.occupancy.are_blocked(spots, people)
        )
        forwards = unit((self.places - spots) * GROUND)
        spots[:, 2] -= np.nan_to_num(people.height_m(spots @ people.axes))  # on the floor, where that is known
        columns = [forwards, forwards[:, [1, 0, 2]] * (-1, 1, 0), np.broadcast_to((0, 0, 1), spots.shape), spots]
        poses = np.tile(np.eye(4), (len(spots), 1, 1))
        poses[:, :3] = people.axes.T @ np.stack(columns, axis=-1)
        return [
            None if one.is_halted or np.isnan(pose[0, 3]) else pose
            for (_, one), pose in zip(self._each, poses, strict=True)
        ]

    @cached_property
    def discs(self) -> Array:
        """The space to keep out of, as in `space.discs_of`."""
        lying = {
            n: self.people.upright(person.joints)
            for n, (person, one) in enumerate(self._each)
            if one.posture == "lying"
        }
        return space.discs_of(self.places, lying, self.level_groups)

    @cached_property
    def _each(self) -> list[tuple[Person, Status]]:
        return [(person, self.statuses[person.id]) for person in self.people.people]

    def _ahead(self, person: Person, status: Status, place: Array) -> Array:
        """The side from which to come."""
        robot = self.people.robot_position
        if status.posture == "lying":
            return space.beside(self.people.upright(person.joints), robot)
        return robot - place if status.heading_deviation_rad > 1 else status.heading

    def _floor_point(self, origin: Array, direction: Array) -> Array | None:
        here_m, ahead_m = self.people.height_m(np.array([origin, origin + direction]))
        reaches_it = here_m > 0 and here_m < FARTHEST_POINT_M * (here_m - ahead_m)
        return origin + direction * here_m / (here_m - ahead_m) if reaches_it else None


def _wrist(person: Person, side: int | None) -> Array | None:
    return None if side is None or np.isnan(person.joints[WRISTS[side], 0]) else person.joints[WRISTS[side]]


def _ray(person: Person, hands: Hands) -> tuple[Array, Array] | None:
    if hands.pointing is None or (wrist := _wrist(person, hands.pointing)) is None:
        return None
    return wrist, unit(np.nan_to_num(wrist - person.joints[SHOULDERS[hands.pointing]]))
