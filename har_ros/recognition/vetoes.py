"""Which labels some people cannot have now, whatever the camera's experts say."""

from collections.abc import Collection

import numpy as np

from har_ros.features.sequences import median3
from har_ros.labels import LIMBS, Label
from har_ros.models.model import Model
from har_ros.observations import Kind
from har_ros.skeleton import ANKLES, KNEES, Array, length
from har_ros.sources import crops
from har_ros.sources.catalogue import Histories
from har_ros.sources.subjects import Subject
from har_ros.sources.wearables import is_at_rest

STEP_TICKS, STEP_M = 20, 0.08


class Vetoes:
    """For the labels of one kind."""

    def __init__(self, model: Model, kind: Kind) -> None:
        self._kind, names = kind, model.labels_of(kind)
        labels = [model.labels.get(name, Label(kind)) for name in names]
        self._needs = {limbs: np.array([one.needs == limbs for one in labels]) for limbs in LIMBS}
        self._travels = np.array([one.travels for one in labels])
        self._known = {one.source: np.isin(names, one.labels) for one in model.experts.values()}
        self._known |= {
            one.source: np.isin(names, one.labels) | self._known.get(one.source, False) for one in model.heads
        }

    def ruled_out(
        self, histories: Histories, people: tuple[int, ...], wearers: Collection[str], is_open: Array
    ) -> Array:
        """Booleans over the labels. One that `is_open` marks is amid an event, which only losing its limbs can end."""
        vetoed = ~is_open
        if histories.people.has_moved(people) or any(map(histories.hands.has_moved, people)):  # unlike a poster
            vetoed &= self._travels & (not _may_travel(histories, people))
        for limbs, needed in self._needs.items():
            vetoed |= needed & (not histories.people.shows(people, LIMBS[limbs]))
        # A wearable that moves knows what the camera cannot see, but only of its own labels.
        for placement, samples in histories.wearables.worn_by(wearers).items():
            vetoed &= ~self._known.get(placement, np.False_) | is_at_rest(samples)
        # The image needs neither motion nor a wrist to know a cup, and tells a poster for itself.
        for source in crops.SOURCES if histories.crops.placed and self._kind == "action" else ():
            if source.kind == self._kind and source.crop_of(histories.crops, Subject("person", people)):
                vetoed &= ~self._known.get(source.name, np.False_)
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
