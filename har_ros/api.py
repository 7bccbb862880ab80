"""har_ros from Python, without ROS: `recognise` for a recording, and `Pipeline` for data of your own."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from har_ros import observations
from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.observations import CAMERA, Bodies, Frame, ImuSample, Switching
from har_ros.pipeline import Output, Perception, Stages
from har_ros.recognition.alarms import Alarm
from har_ros.recognition.recognizer import Recognizer
from har_ros.recordings.beliefs_file import BeliefRecord as Belief
from har_ros.recordings.csv_options import CsvOptions
from har_ros.recordings.events_file import EventRecord as Event
from har_ros.recordings.people_file import FrameRecord, records_of
from har_ros.recordings.people_file import PersonRecord as Person
from har_ros.recordings.recording import Reading, Recording, open_recording
from har_ros.recordings.topics import Topics
from har_ros.sensors import arrays
from har_ros.sensors.skeletons import SkeletonDecoder
from har_ros.sensors.timeline import Timeline
from har_ros.settings import PLACEMENTS, Settings
from har_ros.social.observer import Observer
from har_ros.social.scene import Scene

__all__ = ["Alarm", "Belief", "CsvOptions", "Event", "HarError", "Person", "Pipeline", "Result", "beliefs", "recognise"]

PathLike = str | os.PathLike[str]
Params = PathLike | Mapping[str, Mapping[str, Any]]
MAX_TIME_S = 1e11  # a Unix time in milliseconds is more
log = logging.getLogger("har_ros")


@dataclass(frozen=True)
class Result:
    """What one input brought."""

    people: list[Person]  # everyone who is tracked, if the input was a camera's
    events: list[Event]  # those that started, ended or were withdrawn
    groups: list[list[int]]  # the ids of those who stand or sit together
    beliefs: list[Belief] = field(default_factory=list)  # if the pipeline was made with `beliefs`


def recognise(
    source: PathLike,
    *,
    model: PathLike | None = None,
    params: Params | None = None,
    withdrawn: bool = False,
    colour_topic: str = "",
    depth_topic: str = "",
    info_topic: str = "",
    markers_topic: str = "",
    csv: CsvOptions | None = None,
) -> Iterator[Event]:
    """Each event in a bag or a video, once it has ended. With `withdrawn`, also those whose start was a mistake."""
    topics = Topics(colour_topic, depth_topic, info_topic, markers_topic)
    for step in _steps(source, Reading(_settings(model, params), topics, csv=csv or CsvOptions()), explains=False):
        yield from (Event.of(one, step.recording.start_s) for one in step.closed if withdrawn or one.phase == "ended")


def beliefs(
    source: PathLike,
    *,
    model: PathLike | None = None,
    params: Params | None = None,
    csv: CsvOptions | None = None,
    **topics: str,
) -> Iterator[Belief]:
    """Each subject's probabilities at each tick, by expert. The `topics` are those of `recognise`."""
    if strange := topics.keys() - {f"{role}_topic" for role in vars(Topics())}:
        raise HarError(f"there is no argument {min(strange)!r}")
    chosen = Topics(**{name.removesuffix("_topic"): topic for name, topic in topics.items()})
    for step in _steps(source, Reading(_settings(model, params), chosen, csv=csv or CsvOptions()), explains=True):
        yield from step.beliefs


def _steps(source: PathLike, reading: Reading, explains: bool) -> Iterator["Step"]:
    with open_recording(_path("source", source), reading) as recording:
        warnings, recognizer = (
            _Warnings(recording.perception.faults, f"{recording.path}: "),
            Recognizer(reading.settings.recognizer),
        )
        recognizer.explains = explains
        for step in replay(recording, recognizer):
            warnings.log_new()
            yield step


