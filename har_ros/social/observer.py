"""Follow people's cues, groups and attention, from where they are and what the recognizer believes of them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from har_ros.features.geometry import GROUND, unit
from har_ros.labels import LABELS, ON_FLOOR
from har_ros.observations import IDLE, UNKNOWN, Activity, Event, People, Person
from har_ros.sensors.pacing import Pacer
from har_ros.skeleton import SHOULDERS, WRISTS, Array, length
from har_ros.social import space
from har_ros.social.cues import APPROACH_M_S, FACING_COS, Cues, Hands, zone_of
from har_ros.social.engagement import Engagement
from har_ros.social.groups import Group, GroupTracker
from har_ros.social.motion import Motion

RATE_HZ, GROUPS_HZ = 10, 4
AT_SOMEONE_M = 0.75
EVENT_MEMORY_S, STALE_S = 5.0, 1.0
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
class PlacedEvent:
    event: Event
    position: Array
    at_robot: bool = False


@dataclass(frozen=True)
class Scene:
    """One frame's people, and all that is made of them."""

    people: People
    cues: list[Cues]
    attention: list[Attention]
    groups: list[Group]


@dataclass
class Watched:
    motion: Motion = field(default_factory=Motion)
    engagement: Engagement = field(default_factory=Engagement)
    hands: Hands = field(default_factory=Hands)
    is_facing: bool = False
    gesture_at_robot: str = ""


