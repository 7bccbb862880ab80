"""Decode the Azure Kinect body tracker's MarkerArray."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.observations import MAX_PEOPLE, Bodies, Body
from har_ros.sensors.stamps import StampFiller
from har_ros.skeleton import FROM_AZURE, JOINT_COUNT, Array

AZURE_JOINTS = 32
IDS_PER_BODY = 100
MAX_RANGE_M = 100
MAX_MARKERS = MAX_PEOPLE * AZURE_JOINTS
ADD = 0
OUR_JOINT = np.array([FROM_AZURE.index(joint) if joint in FROM_AZURE else -1 for joint in range(IDS_PER_BODY)])


@dataclass(frozen=True)
class MarkerTable:
    """What matters of a MarkerArray."""

    header: Any  # the first marker's, if there is one
    ids: Array
    actions: Array
    positions: Array  # (N, 3)

    @classmethod
    def of(cls, message: Any) -> "MarkerTable":
        markers = message.markers[: MAX_MARKERS + 1]
        points = [(point.x, point.y, point.z) for point in (marker.pose.position for marker in markers)]
        ids, actions = np.array([(marker.id, marker.action) for marker in markers], int).reshape(-1, 2).T
        return cls(markers[0].header if markers else None, ids, actions, np.reshape(points, (-1, 3)))


class MarkerDecoder:
    def __init__(self, faults: Faults) -> None:
        self._faults = faults
        self._stamps = StampFiller(faults)
        self._frame_id = ""

    def decode(self, markers: MarkerTable, received_s: float) -> Bodies:
        sources, slots = markers.ids // IDS_PER_BODY, OUR_JOINT[markers.ids % IDS_PER_BODY]
        used = (slots >= 0) & (markers.actions == ADD)
        source_ids, which = np.unique(sources[used], return_inverse=True)
        if len(markers.ids) > MAX_MARKERS or len(source_ids) > MAX_PEOPLE:
            raise HarError(f"more than {MAX_PEOPLE} bodies in one message")
        joints = np.full((len(source_ids), JOINT_COUNT, 3), np.nan)
        joints[which, slots[used]] = markers.positions[used]
        sound = (np.abs(joints) < MAX_RANGE_M).all(axis=2) & joints.any(axis=2)
        if not sound.all():
            self._faults.note("body markers: joints that are missing, NaN, infinite or zero were dropped")
            joints[~sound] = np.nan
        rows = zip(joints, np.asarray(sound, float), source_ids.tolist(), strict=True)
        bodies = [Body(points, confidence, source_id=source_id) for points, confidence, source_id in rows]
        header = markers.header if bodies else None
        self._frame_id = header.frame_id if header else self._frame_id
        stamp_s = self._stamps.stamp_s(header, received_s, "body markers")
        return Bodies(stamp_s, received_s, bodies, frame_id=self._frame_id)
