"""The `camera` node."""

from functools import partial
from typing import Any

from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Bool, Float32

import har_ros.msg as msg
from har_ros.nodes import convert, installed
from har_ros.nodes.distortion import DistortionOutput
from har_ros.nodes.inputs import LATCHED
from har_ros.nodes.main import run
from har_ros.nodes.stage import StageNode
from har_ros.sensors.pacing import Pacer
from har_ros.sensors.rgbd import RgbdDecoder, Shot
from har_ros.sensors.stamps import seconds
from har_ros.settings import CameraSettings
from har_ros.vision.camera import detail_of, prepare


class CameraNode(StageNode[CameraSettings]):
    def __init__(self) -> None:
        super().__init__("camera", CameraSettings())
        self._frames = self.create_publisher(msg.Frame, "frame", 2)
        self._details, self._is_detail_wanted = self.create_publisher(Image, "detail", 2), False
        self.create_subscription(Bool, "wants_detail", self._on_wanted, LATCHED)
        self._body_pacer: Pacer | None = None
        self.create_subscription(Float32, "wanted_rate", self._on_wanted_rate, LATCHED)
        self._distortion = DistortionOutput(self)
        self._sequence = 0
        self._info: CameraInfo | None = None

    def build(self, settings: CameraSettings) -> None:
        (pairing, matcher), (decoding, unpacker) = installed.matcher(), installed.unpacker()
        self._rgbd = RgbdDecoder(settings, self.faults, self.resolve_topic_name("colour"), matcher, unpacker)
        self._pacer = Pacer(settings.max_rate_hz)
        self.get_logger().info(f"pairing with {pairing}, decoding with {decoding}")
        if self._info:
            self._on_info(self._info)

    def connect(self) -> None:
        self.listen(Image, "colour", partial(self._on_image, is_depth=False), depth=3)
        self.listen(Image, "depth", partial(self._on_image, is_depth=True), depth=3)
        self.listen(CameraInfo, "camera_info", self._on_info, depth=1, one_source=False)

    def errors(self) -> list[str]:
        """An input that was not remapped is not wanted, as with a camera that sends only body markers."""
        colour = self.inputs["colour"]
        return list(filter(None, [colour.why_silent(needed=colour.is_remapped)]))

    def warnings(self) -> list[str]:
        colour, depth, info = (self.inputs[name] for name in ("colour", "depth", "camera_info"))
        causes = super().warnings()
        if colour.alive and not depth.count and (cause := depth.why_silent(needed=depth.is_remapped)):
            causes.append(f"{cause}, so distances are guessed; switch on registered depth, or set depth_topic:=none")
        if depth.alive and not info.count and (cause := info.why_silent(needed=True)):
            causes.append(f"{cause}, so sizes are off; name the colour camera's in info_topic:=")
        return causes

    def diagnostic_values(self) -> dict[str, str]:
        return {
            "depth": "arrives" if self.inputs["depth"].alive else "none, so distance is guessed from body size",
            "colour images without depth, dropped": str(self._rgbd.unpaired),
            "lens": "from camera info" if self._info and self._info.k[0] else "no calibration, so 60 degrees",
        }

    def _on_wanted(self, message: Bool) -> None:
        self._is_detail_wanted = message.data

    def _on_wanted_rate(self, message: Float32) -> None:
        self._body_pacer = Pacer(message.data)

    def _on_info(self, message: CameraInfo) -> None:
        self._info = message
        if message.k[0] or ("depth" in self.inputs and self.inputs["depth"].is_remapped):  # few webcams are calibrated
            with self.faults.noting("camera_info"):
                self._rgbd.add_info(message)

    def _on_image(self, message: Any, is_depth: bool) -> None:
        ready = self._rgbd.add(message, self.now_s(), is_depth)
        for shot in ready if self.inputs["depth"].count else ready + self._rgbd.flush():
            if self._pacer.take(shot.stamp_s):
                with self.faults.noting("colour"):
                    self._pass_on(shot)

    def _pass_on(self, shot: Shot) -> None:
        head = shot.message.header
        head.frame_id = head.frame_id or (self._info.header.frame_id if self._info else "")  # for kinect_ros2
        head = head if seconds(head.stamp) else convert.header(shot.stamp_s, head.frame_id)
        if self._needs_pixels(shot.stamp_s):
            frame = prepare(self._rgbd.decode(shot), self.settings)
            self._distortion.publish(frame.lens.distortion if frame.lens else None)
            if self._is_detail_wanted and frame.detail is not None:  # first, so that it is there with its frame
                self._details.publish(convert.image(detail_of(frame.detail, self.settings), "bgr8", head))
            message = convert.frame_message(frame, head, self._sequence + 1)
        else:
            message = msg.Frame(header=head, received=convert.time(shot.received_s), sequence=self._sequence + 1)
        self._sequence += 1
        self.send(self._frames, message)

    def _needs_pixels(self, stamp_s: float) -> bool:
        """Not for a frame that the `body` node will skip, while only it listens."""
        if self._body_pacer is None or self._body_pacer.take(stamp_s) or self._frames.get_subscription_count() > 1:
            return True
        return not self.count_publishers("wanted_rate")


def main() -> None:
    run({"camera": CameraNode})
