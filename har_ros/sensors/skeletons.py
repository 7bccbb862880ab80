"""Turn another tracker's joints into bodies: metres, in optical axes."""

from collections.abc import Sequence

import numpy as np

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.observations import Body
from har_ros.sensors.transforms import AS_OPTICAL, as_optical, optical_rotation
from har_ros.skeleton import BONE_LENGTHS_M, HIPS, SHOULDERS, TORSO, Array, bone_lengths, centre, length

MAX_RANGE_M = 100
MAX_MISFIT = 0.3  # depth trackers' bodies score about 0.1, and over 0.5 when read in a wrong layout
UPRIGHT_COS = 0.8
NEAREST_M = 0.4  # no tracker sees a whole body nearer than this
MIN_DEPTH_M = 0.25  # nor does a depth camera measure anything nearer than this
REACH_M = np.array([0.9, *np.repeat([0.75, 1.05, 1.3, 0.75, 1.2, 1.6], 2)])  # of each joint, from anywhere on the trunk
Z_UP_FRAMES = ("base_link", "base_footprint", "odom", "map")  # REP-105 and REP-120
VIEWS = np.array([optical_rotation(turns).as_matrix().round() for turns in range(len(AS_OPTICAL))])


def misfit(joints: Array) -> float:
    """How unlike people (P, 13, 3) joints are, at any scale: their bones' mean log error. NaN without enough bones."""
    errors = np.log(np.maximum(bone_lengths(joints), 1e-3) / BONE_LENGTHS_M)
    errors = errors[np.isfinite(errors).sum(axis=1) > len(BONE_LENGTHS_M) / 2]
    return float(np.nanmean(np.abs(errors - np.nanmedian(errors, axis=1, keepdims=True)))) if len(errors) else np.nan


def known_joints(joints: Array) -> Array:
    """Trackers mark an unseen joint as NaN, infinite or zero. Here they all become NaN."""
    known = np.isfinite(joints).all(axis=-1, keepdims=True) & joints.any(axis=-1, keepdims=True)
    return np.where(known, joints, np.nan)


def without_holes(joints: Array) -> Array:
    """For (P, 13, 3) optical joints that were each read from one pixel of depth: a hole puts one at the camera."""
    return np.where(length(joints)[..., None] > MIN_DEPTH_M, joints, np.nan)


def within_reach(joints: Array) -> Array:
    """Likewise, in any axes: a hole, or a pixel of the wall behind them, puts a joint far from its body."""
    kept = joints.copy()
    for own in kept:
        if len(trunk := own[TORSO][~np.isnan(own[TORSO, 0])]):
            own[length(own - np.median(trunk, axis=0)) > REACH_M] = np.nan
    return kept


class SkeletonDecoder:
    """Axes that the caller does not know go by the frame's name, or else by the first upright body in that frame."""

    def __init__(self, source: str, faults: Faults) -> None:
        self._source, self._faults = source, faults
        self._frame_id = ""
        self._has_z_up: bool | None = None
        self._quarter_turns = 0

    def optical_frame(self, frame_id: str) -> str:
        """The frame that the bodies are in, after they came in `frame_id`."""
        return as_optical(frame_id, self._quarter_turns) if self._has_z_up else frame_id

    def decode(
        self, joints: Array, source_ids: Sequence[int | None], frame_id: str = "", has_z_up: bool | None = None
    ) -> list[Body]:
        """`joints` is (P, 13, 3), from `known_joints`."""
        in_range = np.abs(joints).max(axis=2) < MAX_RANGE_M
        if not in_range.any() and not np.isnan(joints).all():
            raise HarError(f"every joint is over {MAX_RANGE_M} m away; give metres from the camera, not millimetres")
        joints = np.where(in_range[..., None], joints, np.nan)
        if has_z_up is not None:
            self._frame_id, self._has_z_up = frame_id, has_z_up
        elif len(joints) and (self._has_z_up is None or frame_id != self._frame_id):
            self._frame_id, self._has_z_up = frame_id, frame_id.rpartition("/")[2] in Z_UP_FRAMES or _has_z_up(joints)
        if self._has_z_up and len(joints):
            self._faults.note(f"{self._source}: they have z up, so the camera is taken to be at their frame's origin")
            self._face(centre(joints, SHOULDERS))
            joints = joints @ VIEWS[self._quarter_turns]
        if (joints[:, SHOULDERS, 2] <= 0).all(axis=1).any():
            self._faults.note(f"{self._source}: a body behind the camera was dropped; send them in its optical frame")
        rows = zip(joints, in_range.astype(float), source_ids, strict=True)
        return [Body(points, confidence, source_id=source_id) for points, confidence, source_id in rows]

    def _face(self, necks: Array) -> None:
        """A camera may look aft or aside. The view is held while no other has more people ahead."""
        ahead_m = VIEWS[:, :, 2] @ necks[~np.isnan(necks[:, 0])].T
        counts = (ahead_m > MIN_DEPTH_M).sum(axis=1)
        if counts[self._quarter_turns] < counts.max():
            self._quarter_turns = int(np.where(counts == counts.max(), ahead_m.sum(axis=1), -np.inf).argmax())


def _has_z_up(joints: Array) -> bool | None:
    """Someone who lies with their head away from the camera also points along z, but is all at a distance."""
    trunks = centre(joints, SHOULDERS) - centre(joints, HIPS)
    least = UPRIGHT_COS * length(trunks)
    if ((trunks[:, 2] > least) & (np.fmin.reduce(joints[..., 2], axis=1) < NEAREST_M)).any():
        return True
    return False if (-trunks[:, 1] > least).any() else None
