"""The `tracker` node."""

from collections import deque
from dataclasses import dataclass, replace
from typing import Any

from builtin_interfaces.msg import Time
from nav_msgs.msg import OccupancyGrid, Odometry
from std_msgs.msg import Header

import har_ros.msg as msg
from har_ros.areas import areas_from
from har_ros.bringup.graph import in_robot
from har_ros.nodes import convert, installed
from har_ros.nodes.costmap_input import grid_from
from har_ros.nodes.details import ByStamp, with_details
from har_ros.nodes.distortion import DistortionInput
from har_ros.nodes.ids import lasting_ids
from har_ros.nodes.inputs import FOLLOW_PERIOD_S, LATCHED
from har_ros.nodes.main import run
from har_ros.nodes.nav2_topics import Nav2Topics
from har_ros.nodes.ros4hri_topics import Ros4hriTopics
from har_ros.nodes.social_topics import FOR_EACH_FRAME, PACED, SocialTopics
from har_ros.nodes.stage import StageNode
from har_ros.nodes.tf_inputs import TfInputs
from har_ros.nodes.tf_outputs import PersonFrames
from har_ros.nodes.wait_action import WaitAction
from har_ros.observations import Bodies, Ground, People, Person, View
from har_ros.recordings.recorded_events import event_from
from har_ros.sensors.pacing import Pacer
from har_ros.sensors.transforms import Transforms
from har_ros.settings import TrackerSettings
from har_ros.social.fallen import Fallen, body_discs
from har_ros.social.observer import RATE_HZ, Observer
from har_ros.tracking.camera_pose import NO_FRAME, CameraLocator
from har_ros.tracking.ground import MOVES_WITHOUT_TF, is_same_ground
from har_ros.tracking.tracker import Tracker

CAMERA_TIMEOUT_S = 3.0  # after this long without a frame, people who can walk may be anywhere
BLIND_PERIOD_S, WAITING_PERIOD_S = 0.5, 0.25


@dataclass(frozen=True)
class LastFrame:
    people: People
    camera_frame: str
    published_s: float  # on the node's clock


