"""The whole algorithm without ROS: the stages of the five nodes, chained."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from har_ros.faults import Faults
from har_ros.inertial.windows import Wearables
from har_ros.observations import Appearance, Bodies, Event, Evidence, Frame, ImuSample, Recognition
from har_ros.models.model import Model
from har_ros.recognition.recognizer import Recognizer
from har_ros.sensors.transforms import Transforms
from har_ros.settings import Settings
from har_ros.tracking.camera_pose import CameraLocator
from har_ros.tracking.tracker import Tracker
from har_ros.vision.body import BodyFinder
from har_ros.vision.camera import prepare

Input = Frame | Bodies | Appearance | ImuSample  # the middle two enter past the `body` stage


class Perception:
    """`camera`, `body`, `imu` and `tracker`: everything that does not depend on the activity model."""

    def __init__(self, settings: Settings, transforms: Transforms | None = None, faults: Faults | None = None) -> None:
        self.settings, self.faults = settings, faults or Faults()
        self._locator = CameraLocator(settings.tracker.fixed_frame, transforms or Transforms(), self.faults)
        self._tracker = Tracker(settings.tracker, self.faults)
        self._body = BodyFinder(settings.body, self.faults)
        self._wearables = Wearables(self.faults)

    def update(self, sensed: Input) -> list[Evidence]:
        if isinstance(sensed, ImuSample):
            window = self._wearables.update(sensed)
            return [window] if window else []
        if isinstance(sensed, Appearance):
            return [sensed]
        if isinstance(sensed, Bodies):
            return self._track(sensed, sensed.received_s)
        found = self._body.update(prepare(sensed, self.settings.camera), with_silhouettes=False)
        return [*filter(None, [found.appearance]), *self._track(found.bodies, sensed.received_s)]

    def finish(self) -> list[Evidence]:
        return self._track(None, math.inf)

    def _track(self, found: Bodies | None, now_s: float) -> list[Evidence]:
        tracked = (self._tracker.update(bodies, camera) for bodies, camera in self._locator.update(found, now_s))
        return [people for people in tracked if people]


@dataclass(frozen=True)
class Output:
    """What came of one input."""

    sensed: Input | None
    evidence: list[Evidence] = field(default_factory=list)
    recognitions: list[Recognition] = field(default_factory=list)

    @property
    def events(self) -> list[Event]:
        return [event for recognition in self.recognitions for event in recognition.events]


def recognise(inputs: Iterable[Input], perception: Perception, recognizer: Recognizer) -> Iterator[Output]:
    """Run on inputs in the order in which they were received. Every event that starts also ends."""
    now_s = 0.0
    for sensed in inputs:
        now_s = sensed.received_s
        evidence = perception.update(sensed)
        yield Output(sensed, evidence, [recognizer.update(one, now_s) for one in evidence])
    evidence = perception.finish()
    yield Output(None, evidence, [*(recognizer.update(one, now_s) for one in evidence), recognizer.reset()])


def events_in(
    inputs: Iterable[Input], model: Model, settings: Settings | None = None, transforms: Transforms | None = None
) -> list[Event]:
    """Each event as it was when it ended or was withdrawn."""
    settings = settings or Settings()
    outputs = recognise(inputs, Perception(settings, transforms), Recognizer(settings.recognizer, model))
    return [event for output in outputs for event in output.events if event.phase != "started"]
