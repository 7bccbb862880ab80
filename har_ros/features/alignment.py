"""Put people and wearables on one 10 Hz clock, without waiting for a sensor that is late or gone."""

import math
from collections import deque
from dataclasses import dataclass, field
from itertools import takewhile

import numpy as np

from har_ros.features.appearance import AppearanceFrame, box_of
from har_ros.features.sequences import SAMPLES_PER_TICK, TICK_HZ, blend, pose_of
from har_ros.observations import IMU_RATE_HZ, MAX_BATCH_S, Appearance, ImuWindow, People
from har_ros.sensors.stamps import STEP_S
from har_ros.skeleton import Array

Wearable = tuple[str, str]  # its wearer and its placement

WEARABLE_WAIT_TICKS = 5  # the camera runs at most this far ahead of a wearable
MAX_GAP_TICKS = 15  # over a longer gap nothing is interpolated
MAX_LATE_TICKS = round(MAX_BATCH_S * TICK_HZ)
MAX_BUFFERED_TICKS = 3 * MAX_LATE_TICKS
CATCH_UP_TICKS = 2  # of a wearable's backlog, for each tick. More could step over the moment at which a fall shows
SAME_CLOCK_S = 0.3  # a smaller offset cannot be told from a driver's own delay


@dataclass(frozen=True)
class Tick:
    stamp_s: float
    people: dict[int, Array] = field(default_factory=dict)  # by id
    wearables: dict[Wearable, Array] = field(default_factory=dict)  # (1, 5, 6) samples; more while it catches up
    appearances: list[AppearanceFrame] = field(default_factory=list)  # those taken since the tick before
    frame: People | None = None  # the frame that `people` are from, or the one just after
    is_break: bool = False  # all sensors stopped or the clock jumped, so no motion carries over
    late_s: dict[Wearable, float] = field(default_factory=dict)  # how much older than the tick those samples are


class Stream:
    """One sensor's ticks that are not yet used, and what is known of its clock."""

    def __init__(self) -> None:
        self.ticks: dict[int, dict[int, Array]] = {}  # on its own clock
        self.own_reach = 0  # its last whole tick, likewise
        self.offset_ticks = 0  # by which its clock is ahead of the aligner's
        self.heard_s = -math.inf
        self._leads: deque[tuple[float, float]] = deque(maxlen=200)  # when each was received, and its stamp's lead

    def hear(self, stamp_s: float, received_s: float, now_s: float) -> None:
        self.heard_s = now_s
        if self._leads and not -STEP_S < stamp_s - sum(self._leads[-1]) < STEP_S + received_s - self._leads[-1][0]:
            self._leads.clear()  # its clock has jumped
        self._leads.append((received_s, stamp_s - received_s))
        while abs(received_s - self._leads[0][0]) > MAX_BATCH_S:
            self._leads.popleft()
        while len(self.ticks) > MAX_BUFFERED_TICKS:
            del self.ticks[next(iter(self.ticks))]

    @property
    def reach(self) -> int:
        return self.own_reach - self.offset_ticks

    @property
    def lead_s(self) -> float:
        """How far its clock is ahead of ours, judged by the least delayed of its recent messages."""
        return max(lead_s for _, lead_s in self._leads)

    @property
    def batch_s(self) -> float:
        return 0.0


class WearableStream(Stream):
    """A queue. Samples that come too late for their tick are used at the next ones, so none is lost."""

    def __init__(self) -> None:
        super().__init__()
        self._pauses: deque[tuple[float, float]] = deque(maxlen=3)  # the last long ones: their end and their length

    def add(self, window: ImuWindow, now_s: float) -> None:
        if WEARABLE_WAIT_TICKS / TICK_HZ < now_s - self.heard_s <= MAX_BATCH_S + STEP_S:
            self._pauses.append((now_s, now_s - self.heard_s))
        last = round(window.stamp_s * IMU_RATE_HZ)
        for index, sample in enumerate(window.samples, last - len(window.samples) + 1):
            self.ticks.setdefault(math.ceil(index / SAMPLES_PER_TICK), {})[index] = sample
        self.own_reach = last // SAMPLES_PER_TICK
        self.hear(window.stamp_s, window.received_s, now_s)

    @property
    def batch_s(self) -> float:
        """The wait for its next batch; 0 if it sends steadily."""
        is_batching = self._pauses and self.heard_s - self._pauses[-1][0] < self._pauses[-1][1] / 2
        return max(pause_s for _, pause_s in self._pauses) if is_batching else 0.0

    def due(self, tick: int) -> list[int]:
        last = min(tick + self.offset_ticks, self.own_reach)
        return list(takewhile(lambda own: own <= last, self.ticks))

    def pop(self, tick: int) -> tuple[Array, float] | None:
        """The next samples, and how late they are. A batch is played at its own pace, and a backlog faster."""
        if not (due := self.due(tick)):
            return None
        due = due[: CATCH_UP_TICKS if len(due) > self.batch_s * TICK_HZ + 1 else 1]
        samples = np.array([_five(list(self.ticks.pop(own).values())) for own in due])
        return samples, (tick + self.offset_ticks - due[-1]) / TICK_HZ


