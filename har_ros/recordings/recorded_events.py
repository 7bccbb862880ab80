"""Read back the events that a robot published."""

from dataclasses import replace
from typing import Any

from har_ros.errors import HarError
from har_ros.observations import Event, track_open
from har_ros.recordings.bag import Bag
from har_ros.recordings.clock import Clock
from har_ros.recordings.topics import EVENT_TYPE
from har_ros.sensors.stamps import seconds


def event_from(message: Any) -> Event:
    """An ActivityEvent message, from rclpy or from a bag."""
    times = (message.start, message.end, message.first_seen, message.header.stamp)
    start_s, end_s, first_seen_s, stamp_s = map(seconds, times)
    who = tuple(map(int, message.people)), message.actor or None, tuple(message.wearers), tuple(message.sensors)
    what = message.id, message.phase, message.kind, message.label, message.confidence
    return Event(*what, start_s, end_s, first_seen_s, stamp_s, *who)


def recorded_events(bag: Bag, with_open: bool = False) -> list[Event]:
    """Those that ended or were withdrawn, in seconds from the bag's first message.

    With `with_open`, also those that were still open as the bag ended, lasting until then.
    """
    topics = [topic for topic, kind in bag.types.items() if kind == EVENT_TYPE]
    if len(topics) != 1:
        raise HarError(f"{bag.path} must hold one topic of {EVENT_TYPE}, but has {', '.join(topics) or 'none'}")
    messages = [(logged_s, event_from(message)) for _, logged_s, message in bag.messages(topics)]
    if not messages:
        raise HarError(f"no {EVENT_TYPE} in {bag.path} can be decoded")
    clock = Clock(bag.start_s)
    logged_s, promptest = min(messages, key=lambda one: one[0] - one[1].stamp_s)
    clock.set(promptest.stamp_s, logged_s)
    still_open: dict[int, Event] = {}
    track_open(still_open, events := [clock.relative(event) for _, event in messages])
    lasting = [replace(one, end_s=max(bag.duration_s, one.end_s)) for one in still_open.values() if with_open]
    return [event for event in events if event.phase != "started"] + lasting
