"""Which labels some people cannot have now, whatever the experts say."""

import numpy as np

from har_ros.features.geometry import GROUND, neck, unit
from har_ros.features.rhythms import lacks_rhythm
from har_ros.features.sequences import median3
from har_ros.labels import LIMBS
from har_ros.recognition.events import Rules
from har_ros.skeleton import ANKLES, KNEES, Array, length
from har_ros.sources.catalogue import Histories

STEP_TICKS, STEP_M = 20, 0.08
IN_FRONT = np.cos(np.radians(65))


def ruled_out(rules: Rules, histories: Histories, people: tuple[int, ...], is_likely: Array, is_open: bool) -> Array:
    """Booleans over the labels. With `is_open`, they are amid an event, which only what is out of view can end.

    The dearer checks are made only for the labels that `is_likely` marks.
    """
    vetoed = np.zeros(len(rules.labels), bool)
    for limbs, needed in rules.needs.items():
        if not histories.people.shows(people, LIMBS[limbs]):
            vetoed |= needed
    if is_open:
        return vetoed
    if not histories.people.has_moved(people):  # a poster
        return ~np.zeros_like(vetoed)
    if not _may_travel(histories, people):
        vetoed |= rules.travels
    for rhythm, needed in rules.rhythms.items():
        if (needed & is_likely).any() and lacks_rhythm(rhythm, histories.people[people[0]]):
            vetoed |= needed
    if len(people) == 2 and _are_side_by_side(histories, people):
        vetoed |= rules.is_aimed
    return vetoed


def _may_travel(histories: Histories, people: tuple[int, ...]) -> bool:
    """Without TF, a driving robot makes everyone glide. The background shows that, or legs that do not step."""
    frame = histories.people.frame
    if frame is None or frame.camera is not None:
        return True
    if frame.lens is not None:
        return not frame.ground.camera_moves
    joints = histories.people.window(people, STEP_TICKS)["joints"]
    strides = joints[..., [KNEES[0], ANKLES[0]], :] - joints[..., [KNEES[1], ANKLES[1]], :]
    # A turning camera swings the line between the feet, but changes neither its length nor its slope.
    steady = median3(np.stack([length(strides), strides[..., 2]]))
    spans_m = np.fmax.reduce(steady, axis=1) - np.fmin.reduce(steady, axis=1)
    return not np.fmax.reduce(spans_m.ravel()) < STEP_M


def _are_side_by_side(histories: Histories, people: tuple[int, ...]) -> bool:
    """Both face the same way, and neither has the other in front. Only without depth, where experts cannot see it."""
    poses = histories.people.window(people, 1)[0]
    if not poses["no_depth"].any():
        return False
    between = unit(np.diff(neck(poses), axis=0)[0] * GROUND)
    first, second = (unit(histories.people.facings[person]) for person in people)
    return bool(first @ second > IN_FRONT and max(first @ between, -second @ between) < IN_FRONT)
