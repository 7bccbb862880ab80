"""Decode the Azure Kinect body tracker's MarkerArray."""

from typing import Any

import numpy as np

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.observations import MAX_PEOPLE, Bodies, Body
from har_ros.sensors.stamps import StampFiller
from har_ros.skeleton import FROM_AZURE, JOINT_COUNT

AZURE_JOINTS = 32
IDS_PER_BODY = 100
MAX_RANGE_M = 100
OUR_JOINT = {azure: ours for ours, azure in enumerate(FROM_AZURE)}


class MarkerDecoder:
    def __init__(self, faults: Faults) -> None:
        self._faults = faults
        self._stamps = StampFiller(faults)
        self._frame_id = ""

    def decode(self, message: Any, received_s: float) -> Bodies:
        if len(message.markers) > MAX_PEOPLE * AZURE_JOINTS:
            raise HarError(f"more than {MAX_PEOPLE} bodies in one message")
        skeletons: dict[int, list[tuple[float, float, float]]] = {}
        for marker in message.markers:
            body, joint = divmod(marker.id, IDS_PER_BODY)
            if joint in OUR_JOINT and marker.action == 0:  # ADD
                point = marker.pose.position
                if body not in skeletons:
                    skeletons[body] = [(np.nan, np.nan, np.nan)] * JOINT_COUNT
                skeletons[body][OUR_JOINT[joint]] = (point.x, point.y, point.z)
        if len(skeletons) > MAX_PEOPLE:
            raise HarError(f"more than {MAX_PEOPLE} bodies in one message")

        bodies = []
        for source_id, points in skeletons.items():
            joints = np.array(points)
            sound = (np.abs(joints) < MAX_RANGE_M).all(axis=1) & joints.any(axis=1)
            if not sound.all():
                self._faults.note("body markers: joints that are missing, NaN, infinite or zero were dropped")
                joints[~sound] = np.nan
            bodies.append(Body(joints, sound.astype(float), source_id=source_id))
        header = message.markers[0].header if skeletons else None
        self._frame_id = header.frame_id if header else self._frame_id
        stamp_s = self._stamps.stamp_s(header, received_s, "body markers")
        return Bodies(stamp_s, received_s, bodies, frame_id=self._frame_id)
