"""The `imu` node."""

from functools import partial

from rclpy.exceptions import InvalidTopicNameException
from rclpy.validate_full_topic_name import validate_full_topic_name
from sensor_msgs.msg import Imu

import har_ros.msg as msg
from har_ros.bringup.graph import in_robot
from har_ros.errors import HarError
from har_ros.inertial.windows import Wearables
from har_ros.nodes import convert
from har_ros.nodes.inputs import LATCHED, WINDOWS_DEPTH
from har_ros.nodes.main import run
from har_ros.nodes.stage import StageNode
from har_ros.observations import ImuWindow
from har_ros.sensors.wearable import WearableDecoder
from har_ros.settings import ImuSettings

FLUSH_PERIOD_S = 0.25
SAMPLES_DEPTH = 4000  # a whole batch may wait in the queue


class ImuNode(StageNode[ImuSettings]):
    fixed_settings = ("topics",)

    def __init__(self) -> None:
        super().__init__("imu", ImuSettings())
        # The player and the recorder read which wearables there are from this latched topic.
        self._topics = self.create_publisher(msg.Wearables, "wearables", LATCHED)
        self._windows = self.create_publisher(msg.ImuWindow, "imu_windows", WINDOWS_DEPTH)
        self._frame_ids: dict[tuple[str, str], str] = {}
        self.every(FLUSH_PERIOD_S, self._flush)

    def build(self, settings: ImuSettings) -> None:
        for topic in settings.topics:
            try:
                validate_full_topic_name(in_robot(self.get_namespace(), topic))
            except InvalidTopicNameException as error:
                raise HarError(f"topics cannot hold {topic!r}: {str(error).splitlines()[0].rstrip(':')}") from error
        self._decoders = [WearableDecoder(settings, index, self.faults) for index in range(len(settings.topics))]
        self._wearables = Wearables(self.faults)
        self._topics.publish(msg.Wearables(topics=list(settings.topics), placements=list(settings.placements)))

    def connect(self) -> None:
        for index, topic in enumerate(self.settings.topics):
            self.listen(
                Imu, in_robot(self.get_namespace(), topic), partial(self._on_sample, index), depth=SAMPLES_DEPTH
            )

    def finish(self) -> None:
        self._wearables.reset()

    def diagnostic_values(self) -> dict[str, str]:
        return {"wearables that send": str(sum(one.alive for one in self.inputs.values()))}

    def _on_sample(self, index: int, message: Imu) -> None:
        sample = self._decoders[index].decode(message, self.now_s())
        self._frame_ids[sample.wearer, sample.placement] = message.header.frame_id
        self._publish(self._wearables.update(sample))

    def _flush(self) -> None:
        if self.inputs:
            self._publish(self._wearables.flush(self.now_s()))

    def _publish(self, windows: list[ImuWindow]) -> None:
        for window in windows:
            self.send(self._windows, convert.window_message(window, self._frame_ids[window.wearer, window.placement]))


def main() -> None:
    run({"imu": ImuNode})
