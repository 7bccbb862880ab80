"""The `recorder` node: writes the inputs to a compact bag of standard messages, for `har run` and `har train`."""

import array
from collections.abc import Callable
from datetime import datetime
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from ament_index_python.packages import get_package_share_directory
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.serialization import serialize_message
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, Imu
from std_msgs.msg import Bool

import har_ros.msg as msg
from har_ros.bringup.graph import in_robot
from har_ros.nodes import convert, installed
from har_ros.nodes.details import ByStamp
from har_ros.nodes.distortion import DistortionInput
from har_ros.nodes.inputs import FOLLOW_PERIOD_S, LATCHED, Input, steady_timer
from har_ros.nodes.main import run
from har_ros.nodes.skeleton_inputs import SkeletonRouter, skeleton_classes
from har_ros.nodes.tf_inputs import TfInputs
from har_ros.parameter_file import NAMESPACE
from har_ros.recordings.live_bag import LiveBag
from har_ros.sensors.images import DEPTH_HEADER, unpack
from har_ros.sensors.markers import MARKERS_TYPE

JPEG_QUALITY = 90
FLUSH_PERIOD_S = 0.5


class RecorderNode(Node):  # type: ignore[misc]
    """Images are the `camera` node's: paired, and shrunk unless a hand is lifted. They become JPEG, and depth PNG."""

    def __init__(self) -> None:
        super().__init__("recorder", namespace=NAMESPACE)
        folder = Path(self.declare_parameter("folder", "").value).expanduser()
        path = folder / datetime.now().astimezone().strftime("har_%Y-%m-%d_%H-%M-%S")
        self._bag = LiveBag(path)
        self._distortion = DistortionInput(self)
        self._full_images = ByStamp(self, Image, "detail", 5)
        self._inputs = {"frame": Input(self, msg.Frame, "frame", self._on_frame, 30)}
        self._router = SkeletonRouter(self, self._on_skeletons)
        self._keep(skeleton_classes(), "body_markers", self._router.receive)
        self._keep(Odometry, "odometry", partial(self._write, "/odom"))
        self._tf = TfInputs(self, self._on_tf)
        self._static: dict[str, Any] = {}
        self.create_subscription(msg.Wearables, "wearables", self._on_wearables, LATCHED)
        self.create_subscription(msg.Switches, "switches", self._on_switches, LATCHED)
        steady_timer(self, FOLLOW_PERIOD_S, self._follow)
        steady_timer(self, FLUSH_PERIOD_S, self._bag.flush)
        self.get_logger().info(f"recording to {path}")

    def destroy_node(self) -> None:
        super().destroy_node()
        self._bag.close()

    def _follow(self) -> None:
        self._tf.follow()
        for one in self._inputs.values():
            one.follow()

    def _keep(self, kind: Any, topic: str, callback: Callable[[Any], None]) -> None:
        if topic not in self._inputs:
            self._inputs[topic] = Input(self, kind, topic, callback, 200)

    def _on_wearables(self, message: msg.Wearables) -> None:
        for topic, placement in zip_longest(message.topics, message.placements, fillvalue=""):
            self._keep(Imu, in_robot(self.get_namespace(), topic), partial(self._on_sample, topic, placement))

    def _on_switches(self, message: msg.Switches) -> None:
        for topic in message.topics:
            self._keep(Bool, in_robot(self.get_namespace(), topic), partial(self._write, f"/{topic.lstrip('/')}"))

    def _on_skeletons(self, kind: str, topic: str, message: Any) -> None:
        package = kind.partition("/")[0]
        if not self._bag.knows(kind):
            for path in Path(get_package_share_directory(package), "msg").glob("*.msg"):
                self._bag.define(f"{package}/msg/{path.stem}", path.read_text(encoding="utf-8"))
        if kind != MARKERS_TYPE:  # they may be in 2D
            self._keep(CameraInfo, "camera_info", partial(self._write, "/camera_info"))
        self._write("/body_tracking_data" if kind == MARKERS_TYPE else topic, message)

    def _on_sample(self, topic: str, placement: str, message: Imu) -> None:
        message.header.frame_id = placement or message.header.frame_id  # so that the bag knows it too
        self._write(topic, message)

    def _on_frame(self, message: msg.Frame) -> None:
        frame = self._distortion.added_to(convert.frame_from(message))
        assert frame.lens is not None
        colour = unpack(detail) if (detail := self._full_images.at(message.header)) else frame.colour
        self._write("/rgb/camera_info", convert.MESSAGES.info(frame.lens.resized(*colour.shape[1::-1]), message.header))
        jpeg = cv2.imencode(".jpg", colour, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()
        images = {"/rgb/image_raw/compressed": ("bgr8; jpeg compressed bgr8", jpeg)}
        if frame.depth_m is not None:
            depth_mm = np.rint(np.nan_to_num(frame.depth_m) * 1000).clip(0, 65535).astype(np.uint16)
            png = DEPTH_HEADER.pack(0, 0, 0) + cv2.imencode(".png", depth_mm)[1].tobytes()
            images["/depth_to_rgb/image_raw/compressedDepth"] = ("16UC1; compressedDepth png", png)
        for topic, (name, data) in images.items():
            self._write(topic, CompressedImage(header=message.header, format=name, data=array.array("B", data)))

    def _on_tf(self, message: Any, static: bool) -> None:
        if static:  # each message holds them all, since a player keeps only its last few for late listeners
            known = {frame: (one.header.frame_id, one.transform) for frame, one in self._static.items()}
            if all(known.get(one.child_frame_id) == (one.header.frame_id, one.transform) for one in message.transforms):
                return
            self._static |= {one.child_frame_id: one for one in message.transforms}
            message.transforms = list(self._static.values())
        self._write("/tf_static" if static else "/tf", message, latched=static)

    def _write(self, topic: str, message: Any, latched: bool = False) -> None:
        self._bag.write(
            topic, installed.type_of(message), self.get_clock().now().nanoseconds, serialize_message(message), latched
        )


def main() -> None:
    run({"recorder": RecorderNode})
