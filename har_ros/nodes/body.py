"""The `body` node."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import partial
from time import monotonic
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Bool, Float32, Header

import har_ros.msg as msg
from har_ros.errors import HarError
from har_ros.nodes import convert
from har_ros.nodes.details import ByStamp, details_message
from har_ros.nodes.distortion import DistortionInput
from har_ros.nodes.inputs import LATCHED
from har_ros.nodes.main import run
from har_ros.nodes.skeleton_inputs import SkeletonRouter, skeleton_classes, skeleton_transforms
from har_ros.nodes.stage import StageNode
from har_ros.nodes.tf_outputs import OpticalFrames
from har_ros.nodes.worker import Worker
from har_ros.observations import LEVEL_UP, Bodies, Body
from har_ros.sensors.images import unpack
from har_ros.sensors.stamps import seconds
from har_ros.settings import BodySettings
from har_ros.vision.body import BodyFinder
from har_ros.vision.foreign import ForeignSkeletons

RETRY_MODEL_S, MAX_RATE_HZ = 30.0, 1e4


class BodyNode(StageNode[BodySettings]):
    def __init__(self) -> None:
        super().__init__("body", BodySettings())
        self._bodies = self.create_publisher(msg.Bodies, "bodies", 30)
        self._views = self.create_publisher(msg.View, "view", 30)
        self._appearance = self.create_publisher(msg.Appearance, "appearance", 10)
        self._thumbnails = self.create_publisher(msg.Thumbnail, "thumbnail", 2)
        self._crops = self.create_publisher(msg.Crops, "crops", 10)
        self._details = self.create_publisher(msg.BodyDetails, "body_details", 30)
        self._full_images, self._wants_detail = ByStamp(self, Image, "detail", 2), False
        self._detail_wishes = self.create_publisher(Bool, "wants_detail", LATCHED)
        self._detail_wishes.publish(Bool(data=False))
        self._rate_wishes, self._wanted_hz = self.create_publisher(Float32, "wanted_rate", LATCHED), math.inf
        self._distortion = DistortionInput(self)
        self._silhouettes = self.create_publisher(Image, "silhouettes", 1)
        self._router, self._optical_frames = SkeletonRouter(self, self._on_skeletons), OpticalFrames(self)
        self._transforms = skeleton_transforms(self)
        self._marked: list[Body] = []
        self._sequence = self._skipped = self._looks = 0
        self._up, self._searched, self._news = LEVEL_UP, Time(), ""
        self.create_subscription(msg.Ground, "ground", self._on_ground, LATCHED)
        self._wanted = self._describes = False
        self.create_subscription(Bool, "wants_described", self._on_described, LATCHED)
        self.create_subscription(Bool, "wants_appearance", self._on_wanted, LATCHED)

    def build(self, settings: BodySettings) -> None:
        self._foreign = ForeignSkeletons(settings, self.faults, self._transforms)
        self._finder = BodyFinder(settings, self.faults, is_live=True)
        self._model_error, self._retry_s = "", -math.inf

    def connect(self) -> None:
        self._worker = Worker()
        self.listen(msg.Frame, "frame", self._on_frame, depth=1)
        self.listen(skeleton_classes(), "body_markers", self._router.receive, depth=30)
        if self.settings.pose == "markers":  # for skeletons in 2D
            self.listen(CameraInfo, "camera_info", self._on_info, depth=1, one_source=False)

    def finish(self) -> None:
        self._worker.stop()
        self._router.follow(set())
        self._wish_for(math.inf)

    def errors(self) -> list[str]:
        frames, markers = self.inputs["frame"], self.inputs["body_markers"]
        if self._uses_markers():
            return list(filter(None, [markers.why_silent(needed=True)]))
        if frames.why_silent(needed=True):
            return [f"no images come from the camera node, and no body markers on {markers.topic}"]
        return list(filter(None, [self._model_error]))

    def diagnostic_values(self) -> dict[str, str]:
        return {"frames dropped for newer ones": str(self._skipped), "frames searched": str(self._looks)}

    def _uses_markers(self) -> bool:
        return self.settings.pose == "markers" or (self.settings.pose == "auto" and self.inputs["body_markers"].alive)

    def _on_wanted(self, message: Bool) -> None:
        self._wanted = message.data

    def _on_described(self, message: Bool) -> None:
        self._describes = message.data

    def _on_ground(self, message: msg.Ground) -> None:
        self._up = convert.ground_from(message).up

    def _on_info(self, message: CameraInfo) -> None:
        with suppress(HarError):  # the camera node reports a camera that is not calibrated
            self._foreign.add_info(message)

    def _on_skeletons(self, kind: str, topic: str, message: Any) -> None:
        self.guarded("body_markers", partial(self._pass_on, kind, topic, message))

    def _pass_on(self, kind: str, topic: str, message: Any) -> None:
        for found in self._foreign.decode(kind, topic, message, self.now_s()) if self._uses_markers() else ():
            self._marked = [body for body in found.bodies if np.fmin.reduce(body.joints[:, 2]) > 0]
            head = convert.header(found.stamp_s, found.frame_id)
            own = (getattr(message, "markers", None) or [message])[0]
            if hasattr(own, "header") and seconds(own.header.stamp) == found.stamp_s:
                head.stamp = own.header.stamp  # to the nanosecond
            self._optical_frames.announce(found.frame_id)
            self.send(self._bodies, convert.bodies_message(found, head))

    def _on_frame(self, message: msg.Frame) -> None:
        search = partial(self._search, message, self._full_images.at(message.header), self._uses_markers())
        self._worker.submit(partial(self.guarded, "frame", search))

    def _wish_for(self, rate_hz: float) -> None:
        if rate_hz != self._wanted_hz:
            self._wanted_hz = rate_hz
            self._rate_wishes.publish(Float32(data=min(rate_hz, MAX_RATE_HZ)))

    def _search(self, message: msg.Frame, detail: Image | None, marked: bool) -> None:
        if self._wants_detail != self._finder.wants_detail(seconds(message.header.stamp)):
            self._wants_detail = not self._wants_detail
            self._detail_wishes.publish(Bool(data=self._wants_detail))
        self._skipped += max(message.sequence - self._sequence - 1, 0) if self._sequence else 0
        self._sequence = message.sequence
        subscribed = self._silhouettes.get_subscription_count() > 0
        self._wish_for(math.inf if marked else self._finder.wanted_hz)
        if marked and not (subscribed and message.colour.width):  # the markers give the bodies
            return
        if not marked and monotonic() < self._retry_s:
            return
        stamp_s = seconds(message.header.stamp)
        if not marked and not (message.colour.width and self._finder.is_due(stamp_s)):
            self._publish(self._finder.skip(stamp_s, seconds(message.received), ""), message.header)
            return
        # The recognizer always listens, so it says whether its model has any use for appearance beside skeletons.
        described = self._wanted or self.settings.pose == "none" or self._appearance.get_subscription_count() > 1
        try:
            self._finder.set_up(self._up)
            self._finder.describes = self._describes
            frame = self._distortion.added_to(replace(convert.frame_from(message), detail=detail and unpack(detail)))
            found = self._finder.update(frame, self._marked if marked else None, subscribed, described and not marked)
        except HarError as error:
            self._model_error, self._retry_s = str(error), monotonic() + RETRY_MODEL_S
            return
        self._model_error = ""
        if not marked:
            self._wish_for(self._finder.wanted_hz)
            if found.appearance:  # first, so that it is there when the recognizer reaches this frame
                self._appearance.publish(convert.appearance_message(found.appearance, message.header))
            if found.crops:
                self._crops.publish(convert.crops_message(found.crops, message.header))
            if found.thumbnail:
                self._thumbnails.publish(convert.thumbnail_message(found.thumbnail, message.header))
            self._publish(found.bodies, message.header)
        if subscribed and found.silhouettes is not None:
            self._silhouettes.publish(convert.image(found.silhouettes, "mono8", message.header))

    def _publish(self, found: Bodies, head: Header) -> None:
        view = found.view
        news, self._news = self._news, repr((view.camera_moves, None if view.floor is None else view.floor.tolist()))
        if not view.was_searched:
            self.send(self._views, convert.view_message(found, head, self._searched))
            return
        self._searched, self._looks = head.stamp, self._looks + 1
        if news != self._news:
            self._views.publish(convert.view_message(found, head, self._searched))
        if details := details_message(found, head):
            self._details.publish(details)
        self.send(self._bodies, convert.bodies_message(found, head))


def main() -> None:
    run({"body": BodyNode})
