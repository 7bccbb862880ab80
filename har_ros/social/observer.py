"""Follow people's cues, groups and attention, from where they are and what the recognizer believes of them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from har_ros.features.geometry import GROUND, are_on_one_floor, unit
from har_ros.labels import Roles
from har_ros.observations import Activity, Event, People, Person
from har_ros.sensors.pacing import Pacer
from har_ros.skeleton import SHOULDERS, WRISTS, Array, length
from har_ros.social import space
from har_ros.social.cues import APPROACH_M_S, FACING_COS, Cues, Hands, zone_of
from har_ros.social.engagement import Engagement, Level
from har_ros.social.groups import Group, GroupTracker
from har_ros.social.halts import Halts
from har_ros.social.heads import Head
from har_ros.social.heard import STALE_S, Heard, PlacedEvent
from har_ros.social.motion import Motion
from har_ros.social.occupancy import Occupancy

RATE_HZ, GROUPS_HZ = 10, 4
ADDRESSED_M, BETTER_AIMED = 5.0, 0.03
FARTHEST_POINT_M = 10.0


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
    approach: Array | None  # (4, 4)


@dataclass(frozen=True)
class Scene:
    """One frame's people, and all that is made of them."""

    people: People
    cues: list[Cues]
    attention: list[Attention]
    heads: list[Head]
    groups: list[Group]
    events: list[PlacedEvent]


@dataclass
class Watched:
    motion: Motion = field(default_factory=Motion)
    engagement: Engagement = field(default_factory=Engagement)
    hands: Hands = field(default_factory=Hands)
    head: Head = field(default_factory=Head)
    is_facing: bool = False
    is_approaching: bool = False
    gesture_at_robot: str = ""


