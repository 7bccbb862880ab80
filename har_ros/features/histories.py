"""The last few seconds of everyone and every wearable, and who is near whom."""

from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from har_ros.features.alignment import Tick, Wearable
from har_ros.features.appearance import WINDOW_S, AppearanceFrame
from har_ros.features.geometry import GROUND, facing, neck, same_distance
from har_ros.features.sequences import HIDDEN, JOINTS, TICK_HZ, last_ticks, median3, relevelled
from har_ros.observations import People
from har_ros.skeleton import Array, length

Pair = tuple[int, int]  # ids, the lower first
Key = TypeVar("Key")
KEPT_TICKS = 64
MAX_PARTNERS = 2  # in a crowd, only each person's nearest are watched, so that cost grows with people, not pairs
WEARABLE_GRACE_TICKS = 3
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
    _missed: dict[Wearable, int] = field(default_factory=dict)

    def add(self, tick: Tick) -> None:
        # A lost packet should not cost a wearable its history.
        self._missed = {
            wearable: self._missed.get(wearable, 0) + 1 for wearable in self.wearables if wearable not in tick.wearables
        }
        held = {
            wearable: self.wearables[wearable][-1]
            for wearable, missed in self._missed.items()
            if missed <= WEARABLE_GRACE_TICKS
        }
        self.wearables = _extended(self.wearables, {} if tick.is_break else tick.wearables | held)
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
                pairs |= {(ids[min(own, other)], ids[max(own, other)]) for other in near}
        return sorted(pair for pair in pairs if pair in busy or self._seen_together(pair))

    def _seen_together(self, pair: Pair) -> bool:
        """A newcomer beside the last known place of someone hidden is not in their arms."""
        shared = min(len(self.people[person]) for person in pair)
        hidden = np.maximum(*(self.people[person][-shared:][HIDDEN] for person in pair))
        return bool((hidden < 0.5).sum() >= min(shared, TOGETHER_TICKS))


def _extended(histories: dict[Key, Array], latest: dict[Key, Array]) -> dict[Key, Array]:
    return {
        key: np.concatenate([histories[key][1 - KEPT_TICKS :], one[None]]) if key in histories else one[None]
        for key, one in latest.items()
    }
