"""What a planner waits for: an event of some labels, perhaps of one person, in one area, or aimed at the robot."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

from har_ros.errors import HarError
from har_ros.observations import UNKNOWN, Activity, Event, People
from har_ros.social.heard import STALE_S


@dataclass(eq=False)
class Wait:
    """`WaitForEvent.action` comments the fields."""

    labels: Collection[str]
    person: int = 0
    area: str = ""
    at_robot: bool = False
    timeout_s: float = 0.0
    _candidates: dict[int, Event] = field(default_factory=dict)

    def check(self, enabled: Collection[str], signals: Collection[str], areas: Collection[str]) -> None:
        """Refuse what could never be met, or a misspelt label would look like a person who does not answer."""
        if strange := sorted(set(self.labels) - set(enabled)):
            raise HarError(f"no label {strange[0]!r} is enabled; there are {', '.join(enabled)}")
        if self.at_robot and self.labels and not set(self.labels) & set(signals):
            raise HarError(f"only a signal is ever aimed at the robot; those are {', '.join(signals)}")
        if self.area and self.area not in areas:
            raise HarError(f"there is no area {self.area!r}; there are {', '.join(areas) or 'none'}")
        if not 0 <= self.timeout_s <= math.inf:
            raise HarError(f"timeout_s must be 0 or more, not {self.timeout_s}")

    def hear(self, event: Event) -> None:
        is_asked_for = event.label in self.labels if self.labels else event.label != UNKNOWN
        if event.phase == "withdrawn":
            self._candidates.pop(event.id, None)
        elif (
            (event.phase == "started" or event.id in self._candidates)
            and is_asked_for
            and self.person in (0, *event.people)
        ):
            self._candidates[event.id] = event

    def met_by(self, aimed: Collection[int], people: People | None) -> Event | None:
        """`aimed` are the ids of the events that are aimed at the robot. An open one may yet be, or enter the area."""
        there = self.fitting(people)
        for event in list(self._candidates.values()):
            is_there = self.area in ("", *event.areas) or (
                event.phase == "started" and bool({*event.people} & {*there})
            )
            if is_there and (event.id in aimed or not self.at_robot):
                return event if self.area in ("", *event.areas) else replace(event, areas=(*event.areas, self.area))
            if event.phase != "started" and (not people or abs(people.stamp_s - event.stamp_s) > STALE_S):
                del self._candidates[event.id]
        return None

    def fitting(self, people: People | None) -> list[int]:
        """Those in view who fit the person and the area."""
        if people is None:
            return []
        return [
            one.id for one in people.people if self.person in (0, one.id) and self.area in ("", *people.area_names(one))
        ]

    def belief(self, activities: Iterable[Activity], fitting: Collection[int]) -> float:
        own = (one for one in activities if {*one.people} & {*fitting})
        return max((one.belief.get(label, 0.0) for one in own for label in self.labels), default=0.0)
