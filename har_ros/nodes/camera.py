"""The `camera` node."""

from functools import partial
from typing import Any

from sensor_msgs.msg import CameraInfo, Image

import har_ros.msg as msg
from har_ros.nodes import convert, installed
from har_ros.nodes.stage import StageNode
from har_ros.sensors.rgbd import RgbdDecoder
from har_ros.sensors.stamps import seconds
from har_ros.settings import CameraSettings
from har_ros.vision.camera import prepare


class CameraNode(StageNode[CameraSettings]):
    def __init__(self) -> None:
        super().__init__("camera", CameraSettings())
        self._frames = self.create_publisher(msg.Frame, "frame", 2)
        self._sequence = 0

    def build(self, settings: CameraSettings) -> None:
        (pairing, matcher), (decoding, unpacker) = installed.matcher(), installed.unpacker()
        self._rgbd = RgbdDecoder(settings, self.faults, matcher, unpacker)
        self.get_logger().info(f"pairing with {pairing}, decoding with {decoding}")

    def connect(self) -> None:
        self.listen(Image, "colour", partial(self._on_image, is_depth=False), depth=3)
        self.listen(Image, "depth", partial(self._on_image, is_depth=True), depth=3)
        self.listen(CameraInfo, "camera_info", lambda message: self._rgbd.add_info(message), depth=1)

    def troubles(self) -> list[str]:
        """An input that was not remapped is not wanted, as with a camera that sends only body markers."""
        colour = self.inputs["colour"]
        cause = colour.trouble(needed=not colour.topic.endswith("/har/colour"))
        return [cause] if cause else []

    def facts(self) -> dict[str, str]:
        return {
            "depth": "arrives" if self.inputs["depth"].alive else "none, so distance is guessed from body size",
            "colour images without depth, dropped": str(self._rgbd.unpaired),
            "lens": "from camera info" if self.inputs["camera_info"].count else "no camera info, so 60 degrees",
        }

    def _on_image(self, message: Any, is_depth: bool) -> None:
        ready = self._rgbd.add(message, self.now_s(), is_depth)
        for shot in ready if self.inputs["depth"].count else ready + self._rgbd.flush():
            with self.faults.noting("colour"):
                frame = prepare(self._rgbd.decode(shot), self.settings)
                head = shot.message.header
                self._sequence += 1
                head = head if seconds(head.stamp) else convert.header(frame.stamp_s, head.frame_id)
                self.send(self._frames, convert.frame_message(frame, head, self._sequence))
