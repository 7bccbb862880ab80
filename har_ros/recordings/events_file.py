"""Events as lines of text, as JSON lines, and as a draft labels file."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from har_ros.observations import Event, Kind, Phase
from har_ros.recordings.json_lines import has_keys
from har_ros.recordings.labels import Span

KEYS = (
    *("id", "outcome", "kind", "label", "start", "end", "first_seen", "closed"),
    *("confidence", "people", "actor", "wearers", "sensors"),
)


@dataclass(frozen=True)
class EventRecord:
    """An event in one of its phases, under the names of the events file. Times are seconds."""

    id: int
    phase: Phase
    kind: Kind
    label: str
    start: float
    end: float  # so far, while it is open
    first_seen: float
    closed: float | None  # None while it is open
    confidence: float
    people: list[int]
    actor: int | None
    wearers: list[str]
    sensors: list[str]

    @property
    def outcome(self) -> Phase | None:
        """`ended` or `withdrawn`, or None while it is open."""
        return None if self.phase == "started" else self.phase

    @classmethod
    def of(cls, event: Event) -> "EventRecord":
        what = (event.id, event.phase, event.kind, event.label)
        when = (event.start_s, event.end_s, event.first_seen_s, None if event.phase == "started" else event.stamp_s)
        who = (list(event.people), event.actor, list(event.wearers), list(event.sensors))
        return cls(*what, *when, round(event.confidence, 3), *who)


def event_line(event: Event) -> str:
    """Such as `ended interaction push 3.1-4.6 s, people 1 2, actor 2, confidence 0.93, sensors camera`."""
    parts = [f"{event.phase} {event.kind} {event.label} {event.start_s:.1f}-{event.end_s:.1f} s"]
    if event.people:
        parts.append(f"{'person' if len(event.people) == 1 else 'people'} {' '.join(map(str, event.people))}")
    if event.actor is not None and event.kind == "interaction":
        parts.append(f"actor {event.actor}")
    if event.wearers:
        parts.append(f"wearer {' '.join(event.wearers)}")
    return ", ".join([*parts, f"confidence {event.confidence:.2f}", f"sensors {' '.join(event.sensors)}"])


def write_events(path: Path, events: Iterable[Event]) -> None:
    records = ({key: getattr(record, key) for key in KEYS} for record in map(EventRecord.of, events))
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")


def is_events_file(path: Path) -> bool:
    return has_keys(path, KEYS)


def draft_spans(events: Iterable[Event]) -> list[Span]:
    """The ended events, for a user to correct. Unknown ones come too, since they are what there is to name."""
    ended = sorted((event for event in events if event.phase == "ended"), key=lambda event: event.start_s)
    spans: list[Span] = []
    free_s: dict[tuple[str, tuple[int, ...]], float] = {}
    for event in ended:
        start_s = max(event.start_s, free_s.get((event.kind, event.people), 0))
        if event.end_s - start_s > 0.05:
            spans.append(Span(start_s, event.end_s, event.label, event.kind, event.people))
            free_s[event.kind, event.people] = event.end_s
    return spans
