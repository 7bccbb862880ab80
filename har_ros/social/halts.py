"""Who has told the robot to stop. That stands until they call it again or fall, also if they leave and return."""

from har_ros.observations import MAX_PEOPLE, Event
from har_ros.social.heard import Heard

LOWERING_S = 3.0  # an arm that comes down from a `stop` passes through the pose of an offered hand


class Halts:
    def __init__(self, heard: Heard) -> None:
        self._heard = heard
        self._halts: dict[int, tuple[Event, float]] = {}  # by person: the signal, and when it was last shown

    def __contains__(self, person: int) -> bool:
        return person in self._halts

    def update(self, person: int, signal: Event | None, offers: bool, now_s: float) -> bool:
        """Whether they are halted. `signal` is the one that they aim at the robot, and `offers` a hand held out."""
        halt, shown_s = self._halts.pop(person, (None, now_s))
        if signal and signal.label in self._heard.roles.halts:
            halt, shown_s = signal, now_s
        elif offers and now_s - shown_s < LOWERING_S:
            shown_s = now_s
        elif halt and signal and signal.id > halt.id and signal.stamp_s >= shown_s:
            halt = None
        if halt and not self._heard.was_withdrawn(halt) and not self._heard.is_down(person, now_s):
            self._halts = dict([*self._halts.items(), (person, (halt, shown_s))][-4 * MAX_PEOPLE :])
        return person in self._halts