class Aligner:
    """The clock is the camera's. Until there is a camera, it is the first wearable's."""

    def __init__(self, timeout_s: float) -> None:
        self.timeout_s = timeout_s
        self._camera = Stream()
        self._wearables: dict[Wearable, WearableStream] = {}
        self._reference: Stream | None = None
        self._last: tuple[float, dict[int, Array]] | None = None
        self._frames: dict[int, People] = {}  # by tick
        self._done: int | None = None
        self._is_broken = False
        self._ready: list[Tick] = []
        self._appearances: deque[Appearance] = deque(maxlen=20)
        self._recent: deque[People] = deque(maxlen=60)

    def add(self, evidence: People | ImuWindow | Appearance, now_s: float) -> None:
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
            self._last, self._camera.own_reach = (stamp_s - 1e-6, poses), reach - 1
        before_s, before = self._last
        before = before if self._recent and (self._recent[-1].axes == people.axes).all() else poses
        self._frames = {tick: frame for tick, frame in self._frames.items() if tick in self._camera.ticks}
        for tick in range(self._camera.reach + 1, reach + 1):
            self._frames[tick] = people
            share = min(max((tick / TICK_HZ - before_s) / max(stamp_s - before_s, 1e-6), 0), 1)
            self._camera.ticks[tick] = {id_: blend(before.get(id_, pose), pose, share) for id_, pose in poses.items()}
        self._last, self._camera.own_reach = (stamp_s, poses), reach
        self._recent.append(people)
        self._camera.hear(stamp_s, people.received_s, now_s)

    def _add_window(self, window: ImuWindow, now_s: float) -> None:
        stream = self._wearables.setdefault((window.wearer, window.placement), WearableStream())
        reference = self._reference = self._reference or stream
        has_jumped_back = window.stamp_s * TICK_HZ < stream.own_reach - MAX_GAP_TICKS and stream.heard_s > -math.inf
        if has_jumped_back:
            stream.ticks.clear()
        stream.add(window, now_s)
        if reference is not stream and self._is_live(reference, now_s):
            offset_s = stream.lead_s - reference.lead_s
            offset_ticks = offset_s * TICK_HZ if abs(offset_s) > SAME_CLOCK_S else 0
            if abs(offset_ticks - stream.offset_ticks) > 0.75:
                stream.offset_ticks = round(offset_ticks)
        is_far_behind = self._done is not None and stream.reach < self._done - 2 * MAX_LATE_TICKS
        others = (one for one in self._streams() if one is not stream and self._is_live(one, now_s))
        if (has_jumped_back and not self._is_live(self._camera, now_s)) or (is_far_behind and not any(others)):
            self._restart()
            stream.add(window, now_s)

    def take(self, now_s: float) -> list[Tick]:
        """The ticks that are ready."""
        live = [stream for stream in self._streams() if self._is_live(stream, now_s)]
        heard = [stream for stream in self._streams() if stream.heard_s > -math.inf]
        leader = self._camera.reach if self._camera in live else max((one.reach for one in live or heard), default=0)
        awaited = (one for one in live if one is not self._camera and not one.batch_s)
        end = min([leader, *(max(stream.reach, leader - WEARABLE_WAIT_TICKS) for stream in awaited)])
        for tick in sorted({own - stream.offset_ticks for stream in self._streams() for own in stream.ticks}):
            if tick <= end:
                self._take(tick)
        if not live:
            while self._done is not None and any(one.due(self._done + 1) for one in self._wearables.values()):
                self._take(self._done + 1)
            self._break()
        ticks, self._ready = self._ready, []
        return ticks

    def _take(self, tick: int) -> None:
        people = self._camera.ticks.pop(tick, {})
        if self._done is not None and tick <= self._done:
            return
        if self._done is not None and tick - self._done > MAX_GAP_TICKS:
            self._break()
        popped = {wearable: found for wearable, stream in self._wearables.items() if (found := stream.pop(tick))}
        samples = {wearable: samples for wearable, (samples, _) in popped.items()}
        late_s = {wearable: late_s for wearable, (_, late_s) in popped.items()}
        appearances, frame = self._appearances_until(tick / TICK_HZ), self._frames.pop(tick, None)
        self._ready.append(Tick(tick / TICK_HZ, people, samples, appearances, frame, late_s=late_s))
        self._done, self._is_broken = tick, False

    def live_sensors(self, now_s: float) -> tuple[bool, list[Wearable]]:
        """Whether the camera is sending, and which wearables are."""
        wearables = [wearable for wearable, stream in self._wearables.items() if self._is_live(stream, now_s)]
        return self._is_live(self._camera, now_s), wearables

    def clock_offsets_s(self) -> dict[Wearable, float]:
        return {wearable: stream.offset_ticks / TICK_HZ for wearable, stream in self._wearables.items()}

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

    def _streams(self) -> list[Stream]:
        return [self._camera, *self._wearables.values()]

    def _is_live(self, stream: Stream, now_s: float) -> bool:
        return abs(now_s - stream.heard_s) <= self.timeout_s + stream.batch_s

    def _break(self) -> None:
        if self._done is not None and not self._is_broken:
            self._ready.append(Tick(self._done / TICK_HZ, is_break=True))
        self._is_broken = True

    def _restart(self) -> None:
        self._break()
        self._done = None
        self._appearances.clear()
        for stream in self._streams():
            stream.ticks.clear()
            stream.own_reach = 0


def _five(samples: list[Array]) -> Array:
    """A tick's samples, with the last repeated where some are missing."""
    return np.array((samples + samples[-1:] * SAMPLES_PER_TICK)[:SAMPLES_PER_TICK], np.float32)
