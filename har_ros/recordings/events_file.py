"""Events as lines of text, as JSON lines, and as a draft labels file."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from har_ros.observations import Event
from har_ros.recordings.labels import Span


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


def event_record(event: Event) -> dict[str, Any]:
    return {
        "id": event.id,
        "outcome": event.phase,
        "kind": event.kind,
        "label": event.label,
        "start": event.start_s,
        "end": event.end_s,
        "first_seen": event.first_seen_s,
        "closed": event.stamp_s,
        "confidence": round(event.confidence, 3),
        "people": event.people,
        "actor": event.actor,
        "wearers": event.wearers,
        "sensors": event.sensors,
    }


def write_events(path: Path, events: Iterable[Event]) -> None:
    path.write_text("".join(json.dumps(event_record(event)) + "\n" for event in events), encoding="utf-8")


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
