"""The `tracker` node."""

from collections import deque
from typing import Any

from nav_msgs.msg import Odometry
from std_msgs.msg import Header

import har_ros.msg as msg
from har_ros.nodes import convert
from har_ros.nodes.ids import lasting_ids
from har_ros.nodes.inputs import FOLLOW_PERIOD_S
from har_ros.nodes.main import run
from har_ros.nodes.person_topics import PersonTopics
from har_ros.nodes.stage import StageNode
from har_ros.nodes.tf_inputs import TfInputs
from har_ros.observations import Bodies
from har_ros.sensors.transforms import Transforms
from har_ros.settings import TrackerSettings
from har_ros.tracking.camera_pose import NO_FRAME, CameraLocator
from har_ros.tracking.tracker import Tracker


class TrackerNode(StageNode[TrackerSettings]):
    fixed_settings = ("fixed_frame",)

    def __init__(self) -> None:
        super().__init__("tracker", TrackerSettings())
        self._people = self.create_publisher(msg.People, "people", 30)
        self._person_topics = PersonTopics(self)
        self._tracker = Tracker(self.settings, self.faults, lasting_ids(self))
        self._transforms = Transforms()
        self._locator = CameraLocator(self.settings.fixed_frame, self._transforms, self.faults)
        self._headers: deque[Header] = deque()  # of the frames that the locator holds
        self._frame_id = ""
        self._tf = TfInputs(self, self._on_tf) if self.settings.fixed_frame != NO_FRAME else None
        if self._tf:
            self.every(FOLLOW_PERIOD_S, self._tf.follow)

    def build(self, settings: TrackerSettings) -> None:
        self._tracker.settings = settings

    def connect(self) -> None:
        self.listen(msg.Bodies, "bodies", self._on_bodies, depth=30, needed=True)
        if self.settings.fixed_frame != NO_FRAME:
            self.listen(Odometry, "odometry", self._on_odometry, depth=30, one_source=False)

    def finish(self) -> None:
        self._tracker.reset()

    def diagnostic_values(self) -> dict[str, str]:
        return {"tracking frame": self._frame_id}

    def _on_tf(self, message: Any, static: bool) -> None:
        self.guarded("tf", lambda: self._transforms.add_tf(message, static))
        if self.inputs:
            self.guarded("bodies", lambda: self._track(None))

    def _on_odometry(self, message: Odometry) -> None:
        self._transforms.add_odometry(message)
        self._track(None)

    def _on_bodies(self, message: msg.Bodies) -> None:
        found = convert.bodies_from(message)
        self._headers.append(message.header)
        self._track(found)

    def _track(self, found: Bodies | None) -> None:
        ready = [(*one, self._headers.popleft()) for one in self._locator.update(found, self.now_s())]
        for bodies, camera, head in ready:
            if people := self._tracker.update(bodies, camera):
                self._frame_id = head.frame_id = head.frame_id if camera is None else self._locator.fixed_frame
                self.send(self._people, convert.people_message(people, head))
                self._person_topics.publish(people, head, self._tf.topic if self._tf else "/tf")


def main() -> None:
    run({"tracker": TrackerNode})
