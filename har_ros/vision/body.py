"""The `body` stage: skeletons as often as the scene needs them, hands, crops, the floor, silhouettes and appearance."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.hand import transformed
from har_ros.observations import Appearance, Bodies, Body, Crops, Frame, Thumbnail, View
from har_ros.sensors.pacing import Pacer
from har_ros.settings import BodySettings, CameraSettings
from har_ros.skeleton import WRISTS, Array
from har_ros.vision import upright
from har_ros.vision.appearance import Describer
from har_ros.vision.asking import Asker
from har_ros.vision.camera import prepare
from har_ros.vision.cuts import Cuts
from har_ros.vision.depth_scale import DepthScale
from har_ros.vision.encoders import image_encoder
from har_ros.vision.floor import floor_in
from har_ros.vision.hand_network import HandNetwork
from har_ros.vision.hands import HandFinder
from har_ros.vision.image_model import locate_image_half
from har_ros.vision.lifting import Lifter
from har_ros.vision.motion import CameraMotion, moved_at, thumbnail_of
from har_ros.vision.phrases import PhraseClassifier
from har_ros.vision.pose import PoseBackend, load_backend
from har_ros.vision.search import Search
from har_ros.vision.silhouettes import Silhouettes
from har_ros.vision.verticals import edge_angle_rad

AWAKE_S = 0.35  # after someone moved, which is long enough for the tracker to confirm someone
FLOOR_PERIOD_S, DETAIL_S, CROP_DETAIL_S = 1.0, 2.0, 0.5
CROPS_PERIOD_S = 0.2  # at which they are repeated, since their people move
THUMBNAIL_HZ, THUMBNAIL_SIDE_PX = 1.0, 64


@dataclass(frozen=True)
class Found:
    bodies: Bodies
    silhouettes: Array | None = None  # (H, W) uint8: 0 for background and n for the n-th body
    appearance: Appearance | None = None
    thumbnail: Thumbnail | None = None
    crops: Crops | None = None  # when there is news of them


class BodyFinder:
    def __init__(self, settings: BodySettings, faults: Faults, is_live: bool = False) -> None:
        self._settings, self._faults, self._is_live = settings, faults, is_live
        self.describes = False  # whether described labels are on, so that everyone is looked at in turn
        self._lifter = Lifter(settings.min_joint_score, faults)
        self._depth_scale = DepthScale(faults)
        self._silhouettes = Silhouettes(settings.background_memory_s)
        self._search = Search(lambda: self._backend, settings.min_person_score)
        self._pacer, self._cuts, self._camera_motion = Pacer(settings.pose_rate_hz), Cuts(), CameraMotion()
        self._hurried_pacer = Pacer(2 * settings.pose_rate_hz)  # while someone comes or goes
        self._thumbnail_pacer = Pacer(THUMBNAIL_HZ)
        self._describer = Describer(settings.appearance_rate_hz)
        self._turns = 0
        self._view = View()
        self._thumbnail: Array | None = None  # at the last look
        self._looked_s = self._changed_s = self._floor_s = self._lifted_s = self._cropped_s = -math.inf
        self._seeks_hands = False
        self._crops = Crops(-math.inf, -math.inf, [])  # as last given

    @cached_property
    def _backend(self) -> PoseBackend:
        return load_backend(self._settings)  # a body tracker's users never need the pose model

    @cached_property
    def _hands(self) -> HandFinder | None:
        """Made with the first look, so that a download holds up nothing later."""
        settings = self._settings
        try:
            return (
                HandFinder(HandNetwork(settings.hand_model), settings.hand_looks_hz) if settings.hand_looks_hz else None
            )
        except HarError as error:
            self._faults.note(f"hands are not seen: {error}")
            return None

    @cached_property
    def asker(self) -> Asker | None:
        if not self._settings.image_looks_hz:
            return None
        try:
            encoder = image_encoder(locate_image_half(self._settings.image_model))
        except HarError as error:
            self._faults.note(f"the image model is not asked: {error}")
            return None
        return Asker(encoder, PhraseClassifier.of_states(), self._settings.image_looks_hz, self._is_live)

    def wants_detail(self, now_s: float) -> bool:
        """Whether the full image would be of use."""
        return 0 <= now_s - self._lifted_s < DETAIL_S or 0 <= now_s - self._cropped_s < CROP_DETAIL_S

    @property
    def wanted_hz(self) -> float:
        """How many frames a second are due, at present."""
        if self._settings.pose == "none":
            return math.inf
        return self._settings.pose_rate_hz * (1 if self._search.is_settled else 2)

    def reset(self) -> None:
        self._search.reset()
        self._silhouettes.reset()
        self._describer.reset()
        self._thumbnail = None

    def set_up(self, up: Array) -> None:
        """Which way is up in the optical frame, as the tracker has found."""
        if (turns := upright.turns_for(up, self._turns)) != self._turns:
            self._turns, self._thumbnail, self._floor_s = turns, None, -math.inf
            self._search.reset()

    def find(self, image: Frame, camera: CameraSettings, with_appearance: bool) -> Found:
        """For a frame as it came from the camera, which is prepared only if it is due."""
        if not self.is_due(image.stamp_s):
            return Found(self.skip(image.stamp_s, image.received_s, image.frame_id))
        return self.update(prepare(image, camera), None, False, with_appearance)

    def is_due(self, stamp_s: float) -> bool:
        """Whether a frame is worth preparing. Ask once for each."""
        is_due, is_due_if_hurried = self._pacer.take(stamp_s), self._hurried_pacer.take(stamp_s)
        return is_due or (is_due_if_hurried and not self._search.is_settled) or self._settings.pose == "none"

    def skip(self, stamp_s: float, received_s: float, frame_id: str) -> Bodies:
        """For a frame that is not searched."""
        return Bodies(stamp_s, received_s, [], frame_id=frame_id, view=replace(self._view, was_searched=False))

    def update(
        self,
        frame: Frame,
        bodies: list[Body] | None = None,
        with_silhouettes: bool = True,
        with_appearance: bool = True,
    ) -> Found:
        """`bodies` are the frame's skeletons, when something other than the pose network has found them.

        Without `with_silhouettes`, they are made only for the frames whose appearance is described.
        """
        if cut := self._cuts.update(frame):
            self.reset()
        crops = None
        if bodies is None and self._settings.pose != "none":
            turned = upright.turned(frame, self._turns)
            assert turned.channel is not None
            thumbnail = thumbnail_of(turned.channel)
            bodies, crops = self._look(turned, thumbnail), self._ask(turned, thumbnail)
            if bodies is None:
                return Found(self.skip(frame.stamp_s, frame.received_s, frame.frame_id), crops=crops)
            frame = replace(frame, depth_m=self._depth_scale.in_metres(frame.depth_m))
        needed = with_silhouettes or (with_appearance and (bodies is None or self._describer.is_due(frame, bodies)))
        silhouettes = self._silhouettes.update(frame, bodies) if needed else None
        appearance = self._describer.update(frame, silhouettes, bodies) if with_appearance else None
        found = Bodies(frame.stamp_s, frame.received_s, bodies or [], frame.lens, frame.frame_id, cut, self._view)
        is_due = self._settings.pose != "none" and self._thumbnail_pacer.take(frame.stamp_s)
        return Found(found, silhouettes, appearance, _thumbnail(frame, self._view) if is_due else None, crops)

    def _ask(self, frame: Frame, thumbnail: Array) -> Crops | None:
        if not self.asker:
            return None
        crops, back = self.asker.update(frame, thumbnail, self.describes), upright.rotation(self._turns)
        self._cropped_s, last = self.asker.wanted_s, self._crops
        is_same = [id(one.embedding) for one in crops] == [id(one.embedding) for one in last.crops]
        if is_same and (not crops or 0 <= frame.stamp_s - last.stamp_s < CROPS_PERIOD_S - 0.01):
            return None
        self._crops = Crops(
            frame.stamp_s, frame.received_s, [replace(one, positions=one.positions @ back) for one in crops]
        )
        return self._crops

    def _look(self, frame: Frame, thumbnail: Array) -> list[Body] | None:
        """In an upright frame. None: nothing has changed since the last look, so the network rests."""
        assert frame.lens is not None and frame.channel is not None
        now_s, lens = frame.stamp_s, frame.lens
        if self.asker and (self._thumbnail is None or self._thumbnail.shape != thumbnail.shape):
            self.asker.reset()
        moved, size = moved_at(self._thumbnail, thumbnail, self._search.is_empty), np.array([lens.width, lens.height])
        is_awake = moved is not None or not self._search.is_settled or now_s - self._changed_s <= AWAKE_S
        is_awake |= self._seeks_hands
        if not is_awake and 0 <= now_s - self._looked_s < self._settings.rest_s - 0.01:
            return None
        self._thumbnail, self._looked_s = thumbnail, now_s

        detections = self._search.update(frame.colour, thumbnail, None if moved is None else moved * size, now_s)
        if not self._search.is_settled or (moved is not None and len(detections)):
            self._changed_s = now_s
        if frame.depth_m is not None and not self._depth_scale.is_confirmed:
            clear = detections[self._search.evidence(detections) > 0]
            self._depth_scale.check(frame.depth_m, self._lifter.lift(clear, lens, None), lens)
        depth_m, back = self._depth_scale.in_metres(frame.depth_m), upright.rotation(self._turns)
        lifted = self._lifter.lift_each(detections, lens, depth_m, frame.colour)
        if self.asker:
            lifted = self.asker.people_among(replace(frame, depth_m=depth_m), lifted, thumbnail, self._view)
        bodies = [body for body, _ in lifted]
        if self._hands:
            image = frame.colour if frame.detail is None else frame.detail
            bodies = self._hands.update(bodies, [detection[WRISTS] for _, detection in lifted], image, lens, now_s)
            self._lifted_s, self._seeks_hands = self._hands.lifted_s, self._hands.is_searching

        floor, angle_rad = self._view.floor, self._view.edge_angle_rad
        if not 0 <= now_s - self._floor_s < FLOOR_PERIOD_S - 0.01:
            self._floor_s, floor = now_s, None if depth_m is None else floor_in(depth_m, lens)
            floor = None if floor is None else np.append(floor[:3] @ back, floor[3])
            angle_rad = edge_angle_rad(frame.channel) if len(detections) else None
        corners = [np.array([one.min(axis=0), one.max(axis=0)]) / size for one in detections[..., :2]]
        self._view = View(True, self._camera_motion.update(thumbnail, corners, now_s), floor, angle_rad)
        return [replace(_turned(body, back), score_thresholds=self._backend.score_thresholds) for body in bodies]


def _turned(body: Body, rotation: Array) -> Body:
    gaze = None if body.gaze is None else body.gaze @ rotation
    return replace(body, joints=body.joints @ rotation, hands=transformed(body.hands, rotation), gaze=gaze)


def _thumbnail(frame: Frame, view: View) -> Thumbnail:
    small = prepare(frame, CameraSettings(max_side_px=THUMBNAIL_SIDE_PX, blur_sigma_px=0))
    assert small.channel is not None and small.lens is not None
    return Thumbnail(frame.stamp_s, frame.received_s, small.channel, small.depth_m, small.lens, view.edge_angle_rad)
