"""Who is on the floor, by the recognizer's events alone. That is known also while the camera shows nothing."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from har_ros.labels import FALL, ON_FLOOR
from har_ros.observations import Event, People, track_open
from har_ros.skeleton import Array
from har_ros.social.space import discs_of


class Fallen:
    def __init__(self) -> None:
        self._open: dict[int, Event] = {}
        self._newest_listed = 0

    def hear(self, event: Event) -> None:
        if event.label in (FALL, ON_FLOOR):
            track_open(self._open, [event])

    def hear_open(self, event_ids: Collection[int]) -> None:
        """A recognizer that was killed could not end its events. A new event may overtake the list that has it."""
        self._newest_listed = max([self._newest_listed, *event_ids])
        self._open = {id_: one for id_, one in self._open.items() if id_ in event_ids or id_ > self._newest_listed}

    def among(self, people: People) -> People:
        """`people` without those who may have walked off since."""
        ids = {person for event in self._open.values() for person in event.people}
        down = [replace(one, visible=False, velocity=np.zeros(3)) for one in people.people if one.id in ids]
        return replace(people, people=down)


def body_discs(people: People) -> Array:
    """The space of people who all lie, as in `discs_of`."""
    places = people.upright(np.reshape([one.position for one in people.people], (-1, 3)))
    return discs_of(places, {index: people.upright(one.joints) for index, one in enumerate(people.people)}, [])
