"""Follow people's cues, groups and attention, from where they are and what the recognizer believes of them."""

import math
from collections.abc import Iterable

import numpy as np

from har_ros.features.geometry import GROUND, share_a_floor, unit
from har_ros.labels import Roles
from har_ros.observations import Activity, Event, People, Person
from har_ros.sensors.pacing import Pacer
from har_ros.skeleton import Array, length
from har_ros.social.cues import APPROACH_M_S, FACING_COS, Hands
from har_ros.social.engagement import Engagement, Level
from har_ros.social.groups import Group, GroupTracker
from har_ros.social.halts import Halts
from har_ros.social.heads import Head
from har_ros.social.heard import STALE_S, Heard, PlacedEvent
from har_ros.social.motion import Motion, moments_of
from har_ros.social.occupancy import Occupancy
from har_ros.social.scene import Scene, Status

RATE_HZ, GROUPS_HZ = 10, 4
ADDRESSED_M, BETTER_AIMED = 5.0, 0.03


class Observer:
    def __init__(self) -> None:
        self._motions: dict[int, Motion] = {}
        self._engagements: dict[int, Engagement] = {}
        self._statuses: dict[int, Status] = {}  # it is replaced and never changed, since scenes hold it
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

    def scene(self, people: People) -> Scene:
        """Call it for each frame."""
        self._people, self.occupancy = people, self.occupancy.followed(people)
        if self._pacer.take(people.stamp_s) or self._statuses.keys() != {one.id for one in people.people}:
            self._update(people)
        return Scene(people, self._statuses, self._groups, self.events(), self.occupancy)

    def events(self) -> list[PlacedEvent]:
        """Those that are open, or ended in the last few seconds."""
        return self._heard.placed()

    def down(self) -> set[int]:
        """Those who have just fallen, or are on the floor."""
        return self._heard.down()

    def _update(self, people: People) -> None:
        ids, now_s = [one.id for one in people.people], people.stamp_s
        self._heard.forget(now_s)
        self._motions = {id_: self._motions[id_] for id_ in ids if id_ in self._motions}
        self._engagements = {id_: self._engagements.get(id_) or Engagement() for id_ in ids}
        for id_, moment in zip(ids, moments_of(people) if ids else (), strict=True):
            self._motions.setdefault(id_, Motion(moment)).update(moment)
        states = (
            people.upright(np.array([(one.position, one.velocity) for one in people.people]).reshape(-1, 2, 3)) * GROUND
        )
        self._places = dict(zip(ids, states[:, 0], strict=True))
        if self._groups_pacer.take(now_s) or any(not {*one.members} <= {*ids} for one in self._groups):
            self._update_groups(now_s)
        ways = people.robot_position * GROUND - states[:, 0]
        to_robot = unit(ways)
        are_approaching = ((states[:, 1] * to_robot).sum(axis=1) > APPROACH_M_S).tolist()
        self._statuses = dict(
            zip(ids, map(self._follow, people.people, to_robot, length(ways).tolist(), are_approaching), strict=True)
        )
        gestures = {id_: one.gesture_at_robot for id_, one in self._statuses.items()}
        self._heard.place({one.id: one.position for one in people.people}, gestures)

    def _update_groups(self, now_s: float) -> None:
        """People turn their heads to each other further than their trunks."""
        heads = {id_: one.head.heading for id_, one in self._statuses.items() if one.head.from_face}
        headings = {
            id_: unit(one.heading + heads[id_]) if id_ in heads else one.heading
            for id_, one in self._motions.items()
            if not one.is_walking and not self._is_lying(id_)
        }
        step_s, self._grouped_s = min(abs(now_s - self._grouped_s), STALE_S), now_s
        self._groups = self._group_tracker.update(self._places, headings, step_s, self._may_be_a_group)

    def _may_be_a_group(self, ids: list[int]) -> bool:
        """People who all look at the robot are with it, not with each other."""
        joints = self._people.upright(np.array([one.joints for one in self._people.people if one.id in ids]))
        return bool(share_a_floor(joints).all()) and not all(
            id_ in self._statuses and self._statuses[id_].head.looking_at_robot for id_ in ids
        )

    def _follow(self, person: Person, to_robot: Array, distance_m: float, is_approaching: bool) -> Status:
        motion, now_s = self._motions[person.id], self._people.stamp_s
        heading, is_lying = motion.heading, self._is_lying(person.id)
        is_facing = bool(heading @ to_robot > FACING_COS) and not is_lying
        head = Head.of(person, self._people, heading, to_robot, is_facing)
        is_looking = head.looking_at_robot and not is_lying
        doing = self._heard.doing(person.id, now_s)
        hands = Hands.of(person, motion, doing, is_facing or is_looking) if person.visible else Hands()
        signal = self._heard.signal(person.id, now_s) if is_looking else None
        signal = signal if signal and not self._addresses_another(person.id, head, to_robot) else None
        call = signal if signal and signal.label not in self._heard.roles.answers else None
        if is_halted := self._halts.update(person.id, call, hands.offering is not None, now_s):
            self._engagements[person.id] = Engagement(Level.DISENGAGED)
        else:
            is_waiting = not motion.is_walking and not any(person.id in group.members for group in self._groups)
            self._engagements[person.id].update(now_s, distance_m, is_looking, is_approaching, is_waiting, bool(call))
        engagement = self._engagements[person.id]
        return Status(
            heading,
            motion.heading_deviation_rad,
            "lying" if is_lying else motion.posture,
            head,
            hands,
            is_facing,
            is_approaching,
            signal.label if signal else "",
            is_halted,
            engagement.level,
            engagement.since_s,
            self._heard.on_floor_since_s(person.id),
        )

    def _addresses_another(self, person: int, head: Head, to_robot: Array) -> bool:
        """Of all who are in front of them, the robot must be the one whom they look at best."""
        ways = np.array([place - self._places[person] for id_, place in self._places.items() if id_ != person]).reshape(
            -1, 3
        )
        return bool(((unit(ways[length(ways) < ADDRESSED_M]) - to_robot) @ head.heading > BETTER_AIMED).any())

    def _is_lying(self, person: int) -> bool:
        return self._motions[person].posture == "lying" or self._heard.is_down(person, self._people.stamp_s)
