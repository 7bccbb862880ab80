"""A clip as the experts see it: sent through the same perception and tick clock as live data."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from har_ros.features.appearance import appearance_window
from har_ros.features.geometry import neck
from har_ros.features.sequences import TICK_HZ
from har_ros.lab.datasets.clip import Clip
from har_ros.observations import IMU_RATE_HZ, ImuSample
from har_ros.pipeline import Input, Perception
from har_ros.settings import Settings
from har_ros.skeleton import Array, length
from har_ros.sources.appearance import APPEARANCE, SCENE
from har_ros.teaching.tracklets import Tracklet, Tracklets, tracklets_of

LEAD_IN_S = 0.3  # a clip's first frame is shown this much early, so that tracks are confirmed by then
LEAD_IN_SAMPLES = 6  # likewise, for a wearable's first and last window


@dataclass(frozen=True)
class TrackedClip(Tracklets):
    clip: Clip  # without its frames

    @classmethod
    def of(cls, clip: Clip) -> "TrackedClip":
        perception, inputs = Perception(Settings()), sorted(_inputs(clip), key=lambda one: one.received_s)
        found = tracklets_of(one for sensed in inputs for one in perception.update(sensed))
        return cls(found.people, found.wearables, found.appearances, replace(clip, frames=[], appearances=()))

    def main_ids(self, count: int) -> tuple[int, ...]:
        """The person or pair that a clip is about: seen the longest, most wholly and, for a pair, closest."""
        scores: Counter[tuple[int, ...]] = Counter()
        for ids in combinations(self.people, count):
            if tracklet := self.together(ids):
                poses, necks = tracklet.sequence, neck(tracklet.sequence)
                seen = (~np.isnan(poses["joints"][..., 0])).mean(axis=2) * (1 - 0.5 * poses["hidden"])
                scores[ids] = seen.prod(axis=1).sum() / (1 + 0.5 * length(necks[:, 0] - necks[:, -1]).min())
        return scores.most_common(1)[0][0] if scores else ()

    def main(self, count: int) -> Tracklet | None:
        return self.together(ids) if (ids := self.main_ids(count)) else None

    def appearance_windows(self, source: str) -> tuple[Array, Array]:
        """The ticks at which the main pair's appearance, or the scene's, was described, and a window for each."""
        ids = self.main_ids(2) if source == APPEARANCE else ()
        frames = (frame.appearance for frame in self.appearances)
        found = {
            round(one.stamp_s * TICK_HZ): window
            for one in (frames if ids or source == SCENE else ())
            if one.has_skeletons == bool(ids) and (window := appearance_window(self.appearances, ids, one.stamp_s))
        }
        return np.array(list(found), int), np.array(list(found.values()), object)


def _inputs(clip: Clip) -> Iterator[Input]:
    yield from clip.appearances
    for frame in clip.frames[:1]:
        yield from (replace(frame, stamp_s=s, received_s=s) for s in np.arange(-LEAD_IN_S, -0.01, 0.1))
    yield from clip.frames
    if clip.imu is not None:
        for index in range(-LEAD_IN_SAMPLES, len(clip.imu) + LEAD_IN_SAMPLES):
            stamp_s, reading = index / IMU_RATE_HZ, clip.imu[min(max(index, 0), len(clip.imu) - 1)]
            yield ImuSample(stamp_s, stamp_s, "wearer", clip.placement, reading)
