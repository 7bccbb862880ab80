"""The `body` stage: skeletons, silhouettes and, now and then, appearance."""

from dataclasses import dataclass, replace
from functools import cached_property

from har_ros.faults import Faults
from har_ros.observations import Appearance, Bodies, Body, Frame
from har_ros.settings import BodySettings
from har_ros.skeleton import Array
from har_ros.vision.appearance import Describer
from har_ros.vision.cuts import Cuts
from har_ros.vision.depth_scale import DepthScale
from har_ros.vision.lifting import Lifter
from har_ros.vision.pose import PoseBackend, load_backend
from har_ros.vision.silhouettes import Silhouettes
from har_ros.vision.zoom import Zoom


@dataclass(frozen=True)
class Found:
    bodies: Bodies
    silhouettes: Array | None  # (H, W) uint8: 0 for background and n for the n-th body
    appearance: Appearance | None


class BodyFinder:
    def __init__(self, settings: BodySettings, faults: Faults) -> None:
        self._settings = settings
        self._lifter = Lifter(settings.min_joint_score, faults)
        self._depth_scale = DepthScale(faults)
        self._silhouettes = Silhouettes(settings.background_memory_s)
        self._zoom = Zoom(lambda image: self._backend.detect(image))
        self._cuts = Cuts()
        self._describer = Describer(settings.appearance_rate_hz)

    @cached_property
    def _backend(self) -> PoseBackend:
        return load_backend(self._settings)  # a body tracker's users never need the pose model

    def reset(self) -> None:
        self._zoom.reset()
        self._silhouettes.reset()
        self._describer.reset()

    def update(self, frame: Frame, bodies: list[Body] | None = None, with_silhouettes: bool = True) -> Found:
        """`bodies` are the frame's skeletons, when something other than the pose network has found them.

        Without `with_silhouettes`, they are made only for the frames whose appearance is described.
        """
        assert frame.lens is not None
        if cut := self._cuts.update(frame):
            self.reset()
        if bodies is None and self._settings.pose != "none":
            detections, lens = self._zoom.update(frame), frame.lens
            if frame.depth_m is not None and not self._depth_scale.is_confirmed:
                without_depth = self._lifter.lift(detections, lens, None)
                frame = replace(frame, depth_m=self._depth_scale.in_metres(frame.depth_m, without_depth, lens))
            bodies = self._lifter.lift(detections, lens, frame.depth_m, frame.colour)
        needed = with_silhouettes or bodies is None or self._describer.is_due(frame, bodies)
        silhouettes = self._silhouettes.update(frame, bodies) if needed else None
        appearance = self._describer.update(frame, silhouettes, bodies)
        found = Bodies(frame.stamp_s, frame.received_s, bodies or [], frame.lens, frame.frame_id, cut)
        return Found(found, silhouettes, appearance)
