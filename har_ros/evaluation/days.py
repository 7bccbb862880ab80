"""Who did what on each day, by the wall clock, from events files and recordings."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from pathlib import Path

from har_ros.api import replay
from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.labels import FALL, ON_FLOOR
from har_ros.observations import UNKNOWN
from har_ros.recognition.recognizer import Recognizer
from har_ros.recordings import storage
from har_ros.recordings.events_file import EventRecord, read_events
from har_ros.recordings.recorded_events import recorded_events
from har_ros.recordings.recording import Reading, checked, open_bag, open_recording
from har_ros.recordings.topics import EVENT_TYPE
from har_ros.sources.switches import ROOM

EVENTS_SUFFIXES = (".jsonl", ".json", ".ndjson")
SAME_ALARM_S, MAX_DAYS = 30.0, 366


@dataclass(frozen=True)
class Deed:
    """One person's part in an event. Times are Unix times."""

    who: str
    label: str
    start_s: float
    end_s: float
    areas: tuple[str, ...] = ()


def events_of(path: Path, reading: Reading) -> list[EventRecord]:
    """Those that a file or a bag holds. A recording without any is run."""
    if path.suffix.lower() in EVENTS_SUFFIXES and path.is_file():
        return read_events(path)
    if storage.is_bag(checked(path)):
        with open_bag(path, Faults()) as bag:
            if EVENT_TYPE in bag.types.values():
                return [EventRecord.of(one, bag.start_s) for one in recorded_events(bag, with_open=True)]
    with open_recording(path, reading) as recording:
        steps = replay(recording, Recognizer(reading.settings.recognizer))
        return [EventRecord.of(one, recording.start_s) for step in steps for one in step.closed]


def deeds_of(events: dict[Path, list[EventRecord]], start_s: float | None) -> list[Deed]:
    """`start_s` is when a recording without a wall clock began. Ids are each recording's own, but wearers are not."""
    deeds = set()
    for path, own in events.items():
        wearer_of = {one.people[0]: one.wearers[0] for one in own if len(one.people) == len(one.wearers) == 1}
        for one in (one for one in own if one.phase != "withdrawn" and one.label != UNKNOWN):
            if (began_s := one.unix_start or (start_s and start_s + one.start)) is None:
                raise HarError(
                    f'{path} does not say when it was recorded; give --start, as in --start "2027-01-31 08:05"'
                )
            names = [
                wearer_of.get(person) or f"person {person}" + f" of {path.name}" * (len(events) > 1)
                for person in one.people
            ]
            names = [*names, *one.wearers] if len(one.people) != 1 else names
            for who in dict.fromkeys(names or ["the room" if ROOM in one.sensors else "someone"]):
                deeds.add(Deed(who, one.label, began_s, began_s + one.end - one.start, tuple(one.areas)))
    return sorted(deeds, key=lambda one: (one.start_s, one.who, one.label))


def by_day(deeds: list[Deed]) -> dict[date, list[Deed]]:
    """One that goes on past midnight is cut there."""
    days: dict[date, list[Deed]] = defaultdict(list)
    for deed in deeds:
        day = date.fromtimestamp(deed.start_s)
        while len(days) <= MAX_DAYS:
            midnight_s = datetime.combine(day + timedelta(1), time()).timestamp()
            days[day].append(replace(deed, end_s=min(deed.end_s, midnight_s)))
            if deed.end_s <= midnight_s:
                break
            day, deed = day + timedelta(1), replace(deed, start_s=midnight_s)
    if len(days) > MAX_DAYS:
        raise HarError(f"the events are of more than {MAX_DAYS} days, which is the limit for one page")
    return dict(sorted(days.items()))


def minutes_of(deeds: list[Deed]) -> float:
    """For deeds in the order of their starts. Time that two of them cover counts once."""
    total_s = reached_s = 0.0
    for one in deeds:
        total_s, reached_s = total_s + max(one.end_s - max(one.start_s, reached_s), 0), max(reached_s, one.end_s)
    return total_s / 60


def alarms_in(deeds: list[Deed]) -> list[list[Deed]]:
    """Each fall with the time on the floor that followed it, and each time that someone was found there."""
    alarms: list[list[Deed]] = []
    for deed in (one for one in deeds if one.label in (FALL, ON_FLOOR)):
        last = next((own for own in reversed(alarms) if own[0].who == deed.who), None)
        if last and deed.label == ON_FLOOR and deed.start_s - last[-1].end_s < SAME_ALARM_S:
            last.append(deed)
        else:
            alarms.append([deed])
    return alarms
