"""Turn another tracker's joints into bodies: metres, in optical axes."""

from collections.abc import Sequence

import numpy as np

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.observations import Body
from har_ros.sensors.transforms import as_optical
from har_ros.skeleton import BONE_LENGTHS_M, HIPS, SHOULDERS, Array, bone_lengths, centre, length, unlevel

MAX_RANGE_M = 100
MAX_MISFIT = 0.3  # depth trackers' bodies score about 0.1, and over 0.5 when read in a wrong layout
UPRIGHT_COS = 0.8
NEAREST_M = 0.4  # no tracker sees a whole body nearer than this


def misfit(joints: Array) -> float:
    """How unlike people (P, 13, 3) joints are, at any scale: their bones' mean log error. NaN without enough bones."""
    errors = np.log(np.maximum(bone_lengths(joints), 1e-3) / BONE_LENGTHS_M)
    errors = errors[np.isfinite(errors).sum(axis=1) > len(BONE_LENGTHS_M) / 2]
    return float(np.nanmean(np.abs(errors - np.nanmedian(errors, axis=1, keepdims=True)))) if len(errors) else np.nan


def known_joints(joints: Array) -> Array:
    """Trackers mark an unseen joint as NaN, infinite or zero. Here they all become NaN."""
    known = np.isfinite(joints).all(axis=-1, keepdims=True) & joints.any(axis=-1, keepdims=True)
    return np.where(known, joints, np.nan)


class SkeletonDecoder:
    """The axes of each frame are told from the first upright body in it, and then held, since people also lie down."""

    def __init__(self, source: str, faults: Faults) -> None:
        self._source, self._faults = source, faults
        self._frame_id = ""
        self._has_z_up: bool | None = None

    def optical_frame(self, frame_id: str) -> str:
        """The frame that the bodies are in, after they came in `frame_id`."""
        return as_optical(frame_id) if self._has_z_up else frame_id

    def decode(self, joints: Array, source_ids: Sequence[int | None], frame_id: str = "") -> list[Body]:
        """`joints` is (P, 13, 3), from `known_joints`."""
        in_range = np.abs(joints).max(axis=2) < MAX_RANGE_M
        if not in_range.any() and not np.isnan(joints).all():
            raise HarError(f"every joint is over {MAX_RANGE_M} m away; give metres from the camera, not millimetres")
        joints = np.where(in_range[..., None], joints, np.nan)
        if len(joints) and (self._has_z_up is None or frame_id != self._frame_id):
            self._frame_id, self._has_z_up = frame_id, _has_z_up(joints)
        if self._has_z_up and len(joints):
            self._faults.note(f"{self._source}: they have z up, so x is taken as the camera's direction of view")
            joints = unlevel(joints)
        if (joints[:, SHOULDERS, 2] <= 0).all(axis=1).any():
            self._faults.note(f"{self._source}: a body behind the camera was dropped; send them in its optical frame")
        rows = zip(joints, in_range.astype(float), source_ids, strict=True)
        return [Body(points, confidence, source_id=source_id) for points, confidence, source_id in rows]


def _has_z_up(joints: Array) -> bool | None:
    """Someone who lies with their head away from the camera also points along z, but is all at a distance."""
    trunks = centre(joints, SHOULDERS) - centre(joints, HIPS)
    least = UPRIGHT_COS * length(trunks)
    if ((trunks[:, 2] > least) & (np.fmin.reduce(joints[..., 2], axis=1) < NEAREST_M)).any():
        return True
    return False if (-trunks[:, 1] > least).any() else None
