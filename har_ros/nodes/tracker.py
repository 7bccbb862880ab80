"""The `tracker` node."""

from collections import deque
from dataclasses import replace
from typing import Any

from builtin_interfaces.msg import Time
from nav_msgs.msg import Odometry
from std_msgs.msg import Header

import har_ros.msg as msg
from har_ros.nodes import convert
from har_ros.nodes.ids import lasting_ids
from har_ros.nodes.inputs import FOLLOW_PERIOD_S, LATCHED
from har_ros.nodes.main import run
from har_ros.nodes.person_topics import PersonTopics
from har_ros.nodes.stage import StageNode
from har_ros.nodes.tf_inputs import TfInputs
from har_ros.observations import Bodies, Ground, View
from har_ros.sensors.transforms import Transforms
from har_ros.settings import TrackerSettings
from har_ros.tracking.camera_pose import NO_FRAME, CameraLocator
from har_ros.tracking.ground import MOVES_WITHOUT_TF, is_same_ground
from har_ros.tracking.tracker import Tracker


class TrackerNode(StageNode[TrackerSettings]):
    fixed_settings = ("fixed_frame",)

    def __init__(self) -> None:
        super().__init__("tracker", TrackerSettings())
        self._people = self.create_publisher(msg.People, "people", 30)
        self._grounds = self.create_publisher(msg.Ground, "ground", LATCHED)
        self._ground: Ground | None = None  # as last published
        self._view, self._searched = View(), Time()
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
        self.listen(msg.View, "view", self._on_view, depth=30)
        if self.settings.fixed_frame != NO_FRAME:
            self.listen(Odometry, "odometry", self._on_odometry, depth=30, one_source=False)

    def finish(self) -> None:
        self._tracker.reset()

    def diagnostic_values(self) -> dict[str, str]:
        return {"tracking frame": self._frame_id, "gravity from": self._ground.source if self._ground else ""}

    def errors(self) -> list[str]:
        """While nothing moves, bodies come seldom."""
        return [] if self.inputs["view"].alive else super().errors()

    def warnings(self) -> list[str]:
        """Views stop when body markers take over, which is no fault."""
        causes = [
            cause
            for cause in super().warnings()
            if not cause.startswith((self.inputs["view"].topic, self.inputs["bodies"].topic))
        ]
        return causes + [MOVES_WITHOUT_TF] * bool(self._ground and self._ground.camera_moves)

    def _on_tf(self, message: Any, static: bool) -> None:
        self.guarded("tf", lambda: self._transforms.add_tf(message, static))
        if self.inputs:
            self.guarded("bodies", lambda: self._track(None))

    def _on_odometry(self, message: Odometry) -> None:
        self._transforms.add_odometry(message)
        self._track(None)

    def _on_bodies(self, message: msg.Bodies) -> None:
        found = convert.bodies_from(message, self._view if message.lens.width else View())
        self._searched = message.header.stamp
        self._headers.append(message.header)
        self._track(found)

    def _on_view(self, message: msg.View) -> None:
        found = convert.view_from(message)
        self._view = replace(found.view, was_searched=True)
        if not message.was_searched and message.searched == self._searched:  # else it has overtaken those bodies
            self._headers.append(message.header)
            self._track(found)

    def _track(self, found: Bodies | None) -> None:
        ready = [(*one, self._headers.popleft()) for one in self._locator.update(found, self.now_s())]
        for bodies, camera, head in ready:
            if people := self._tracker.update(bodies, camera):
                if self._ground is None or not is_same_ground(people.ground, self._ground):
                    self._ground = people.ground
                    self._grounds.publish(convert.ground_message(people.ground, head))
                self._frame_id = head.frame_id = head.frame_id if camera is None else self._locator.fixed_frame
                self.send(self._people, convert.people_message(people, head))
                self._person_topics.publish(people, head, self._tf.topic if self._tf else "/tf")


def main() -> None:
    run({"tracker": TrackerNode})
