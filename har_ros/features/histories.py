"""The last few seconds of everyone and every wearable, and who is near whom."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from har_ros.features.alignment import Tick, Wearable
from har_ros.features.appearance import WINDOW_S, AppearanceFrame
from har_ros.features.geometry import GROUND, are_on_one_floor, facing, neck, same_distance
from har_ros.features.sequences import HIDDEN, JOINTS, TICK_HZ, last_ticks, median3, relevelled
from har_ros.observations import MAX_BATCH_S, People
from har_ros.skeleton import Array, length

Pair = tuple[int, int]  # ids, the lower first
KEPT_TICKS = 64
MAX_PARTNERS = 2  # in a crowd, only each person's nearest are watched, so that cost grows with people, not pairs
WEARABLE_GRACE_S = 0.35  # a lost packet does not end its events
TOGETHER_TICKS = 4
FACING_GAIN = 0.25
JITTER_M, REST_M_S2 = 0.12, 1.0


@dataclass
class Histories:
    people: dict[int, Array] = field(default_factory=dict)  # (T, 15, 3)
    wearables: dict[Wearable, Array] = field(default_factory=dict)  # (T, 5, 6)
    appearances: list[AppearanceFrame] = field(default_factory=list)
    stamp_s: float = 0.0
    frame: People | None = None  # the latest
    facings: dict[int, Array] = field(default_factory=dict)  # (3,), smoothed
    late_s: dict[Wearable, float] = field(default_factory=dict)  # of those that have new samples at this tick
    _worn: dict[Wearable, tuple[float, Array]] = field(default_factory=dict)  # also the silent, with their last tick

    def add(self, tick: Tick) -> None:
        self._add_wearables(tick)
        if tick.frame and self.frame:
            self.people = {key: relevelled(one, self.frame.axes, tick.frame.axes) for key, one in self.people.items()}
        self.people, self.frame = _extended(self.people, tick.people), tick.frame
        self.facings = (
            {
                one.id: (1 - FACING_GAIN) * self.facings.get(one.id, 0)
                + FACING_GAIN * facing(tick.frame.upright(one.joints))
                for one in tick.frame.people
            }
            if tick.frame
            else {}
        )
        appearances = [] if tick.is_break else self.appearances + tick.appearances
        self.appearances = [
            frame for frame in appearances if 0 <= tick.stamp_s - frame.appearance.stamp_s + 1e-3 < WINDOW_S
        ]
        self.stamp_s = tick.stamp_s

    def _add_wearables(self, tick: Tick) -> None:
        """A wearable's history waits for it, since what comes after a silence may be the end of a fall."""
        worn = {key: one for key, one in self._worn.items() if 0 <= tick.stamp_s - one[0] <= MAX_BATCH_S}
        for key, samples in tick.wearables.items():
            before = worn[key][1] if key in worn else samples[:0]
            worn[key] = (tick.stamp_s, np.concatenate([before, samples])[-KEPT_TICKS:])
        grace_s = -1 if tick.is_break else WEARABLE_GRACE_S
        self.wearables = {key: samples for key, (last_s, samples) in worn.items() if tick.stamp_s - last_s <= grace_s}
        self._worn, self.late_s = worn, tick.late_s

    def worn_by(self, wearers: Collection[str]) -> dict[str, Array]:
        """Their wearables' histories, by placement."""
        return {placement: samples for (wearer, placement), samples in self.wearables.items() if wearer in wearers}

    def window(self, people: tuple[int, ...], count: int) -> Array:
        """(count, people, 15, 3), going back no further than all of them were in view."""
        shared = min(len(self.people[person]) for person in people)
        return last_ticks(np.stack([self.people[person][-shared:] for person in people], axis=1), count)

    def shows(self, people: tuple[int, ...], joints: list[int]) -> bool:
        """Whether any of those joints of any of them was seen in the last second."""
        return any(not np.isnan(self.people[person][-TICK_HZ:, joints]).all() for person in people)

    def has_moved(self, people: tuple[int, ...]) -> bool:
        """Whether any joint of any of them went further than a pose estimator's jitter would take it."""
        [steady] = median3(self.window(people, KEPT_TICKS)[JOINTS][None])
        return bool((length(np.fmax.reduce(steady) - np.fmin.reduce(steady)) > JITTER_M).any())

    def is_at_rest(self, wearer: str) -> bool:
        """By the accelerometers alone, since a gyroscope's noise or bias is no motion."""
        worn = (samples for (name, _), samples in self.wearables.items() if name == wearer)
        return all(length(np.ptp(samples[..., :3].mean(axis=1), axis=0)) < REST_M_S2 for samples in worn)

    def near_pairs(self, distance_m: float, busy: set[Pair]) -> list[Pair]:
        """Those within `distance_m`, and those in `busy` for as long as both are there."""
        ids = sorted(self.people)
        pairs = {pair for pair in busy if set(pair) <= set(ids)}
        if len(ids) > 1:
            poses = np.array([self.people[person][-1] for person in ids])
            first, second = (neck(joints) for joints in same_distance(poses[:, None], poses[None]))
            apart_m = length((first - second) * GROUND) + np.diag([np.inf] * len(ids))
            for own, distances_m in enumerate(apart_m):
                near = (other for other in np.argsort(distances_m)[:MAX_PARTNERS] if distances_m[other] < distance_m)
                beside = (other for other in near if are_on_one_floor(poses[[own, other]][JOINTS]))
                pairs |= {(ids[min(own, other)], ids[max(own, other)]) for other in beside}
        return sorted(pair for pair in pairs if pair in busy or self._seen_together(pair))

    def _seen_together(self, pair: Pair) -> bool:
        """A newcomer beside the last known place of someone hidden is not in their arms."""
        shared = min(len(self.people[person]) for person in pair)
        hidden = np.maximum(*(self.people[person][-shared:][HIDDEN] for person in pair))
        return bool((hidden < 0.5).sum() >= min(shared, TOGETHER_TICKS))


def _extended(histories: dict[int, Array], latest: dict[int, Array]) -> dict[int, Array]:
    return {
        key: np.concatenate([histories[key][1 - KEPT_TICKS :], one[None]]) if key in histories else one[None]
        for key, one in latest.items()
    }