class Observer:
    """Call `update` for each frame. The other methods answer for the latest."""

    def __init__(self) -> None:
        self.watched: dict[int, Watched] = {}
        self._pacer, self._groups_pacer, self._group_tracker = Pacer(RATE_HZ), Pacer(GROUPS_HZ), GroupTracker()
        self._groups: list[Group] = []
        self._places: dict[int, Array] = {}
        self._heard, self.occupancy = Heard(), Occupancy()
        self._halts = Halts(self._heard)
        self._people = People(-math.inf, -math.inf, [])
        self._grouped_s = -math.inf

    def set_roles(self, roles: Roles) -> None:
        """The model's. Until then, no event is a signal."""
        self._heard.roles = roles

    def hear(self, activities: list[Activity] | None, events: Iterable[Event] = ()) -> None:
        self._heard.add(activities, events, self._people.stamp_s)

    def update(self, people: People) -> None:
        self._people, now_s = people, people.stamp_s
        self.occupancy.follow(people)
        if not self._pacer.take(now_s) and self.watched.keys() == {one.id for one in people.people}:
            return
        self.watched = {one.id: self.watched.get(one.id) or Watched() for one in people.people}
        self._places = {one.id: people.upright(one.position) * GROUND for one in people.people}
        for one in people.people:
            self.watched[one.id].motion.update(
                people.upright(one.joints), people.upright(one.velocity), one.has_depth, now_s
            )
        if self._groups_pacer.take(now_s) or any(not {*one.members} <= self.watched.keys() for one in self._groups):
            # People turn their heads to each other further than their trunks.
            headings = {
                id_: unit(one.motion.heading + one.head.from_face * one.head.heading)
                for id_, one in self.watched.items()
                if not one.motion.is_walking and not self._is_lying(id_)
            }
            step_s, self._grouped_s = min(abs(now_s - self._grouped_s), STALE_S), now_s
            self._groups = self._group_tracker.update(self._places, headings, step_s, self._may_be_a_group)
        self._heard.forget(now_s)
        for one in people.people:
            self._follow(one)
        gestures = {id_: one.gesture_at_robot for id_, one in self.watched.items()}
        self._heard.place({one.id: one.position for one in people.people}, gestures)

    def scene(self, people: People) -> Scene:
        self.update(people)
        return Scene(
            people, list(map(self.cues, people.people)), self.attention(), self.heads(), self.groups(), self.events()
        )

    def cues(self, person: Person) -> Cues:
        one, (_, distance_m) = self.watched[person.id], self._to_robot(person)
        pointing = None
        if (side := one.hands.pointing) is not None and not np.isnan(wrist := person.joints[WRISTS[side]]).any():
            pointing = (wrist, unit(np.nan_to_num(wrist - person.joints[SHOULDERS[side]])))
        return Cues(
            distance_m,
            zone_of(distance_m),
            one.is_facing,
            one.is_approaching,
            one.hands.offering is not None,
            "lying" if self._is_lying(person.id) else one.motion.posture,
            bool(one.hands.raised),
            pointing,
        )

    def heads(self) -> list[Head]:
        """In the order of the people, and with their directions in the people's frame."""
        heads = (self.watched[one.id].head for one in self._people.people)
        return [replace(one, direction=one.direction @ self._people.axes) for one in heads]

    def groups(self) -> list[Group]:
        """Their centres are at their members' shoulder height, in the frame of the people."""
        positions = {one.id: one.position for one in self._people.people}
        return [replace(one, centre=np.mean([positions[id_] for id_ in one.members], axis=0)) for one in self._groups]

    def events(self) -> list[PlacedEvent]:
        """Those that are open, or ended in the last few seconds."""
        return self._heard.placed()

    def down(self) -> set[int]:
        """Those who have just fallen, or are on the floor."""
        return self._heard.down(self._people.stamp_s)

    def attention(self) -> list[Attention]:
        """In the order of the people."""
        discs = self.discs()
        return [self._attention(person, discs) for person in self._people.people]

    def discs(self) -> Array:
        """The space to keep out of, as in `space.discs_of`."""
        people = self._people
        bodies = [people.upright(np.vstack([one.position, one.joints])) for one in people.people]
        return space.discs_of(bodies, [self._is_lying(one.id) for one in people.people], self._groups)

    def _may_be_a_group(self, ids: list[int]) -> bool:
        """People who all look at the robot are with it, not with each other."""
        joints = np.array([self.watched[id_].motion.joints for id_ in ids])
        return are_on_one_floor(joints) and not all(self.watched[id_].head.looking_at_robot for id_ in ids)

    def _follow(self, person: Person) -> None:
        one, (to_robot, distance_m), now_s = self.watched[person.id], self._to_robot(person), self._people.stamp_s
        others = np.array([place for id_, place in self._places.items() if id_ != person.id]).reshape(-1, 3)
        is_lying, doing = self._is_lying(person.id), self._heard.doing(person.id, now_s)
        one.is_facing = bool(one.motion.heading @ to_robot > FACING_COS) and not is_lying
        one.head = Head.of(person, self._people, one.motion.heading, to_robot, one.is_facing)
        is_looking = one.head.looking_at_robot and not is_lying
        one.hands = Hands.of(person, one.motion, doing, one.is_facing or is_looking) if person.visible else Hands()
        one.is_approaching = bool(one.motion.velocity @ to_robot > APPROACH_M_S)
        signal = self._heard.signal(person.id, now_s) if is_looking else None
        # Of all who are in front of them, the robot must be the one whom they look at best.
        ways = (way for way in others - self._places[person.id] if signal and length(way) < ADDRESSED_M)
        signal = None if any((unit(way) - to_robot) @ one.head.heading > BETTER_AIMED for way in ways) else signal
        one.gesture_at_robot = signal.label if signal else ""
        signal = None if one.gesture_at_robot in self._heard.roles.answers else signal
        if self._halts.update(person.id, signal, one.hands.offering is not None, now_s):
            one.engagement = Engagement(Level.DISENGAGED)
            return
        is_waiting = not one.motion.is_walking and not any(person.id in group.members for group in self._groups)
        one.engagement.update(now_s, distance_m, is_looking, one.is_approaching, is_waiting, bool(signal))

    def _attention(self, person: Person, discs: Array) -> Attention:
        people, one = self._people, self.watched[person.id]
        side, ray = one.hands.offering, self.cues(person).pointing
        hand = None if side is None or np.isnan(person.joints[WRISTS[side], 0]) else person.joints[WRISTS[side]]
        return Attention(
            one.motion.heading @ people.axes,
            one.motion.heading_deviation_rad,
            int(one.engagement.level),
            one.engagement.engaged_s(people.stamp_s),
            self._heard.on_floor_s(person.id, people.stamp_s),
            one.gesture_at_robot,
            next((group.id for group in self._groups if person.id in group.members), 0),
            hand,
            self._floor_point(*ray) if ray else None,
            None if person.id in self._halts else self._approach(person, discs),
        )

    def _floor_point(self, origin: Array, direction: Array) -> Array | None:
        here_m, ahead_m = self._people.height_m(np.array([origin, origin + direction]))
        reaches_it = here_m > 0 and here_m < FARTHEST_POINT_M * (here_m - ahead_m)
        return origin + direction * here_m / (here_m - ahead_m) if reaches_it else None

    def _approach(self, person: Person, discs: Array) -> Array | None:
        people, motion = self._people, self.watched[person.id].motion
        place, ahead = people.upright(person.position), motion.heading
        if self._is_lying(person.id):
            ahead = space.beside(motion.joints, people.robot_position)
        elif motion.heading_deviation_rad > 1:
            ahead = self._to_robot(person)[0]
        if (
            spot := space.approach_point(place, ahead, discs, partial(self.occupancy.are_blocked, people=people))
        ) is None:
            return None
        forward = unit((place - spot) * GROUND)
        spot[2] = place[2]
        spot[2] -= np.nan_to_num(people.height_m(spot @ people.axes))  # on the floor, where that is known
        pose = np.eye(4)
        pose[:3] = people.axes.T @ np.column_stack([forward, np.cross((0, 0, 1), forward), (0, 0, 1), spot])
        return pose

    def _to_robot(self, person: Person) -> tuple[Array, float]:
        way = (self._people.robot_position - self._people.upright(person.position)) * GROUND
        distance_m = math.hypot(way[0], way[1])
        return way / max(distance_m, 1e-6), distance_m

    def _is_lying(self, person: int) -> bool:
        return self.watched[person].motion.posture == "lying" or self._heard.is_down(person, self._people.stamp_s)
