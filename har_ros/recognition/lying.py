"""Find those who lie on the floor but were not seen to fall: by their height above it, or by the image."""

import math
from collections.abc import Iterator
from itertools import compress

import numpy as np

from har_ros.features.posture import is_lying
from har_ros.features.sequences import TICK_S
from har_ros.observations import People
from har_ros.recognition.casualty import LYING_S, SETTLING_S, Casualty, is_measured
from har_ros.recognition.places import is_restful, is_resting
from har_ros.recognition.rising import lies_on_floor
from har_ros.skeleton import Array, length
from har_ros.sources.catalogue import Histories
from har_ros.sources.crops import apart_m
from har_ros.tracking.fallen import ON_THE_SPOT_M

# A crop counts while it is this new. So one look is enough only for someone who then keeps still.
NEW_CROP_S, SHOWN_S = 0.8, 0.7


class Lying:
    def __init__(self) -> None:
        self._measured_s: dict[int, float] = {}  # for how long, by person
        self._shown_s: dict[tuple[int, ...], float] = {}  # likewise, by the ids in a crop

    def update(self, histories: Histories, casualties: list[Casualty], belief: float) -> None:
        """Adds to `casualties`. `belief` is what the image needs."""
        if (frame := histories.people.frame) is None:
            return
        for found in (
            *self._measured(histories, frame, casualties),
            *self._shown(histories, frame, casualties, belief),
        ):
            if is_resting(found.person, frame) or (found.spot is not None and is_restful(frame.areas_at(found.spot))):
                continue
            if same := next((one for one in casualties if _may_be(one, found, frame)), None):
                same.person = found.person or same.person
                if same.spot is None or found.reach_m < same.reach_m:
                    same.spot, same.reach_m = found.spot, found.reach_m
            else:
                casualties.append(found)

    def _measured(self, histories: Histories, frame: People, casualties: list[Casualty]) -> Iterator[Casualty]:
        known = {one.person for one in casualties}
        poses = {person: own[-1] for person, own in histories.people.items() if person not in known}
        is_worth_measuring = frame.ground.floor is not None and poses
        lying = is_lying(np.array([one["joints"] for one in poses.values()])) if is_worth_measuring else np.empty(0)
        self._measured_s = {
            person: self._measured_s.get(person, 0) + TICK_S * (pose["hidden"] < 0.5)
            for person, pose in compress(poses.items(), lying)
            if lies_on_floor(pose, frame) and not _is_known_body(pose["joints"] @ frame.axes, casualties)
        }
        for person in (person for person, lying_s in self._measured_s.items() if lying_s >= LYING_S):
            yield Casualty(histories.clock.stamp_s, person, down_s=LYING_S, watched_s=SETTLING_S)

    def _shown(
        self, histories: Histories, frame: People, casualties: list[Casualty], belief: float
    ) -> Iterator[Casualty]:
        crops = {
            ids: crop
            for ids, crop in histories.crops.placed
            if crop.kind in ("body", "patch") and crop.shows("lying") >= belief
            if not any(is_measured(histories, person) for person in ids)
            if not any(ids == (one.person,) if ids else one.is_in(crop, frame) for one in casualties)
        }
        self._shown_s = {
            ids: self._shown_s.get(ids, 0) + TICK_S * (crop.age_s < NEW_CROP_S) for ids, crop in crops.items()
        }
        for ids in (ids for ids, shown_s in self._shown_s.items() if shown_s >= SHOWN_S):
            found = Casualty(histories.clock.stamp_s, next(iter(ids), None), down_s=LYING_S, watched_s=SETTLING_S)
            found.spot, found.is_by_image = frame.from_camera(crops[ids].positions[0]), True
            found.reach_m = math.sqrt(2) * crops[ids].reach_m  # to its corners
            if not any(one.person and one.is_in(crops[ids], frame) and _is_on(one, found, frame) for one in casualties):
                yield found


def _is_on(one: Casualty, found: Casualty, frame: People) -> bool:
    """A second track on one body is no second casualty."""
    assert one.position is not None and found.spot is not None
    return bool(apart_m(*frame.in_camera(np.array([one.position, found.spot]))) < 2 * ON_THE_SPOT_M)


def _may_be(one: Casualty, found: Casualty, frame: People) -> bool:
    """A wearer who has just fallen out of view, or whoever lay in a patch, may turn out to have a skeleton."""
    if one.person or one.spot is None:
        return not one.person and one.watched_s < SETTLING_S
    if found.spot is None:
        return True
    wider, narrower = (one, found) if one.reach_m > found.reach_m else (found, one)
    return bool(apart_m(*frame.in_camera(np.array([wider.spot, narrower.spot]))) < wider.reach_m)


def _is_known_body(joints: Array, casualties: list[Casualty]) -> bool:
    """As `_is_on`, by depth."""
    gaps_m = (length(one.place.joints - joints) for one in casualties if one.place)
    return any(np.nanmedian(np.append(gaps, np.inf)) < ON_THE_SPOT_M for gaps in gaps_m)
