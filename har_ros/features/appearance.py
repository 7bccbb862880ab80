"""The last seconds of how a pair, or the whole scene, looks: what an appearance expert classifies."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from har_ros.observations import Appearance, People, Person
from har_ros.skeleton import Array

WINDOW_S = 3.0
FRESH_S = 0.55


@dataclass(frozen=True)
class AppearanceFrame:
    appearance: Appearance
    boxes: dict[int, Array]  # by id: left, top, right and bottom, as shares of the image


@dataclass(frozen=True)
class AppearanceWindow:
    appearances: list[Appearance]  # oldest first
    box: Array


def box_of(person: Person, people: People) -> Array:
    assert people.lens is not None
    shares = people.lens.project(people.in_camera(person.joints)) / (people.lens.width, people.lens.height)
    low, high = np.nanmin(shares, axis=0), np.nanmax(shares, axis=0)
    margin = 0.1 * (high - low).max()
    return np.concatenate([low - margin, high + margin])


def appearance_window(frames: Sequence[AppearanceFrame], ids: tuple[int, ...], now_s: float) -> AppearanceWindow | None:
    """Of the people `ids`; with none, of whatever moves. None if the newest frame is stale or of the other sort."""
    recent = [frame for frame in frames if -1e-3 <= now_s - frame.appearance.stamp_s < WINDOW_S]
    recent = [
        frame for frame in recent if frame.appearance.has_skeletons == bool(ids) and frame.boxes.keys() >= set(ids)
    ]
    if not recent or now_s - recent[-1].appearance.stamp_s > FRESH_S:
        return None
    appearances = [
        frame.appearance for frame in recent if frame.appearance.flow.shape == recent[-1].appearance.flow.shape
    ]
    if ids:
        boxes = np.array([frame.boxes[person] for frame in recent for person in ids])
        return AppearanceWindow(
            appearances, np.concatenate([boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)]).clip(0, 1)
        )
    mass = np.sum([one.silhouettes for one in appearances], axis=0, dtype=float)
    spreads = [np.cumsum(mass.sum(axis=axis)) for axis in (0, 1)]
    across, down = (
        (np.searchsorted(total, total[-1] * np.array([0.02, 0.98])) + (0, 1)) / len(total) for total in spreads
    )
    return AppearanceWindow(appearances, np.array([across[0], down[0], across[1], down[1]]))
