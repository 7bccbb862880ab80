"""Put people and wearables on one 10 Hz clock, without ever waiting for a sensor that is gone."""

import math
from collections import deque
from dataclasses import dataclass, field

import numpy as np

from har_ros.features.appearance import AppearanceFrame, box_of
from har_ros.features.sequences import SAMPLES_PER_TICK, TICK_HZ, blend, pose_of
from har_ros.observations import IMU_RATE_HZ, Appearance, Evidence, ImuWindow, People
from har_ros.skeleton import Array

Wearable = tuple[str, str]  # its wearer and its placement

WEARABLE_WAIT_TICKS = 5  # the camera runs at most this far ahead of a wearable
MAX_GAP_TICKS = 15  # over a longer gap nothing is interpolated
MAX_BUFFERED_TICKS = 100
CLOCK_MEMORY_S = 3.0
SAME_CLOCK_S = 0.3  # a smaller offset cannot be told from a driver's own delay


@dataclass(frozen=True)
class Tick:
    stamp_s: float
    people: dict[int, Array] = field(default_factory=dict)  # by id
    wearables: dict[Wearable, Array] = field(default_factory=dict)  # (5, 6) samples
    appearances: list[AppearanceFrame] = field(default_factory=list)  # those taken since the tick before
    frame: People | None = None  # the frame that `people` are from, or the one just after
    is_break: bool = False  # all sensors stopped or the clock jumped, so nothing carries over


class Stream:
    """One sensor's ticks that are not yet used, and what is known of its clock."""

    def __init__(self) -> None:
        self.ticks: dict[int, dict[int, Array]] = {}
        self.reach = 0  # its last whole tick
        self.heard_s = -math.inf
        self.offset_s = 0.0
        self._leads: deque[tuple[float, float]] = deque(maxlen=200)

    def hear(self, stamp_s: float, received_s: float, now_s: float) -> None:
        self.heard_s = now_s
        if self._leads and abs(stamp_s - received_s - self._leads[-1][1]) > 1:
            self._leads.clear()
        self._leads.append((received_s, stamp_s - received_s))
        while abs(received_s - self._leads[0][0]) > CLOCK_MEMORY_S:
            self._leads.popleft()
        while len(self.ticks) > MAX_BUFFERED_TICKS:
            del self.ticks[next(iter(self.ticks))]

    @property
    def lead_s(self) -> float:
        """How far its clock is ahead of ours, judged by the least delayed of its recent messages."""
        return max(lead_s for _, lead_s in self._leads)


