"""Events as lines of text, as JSON lines, and as a draft labels file."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from har_ros.errors import HarError
from har_ros.observations import Event, Kind, Phase
from har_ros.recordings.json_lines import has_keys
from har_ros.recordings.labels import Span
from har_ros.recordings.wall_clock import MAX_TIME_S, has_date
from har_ros.sources.switches import ROOM

KEYS = (
    *("id", "outcome", "kind", "label", "start", "end", "first_seen", "closed"),
    *("confidence", "people", "actor", "wearers", "sensors"),
)
ADDED_KEYS = ("areas", "position", "unix_start")  # the files of earlier releases lack them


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
    areas: list[str] = field(default_factory=list)
    position: list[float] | None = None
    unix_start: float | None = None  # `start` by the wall clock, where the recording has one

    @property
    def outcome(self) -> Phase | None:
        """`ended` or `withdrawn`, or None while it is open."""
        return None if self.phase == "started" else self.phase

    @classmethod
    def of(cls, event: Event, origin_s: float = 0.0) -> "EventRecord":
        """`origin_s` is when the event's clock began."""
        what = (event.id, event.phase, event.kind, event.label)
        when = (event.start_s, event.end_s, event.first_seen_s, None if event.phase == "started" else event.stamp_s)
        who = (list(event.people), event.actor, list(event.wearers), list(event.sensors))
        unix_s = round(origin_s + event.start_s, 3)
        where = (list(event.areas), [round(one, 3) for one in event.position] or None)
        return cls(*what, *when, round(event.confidence, 3), *who, *where, unix_s if has_date(unix_s) else None)


def event_line(event: Event) -> str:
    """Such as `ended interaction push 3.1-4.6 s, people 1 2, actor 2, confidence 0.93, sensors camera`."""
    parts = [f"{event.phase} {event.kind} {event.label} {event.start_s:.1f}-{event.end_s:.1f} s"]
    if event.people:
        parts.append(f"{'person' if len(event.people) == 1 else 'people'} {' '.join(map(str, event.people))}")
    if event.actor is not None and event.kind == "interaction":
        parts.append(f"actor {event.actor}")
    if event.wearers:
        parts.append(f"wearer {' '.join(event.wearers)}")
    if event.areas:
        parts.append(f"in {' '.join(event.areas)}")
    return ", ".join([*parts, f"confidence {event.confidence:.2f}", f"sensors {' '.join(event.sensors)}"])


def write_events(path: Path, events: Iterable[Event], origin_s: float = 0.0) -> None:
    own = (EventRecord.of(event, origin_s) for event in events)
    records = ({key: getattr(record, key) for key in KEYS + ADDED_KEYS} for record in own)
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")


def is_events_file(path: Path) -> bool:
    return has_keys(path, KEYS + ADDED_KEYS) or has_keys(path, KEYS)


def read_events(path: Path) -> list[EventRecord]:
    """Of any release."""
    records = []
    with path.open("rb") as file:
        for number, line in ((number, line) for number, line in enumerate(file, 1) if line.strip()):
            try:
                row = json.loads(line)
                own = {key: row[key] for key in KEYS if key != "outcome"} | {
                    key: row[key] for key in ADDED_KEYS if key in row
                }
                records.append(record := EventRecord(phase=row["outcome"], **own))
                if not 0 <= record.start <= record.end < MAX_TIME_S or not 0 <= (record.unix_start or 0) < MAX_TIME_S:
                    raise ValueError("its times are out of order")
                if not all(
                    isinstance(text, str) for text in (record.label, *record.wearers, *record.areas)
                ) or not isinstance(record.people, list):
                    raise ValueError("a name in it is no text")
            except (ValueError, KeyError, TypeError, RecursionError) as error:
                raise HarError(f"{path}: line {number} is no event of `har run --events` ({error})") from error
    return records


def draft_spans(events: Iterable[Event]) -> list[Span]:
    """The ended events, for a user to correct. Unknown ones come too, since they are what there is to name."""
    ended = sorted((event for event in events if event.phase == "ended"), key=lambda event: event.start_s)
    spans: list[Span] = []
    free_s: dict[tuple[str, tuple[int, ...]], float] = {}
    for event in ended:
        start_s = max(event.start_s, free_s.get((event.kind, event.people), 0))
        if event.end_s - start_s > 0.05:
            spans.append(
                Span(start_s, event.end_s, event.label, event.kind, event.people, is_of_room=ROOM in event.sensors)
            )
            free_s[event.kind, event.people] = event.end_s
    return spans
