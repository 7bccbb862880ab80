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
from har_ros.nodes.inputs import LATCHED
from har_ros.nodes.main import run
from har_ros.nodes.stage import StageNode
from har_ros.sensors.wearable import WearableDecoder
from har_ros.settings import ImuSettings


class ImuNode(StageNode[ImuSettings]):
    fixed_settings = ("topics",)

    def __init__(self) -> None:
        super().__init__("imu", ImuSettings())
        # The player and the recorder read which wearables there are from this latched topic.
        self._topics = self.create_publisher(msg.Wearables, "wearables", LATCHED)
        self._windows = self.create_publisher(msg.ImuWindow, "imu_windows", 50)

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
            self.listen(Imu, in_robot(self.get_namespace(), topic), partial(self._on_sample, index), depth=200)

    def finish(self) -> None:
        self._wearables.reset()

    def diagnostic_values(self) -> dict[str, str]:
        return {"wearables that send": str(sum(one.alive for one in self.inputs.values()))}

    def _on_sample(self, index: int, message: Imu) -> None:
        if window := self._wearables.update(self._decoders[index].decode(message, self.now_s())):
            self.send(self._windows, convert.window_message(window, message.header.frame_id))


def main() -> None:
    run({"imu": ImuNode})