class Observer:
    """Call `update` for each frame. The other methods answer for the latest."""

    def __init__(self) -> None:
        self.watched: dict[int, Watched] = {}
        self._pacer, self._groups_pacer, self._group_tracker = Pacer(RATE_HZ), Pacer(GROUPS_HZ), GroupTracker()
        self._groups: list[Group] = []
        self._places: dict[int, Array] = {}
        self._events: dict[int, PlacedEvent] = {}
        self._activities: list[Activity] = []
        self._people = People(-math.inf, -math.inf, [])
        self._heard_s = self._grouped_s = -math.inf

    def hear(self, activities: list[Activity] | None, events: Iterable[Event] = ()) -> None:
        if activities is not None:
            self._activities, self._heard_s = activities, self._people.stamp_s
            # A recognizer that was killed could not end its events.
            still_open = {one.event_id for one in activities}
            for number, one in self._events.items():
                if (
                    one.event.phase == "started"
                    and number not in still_open
                    and self._heard_s - one.event.stamp_s > STALE_S
                ):
                    self._events[number] = replace(one, event=replace(one.event, phase="ended", stamp_s=self._heard_s))
        for event in events:
            before = self._events.get(event.id, PlacedEvent(event, np.full(3, np.nan)))
            self._events[event.id] = replace(before, event=event)

    def update(self, people: People) -> None:
        self._people, now_s = people, people.stamp_s
        if not self._pacer.take(now_s) and self.watched.keys() == {one.id for one in people.people}:
            return
        self.watched = {one.id: self.watched.get(one.id) or Watched() for one in people.people}
        self._places = {one.id: people.upright(one.position) * GROUND for one in people.people}
        for one in people.people:
            self.watched[one.id].motion.update(
                people.upright(one.joints), people.upright(one.velocity), one.has_depth, now_s
            )
        if self._groups_pacer.take(now_s) or any(not {*one.members} <= self.watched.keys() for one in self._groups):
            motions = {id_: one.motion for id_, one in self.watched.items()}
            headings = {
                id_: one.heading for id_, one in motions.items() if not one.is_walking and one.posture != "lying"
            }
            step_s, self._grouped_s = min(abs(now_s - self._grouped_s), STALE_S), now_s
            self._groups = self._group_tracker.update(self._places, headings, step_s)
        self._activities = self._activities if abs(now_s - self._heard_s) < STALE_S else []
        for one in people.people:
            self._follow(one)
        self._place_events()

    def scene(self, people: People) -> Scene:
        self.update(people)
        return Scene(people, list(map(self.cues, people.people)), self.attention(), self.groups())

    def cues(self, person: Person) -> Cues:
        one, (to_robot, distance_m) = self.watched[person.id], self._to_robot(person)
        pointing = None
        if (side := one.hands.pointing.side) is not None and not np.isnan(wrist := person.joints[WRISTS[side]]).any():
            pointing = (wrist, unit(np.nan_to_num(wrist - person.joints[SHOULDERS[side]])))
        is_approaching, is_reaching = (
            bool(one.motion.velocity @ to_robot > APPROACH_M_S),
            one.hands.offering.side is not None,
        )
        posture = "lying" if self._on_floor_s(person.id) else one.motion.posture
        return Cues(
            distance_m,
            zone_of(distance_m),
            one.is_facing,
            is_approaching,
            is_reaching,
            posture,
            bool(one.hands.raised),
            pointing,
        )

    def groups(self) -> list[Group]:
        """Their centres are at their members' shoulder height, in the frame of the people."""
        positions = {one.id: one.position for one in self._people.people}
        return [replace(one, centre=np.mean([positions[id_] for id_ in one.members], axis=0)) for one in self._groups]

    def events(self) -> list[PlacedEvent]:
        """Those that are open, or ended in the last few seconds."""
        return [one for one in self._events.values() if not np.isnan(one.position[0])]

    def attention(self) -> list[Attention]:
        """In the order of the people."""
        discs = self.discs()
        return [self._attention(person, discs) for person in self._people.people]

    def discs(self) -> Array:
        """The space to keep out of, as in `space.discs_of`."""
        people = self._people
        bodies = [people.upright(np.vstack([one.position, one.joints])) for one in people.people]
        return space.discs_of(bodies, [self._is_lying(one.id) for one in people.people], self._groups)

    def _follow(self, person: Person) -> None:
        one, (to_robot, distance_m) = self.watched[person.id], self._to_robot(person)
        own = [activity for activity in self._activities if person.id in activity.people]
        beliefs = next((activity.belief for activity in own if activity.kind == "action"), {})
        is_interacting = any(
            a.kind == "interaction" and a.label not in (IDLE, UNKNOWN) and not _travels(a.label) for a in own
        )
        others = np.array([place for id_, place in self._places.items() if id_ != person.id]).reshape(-1, 1, 3)
        is_at_someone = length(others - one.motion.joints[WRISTS] * GROUND).min(axis=0, initial=np.inf) < AT_SOMEONE_M
        if person.visible:
            one.hands.update(one.motion, to_robot, beliefs, is_interacting, is_at_someone)
        else:
            one.hands = Hands()
        aim = float(one.motion.heading @ to_robot)
        one.is_facing = aim > FACING_COS and one.motion.posture != "lying"
        # Of all who are in front of them, the robot must be the one whom they face best.
        towards = others[:, 0] - self._places[person.id]
        calls = (
            e.event.label for e in self._events.values() if e.event.people == (person.id,) and self._is_call(e.event)
        )
        gesture = next(calls, "") if one.is_facing else ""
        if gesture and any(
            length(way) < ADDRESSED_M and unit(way) @ one.motion.heading > aim + BETTER_AIMED for way in towards
        ):
            gesture = ""
        one.gesture_at_robot = gesture
        is_waiting = not one.motion.is_walking and not any(person.id in group.members for group in self._groups)
        is_approaching = bool(one.motion.velocity @ to_robot > APPROACH_M_S)
        calls_robot = bool(gesture) or one.hands.offering.side is not None
        one.engagement.update(self._people.stamp_s, distance_m, one.is_facing, is_approaching, is_waiting, calls_robot)

    def _is_call(self, event: Event) -> bool:
        """A brief one may be known only once it is over."""
        is_current = event.phase == "started" or (
            event.phase == "ended" and self._people.stamp_s - event.stamp_s < STALE_S
        )
        return is_current and event.label in LABELS and LABELS[event.label].is_signal

    def _place_events(self) -> None:
        positions, events = {one.id: one.position for one in self._people.people}, {}
        for number, one in self._events.items():
            if one.event.phase == "started" or abs(self._people.stamp_s - one.event.stamp_s) < EVENT_MEMORY_S:
                seen = [id_ for id_ in one.event.people if id_ in positions]
                if seen and (one.event.phase == "started" or np.isnan(one.position[0])):
                    at_robot = one.at_robot or self.watched[seen[0]].gesture_at_robot == one.event.label
                    one = PlacedEvent(one.event, np.mean([positions[id_] for id_ in seen], axis=0), at_robot)
                events[number] = one
        self._events = events

    def _attention(self, person: Person, discs: Array) -> Attention:
        people, one = self._people, self.watched[person.id]
        side, ray = one.hands.offering.side, self.cues(person).pointing
        hand = None if side is None or np.isnan(person.joints[WRISTS[side], 0]) else person.joints[WRISTS[side]]
        return Attention(
            one.motion.heading @ people.axes,
            one.motion.heading_deviation_rad,
            int(one.engagement.level),
            one.engagement.engaged_s(people.stamp_s),
            self._on_floor_s(person.id),
            one.gesture_at_robot,
            next((group.id for group in self._groups if person.id in group.members), 0),
            hand,
            self._floor_point(*ray) if ray else None,
            self._approach(person, discs),
        )

    def _floor_point(self, origin: Array, direction: Array) -> Array | None:
        here_m, ahead_m = self._people.height_m(np.array([origin, origin + direction]))
        reaches_it = here_m > 0 and here_m < FARTHEST_POINT_M * (here_m - ahead_m)
        return origin + direction * here_m / (here_m - ahead_m) if reaches_it else None

    def _approach(self, person: Person, discs: Array) -> Array | None:
        people, motion = self._people, self.watched[person.id].motion
        place, ahead = people.upright(person.position), motion.heading
        if self._is_lying(person.id):
            ahead = space.beside(motion.joints, people.camera_position)
        elif motion.heading_deviation_rad > 1:
            ahead = self._to_robot(person)[0]
        if (spot := space.approach_point(place, ahead, discs)) is None:
            return None
        forward = unit((place - spot) * GROUND)
        spot[2] = place[2]
        spot[2] -= np.nan_to_num(people.height_m(spot @ people.axes))  # on the floor, where that is known
        pose = np.eye(4)
        pose[:3] = people.axes.T @ np.column_stack([forward, np.cross((0, 0, 1), forward), (0, 0, 1), spot])
        return pose

    def _to_robot(self, person: Person) -> tuple[Array, float]:
        way = (self._people.camera_position - self._people.upright(person.position)) * GROUND
        distance_m = math.hypot(way[0], way[1])
        return way / max(distance_m, 1e-6), distance_m

    def _is_lying(self, person: int) -> bool:
        return self.watched[person].motion.posture == "lying" or self._on_floor_s(person) > 0

    def _on_floor_s(self, person: int) -> float:
        down = {one.event_id for one in self._activities if one.people == (person,)}
        events = (one.event for number, one in self._events.items() if number in down and one.event.phase == "started")
        return max((self._people.stamp_s - one.start_s for one in events if one.label == ON_FLOOR), default=0.0)


def _travels(label: str) -> bool:
    return label in LABELS and LABELS[label].travels
