"""The `recognizer` node."""

import re
from dataclasses import replace
from functools import partial
from time import monotonic

from rclpy.duration import Duration
from std_msgs.msg import Bool

import har_ros.msg as msg
from har_ros.areas import Area, areas_from
from har_ros.bringup.graph import in_robot
from har_ros.features.sequences import TICK_HZ
from har_ros.labels import Roles
from har_ros.models.model import Model
from har_ros.nodes import convert
from har_ros.nodes.alarm_topics import AlarmTopics
from har_ros.nodes.details import ByStamp, with_hands
from har_ros.nodes.display import Display
from har_ros.nodes.distortion import DistortionInput
from har_ros.nodes.ids import lasting_ids
from har_ros.nodes.inputs import LATCHED, WINDOWS_DEPTH
from har_ros.nodes.main import run
from har_ros.nodes.stage import StageNode
from har_ros.observations import Event, Evidence, Ground, Recognition, Switching, track_open
from har_ros.recognition.recognizer import Recognizer
from har_ros.settings import TOPIC, RecognizerSettings
from har_ros.sources.appearance import APPEARANCE

IDLE_PERIOD_S = 0.25
HEARTBEAT_S = 0.45


class RecognizerNode(StageNode[RecognizerSettings]):
    fixed_settings = ("alarms_file",)

    def __init__(self) -> None:
        super().__init__("recognizer", RecognizerSettings())
        self._events = self.create_publisher(msg.ActivityEvent, "events", 100)
        self._located = self.create_publisher(msg.LocatedEvent, "located_events", 100)
        self._switch_topics = self.create_publisher(msg.Switches, "switches", LATCHED)
        self._areas: tuple[Area, ...] = ()
        self.create_subscription(msg.Areas, "areas", self._on_areas, LATCHED)
        self._activities = self.create_publisher(msg.Activities, "activities", 10)
        self._labels = self.create_publisher(msg.Labels, "labels", LATCHED)
        self._roles = self.create_publisher(msg.LabelRoles, "label_roles", LATCHED)
        self._wants_appearance = self.create_publisher(Bool, "wants_appearance", LATCHED)
        self._wants_described = self.create_publisher(Bool, "wants_described", LATCHED)
        self._display, self._distortion = Display(self), DistortionInput(self)
        self._hands = ByStamp(self, msg.Hands, "hands", 30)
        self._recognizer: Recognizer | None = None
        self._open: dict[int, Event] = {}
        self._latest = Recognition(activities=[])
        self._frame_id, self._ground = "", Ground()
        self.create_subscription(msg.Ground, "ground", self._on_ground, LATCHED)
        self._sent_s = 0.0
        self.every(IDLE_PERIOD_S, self._let_time_pass)

    def build(self, settings: RecognizerSettings) -> None:
        if self._recognizer is None:
            self._recognizer = Recognizer(settings, ids=lasting_ids(self))
            self._alarms = AlarmTopics(self, self._recognizer.alarms, settings.alarms_file)
        else:
            only_thresholds = settings != self.settings and settings.model == self.settings.model
            model = self._recognizer.model if only_thresholds else Model.load(settings.model)
            self._announce(self._recognizer.configure(settings, model))
        self._wants_appearance.publish(Bool(data=APPEARANCE in self._recognizer.model.experts))
        self._wants_described.publish(Bool(data=self._recognizer.describes))
        self._roles.publish(convert.MESSAGES.roles(Roles.of(self._recognizer.model.labels)))
        self._labels.publish(convert.MESSAGES.labels(self._recognizer))
        taught = self._recognizer.room.expert.switches if self._recognizer.room.expert else []
        self._switches = list(settings.switch_topics or (one for one in taught if re.fullmatch(TOPIC, one)))
        self._switch_topics.publish(msg.Switches(topics=self._switches))
        if self.inputs:
            self._listen_to_switches()

    def connect(self) -> None:
        self.listen(msg.Appearance, "appearance", lambda one: self._update(convert.appearance_from(one)), depth=10)
        self.listen(
            msg.ImuWindow,
            "imu_windows",
            lambda message: self._update(convert.window_from(message)),
            depth=WINDOWS_DEPTH,
            one_source=False,
        )
        self.listen(msg.Crops, "crops", lambda one: self._update(convert.crops_from(one)), depth=10)
        self.listen(msg.Thumbnail, "thumbnail", self._on_thumbnail, depth=2)
        self.listen(msg.People, "people", self._on_people, depth=30)
        self._listen_to_switches()

    def finish(self) -> None:
        assert self._recognizer is not None
        self._publish(self._recognizer.reset())
        self._events.wait_for_all_acked(Duration(seconds=1))

    def errors(self) -> list[str]:
        silent = all(self.inputs[name].why_silent(needed=True) for name in ("people", "imu_windows"))
        return ["no people come from the tracker, and no windows from a wearable"] * (silent and not self._switches)

    def warnings(self) -> list[str]:
        assert self._recognizer is not None
        return super().warnings() + list(filter(None, map(self._recognizer.room.why_unused, self._switches)))

    def diagnostic_values(self) -> dict[str, str]:
        assert self._recognizer is not None
        diagnostic_values = {"open events": str(len(self._open))}
        for (wearer, placement), stream in self._recognizer.histories.wearables.by_wearable.items():
            person = self._recognizer.matcher.person_of.get(wearer)
            use = f"worn by person {person}" if person else "wearer not found in view"
            use = self._recognizer.why_unused(wearer, placement) or use
            diagnostic_values[f"{wearer}/{placement}"] = f"{use}; clock offset {stream.offset_ticks / TICK_HZ:.2f} s"
        return diagnostic_values

    def _listen_to_switches(self) -> None:
        for name in self._switches:
            if (topic := in_robot(self.get_namespace(), name)) not in self.inputs:
                self.listen(Bool, topic, partial(self._on_switching, name), depth=50, one_source=False)

    def _on_switching(self, name: str, message: Bool) -> None:
        self._update(Switching(self.now_s(), name, message.data))

    def _on_areas(self, message: msg.Areas) -> None:
        with self.faults.noting("areas"):
            self._areas = areas_from(message.areas, message.image_areas)

    def _on_ground(self, message: msg.Ground) -> None:
        self._ground = convert.ground_from(message)

    def _on_thumbnail(self, message: msg.Thumbnail) -> None:
        self._update(self._distortion.added_to(convert.thumbnail_from(message)))

    def _on_people(self, message: msg.People) -> None:
        self._frame_id, people = message.header.frame_id, convert.people_from(message, self._ground)
        people = with_hands(self._distortion.added_to(people), self._hands.at(message.header))
        people = replace(people, areas=self._areas) if self._areas else people
        self._update(people)
        self._display.show(people, message, list(self._open.values()))

    def _let_time_pass(self) -> None:
        if self.inputs:
            assert self._recognizer is not None
            self._announce(self._recognizer.follow_room(None, self.now_s()))
            self._update(None)
            self._display.follow_listeners()

    def _update(self, evidence: Evidence | None) -> None:
        assert self._recognizer is not None
        self._publish(self._recognizer.update(evidence, monotonic()))

    def _publish(self, recognition: Recognition) -> None:
        assert self._recognizer is not None
        self._announce(recognition.events)
        if recognition.activities is not None:
            self._latest = recognition
        elif monotonic() - self._sent_s < HEARTBEAT_S:
            return
        head = convert.header(self._latest.stamp_s, self._frame_id)
        message = convert.MESSAGES.activities(
            self._latest.activities or [], self._open, self._recognizer, monotonic(), head
        )
        self._alarms.update(self._frame_id, self._recognizer.silent_wearables(monotonic()))
        self._sent_s = monotonic()
        self.send(self._activities, message)

    def _announce(self, events: list[Event]) -> None:
        track_open(self._open, events)
        for event in events:
            located = convert.MESSAGES.located(event, self._frame_id)
            self._events.publish(located["event"])
            self._located.publish(msg.LocatedEvent(**located))


def main() -> None:
    run({"recognizer": RecognizerNode})
