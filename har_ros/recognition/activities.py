"""What each subject is believed to be doing now."""

from collections.abc import Iterator, Mapping, Sequence

from har_ros.observations import IDLE, Activity
from har_ros.recognition.casualty import Casualty
from har_ros.recognition.events import EventDetector
from har_ros.recognition.room import RoomDetector
from har_ros.sources.subjects import Subject
from har_ros.sources.tiers import without


def of_subjects(detectors: Mapping[Subject, EventDetector], person_of: Mapping[str, int]) -> Iterator[Activity]:
    """One for each open event. A subject that has none gets one for its least idle tier."""
    wearer_of = {Subject.person(person): wearer for wearer, person in person_of.items()}
    for subject, detector in detectors.items():
        wearer, events = wearer_of.get(subject, subject.wearer), detector.events
        beliefs = without(detector.beliefs, detector.rules.is_off)
        for tier in sorted(events) or [int(beliefs[:, 0].argmin())]:
            named = dict(zip(detector.rules.labels, beliefs[tier].tolist(), strict=True))
            yield Activity(subject.kind, subject.people, wearer, named, events[tier].id if events else None)


def of_room(room: RoomDetector, labels: Sequence[str]) -> Iterator[Activity]:
    if event := room.event:
        yield Activity("action", event.people, "", {one: room.belief.get(one, 0.0) for one in labels}, event.id)


def of_casualties(casualties: Sequence[Casualty], labels: Sequence[str]) -> Iterator[Activity]:
    for one in casualties:
        for label, event in one.events.items():
            named = dict.fromkeys(labels, 0.0) | {IDLE: 1 - event.confidence, label: event.confidence}
            yield Activity("action", (one.person,) if one.person else (), "".join(one.wearers[:1]), named, event.id)
