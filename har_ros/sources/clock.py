"""Put every feed of evidence on one 10 Hz clock, without waiting for a sensor that is late or gone."""

import math
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from har_ros.features.sequences import TICK_HZ
from har_ros.observations import MAX_BATCH_S, Evidence
from har_ros.sensors.stamps import STEP_S

KEPT_TICKS = 64  # of history
WAIT_TICKS = 5  # the leading sensor runs at most this far ahead of one that sends steadily
MAX_GAP_TICKS = 15  # over a longer gap nothing is interpolated
MAX_LATE_TICKS = round(MAX_BATCH_S * TICK_HZ)
MAX_BUFFERED_TICKS = 3 * MAX_LATE_TICKS


@dataclass(frozen=True)
class Tick:
    stamp_s: float
    is_break: bool = False  # all sensors stopped or the clock jumped, so no motion carries over


class Stream:
    """One sensor's ticks that are not yet used, and what is known of its clock."""

    def __init__(self, leads: bool = False) -> None:
        self.leads = leads  # while it sends, the others follow its clock
        self.ticks: dict[int, Any] = {}  # on its own clock
        self.own_reach = 0  # its last whole tick, likewise
        self.offset_ticks = 0  # by which its clock is ahead of the shared one
        self.heard_s = -math.inf
        self._offsets: deque[tuple[float, float]] = deque(maxlen=200)  # when each was received, and its stamp's lead

    def hear(self, stamp_s: float, received_s: float, now_s: float) -> None:
        self.heard_s = now_s
        if (
            self._offsets
            and not -STEP_S < stamp_s - sum(self._offsets[-1]) < STEP_S + received_s - self._offsets[-1][0]
        ):
            self._offsets.clear()  # its clock has jumped
        self._offsets.append((received_s, stamp_s - received_s))
        while abs(received_s - self._offsets[0][0]) > MAX_BATCH_S:
            self._offsets.popleft()
        while len(self.ticks) > MAX_BUFFERED_TICKS:
            del self.ticks[next(iter(self.ticks))]

    @property
    def reach(self) -> int:
        return self.own_reach - self.offset_ticks

    @property
    def lead_s(self) -> float:
        """How far its clock is ahead of ours, judged by the least delayed of its recent messages."""
        return max(lead_s for _, lead_s in self._offsets)

    @property
    def batch_s(self) -> float:
        """The wait for its next batch; 0 if it sends steadily."""
        return 0.0

    def has_backlog(self, tick: int) -> bool:
        """Whether it holds late readings that it would use at `tick`."""
        return False


class Feed(ABC):
    """One kind of evidence on its way to the clock, and its recent history."""

    @abstractmethod
    def add(self, evidence: Evidence, now_s: float, clock: "Clock") -> None:
        """Every feed is offered all evidence, and takes what it needs."""

    def advance(self, tick: int) -> None:  # noqa: B027
        """Move what is due at `tick` into the history, if it keeps one."""

    def interrupt(self) -> None:  # noqa: B027
        """Drop the history, at a break."""

    def streams(self) -> list[Stream]:
        """Those that drive the clock. A feed without any is never waited for."""
        return []


class Clock:
    """It follows the leading sensor. Until that sends, it follows the first one that did."""

    def __init__(self, feeds: Sequence[Feed], timeout_s: float) -> None:
        self._feeds, self.timeout_s = feeds, timeout_s
        self.reference: Stream | None = None  # whose stamps the ticks have
        self.done: int | None = None  # the last tick
        self.stamp_s = 0.0
        self._is_running = self._has_jumped = False

    def add(self, evidence: Evidence, now_s: float) -> None:
        for feed in self._feeds:
            feed.add(evidence, now_s, self)

    def ticks(self, now_s: float) -> Iterator[Tick]:
        """Those that are ready. The feeds' histories reach up to each one as it is yielded."""
        if self._has_jumped:
            self._has_jumped = False
            yield from self._break()
        streams, live = self._streams(), self.live_streams(now_s)
        leading = [one for one in live if one.leads] or live or [one for one in streams if one.heard_s > -math.inf]
        leader = max((one.reach for one in leading), default=0)
        end = min([leader, *(max(one.reach, leader - WAIT_TICKS) for one in live if not one.batch_s)])
        for tick in sorted({own - stream.offset_ticks for stream in streams for own in stream.ticks}):
            if tick <= end and (self.done is None or tick > self.done):
                yield from self._advance(tick)
        if not live:
            while self.done is not None and any(one.has_backlog(self.done + 1) for one in streams):
                yield from self._advance(self.done + 1)
            yield from self._break()

    def live_streams(self, now_s: float) -> list[Stream]:
        return [one for one in self._streams() if abs(now_s - one.heard_s) <= self.timeout_s + one.batch_s]

    def restart(self) -> None:
        """For a feed that finds that time has jumped."""
        self.done, self._has_jumped = None, True
        for stream in self._streams():
            stream.ticks.clear()
            stream.own_reach = 0

    def _streams(self) -> list[Stream]:
        return [stream for feed in self._feeds for stream in feed.streams()]

    def _advance(self, tick: int) -> Iterator[Tick]:
        if self.done is not None and tick - self.done > MAX_GAP_TICKS:
            yield from self._break()
        for feed in self._feeds:
            feed.advance(tick)
        self.done, self.stamp_s, self._is_running = tick, tick / TICK_HZ, True
        yield Tick(self.stamp_s)

    def _break(self) -> Iterator[Tick]:
        if self._is_running:
            self._is_running = False
            for feed in self._feeds:
                feed.interrupt()
            yield Tick(self.stamp_s, is_break=True)