class Pipeline:
    """Add each sensor's data as it comes, with times in seconds on one clock. Refused input changes nothing."""

    def __init__(self, *, model: PathLike | None = None, params: Params | None = None, beliefs: bool = False) -> None:
        self._settings, self._faults = _settings(model, params), Faults()
        self._stages = Stages(
            Perception(self._settings, faults=self._faults), Recognizer(self._settings.recognizer), Observer()
        )
        self._stages.recognizer.explains = beliefs
        self._skeletons = SkeletonDecoder("skeletons", self._faults)
        self._timeline = Timeline(self._faults, self._settings.tracker.lost_s)
        self._warnings = _Warnings(self._faults)
        self._scene: Scene | None = None  # the latest
        self._is_finished = False

    def add_skeletons(self, time_s: float, joints: ArrayLike, layout: str = "azure32") -> Result:
        """`joints` is (people, joints, 3), in metres in the camera's optical frame, and NaN where unseen."""
        stamp_s, ours = self._stamp_s(CAMERA, time_s), arrays.joints_of(joints, layout)
        return self._add(CAMERA, Bodies(stamp_s, stamp_s, self._skeletons.decode(ours, [None] * len(ours))))

    def add_image(
        self, time_s: float, bgr: ArrayLike, depth_m: ArrayLike | None = None, intrinsics: ArrayLike | None = None
    ) -> Result:
        """`bgr` is (H, W, 3) uint8, and `depth_m` is registered to it. `intrinsics` is K, or fx, fy, cx, cy."""
        if self._settings.body.pose == "markers":
            raise HarError("pose is set to markers, so images are of no use; call add_skeletons")
        stamp_s = self._stamp_s(CAMERA, time_s)
        return self._add(CAMERA, arrays.frame_of(stamp_s, stamp_s, bgr, depth_m, intrinsics))

    def add_imu(
        self,
        time_s: float,
        acceleration: ArrayLike,
        angular_velocity: ArrayLike = (0, 0, 0),
        placement: str = "right_wrist",
        wearer: str = "wearable",
    ) -> Result:
        """One sample: x, y and z in m/s^2, with gravity, and in rad/s, unless `params` names other units."""
        if placement not in PLACEMENTS:
            raise HarError(f"there is no placement {placement!r}; choose from {', '.join(PLACEMENTS)}")
        sensor, to_si = f"{wearer} {placement}", self._settings.imu.to_si()
        reading = np.r_[
            arrays.vector_of("acceleration", acceleration) * to_si[0],
            arrays.vector_of("angular_velocity", angular_velocity) * to_si[1],
        ]
        stamp_s = self._stamp_s(sensor, time_s)
        return self._add(sensor, ImuSample(stamp_s, stamp_s, str(wearer), placement, reading))

    def add_switch(self, time_s: float, name: str, is_on: bool) -> Result:
        """A room's switch. With a Unix time, the model also knows the time of day."""
        if is_on not in (True, False):
            raise HarError(f"is_on must be True or False, not {is_on!r}")
        switching = Switching(self._stamp_s(f"switch {name}", time_s), str(name), bool(is_on))
        return self._result([self._stages.update(switching)], with_people=False)

    @property
    def alarms(self) -> list[Alarm]:
        """Everyone who needs help."""
        return [replace(one) for one in self._stages.recognizer.alarms.open]

    def acknowledge(self, alarm_id: int | None = None) -> bool:
        """End that alarm, or all. False if there was none."""
        return bool(self._stages.recognizer.alarms.acknowledge(alarm_id))

    def finish(self) -> Result:
        """End every open event. Nothing can be added afterwards."""
        self._is_finished = True
        return self._result([self._stages.finish()], with_people=False)

    def _stamp_s(self, sensor: str, time_s: float) -> float:
        if self._is_finished:
            raise HarError("this pipeline has finished; make a new one")
        if not isinstance(time_s, Real) or not abs(stamp_s := float(time_s)) < MAX_TIME_S:
            raise HarError(f"time_s must be a number of seconds, not {time_s!r}")
        self._timeline.check(sensor, stamp_s)
        return stamp_s

    def _add(self, sensor: str, sensed: Frame | Bodies | ImuSample) -> Result:
        return self._result(list(map(self._stages.update, self._timeline.add(sensor, sensed))), sensor == CAMERA)

    def _result(self, outputs: list[Output], with_people: bool) -> Result:
        self._warnings.log_new()
        events = [Event.of(event) for output in outputs for event in output.events]
        believed = [Belief.of(one, one.stamp_s) for output in outputs for one in output.beliefs]
        self._scene = [self._scene, *(scene for output in outputs for scene in output.scenes)][-1]
        if not with_people or self._scene is None:
            return Result([], events, [], believed)
        return Result(records_of(self._scene), events, _groups_in(self._scene), believed)


@dataclass(frozen=True)
class Step:
    """What one message of a recording brought, in seconds from its first. It holds until the next step is taken."""

    recording: Recording
    output: Output
    closed: list[observations.Event]

    @property
    def beliefs(self) -> list[Belief]:
        return [Belief.of(one, self.recording.clock.seconds(one.stamp_s)) for one in self.output.beliefs]

    @cached_property
    def frames(self) -> list[FrameRecord]:
        clock, perception = self.recording.clock, self.recording.perception
        return [
            FrameRecord(
                clock.seconds(one.people.stamp_s), perception.frame_id_of(one.people), records_of(one), _groups_in(one)
            )
            for one in self.output.scenes
        ]


def replay(
    recording: Recording,
    recognizer: Recognizer,
    advance: Callable[[float], None] = lambda _: None,
    with_frames: bool = False,
) -> Iterator[Step]:
    """What `recognise` and `har run` share. `advance` is told the share that is done."""
    return (
        Step(recording, output, closed)
        for output, closed in recording.recognise(recognizer, advance, Observer() if with_frames else None)
    )


class _Warnings:
    """Logs each cause of dropped input once."""

    def __init__(self, faults: Faults, prefix: str = "") -> None:
        self._faults, self._prefix = faults, prefix
        self._logged: set[str] = set()

    def log_new(self) -> None:
        for cause in self._faults.take_recent():
            if cause not in self._logged:
                self._logged.add(cause)
                log.warning("%s%s", self._prefix, cause)


def _groups_in(scene: Scene) -> list[list[int]]:
    return [list(group.members) for group in scene.level_groups]


def _path(name: str, value: PathLike) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise HarError(f"{name} must be a path, not {type(value).__name__}")
    return Path(value).expanduser()


def _settings(model: PathLike | None, params: Params | None) -> Settings:
    settings = Settings()
    if isinstance(params, Mapping):
        for stage, values in params.items():
            if not isinstance(values, Mapping):
                raise HarError(
                    f"params groups settings by stage, as in {{'tracker': {{'lost_s': 1}}}}, but {stage!r} holds none"
                )
            settings = settings.changed(stage, values)
    elif params is not None:
        if not (path := _path("params", params)).is_file():
            raise HarError(f"the parameter file {path} does not exist")
        settings = Settings.read(path)
    return settings.changed("recognizer", {"model": str(_path("model", model))}) if model else settings
