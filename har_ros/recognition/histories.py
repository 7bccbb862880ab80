"""The last few seconds of everyone and every wearable, and who is near whom."""

from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from har_ros.recognition.alignment import Band, Tick
from har_ros.recognition.channels import GROUND, same_distance
from har_ros.recognition.glimpse import GLIMPSE_S, Look
from har_ros.recognition.motion import HIDDEN, TICK_HZ, last_ticks
from har_ros.skeleton import SHOULDERS, Array, centre, length

Pair = tuple[int, int]  # ids, the lower first
Key = TypeVar("Key")
KEPT_TICKS = 64
MAX_PARTNERS = 2  # in a crowd, only each person's nearest are watched, so that cost grows with people, not pairs
BAND_GRACE_TICKS = 3
TOGETHER_TICKS = 4


@dataclass
class Histories:
    people: dict[int, Array] = field(default_factory=dict)  # (T, 15, 3)
    bands: dict[Band, Array] = field(default_factory=dict)  # (T, 5, 6)
    looks: list[Look] = field(default_factory=list)
    stamp_s: float = 0.0
    _missed: dict[Band, int] = field(default_factory=dict)

    def add(self, tick: Tick) -> None:
        # A lost packet should not cost a wearable its history.
        self._missed = {band: self._missed.get(band, 0) + 1 for band in self.bands if band not in tick.bands}
        held = {band: self.bands[band][-1] for band, missed in self._missed.items() if missed <= BAND_GRACE_TICKS}
        self.bands = _extended(self.bands, tick.bands | held if tick.people or tick.bands else {})
        self.people = _extended(self.people, tick.people)
        looks = [] if tick.is_break else self.looks + tick.looks
        self.looks = [look for look in looks if 0 <= tick.stamp_s - look.appearance.stamp_s + 1e-3 < GLIMPSE_S]
        self.stamp_s = tick.stamp_s

    def of_pair(self, pair: Pair, count: int) -> Array:
        """(count, 2, 15, 3), going back no further than both were in view."""
        shared = min(len(self.people[person]) for person in pair)
        return last_ticks(np.stack([self.people[person][-shared:] for person in pair], axis=1), count)

    def shows(self, pair: Pair, joints: list[int]) -> bool:
        """Whether any of those joints of either was seen in the last second."""
        return any(not np.isnan(self.people[person][-TICK_HZ:, joints]).all() for person in pair)

    def near_pairs(self, distance_m: float, busy: set[Pair]) -> list[Pair]:
        """Those within `distance_m`, and those in `busy` for as long as both are there."""
        ids = sorted(self.people)
        pairs = {pair for pair in busy if set(pair) <= set(ids)}
        if len(ids) > 1:
            rows = np.array([self.people[person][-1] for person in ids])
            first, second = (centre(joints, SHOULDERS) for joints in same_distance(rows[:, None], rows[None]))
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


def _extended(histories: dict[Key, Array], rows: dict[Key, Array]) -> dict[Key, Array]:
    return {
        key: np.concatenate([histories[key][1 - KEPT_TICKS :], row[None]]) if key in histories else row[None]
        for key, row in rows.items()
    }
