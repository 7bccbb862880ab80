"""Who needs help. Events end when nothing more is known; an alarm ends only when someone is known to be safe."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from har_ros.features.posture import posture_of
from har_ros.features.sequences import TICK_S
from har_ros.labels import FALL, ON_FLOOR
from har_ros.observations import Event
from har_ros.recognition.casualty import Casualty
from har_ros.recognition.wearers import WearerMatcher
from har_ros.skeleton import length
from har_ros.sources.catalogue import Histories

SAFE_S = 2.0  # of standing or walking
OBSERVED_S, SAME_PLACE_M = 3.0, 1.0
SAME_FALL_S = 30.0  # after an acknowledged one, in which a second impact is a part of it
FORGOTTEN_S = 600.0  # an acknowledged alarm of which nothing is known for this long no longer stands in for a new one
MAX_ALARMS, MOVED_M = 100, 0.3


@dataclass(eq=False)
class Alarm:
    """`Alarm.msg` comments the fields."""

    id: int
    label: str
    since_s: float
    person: int | None = None
    wearers: tuple[str, ...] = ()
    position: tuple[float, ...] = ()
    areas: tuple[str, ...] = ()
    frame_id: str = ""  # of the position
    observed: bool = False
    is_acknowledged: bool = False  # it is kept, so that the same fall raises no second one


@dataclass
class Followed:
    casualty: Casualty | None = None
    safe_s: float = 0.0
    unobserved_s: float = 0.0


@dataclass
class Alarms:
    known: dict[Alarm, Followed] = field(default_factory=dict)

    @property
    def open(self) -> list[Alarm]:
        return [one for one in self.known if not one.is_acknowledged]

    def listed(self, frame_id: str) -> list[Alarm]:
        """The open ones, once those that are followed have been told the frame that their positions are in."""
        for alarm, own in self.known.items():
            alarm.frame_id = frame_id if alarm.position and (own.casualty or not alarm.frame_id) else alarm.frame_id
        return self.open

    def acknowledge(self, alarm_id: int | None) -> list[Alarm]:
        """With None, all."""
        chosen = [one for one in self.open if alarm_id in (None, one.id)]
        for alarm in chosen:
            alarm.is_acknowledged = True
        return chosen

    def restore(self, alarms: Collection[Alarm]) -> None:
        self.known |= {one: Followed() for one in alarms}

    def raise_for(self, event: Event, casualty: Casualty) -> None:
        """For a `fall` or an `on_floor` that has started."""
        alarm = next((one for one in self.known if self._is_of(one, event, casualty)), None)
        if alarm and alarm.is_acknowledged and event.label == FALL and abs(event.start_s - alarm.since_s) > SAME_FALL_S:
            del self.known[alarm]
            alarm = None
        alarm = alarm or Alarm(event.id, event.label, event.start_s)
        alarm.label, self.known[alarm] = event.label, Followed(casualty)
        if len(self.known) > MAX_ALARMS:
            del self.known[min(self.known, key=lambda one: (not one.is_acknowledged, one.since_s))]

    def update(
        self, histories: Histories, matcher: WearerMatcher, casualties: Collection[Casualty], walking: Collection[str]
    ) -> None:
        """At each tick. `walking` are the wearers whose wearables say so."""
        for alarm, own in list(self.known.items()):
            has_got_up = bool(own.casualty and own.casualty not in casualties and own.casualty.is_seen_up)
            if own.casualty:
                _copy_whereabouts(own.casualty, alarm, histories)
            own.casualty = own.casualty if own.casualty in casualties else None
            worn_by = [matcher.person_of.get(one) for one in alarm.wearers if not matcher.is_guessed(one)]
            seen = [
                one
                for one in (alarm.person, *worn_by)
                if one and one in histories.people and histories.people[one][-1]["hidden"] < 0.5
            ]
            is_known = bool(own.casualty and histories.clock.stamp_s - own.casualty.known_s < OBSERVED_S)
            is_observed = bool(seen or is_known or {*alarm.wearers} & {*histories.wearables.wearers})
            own.unobserved_s = 0 if is_observed else own.unobserved_s + TICK_S
            alarm.observed = is_observed or (alarm.observed and own.unobserved_s < OBSERVED_S)
            is_standing = not own.casualty and any(
                posture_of(histories.people[one][-1]["joints"]) == "standing" for one in seen
            )
            own.safe_s = own.safe_s + TICK_S if is_standing or {*alarm.wearers} & {*walking} else 0
            if has_got_up or own.safe_s >= SAFE_S or (alarm.is_acknowledged and own.unobserved_s > FORGOTTEN_S):
                del self.known[alarm]

    def lose_sight(self) -> None:
        """For when every sensor is silent."""
        for alarm in self.known:
            alarm.observed = False

    def _is_of(self, alarm: Alarm, event: Event, casualty: Casualty) -> bool:
        """Someone who is found lying where an alarm has lost its person is that person. Whoever falls there is not."""
        followed = self.known[alarm].casualty
        if followed is casualty or alarm.person in event.people or {*alarm.wearers} & {*event.wearers}:
            return True
        is_found = event.label == ON_FLOOR and not followed and alarm.position and event.position
        return bool(is_found and length(np.subtract(alarm.position, event.position)) < SAME_PLACE_M)


def _copy_whereabouts(casualty: Casualty, alarm: Alarm, histories: Histories) -> None:
    alarm.person, alarm.wearers = (
        casualty.person or alarm.person,
        tuple(dict.fromkeys(alarm.wearers + casualty.wearers)),
    )
    frame, position = histories.people.frame, casualty.position
    if frame is None or position is None or np.isnan(position).any():
        return
    if not alarm.position or length(position - alarm.position) > MOVED_M:
        alarm.position = tuple(position.tolist())
        alarm.areas = tuple(dict.fromkeys(one.name for one in frame.areas_at(position)))
