"""Events of the room. Its switches are silent for hours, so it is classified at each switching, and not on ticks."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from har_ros.models.model import Model
from har_ros.models.room_expert import RoomExpert
from har_ros.observations import IDLE, Event, Switching
from har_ros.settings import RecognizerSettings
from har_ros.sources.catalogue import Histories
from har_ros.sources.switches import DELAYS_S, ROOM, name_among

OWN_CLOCK_S = 1.0  # a sensor whose stamps are further off has a clock of its own


class RoomDetector:
    """It keeps the time at which switchings are received. Its events are on the sensors' clock, like all others."""

    def __init__(self, ids: Iterator[int]) -> None:
        self._ids = ids
        self.expert: RoomExpert | None = None
        self.event: Event | None = None
        self.beliefs: list[tuple[float, dict[str, float]]] = []  # of the last call, with their stamps
        self.belief: dict[str, float] = {}  # the latest
        self._due_s: list[float] = []
        self._stamp_s = 0.0

    def configure(self, model: Model, settings: RecognizerSettings) -> None:
        expert = model.experts.get(ROOM)
        self.expert = expert if isinstance(expert, RoomExpert) else None
        self._enabled, self._start_belief = set(model.enabled(settings.enabled_labels)), settings.start_belief

    def why_unused(self, name: str) -> str:
        if not self.expert:
            return "the model was taught nothing of the room, so switches give no labels; teach it with `har train`"
        return "" if name_among(name, self.expert.switches) else f"the model was not taught with the switch {name}"

    def update(self, switching: Switching | None, received_s: float, histories: Histories) -> list[Event]:
        events, self.beliefs = [], []
        while self._due_s and self._due_s[0] < received_s:
            events += self._classify(self._due_s.pop(0), histories)
        if switching and self.expert and (name := name_among(switching.name, self.expert.switches)):
            is_news = histories.switches.is_news(switching := replace(switching, name=name))
            histories.switches.take(switching)
            if is_news:
                self._due_s = [received_s + delay_s for delay_s in DELAYS_S[1:]]
                events += self._classify(received_s, histories)
        self._stamp_s = _as_stamp(received_s, histories) if self.event else self._stamp_s
        return events

    def close(self) -> list[Event]:
        self._due_s = []
        return self._end(self._stamp_s)

    def _classify(self, received_s: float, histories: Histories) -> list[Event]:
        """An event lasts for as long as its label leads."""
        if not self.expert:
            return self.close()
        probabilities = self.expert.predict(histories.switches.features(self.expert.switches, received_s)[None])[0]
        self.belief, stamp_s = (
            dict(zip(self.expert.labels, probabilities.tolist(), strict=True)),
            _as_stamp(received_s, histories),
        )
        self.beliefs.append((stamp_s, self.belief))
        label = self.expert.labels[np.argmax(probabilities)]
        events = self._end(stamp_s) if self.event and self.event.label != label else []
        if not self.event and label != IDLE and label in self._enabled and self.belief[label] >= self._start_belief:
            alone = next(iter(histories.people)) if len(histories.people) == 1 else None
            times_s, people = (stamp_s, stamp_s, stamp_s, stamp_s), (alone,) if alone else ()
            self.event = Event(
                next(self._ids), "started", "action", label, self.belief[label], *times_s, people, alone, (), (ROOM,)
            )
            events.append(self.event)
        return events

    def _end(self, stamp_s: float) -> list[Event]:
        event, self.event = self.event, None
        return [replace(event, phase="ended", end_s=max(stamp_s, event.start_s), stamp_s=stamp_s)] if event else []


def _as_stamp(received_s: float, histories: Histories) -> float:
    reference = histories.clock.reference
    return received_s + (reference.lead_s if reference and abs(reference.lead_s) > OWN_CLOCK_S else 0)
