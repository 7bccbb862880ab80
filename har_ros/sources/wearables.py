"""Wearable IMUs, which speak of their wearer. Each placement is a source, and a sequence is (T, 5, 6) samples."""

import math
from collections import deque
from collections.abc import Collection, Sequence
from itertools import takewhile
from typing import Any

import numpy as np

from har_ros.features import falls, imu
from har_ros.features.inputs import bicubic
from har_ros.features.sequences import SAMPLES_PER_TICK, TICK_HZ, last_ticks
from har_ros.labels import is_named
from har_ros.observations import IMU_RATE_HZ, MAX_BATCH_S, UNKNOWN, Evidence, ImuWindow
from har_ros.sensors.stamps import STEP_S
from har_ros.settings import PLACEMENTS
from har_ros.skeleton import Array, length
from har_ros.sources.clock import KEPT_TICKS, MAX_GAP_TICKS, MAX_LATE_TICKS, WAIT_TICKS, Clock, Feed, Stream
from har_ros.sources.pool import ClassProbabilities, redistributed
from har_ros.sources.source import SequenceSource, Source
from har_ros.sources.subjects import Subject

Wearable = tuple[str, str]  # its wearer and its placement
CATCH_UP_TICKS = 2  # of a backlog, for each tick. More could step over the moment at which a fall shows
SAME_CLOCK_S = 0.3  # a smaller offset cannot be told from a driver's own delay
GRACE_TICKS = 3  # a lost packet does not end its wearer's events
REST_M_S2 = 1.0
GROUP = 3  # samples, for `fuad2018`


def part_of(placement: str) -> str:
    """The same for both sides: `wrist`, say."""
    return placement.rpartition("_")[2]


def is_at_rest(samples: Array) -> bool:
    """By the accelerometer alone, since a gyroscope's noise or bias is no motion."""
    return bool(length(np.ptp(samples[..., :3].mean(axis=1), axis=0)) < REST_M_S2)


class WearableStream(Stream):
    """A queue. Samples that come too late for their tick are used at the next ones, so none is lost."""

    def __init__(self) -> None:
        super().__init__()
        self._pauses: deque[tuple[float, float]] = deque(maxlen=3)  # the last long ones: their end and their length

    def add(self, window: ImuWindow, now_s: float) -> None:
        if WAIT_TICKS / TICK_HZ < now_s - self.heard_s <= MAX_BATCH_S + STEP_S:
            self._pauses.append((now_s, now_s - self.heard_s))
        last = round(window.stamp_s * IMU_RATE_HZ)
        for index, sample in enumerate(window.samples, last - len(window.samples) + 1):
            self.ticks.setdefault(math.ceil(index / SAMPLES_PER_TICK), {})[index] = sample
        self.own_reach = last // SAMPLES_PER_TICK
        self.hear(window.stamp_s, window.received_s, now_s)

    @property
    def batch_s(self) -> float:
        is_batching = self._pauses and self.heard_s - self._pauses[-1][0] < self._pauses[-1][1] / 2
        return max(pause_s for _, pause_s in self._pauses) if is_batching else 0.0

    def follow(self, reference: Stream) -> None:
        """Compare the two clocks."""
        offset_s = self.lead_s - reference.lead_s
        offset_ticks = offset_s * TICK_HZ if abs(offset_s) > SAME_CLOCK_S else 0
        if abs(offset_ticks - self.offset_ticks) > 0.75:
            self.offset_ticks = round(offset_ticks)

    def has_backlog(self, tick: int) -> bool:
        return bool(self._due(tick))

    def _due(self, tick: int) -> list[int]:
        last = min(tick + self.offset_ticks, self.own_reach)
        return list(takewhile(lambda own: own <= last, self.ticks))

    def pop(self, tick: int) -> tuple[Array, float] | None:
        """The next samples, and how late they are. A batch is played at its own pace, and a backlog faster."""
        if not (due := self._due(tick)):
            return None
        due = due[: CATCH_UP_TICKS if len(due) > self.batch_s * TICK_HZ + 1 else 1]
        samples = np.array([_five(list(self.ticks.pop(own).values())) for own in due])
        return samples, (tick + self.offset_ticks - due[-1]) / TICK_HZ


