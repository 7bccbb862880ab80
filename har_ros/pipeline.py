"""The whole algorithm without ROS: the stages of the five nodes, chained."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.inertial.windows import Wearables
from har_ros.labels import Roles
from har_ros.models.model import Model
from har_ros.observations import (
    Appearance,
    Belief,
    Bodies,
    Event,
    Evidence,
    Frame,
    ImuSample,
    ImuWindow,
    People,
    Recognition,
    Switching,
    Thumbnail,
)
from har_ros.recognition.recognizer import Recognizer
from har_ros.sensors.transforms import Transforms
from har_ros.settings import Settings
from har_ros.social.observer import Observer
from har_ros.social.scene import Scene
from har_ros.sources.appearance import APPEARANCE, SCENE
from har_ros.tracking.camera_pose import CameraLocator
from har_ros.tracking.tracker import Tracker
from har_ros.vision.body import BodyFinder

Input = Frame | Bodies | Appearance | ImuSample | Switching  # `Bodies` and `Appearance` enter past the `body` stage


class Perception:
    """`camera`, `body`, `imu` and `tracker`: everything that does not depend on the activity model."""

    def __init__(self, settings: Settings, transforms: Transforms | None = None, faults: Faults | None = None) -> None:
        self.settings, self.faults = settings, faults or Faults()
        self._locator = CameraLocator(settings.tracker.fixed_frame, transforms or Transforms(), self.faults)
        self._tracker = Tracker(settings.tracker, self.faults)
        self.body = BodyFinder(settings.body, self.faults)
        self._wearables = Wearables(self.faults)
        self._camera_frame = ""

    def update(self, sensed: Input, with_appearance: bool = False) -> list[Evidence]:
        if isinstance(sensed, ImuSample):
            return [*self._wearables.update(sensed), *self._wearables.flush(sensed.received_s)]
        return [*self._wearables.flush(sensed.received_s), *self._see(sensed, with_appearance)]

    def finish(self) -> list[Evidence]:
        return [*self._wearables.flush(math.inf), *self._track(None, math.inf)]

    def hold(self, people: set[int]) -> None:
        """Keep those who are down, also while their skeleton is lost."""
        self._tracker.held = people

    def frame_id_of(self, people: People) -> str:
        """The frame that the positions of the latest `people` are in."""
        return self._camera_frame if people.camera is None else self._locator.fixed_frame

    def _see(self, sensed: Frame | Bodies | Appearance | Switching, with_appearance: bool) -> list[Evidence]:
        if isinstance(sensed, Appearance | Switching):
            return [sensed]
        if isinstance(sensed, Bodies):
            return self._track(sensed, sensed.received_s)
        found = self.body.find(sensed, self.settings.camera, with_appearance)
        return [
            *filter(None, [found.appearance, found.thumbnail, found.crops]),
            *self._track(found.bodies, sensed.received_s),
        ]

    def _track(self, found: Bodies | None, now_s: float) -> list[Evidence]:
        self._camera_frame = found.frame_id if found else self._camera_frame
        ready = self._locator.update(found, now_s)
        located = ((*one, self._locator.robot_in(*one, self.settings.tracker.robot_frame)) for one in ready)
        tracked = [people for one in located if (people := self._tracker.update(*one))]
        if tracked and found and found.lens:
            self.body.set_up(tracked[-1].ground.up)
        return [*tracked]


@dataclass(frozen=True)
class Output:
    """What came of one input."""

    sensed: Input | None
    evidence: list[Evidence] = field(default_factory=list)
    recognitions: list[Recognition] = field(default_factory=list)
    scenes: list[Scene] = field(default_factory=list)  # one for each `People` of the evidence, if there is an observer

    @property
    def events(self) -> list[Event]:
        return [event for recognition in self.recognitions for event in recognition.events]

    @property
    def beliefs(self) -> list[Belief]:
        return [belief for recognition in self.recognitions for belief in recognition.beliefs]


class Stages:
    """All five, for inputs in the order in which they were received."""

    def __init__(self, perception: Perception, recognizer: Recognizer, observer: Observer | None = None) -> None:
        self.perception, self.recognizer, self._observer = perception, recognizer, observer
        self._now_s = 0.0
        perception.body.describes = recognizer.describes
        if observer:
            observer.set_roles(Roles.of(recognizer.model.labels))

    def update(self, sensed: Input) -> Output:
        self._check(sensed)
        source = SCENE if self.perception.settings.body.pose == "none" else APPEARANCE
        self._now_s = sensed.received_s
        evidence = self.perception.update(sensed, source in self.recognizer.model.experts)
        return self._recognise(Output(sensed, evidence))

    def finish(self) -> Output:
        """Ends every open event."""
        output = self._recognise(Output(None, self.perception.finish()))
        output.recognitions.append(self.recognizer.reset())
        return output

    def _recognise(self, output: Output) -> Output:
        """As on a robot, a frame's cues rest on what was believed before it."""
        for one in output.evidence:
            if self._observer and isinstance(one, People):
                output.scenes.append(self._observer.scene(one))
            elif self._observer and isinstance(one, Thumbnail):
                self._observer.occupancy = self._observer.occupancy.seeing(one)
            output.recognitions.append(recognition := self.recognizer.update(one, self._now_s))
            if self._observer:
                self._observer.hear(recognition.activities, recognition.events)
            if isinstance(one, ImuWindow):
                self._note_unused(one)
            elif isinstance(one, Switching):
                self._note_unknown(one)
        self.perception.hold(self.recognizer.down)
        return output

    def _check(self, sensed: Input) -> None:
        experts = self.recognizer.model.experts
        if isinstance(sensed, Frame) and self.perception.settings.body.pose == "none" and SCENE not in experts:
            raise HarError("this model was not trained on videos, so it cannot work without the pose model")

    def _note_unknown(self, switching: Switching) -> None:
        """Beside a camera or a wearable, a robot's Boolean topics are most likely no room's."""
        room, faults = self.recognizer.room, self.perception.faults
        is_meant = room.expert or not self.recognizer.histories.clock.reference
        if is_meant and (cause := room.why_unused(switching.name)) and cause not in faults.counts:
            faults.note(cause)

    def _note_unused(self, window: ImuWindow) -> None:
        cause, faults = self.recognizer.why_unused(window.wearer, window.placement), self.perception.faults
        if cause and cause not in faults.counts:
            faults.note(cause)


def recognise(
    inputs: Iterable[Input], perception: Perception, recognizer: Recognizer, observer: Observer | None = None
) -> Iterator[Output]:
    """Every event that starts also ends."""
    stages = Stages(perception, recognizer, observer)
    yield from map(stages.update, inputs)
    yield stages.finish()


def events_in(
    inputs: Iterable[Input], model: Model, settings: Settings | None = None, transforms: Transforms | None = None
) -> list[Event]:
    """Each event as it was when it ended or was withdrawn."""
    settings = settings or Settings()
    outputs = recognise(inputs, Perception(settings, transforms), Recognizer(settings.recognizer, model))
    return [event for output in outputs for event in output.events if event.phase != "started"]
