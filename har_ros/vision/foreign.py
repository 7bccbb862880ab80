"""Bodies from another package's skeletons, in any of the message types that are understood."""

from dataclasses import replace
from typing import Any

import numpy as np

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.lens import Lens
from har_ros.observations import MAX_PEOPLE, Bodies, Body
from har_ros.sensors.camera_info import decode_lens
from har_ros.sensors.formats import ros4hri, yolo, zed
from har_ros.sensors.formats.keypoints import Keypoints
from har_ros.sensors.markers import MARKERS_TYPE, MarkerDecoder, MarkerTable
from har_ros.sensors.skeletons import SkeletonDecoder, known_joints, within_reach, without_holes
from har_ros.sensors.stamps import StampFiller
from har_ros.sensors.transforms import Transforms
from har_ros.settings import BodySettings
from har_ros.skeleton import Array
from har_ros.vision.lifting import Lifter

READERS = {name: one.read for one in (zed, yolo) for name in one.TYPES}
SKELETON_TYPES = (MARKERS_TYPE, *READERS, ros4hri.IDS_TYPE)
SOURCE, USUAL_SIZE_PX = "skeletons", (640, 480)


class ForeignSkeletons:
    def __init__(self, settings: BodySettings, faults: Faults, transforms: Transforms | None = None) -> None:
        """`transforms` leads skeletons that come in another frame back to the camera's."""
        self._faults, self._transforms = faults, transforms or Transforms()
        self._markers, self._assembler = MarkerDecoder(faults, settings.layout), ros4hri.Assembler()
        self._skeletons, self._stamps = SkeletonDecoder(SOURCE, faults), StampFiller(faults)
        self._lifter = Lifter(settings.min_joint_score, faults)
        self._lens: Lens | None = None
        self._last = Bodies(0, 0, [])

    def add_info(self, message: Any) -> None:
        """Skeletons in 2D need it. An uncalibrated camera still tells its size."""
        self._lens = Lens.typical(message.width, message.height) if message.width and message.height else None
        self._lens = decode_lens(message, self._faults)

    def decode(self, kind: str, topic: str, message: Any, received_s: float) -> list[Bodies]:
        """`kind` is the message's type. Markers may be given as a `MarkerTable`."""
        if kind == MARKERS_TYPE:
            table = message if isinstance(message, MarkerTable) else MarkerTable.of(message)
            return [self._markers.decode(table, received_s)]
        frames = [READERS[kind](message)] if kind in READERS else self._assembler.add(topic, message)
        return [self._bodies(one, received_s) for one in frames]

    def _bodies(self, found: Keypoints, received_s: float) -> Bodies:
        if len(found.ids) > MAX_PEOPLE:
            raise HarError(f"more than {MAX_PEOPLE} bodies in one message")
        stamp_s = self._stamps.stamp_s(found.header, received_s, SOURCE)
        frame_id = found.frame_id or found.header.frame_id
        if not found.ids:  # nobody tells whether they would be in 2D, or in which frame
            return replace(
                self._last, stamp_s=stamp_s, received_s=received_s, bodies=[], frame_id=self._last.frame_id or frame_id
            )
        if found.unit == "m":
            joints, has_z_up = known_joints(found.points), False
            if found.from_depth_pixels:
                joints, frame_id, has_z_up = self._from_camera(joints, frame_id, found.header.frame_id, stamp_s)
                joints = within_reach(joints if has_z_up else without_holes(joints))
            bodies = self._skeletons.decode(joints, found.ids, frame_id, has_z_up)
            self._last = Bodies(stamp_s, received_s, bodies, frame_id=self._skeletons.optical_frame(frame_id))
        else:
            if self._lens is None:
                self._faults.note(f"{SOURCE}: they are in 2D, with no camera info, so a 640x480 image is assumed")
            lens = self._lens or Lens.typical(*USUAL_SIZE_PX)
            self._last = Bodies(stamp_s, received_s, self._lifted(found, lens), lens, frame_id)
        return self._last

    def _from_camera(self, joints: Array, frame_id: str, camera_frame: str, stamp_s: float) -> tuple[Array, str, bool]:
        """The joints in the camera's frame if TF leads there, their frame, and whether it has z up (REP-103)."""
        try:
            camera, _ = self._transforms.lookup(frame_id, camera_frame, stamp_s)
        except HarError:
            return joints, frame_id, "optical" not in frame_id
        return (joints - camera[:3, 3]) @ camera[:3, :3], camera_frame, False

    def _lifted(self, found: Keypoints, lens: Lens) -> list[Body]:
        detections = np.nan_to_num(found.points, posinf=0, neginf=0) * (
            1 if found.unit == "pixels" else (lens.width, lens.height, 1)
        )
        return [
            replace(body, source_id=number)
            for number, one in zip(found.ids, detections, strict=True)
            for body in self._lifter.lift(one[None], lens, None)
        ]