class Aligner:
    """The clock is the camera's. Until there is a camera, it is the first wearable's."""

    def __init__(self, timeout_s: float) -> None:
        self.timeout_s = timeout_s
        self._camera = Stream()
        self._wearables: dict[Wearable, Stream] = {}
        self._reference: Stream | None = None
        self._last: tuple[float, dict[int, Array]] | None = None
        self._frames: dict[int, People] = {}  # by tick
        self._done: int | None = None
        self._ready: list[Tick] = []
        self._appearances: deque[Appearance] = deque(maxlen=20)
        self._recent: deque[People] = deque(maxlen=60)

    def add(self, evidence: Evidence, now_s: float) -> None:
        if isinstance(evidence, People):
            self._add_people(evidence, now_s)
        elif isinstance(evidence, ImuWindow):
            self._add_window(evidence, now_s)
        else:
            self._appearances.append(evidence)  # never waited for: one that comes late is used a tick late

    def _add_people(self, people: People, now_s: float) -> None:
        stamp_s, poses = people.stamp_s, {person.id: pose_of(person, people) for person in people.people}
        reach = math.floor(stamp_s * TICK_HZ + 1e-3)
        if self._reference is not self._camera or (self._last and stamp_s < self._last[0]):
            if self._done is not None and abs(reach - self._done) > MAX_GAP_TICKS:
                self._restart()
            self._reference, self._last = self._camera, None
        if self._last is None or reach - self._camera.reach > MAX_GAP_TICKS:
            self._last, self._camera.reach = (stamp_s - 1e-6, poses), reach - 1
        before_s, before = self._last
        before = before if self._recent and (self._recent[-1].axes == people.axes).all() else poses
        self._frames = {tick: frame for tick, frame in self._frames.items() if tick in self._camera.ticks}
        for tick in range(self._camera.reach + 1, reach + 1):
            self._frames[tick] = people
            share = min(max((tick / TICK_HZ - before_s) / max(stamp_s - before_s, 1e-6), 0), 1)
            self._camera.ticks[tick] = {id_: blend(before.get(id_, pose), pose, share) for id_, pose in poses.items()}
        self._last, self._camera.reach = (stamp_s, poses), reach
        self._recent.append(people)
        self._camera.hear(stamp_s, people.received_s, now_s)

    def _add_window(self, window: ImuWindow, now_s: float) -> None:
        stream = self._wearables.setdefault((window.wearer, window.placement), Stream())
        reference = self._reference = self._reference or stream
        stream.hear(window.stamp_s, window.received_s, now_s)
        if reference is not stream and self._is_live(reference, now_s):
            offset_s = stream.lead_s - reference.lead_s
            offset_s = offset_s if abs(offset_s) > SAME_CLOCK_S else 0.0
            if abs(offset_s - stream.offset_s) > 0.05:
                stream.offset_s = offset_s
        last = round((window.stamp_s - stream.offset_s) * IMU_RATE_HZ)
        reach = last // SAMPLES_PER_TICK
        if reach < stream.reach - MAX_GAP_TICKS:
            stream.ticks.clear()
            if not self._is_live(self._camera, now_s):
                self._restart()
        for index, sample in enumerate(window.samples, last - len(window.samples) + 1):
            stream.ticks.setdefault(math.ceil(index / SAMPLES_PER_TICK), {})[index] = sample
        stream.reach = reach

    def take(self, now_s: float) -> list[Tick]:
        """The ticks that are ready."""
        wearables = [stream for stream in self._wearables.values() if self._is_live(stream, now_s)]
        if self._is_live(self._camera, now_s):
            leader = self._camera.reach
        else:
            leader = max(stream.reach for stream in wearables or [self._camera, *self._wearables.values()])
        end = min([leader, *(max(stream.reach, leader - WEARABLE_WAIT_TICKS) for stream in wearables)])

        streams = [self._camera, *self._wearables.values()]
        for tick in sorted({tick for stream in streams for tick in stream.ticks if tick <= end}):
            people = self._camera.ticks.pop(tick, {})
            samples = {wearable: stream.ticks.pop(tick, None) for wearable, stream in self._wearables.items()}
            if self._done is not None and tick <= self._done:
                continue
            if self._done is not None and tick - self._done > MAX_GAP_TICKS:
                self._break()
            whole = {wearable: _five(list(found.values())) for wearable, found in samples.items() if found}
            appearances, frame = self._appearances_until(tick / TICK_HZ), self._frames.pop(tick, None)
            self._ready.append(Tick(tick / TICK_HZ, people, whole, appearances, frame))
            self._done = tick
        if not wearables and not self._is_live(self._camera, now_s):
            self._break()
        ticks, self._ready = self._ready, []
        return ticks

    def live_sensors(self, now_s: float) -> tuple[bool, list[Wearable]]:
        """Whether the camera is sending, and which wearables are."""
        wearables = [wearable for wearable, stream in self._wearables.items() if self._is_live(stream, now_s)]
        return self._is_live(self._camera, now_s), wearables

    def clock_offsets_s(self) -> dict[Wearable, float]:
        return {wearable: stream.offset_s for wearable, stream in self._wearables.items()}

    def _appearances_until(self, stamp_s: float) -> list[AppearanceFrame]:
        appearances = []
        while self._appearances and self._appearances[0].stamp_s <= stamp_s + 1e-3:
            appearance = self._appearances.popleft()
            for people in self._recent:
                if people.lens and abs(people.stamp_s - appearance.stamp_s) < 1e-4:
                    appearances.append(
                        AppearanceFrame(appearance, {person.id: box_of(person, people) for person in people.people})
                    )
        return appearances

    def _is_live(self, stream: Stream, now_s: float) -> bool:
        return abs(now_s - stream.heard_s) <= self.timeout_s

    def _break(self) -> None:
        if self._done is not None:
            self._ready.append(Tick(self._done / TICK_HZ, is_break=True))
        self._done = None

    def _restart(self) -> None:
        self._break()
        self._appearances.clear()
        for stream in (self._camera, *self._wearables.values()):
            stream.ticks.clear()
            stream.reach = 0


def _five(samples: list[Array]) -> Array:
    """A tick's samples, with the last repeated where some are missing."""
    return np.array((samples + samples[-1:] * SAMPLES_PER_TICK)[:SAMPLES_PER_TICK], np.float32)