class TrackerNode(StageNode[TrackerSettings]):
    fixed_settings = ("fixed_frame", "ros4hri_root")

    def __init__(self) -> None:
        super().__init__("tracker", TrackerSettings())
        self._people = self.create_publisher(msg.People, "people", 30)
        self._details = ByStamp(self, msg.BodyDetails, "body_details", 30)
        self._grounds = self.create_publisher(msg.Ground, "ground", LATCHED)
        self._ground: Ground | None = None  # as last published
        self._view, self._searched = View(), Time()
        self._observer, self._fallen, self._pacer = Observer(), Fallen(), Pacer(RATE_HZ)
        self._last: LastFrame | None = None
        self._details_topics = SocialTopics(self, FOR_EACH_FRAME, 30)
        self._areas, self._waits = self.create_publisher(msg.Areas, "areas", LATCHED), WaitAction(self, self._observer)
        self._costmap: OccupancyGrid | None = None
        self.create_subscription(msg.LocatedEvent, "located_events", self._waits.hear, 100)
        self.every(WAITING_PERIOD_S, self._waits.update)
        self.create_subscription(msg.Labels, "labels", self._on_labels, LATCHED)
        self.create_subscription(msg.LabelRoles, "label_roles", self._on_roles, LATCHED)
        self._social_topics, self._person_frames = SocialTopics(self, PACED, 10), PersonFrames(self)
        self._nav2, self._distortion = Nav2Topics(self), DistortionInput(self)
        hri, root = installed.optional("hri_msgs.msg"), in_robot(self.get_namespace(), self.settings.ros4hri_root)
        self._ros4hri = Ros4hriTopics(self, hri, root) if hri else None
        self._tracker = Tracker(self.settings, self.faults, lasting_ids(self))
        self._transforms = Transforms()
        self._locator = CameraLocator(self.settings.fixed_frame, self._transforms, self.faults)
        self._headers: deque[Header] = deque()  # of the frames that the locator holds
        self._frame_id = ""
        self._tf = TfInputs(self, self._on_tf) if self.settings.fixed_frame != NO_FRAME else None
        if self._tf:
            self.every(FOLLOW_PERIOD_S, self._tf.follow)
        self.every(BLIND_PERIOD_S, self._check_camera)
        self.every(BLIND_PERIOD_S, self._place_costmap)
        if self._ros4hri:
            self.every(FOLLOW_PERIOD_S, self._ros4hri.follow)

    def build(self, settings: TrackerSettings) -> None:
        self._tracker.settings = settings
        self._waits.areas = [one.name for one in areas_from(settings.areas, settings.image_areas)]
        self._areas.publish(msg.Areas(areas=list(settings.areas), image_areas=list(settings.image_areas)))

    def connect(self) -> None:
        self.listen(msg.Bodies, "bodies", self._on_bodies, depth=30, needed=True)
        self.listen(msg.View, "view", self._on_view, depth=30)
        self.listen(msg.Thumbnail, "thumbnail", self._on_thumbnail, depth=1)
        self.listen(msg.Activities, "activities", self._on_activities, depth=1)
        self.listen(msg.ActivityEvent, "events", self._on_event, depth=100)
        if self.settings.fixed_frame != NO_FRAME:
            self.listen(Odometry, "odometry", self._on_odometry, depth=30, one_source=False)
            self.listen(OccupancyGrid, "costmap", self._on_costmap, depth=1, one_source=False)

    def finish(self) -> None:
        self._tracker.reset()

    def diagnostic_values(self) -> dict[str, str]:
        return {"tracking frame": self._frame_id, "gravity from": self._ground.source if self._ground else ""}

    def errors(self) -> list[str]:
        """While nothing moves, bodies come seldom."""
        return [] if self.inputs["view"].alive else super().errors()

    def warnings(self) -> list[str]:
        """Of its inputs, only odometry can stop without another node reporting it."""
        silent = [self.inputs[name].why_silent(needed=False) for name in self.inputs.keys() & {"odometry"}]
        return list(filter(None, [*silent, MOVES_WITHOUT_TF if self._ground and self._ground.camera_moves else ""]))

    def _on_labels(self, message: msg.Labels) -> None:
        self._waits.labels = message

    def _on_roles(self, message: msg.LabelRoles) -> None:
        self._observer.set_roles(convert.roles_from(message))
        self._waits.signals = tuple(message.signals)

    def _on_activities(self, message: msg.Activities) -> None:
        self._observer.hear([convert.activity_from(one, self._waits.labels) for one in message.activities])
        self._waits.activities = message
        self._fallen.hear_open(message.open_events)

    def _on_event(self, message: msg.ActivityEvent) -> None:
        self._observer.hear(None, [event := event_from(message)])
        self._fallen.hear(event)

    def _on_tf(self, message: Any, static: bool) -> None:
        self.guarded("tf", lambda: self._transforms.add_tf(message, static))
        if self.inputs:
            self.guarded("bodies", lambda: self._track(None))

    def _on_odometry(self, message: Odometry) -> None:
        self._transforms.add_odometry(message)
        self._track(None)

    def _on_costmap(self, message: OccupancyGrid) -> None:
        self._costmap = message

    def _place_costmap(self) -> None:
        """Again and again, since localisation moves the map in the people's frame."""
        if self._costmap and self._last:
            grid = None
            with self.faults.noting("costmap"):
                grid = grid_from(self._costmap, self._frame_id, self._last.people.stamp_s, self._transforms)
            self._observer.occupancy = replace(self._observer.occupancy, grid=grid)

    def _on_bodies(self, message: msg.Bodies) -> None:
        found = convert.bodies_from(message, self._view if message.lens.width else View())
        found = with_details(self._distortion.added_to(found), self._details.at(message.header))
        self._searched = message.header.stamp
        self._headers.append(message.header)
        self._track(found)

    def _on_thumbnail(self, message: msg.Thumbnail) -> None:
        thumbnail = self._distortion.added_to(convert.thumbnail_from(message))
        self._view = replace(self._view, edge_angle_rad=thumbnail.edge_angle_rad)
        self._observer.occupancy = self._observer.occupancy.seeing(thumbnail)

    def _on_view(self, message: msg.View) -> None:
        found = convert.view_from(message)
        self._view = replace(found.view, was_searched=True, edge_angle_rad=self._view.edge_angle_rad)
        if not message.was_searched and message.searched == self._searched:  # else it has overtaken those bodies
            self._headers.append(message.header)
            self._track(found)

    def _track(self, found: Bodies | None) -> None:
        ready = [(*one, self._headers.popleft()) for one in self._locator.update(found, self.now_s())]
        for bodies, camera, head in ready:
            self._tracker.held = self._observer.down()
            robot = self._locator.robot_in(bodies, camera, self.settings.robot_frame)
            if people := self._tracker.update(bodies, camera, robot):
                if self._ground is None or not is_same_ground(people.ground, self._ground):
                    self._ground = people.ground
                    self._grounds.publish(convert.ground_message(people.ground, head))
                self._publish(people, head)

    def _publish(self, people: People, head: Header) -> None:
        camera_frame = head.frame_id
        self._frame_id = head.frame_id = camera_frame if people.camera is None else self._locator.fixed_frame
        scene = self._observer.scene(people)
        self._details_topics.publish(scene, head)
        self.send(self._people, convert.MESSAGES.people(people, scene.cues, head))
        self._last, self._waits.people = LastFrame(people, camera_frame, self.now_s()), people
        self._waits.update()
        if self._pacer.take(people.stamp_s):
            self._social_topics.publish(scene, head)
            self._nav2.publish_people(people, head)
            if self._nav2.wants_discs(people.stamp_s):
                in_camera = Header(stamp=head.stamp, frame_id=camera_frame)
                self._nav2.publish_discs(scene.discs, people, in_camera, self._locator.is_body_frame)
        named = self._named(people)
        self._person_frames.publish(named, people, head, self._tf.topic if self._tf else "/tf")
        if self._ros4hri:
            self._ros4hri.publish(named, scene, head)

    def _check_camera(self) -> None:
        """Costmaps and ROS4HRI's listeners keep what they last heard. Without frames, they keep only the fallen."""
        if not self._last or (silent_s := self.now_s() - self._last.published_s) < CAMERA_TIMEOUT_S:
            return
        people, frame_id = self._fallen.among(self._last.people), self._last.camera_frame
        camera, stamp_s = self._locator.latest(frame_id, people.stamp_s + silent_s)  # the robot may drive on
        if people.camera is not None and camera is not None:
            people = replace(people, camera=camera)
        head = convert.header(stamp_s, self._frame_id)
        self._nav2.publish_people(people, head)
        if self._nav2.wants_discs(people.stamp_s + silent_s):
            in_camera = convert.header(stamp_s, frame_id)
            self._nav2.publish_discs(body_discs(people), people, in_camera, self._locator.is_body_frame)
        if self._ros4hri:
            self._ros4hri.publish_ids(self._named(people), head)

    def _named(self, people: People) -> dict[str, Person]:
        """ROS4HRI ids cannot start with a digit, and two robots must not share a TF frame."""
        robot = self.get_namespace().rpartition("/")[0].replace("/", "_")
        return {f"{robot}_p{person.id}".lstrip("_"): person for person in people.people}


def main() -> None:
    run({"tracker": TrackerNode})