class WearableFeed(Feed, dict[Wearable, Array]):
    """The last (T, 5, 6) samples of each wearable that is sending."""

    def __init__(self) -> None:
        self.late_s: dict[Wearable, float] = {}  # how old they are, for those that have new samples at this tick
        self.by_wearable: dict[Wearable, WearableStream] = {}
        self._kept: dict[Wearable, tuple[int, Array]] = {}  # also of the silent ones, with their last tick

    def streams(self) -> list[Stream]:
        return [*self.by_wearable.values()]

    def add(self, evidence: Evidence, now_s: float, clock: Clock) -> None:
        if not isinstance(evidence, ImuWindow):
            return
        stream = self.by_wearable.setdefault((evidence.wearer, evidence.placement), WearableStream())
        reference = clock.reference = clock.reference or stream
        has_jumped_back = evidence.stamp_s * TICK_HZ < stream.own_reach - MAX_GAP_TICKS and stream.heard_s > -math.inf
        if has_jumped_back:
            stream.ticks.clear()
        stream.add(evidence, now_s)
        others = [one for one in clock.live_streams(now_s) if one is not stream]
        if reference in others:
            stream.follow(reference)
        is_far_behind = clock.done is not None and stream.reach < clock.done - 2 * MAX_LATE_TICKS
        if (has_jumped_back and not any(one.leads for one in others)) or (is_far_behind and not others):
            clock.restart()
            stream.add(evidence, now_s)

    def advance(self, tick: int) -> None:
        """A silent wearable's history is kept, since its next samples may finish a fall."""
        kept = {key: one for key, one in self._kept.items() if 0 <= tick - one[0] <= MAX_LATE_TICKS}
        self.interrupt()
        for key, stream in self.by_wearable.items():
            if popped := stream.pop(tick):
                samples, self.late_s[key] = popped
                kept[key] = tick, np.concatenate([kept[key][1], samples])[-KEPT_TICKS:] if key in kept else samples
        self.update({key: samples for key, (last, samples) in kept.items() if tick - last <= GRACE_TICKS})
        self._kept = kept

    def interrupt(self) -> None:
        self.clear()
        self.late_s = {}

    @property
    def wearers(self) -> list[str]:
        return sorted({wearer for wearer, _ in self})

    def worn_by(self, wearers: Collection[str]) -> dict[str, Array]:
        """Their wearables' histories, by placement."""
        return {placement: samples for (wearer, placement), samples in self.items() if wearer in wearers}

    def is_at_rest(self, wearer: str) -> bool:
        return all(map(is_at_rest, self.worn_by([wearer]).values()))


class WearableSource(SequenceSource[WearableFeed]):
    feed, modality, weight, look_back_ticks = WearableFeed, "wearables", 0.9, imu.LOOK_BACK_TICKS
    keeps_pace = False

    def is_silent(self, feed: WearableFeed) -> bool:
        return not feed

    def window(self, feed: WearableFeed, subject: Subject, wearers: Collection[str], ticks: int) -> Array | None:
        return next((last_ticks(feed[one, self.name], ticks) for one in wearers if (one, self.name) in feed), None)

    def pooled(self, belief: Array, labels: Sequence[str], said: ClassProbabilities, weight: float) -> Array:
        """`belief` times the wearable's likelihood ratios.

        A label that the expert never saw gets a ratio of 1, and the others are scaled to keep their joint
        share, so it is neither vetoed nor favoured. No label gets less than "nothing that I know" does: a
        still wrist says nothing about what the other hand is doing.
        """
        nothing = ~is_named(said.labels)
        floor = said.values[nothing].sum() / said.prior[nothing].sum() if nothing.any() else 0
        ratios = np.where(nothing, floor, np.maximum(said.values / (said.prior + 1e-9), floor)) ** weight + 1e-9
        return redistributed(belief, labels, said.labels, ratios, UNKNOWN)

    def is_complete(self, window: Array) -> bool:
        """Without a gyroscope, its readings are zero."""
        return bool(window[..., 3:].any())

    def new_ticks(self, earlier: Array, window: Array) -> int:
        """Its samples come late, or in batches."""
        counts = range(CATCH_UP_TICKS + 1)
        return next((n for n in counts if np.array_equal(earlier[n:], window[: len(window) - n])), len(window))

    def tick_features(self, windows: Array) -> Array:
        """A wearable on the left is mirrored, so that one network serves both sides."""
        return imu.invariant_features(imu.mirrored_samples(windows) if self.name.startswith("left") else windows)

    def raw_inputs(self, windows: Array) -> Array:
        return imu.detailed_samples(windows)

    def resampled(self, sequence: Array, ticks: int) -> Array:
        count = ticks * SAMPLES_PER_TICK // GROUP
        groups = bicubic(imu.scaled_samples(sequence).reshape(-1, 6), count * GROUP).reshape(count, GROUP, 6)
        return np.concatenate([groups.mean(axis=1), groups.std(axis=1)]).ravel()

    def may_be_fall(self, windows: Array) -> Array:
        return falls.has_jolted(windows)

    def fall_features(self, windows: Array) -> Array:
        return falls.impact_features(windows)


SOURCES: list[Source[Any]] = [WearableSource(placement, ("person", "wearer"), placement) for placement in PLACEMENTS]


def _five(samples: list[Array]) -> Array:
    """A tick's samples, with the last repeated where some are missing."""
    return np.array((samples + samples[-1:] * SAMPLES_PER_TICK)[:SAMPLES_PER_TICK], np.float32)
