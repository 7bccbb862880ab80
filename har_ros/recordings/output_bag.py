"""Write what the nodes would have published as a bag, without ROS."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.labels import Roles
from har_ros.observations import Event, track_open
from har_ros.output import whole_file, whole_folder
from har_ros.pipeline import Output
from har_ros.recognition.recognizer import Recognizer
from har_ros.recordings import storage
from har_ros.recordings.live_bag import LiveBag
from har_ros.recordings.markers import Markers
from har_ros.recordings.outputs import Outputs
from har_ros.recordings.recording import Recording
from har_ros.recordings.typestore import make, serialised, typestore
from har_ros.sensors.messages import FRAME_ID
from har_ros.sensors.pacing import Pacer
from har_ros.skeleton import Array
from har_ros.social import overlay
from har_ros.social.observer import RATE_HZ
from har_ros.social.scene import Scene

OUTPUTS, MARKERS = Outputs(make), Markers(make)
UPRIGHT_FRAME = "har_upright"  # viewers take z for up
SIGNATURE = "/har/source"  # it names the recording, and no robot publishes it


@contextmanager
def output_bag(path: Path, recording: Recording, recognizer: Recognizer, overwrite: bool) -> Iterator["OutputBag"]:
    """One file if `path` ends in .mcap, else a bag's folder. A folder that holds more than a bag is never replaced."""
    is_one_file = path.suffix.lower() == ".mcap"
    if not is_one_file and path.exists() and not (path.is_dir() and all(map(storage.is_part_of_bag, path.iterdir()))):
        raise HarError(f"{path} holds something other than a bag, so it is not replaced; choose another name")
    if not is_one_file and path.exists() and any(path.iterdir()) and not (overwrite or _is_ours(path)):
        raise HarError(
            f"{path} exists and may be your own work, so it is not replaced; choose another name, or add --overwrite"
        )
    with whole_file(path, lambda _: overwrite or _is_ours(path)) if is_one_file else whole_folder(path) as draft:
        folder = draft.with_name("bag") / (path.stem if is_one_file else path.resolve().name)
        with closing(OutputBag(folder, recording, recognizer)) as bag:
            yield bag
        (next(folder.glob("*.mcap")) if is_one_file else folder).replace(draft)


def _is_ours(path: Path) -> bool:
    """Whether it holds nothing but what a run can make again."""
    with suppress(HarError), storage.opened(path, Faults()) as files:
        return any(one.topic == SIGNATURE for one in files.channels)
    return False


class OutputBag:
    def __init__(self, path: Path, recording: Recording, recognizer: Recognizer) -> None:
        self._bag, self._recording, self._recognizer = LiveBag(path, typestore()), recording, recognizer
        self._now_s, self._frame_id, self._pacer = recording.start_s, "", Pacer(RATE_HZ)
        self._open: dict[int, Event] = {}
        self._alarms: object = None  # as last written
        self._write("/har/labels", OUTPUTS.labels(recognizer), latched=True)
        self._write("/har/label_roles", OUTPUTS.roles(Roles.of(recognizer.model.labels)), latched=True)
        self._write(SIGNATURE, make("std_msgs/String", data=str(recording.path.name)), latched=True)

    def add(self, output: Output) -> None:
        self._now_s = output.sensed.received_s if output.sensed else self._now_s
        for scene in output.scenes:
            self._add_scene(scene)
        for recognition in output.recognitions:
            track_open(self._open, recognition.events)
            for event in recognition.events:
                self._write("/har/events", OUTPUTS.event(event, self._frame_id))
                self._write(
                    "/har/located_events", OUTPUTS.own("LocatedEvent", **OUTPUTS.located(event, self._frame_id))
                )
            if recognition.activities is not None:
                head = OUTPUTS.header(recognition.stamp_s, self._frame_id)
                self._write(
                    "/har/activities",
                    OUTPUTS.activities(recognition.activities, self._open, self._recognizer, self._now_s, head),
                )
        state = self._recognizer.alarms.listed(self._frame_id), self._recognizer.silent_wearables(self._now_s)
        if repr(state) != self._alarms and output.sensed:
            self._alarms = repr(state)
            self._write(
                "/har/alarms", OUTPUTS.alarms(*state, OUTPUTS.header(self._now_s, self._frame_id)), latched=True
            )

    def close(self) -> None:
        self._bag.close()

    def _add_scene(self, scene: Scene) -> None:
        people, frame_id = scene.people, self._recording.perception.frame_id_of(scene.people) or FRAME_ID
        head = OUTPUTS.header(people.stamp_s, frame_id)
        if frame_id != self._frame_id:
            self._frame_id = frame_id
            self._write("/tf_static", _upright_link(people.axes, head), latched=True)
        self._write("/har/hands", OUTPUTS.hands(people, head))
        self._write("/har/heads", OUTPUTS.heads(people, scene.heads, head))
        self._write("/har/whereabouts", OUTPUTS.whereabouts(people, head))
        self._write("/har/people", OUTPUTS.people(people, scene.cues, head))
        self._write("/har/markers", MARKERS.of(people, overlay.Shown.of(scene), [*self._open.values()], head))
        if self._pacer.take(people.stamp_s):
            self._write("/har/attention", OUTPUTS.attentions(scene, head))
            self._write("/har/groups", OUTPUTS.groups(scene.groups, head))

    def _write(self, topic: str, message: Any, latched: bool = False) -> None:
        self._bag.write(topic, message.__msgtype__, round(self._now_s * 1e9), serialised(message), latched)


def _upright_link(axes: Array, head: Any) -> Any:
    pose = OUTPUTS.pose(np.column_stack([axes, np.zeros(3)]))
    link = make(
        "geometry_msgs/TransformStamped",
        header=make("std_msgs/Header", stamp=head.stamp, frame_id=UPRIGHT_FRAME),
        child_frame_id=head.frame_id,
        transform=make("geometry_msgs/Transform", rotation=pose.orientation),
    )
    return make("tf2_msgs/TFMessage", transforms=[link])
