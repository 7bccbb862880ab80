"""Remember, in memory only, how people who have left looked, so that whoever returns gets their id back."""

import math
from dataclasses import dataclass

import numpy as np

from har_ros.observations import MAX_PEOPLE
from har_ros.skeleton import Array, length
from har_ros.tracking.track import Track

PART_WEIGHTS = np.array([3, 2, 1, 1, 1])  # as in CLOTHING_PARTS
DARK = 0.12  # added to each channel, since black is mostly noise
TOO_DARK, WELL_LIT = 0.1, 0.5  # of the brightest part in view
BRIGHTNESS_NOISE, HUE_NOISE, BUILD_NOISE = 0.16, 0.045, 0.06
SAME, ALIKE, MARGIN = 0.7, 1.5, 0.3  # mismatches, in standard deviations
UNSEEN_DOUBT = 0.5  # for all of the body. Many people share a top, so a partial view must fit better
SAME_PLACE_M, WALKING_M_S = 0.4, 2.5


@dataclass(frozen=True)
class Recall:
    id: int | None = None
    is_unsure: bool = False  # someone looks alike, and a better view may tell


class Departed:
    def __init__(self) -> None:
        self._tracks: list[Track] = []

    def add(self, track: Track) -> None:
        self._tracks = [*self._tracks[1 - 2 * MAX_PEOPLE :], track]

    def forget(self, before_s: float = math.inf) -> None:
        self._tracks = [track for track in self._tracks if track.seen_s >= before_s]

    def recall(self, newcomer: Track, in_fixed_frame: bool) -> Recall:
        """Nobody is recalled unless one alone fits well. Whoever was in view with the newcomer is someone else."""
        candidates = [track for track in self._tracks if track.seen_s < newcomer.born_s]
        ranked = sorted((_mismatch(one, newcomer, in_fixed_frame), index) for index, one in enumerate(candidates))
        (best, index), (runner_up, _), *_ = [*ranked, (math.inf, 0), (math.inf, 0)]
        if best < SAME and runner_up > best + MARGIN:
            self._tracks.remove(candidates[index])
            return Recall(candidates[index].id)
        return Recall(is_unsure=best < ALIKE)


def _mismatch(gone: Track, newcomer: Track, in_fixed_frame: bool) -> float:
    apart_m = float(length(gone.last_position - newcomer.position))
    is_measured = gone.body.has_depth and newcomer.body.has_depth
    if in_fixed_frame and is_measured and apart_m > 1 + WALKING_M_S * (newcomer.seen_s - gone.seen_s):
        return math.inf
    build = np.log(gone.build_m / newcomer.build_m) / BUILD_NOISE
    build = build[~np.isnan(build)]
    if np.isnan(gone.clothing).all() and np.isnan(newcomer.clothing).all():
        # A body tracker shows no clothes. Build alone tells little, so they must also be just where they were left.
        is_there = in_fixed_frame and apart_m < SAME_PLACE_M and len(build) > 6
        return float(np.sqrt(np.mean(build**2))) if is_there else math.inf
    unseen = np.isnan(newcomer.clothing[:, 0]) & ~np.isnan(gone.clothing[:, 0])
    clothing = clothing_mismatch(gone.clothing, newcomer.clothing)
    clothing += UNSEEN_DOUBT * np.average(unseen, weights=PART_WEIGHTS) * (clothing < SAME)
    return max(clothing, abs(build.mean()) / 2 if len(build) > 4 else 0)


def clothing_mismatch(first: Array, second: Array) -> float:
    """Between two sets of (parts, 3) colours. With too few parts, or too little light, it is never as low as SAME."""
    known = ~np.isnan(first + second)[:, 0]
    if not known[0]:
        return (SAME + ALIKE) / 2
    light = max(first[known].max(), second[known].max())
    if light < TOO_DARK:
        return math.inf
    dark = DARK * min(light / WELL_LIT, 1)  # or everyone would look alike in dim light
    ratios = np.log((first + dark) / (second + dark))
    brightness = ratios[known].mean(axis=1)
    squares = (brightness / BRIGHTNESS_NOISE) ** 2 + ratios[known].var(axis=1) / HUE_NOISE**2
    mismatch = math.sqrt(np.average(squares, weights=PART_WEIGHTS[known]) / 2)
    return mismatch if known.sum() >= 3 else max(mismatch, SAME)
