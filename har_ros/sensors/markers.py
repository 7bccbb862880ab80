"""Decode a body tracker's MarkerArray, in which a marker's id is its body's x 100 + its joint's."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.observations import MAX_PEOPLE, Bodies
from har_ros.sensors.layouts import AZURE32, LAYOUTS, Layout
from har_ros.sensors.skeletons import MAX_MISFIT, SkeletonDecoder, known_joints, misfit
from har_ros.sensors.stamps import StampFiller
from har_ros.skeleton import Array

MARKERS_TYPE = "visualization_msgs/msg/MarkerArray"
IDS_PER_BODY = 100
MAX_MARKERS = MAX_PEOPLE * max(layout.joint_count for layout in LAYOUTS.values())
ADD = 0
BY_COUNT = {layout.joint_count: layout for layout in LAYOUTS.values()}
MISFIT_MEMORY = 10  # messages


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

    def by_body(self) -> tuple[list[int], Array]:
        """The bodies' ids, and their (P, J, 3) joints up to the highest that any of them has."""
        bodies, joints = np.divmod(self.ids[self.actions == ADD], IDS_PER_BODY)
        source_ids, which = np.unique(bodies, return_inverse=True)
        if len(self.ids) > MAX_MARKERS or len(source_ids) > MAX_PEOPLE:
            raise HarError(f"more than {MAX_PEOPLE} bodies in one message")
        points = np.full((len(source_ids), joints.max(initial=-1) + 1, 3), np.nan)
        points[which, joints] = self.positions[self.actions == ADD]
        return source_ids.tolist(), known_joints(points)

    def looks_like_bodies(self) -> bool:
        """Robots publish markers for much else."""
        try:
            _, points = self.by_body()
        except HarError:
            return False
        layout = BY_COUNT.get(points.shape[1])
        return layout is not None and misfit(points[:, layout.indices]) < MAX_MISFIT


class MarkerDecoder:
    """Markers do not name their layout. Their number suggests it, and the length of the bones has to agree."""

    def __init__(self, faults: Faults, layout: str = "") -> None:
        if layout not in ("", *LAYOUTS):
            raise HarError(f"there is no layout {layout!r}; choose from {', '.join(LAYOUTS)}")
        self._faults, self._named = faults, LAYOUTS.get(layout)
        self._stamps = StampFiller(faults)
        self._skeletons = SkeletonDecoder("body markers", faults)
        self._frame_id = ""
        self._layout: Layout | None = None
        self._misfits: dict[Layout, float] = {}

    def decode(self, markers: MarkerTable, received_s: float) -> Bodies:
        source_ids, points = markers.by_body()
        bodies = []
        if source_ids:
            self._frame_id = markers.header.frame_id
            bodies = self._skeletons.decode(self._our_joints(points), source_ids, self._frame_id)
        if not all(body.confidence.all() for body in bodies):
            self._faults.note("body markers: joints that are missing, NaN, infinite or zero were dropped")
        stamp_s = self._stamps.stamp_s(markers.header if bodies else None, received_s, "body markers")
        return Bodies(stamp_s, received_s, bodies, frame_id=self._skeletons.optical_frame(self._frame_id))

    def _our_joints(self, points: Array) -> Array:
        count = points.shape[1]
        if self._named:
            if count > self._named.joint_count:
                raise HarError(f"bodies of {count} markers do not fit the layout {self._named.name}")
            self._layout = self._named
        elif count == AZURE32.joint_count and not (self._layout and self._layout.joint_count > count):
            self._layout = AZURE32
        elif self._layout is None or count > self._layout.joint_count:
            self._layout = self._find_layout(points)
        return _in_layout(points, self._layout)

    def _find_layout(self, points: Array) -> Layout:
        """A tracker may leave out the joints that it does not see, so a longer layout can also be the one."""
        count = points.shape[1]
        for layout in (BY_COUNT[size] for size in sorted(BY_COUNT) if size >= count):
            if not np.isnan(now := misfit(_in_layout(points, layout))):
                before = self._misfits.get(layout, now)
                self._misfits[layout] = before + (now - before) / MISFIT_MEMORY
                if self._misfits[layout] < MAX_MISFIT:
                    return layout
        raise HarError(f"bodies of {count} markers fit none of the known layouts ({', '.join(LAYOUTS)})")


def _in_layout(points: Array, layout: Layout) -> Array:
    padded = np.full((len(points), layout.joint_count, 3), np.nan)
    padded[:, : points.shape[1]] = points
    return padded[:, layout.indices]
