"""A room's switches: doors, cupboards, beds and motion sensors. They speak of the room, and keep no pace of ticks."""

import math
import re
import time
from collections import deque
from collections.abc import Collection, Sequence

import numpy as np

from har_ros.observations import Evidence, Switching
from har_ros.skeleton import Array
from har_ros.sources.clock import Clock, Feed
from har_ros.sources.source import Source
from har_ros.sources.subjects import Subject

ROOM = "room"
MAX_SWITCHES = 500
DAY_S, EARLIEST_DATE_S = 86400, 1e8  # an earlier stamp counts from the start of a recording, and tells no time of day
PULSE_GAP_S = 0.9  # a switch that only ever says "on" has switched again after this long
# The room is classified at each switching, and this long after it unless another comes first.
DELAYS_S = (0, 20, 60, 180, 600, 1800, 3600, 7200, 14400, 28800, 57600)
RECENT = 3


class SwitchFeed(Feed):
    """What is known of each switch, by its name."""

    def __init__(self) -> None:
        self.on_s: dict[str, float] = {}  # when it was last switched on
        self.off_s: dict[str, float] = {}
        self.recent: deque[tuple[str, float]] = deque(maxlen=RECENT)  # the last to switch, and when
        self._heard_s: dict[str, float] = {}

    def add(self, evidence: Evidence, now_s: float, clock: Clock) -> None:
        """Switchings come by `take`, since the room must be classified before each and after it."""

    def is_news(self, one: Switching) -> bool:
        """Many drivers repeat their state. A first "off" is no switching either."""
        if one.name not in self._heard_s:
            return one.is_on
        if one.name not in self.off_s:
            return not one.is_on or abs(one.stamp_s - self._heard_s[one.name]) > PULSE_GAP_S
        return one.is_on != (self.on_s.get(one.name, -math.inf) > self.off_s[one.name])

    def take(self, one: Switching) -> None:
        if self.is_news(one):
            (self.on_s if one.is_on else self.off_s)[one.name] = one.stamp_s + 1e-6 * one.is_on
            self.recent.append((one.name, one.stamp_s))
        elif not one.is_on:
            self.off_s.setdefault(one.name, -math.inf)
        self._heard_s[one.name] = one.stamp_s

    def features(self, names: Sequence[str], now_s: float) -> Array:
        """The time of day, how long ago each of `names` went on and off, and which switched last."""
        clock = time.localtime(now_s if EARLIEST_DATE_S < now_s < 1e11 else 0)
        hours = (clock.tm_hour + clock.tm_min / 60) * (now_s > EARLIEST_DATE_S)
        ons, offs = (
            np.array([now_s - own.get(name, -math.inf) for name in names]).clip(0, DAY_S)
            for own in (self.on_s, self.off_s)
        )
        recent = [*reversed(self.recent), *[("", -math.inf)] * (RECENT - len(self.recent))]
        order = [min(now_s - stamp_s, DAY_S) for _, stamp_s in recent] + [
            name == one for name, _ in recent[:2] for one in names
        ]
        return np.concatenate([[hours, (hours + 12) % 24], ons, offs, ons < offs, order], dtype=np.float32)


def name_among(given: str, names: Collection[str]) -> str | None:
    """`Fridge door` in a CSV is the topic /home/fridge_door, if only one topic ends so."""
    if given in names:
        return given
    own = _parts(given)
    alike = [
        name for name in names if (count := min(len(own), len(_parts(name)))) and _parts(name)[-count:] == own[-count:]
    ]
    return alike[0] if len(alike) == 1 else None


def _parts(name: str) -> list[str]:
    return [re.sub(r"[\W_]", "", part) for part in name.lower().split("/") if part]


class RoomSource(Source[SwitchFeed]):
    feed, modality = SwitchFeed, "switches"

    def window(self, feed: SwitchFeed, subject: Subject, wearers: Collection[str], ticks: int) -> Array | None:
        """None, since `recognition.room` asks its expert, off the clock."""
        return None


SOURCES: list[RoomSource] = [RoomSource(ROOM, ("room",), ROOM)]
