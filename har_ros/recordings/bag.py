"""Read a rosbag as the pipeline's inputs, without ROS."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.observations import Switching
from har_ros.pipeline import Input
from har_ros.recordings.bag_files import Channel
from har_ros.recordings.definitions import as_current_cdr, deserialise
from har_ros.recordings.marker_layout import MarkerReader
from har_ros.recordings.storage import Storage
from har_ros.recordings.topics import IMU_TYPE, NONE, ODOMETRY_TYPE, SWITCH_TYPE, TF_TYPE, Topics, find_topics
from har_ros.sensors.formats import ros4hri
from har_ros.sensors.markers import MARKERS_TYPE, MarkerDecoder
from har_ros.sensors.rgbd import RgbdDecoder, Shot
from har_ros.sensors.transforms import Transforms
from har_ros.sensors.wearable import WearableDecoder
from har_ros.settings import ImuSettings, Settings
from har_ros.vision.foreign import READERS, ForeignSkeletons

SEARCHED_MESSAGES, SAMPLES = 300, 30  # of a topic, to tell what it holds
EMPTY_BYTES = 16  # an empty marker array is the same in every release of ROS


class Bag:
    def __init__(self, path: Path, storage: Storage, faults: Faults) -> None:
        self.path, self._storage, self._faults = path, storage, faults
        self.start_s, self.duration_s = storage.start_ns * 1e-9, (storage.end_ns - storage.start_ns) * 1e-9
        self.types = {channel.topic: channel.type for channel in storage.channels}
        self._camera = ""

    def topics(self, settings: Settings, chosen: Topics) -> Topics:
        """The camera's topics. A bag with neither a camera nor a wearable is refused."""
        if settings.body.pose in ("movenet", "none"):
            chosen = replace(chosen, markers=NONE)
        try:
            found = find_topics(self.types, self._samples, chosen)
        except HarError as error:
            raise HarError(f"{self.path}: {error}") from error
        if settings.body.pose == "markers" and not found.markers:
            raise HarError(f"pose is set to markers, but {self.path} has no body markers")
        if found == Topics() and not self.wearables(settings) and not self.switches(settings):
            imus = [topic for topic, kind in self.types.items() if kind == IMU_TYPE]
            hint = f"; if {imus[0]} is worn, name it with --imu-topic" if imus else ""
            raise HarError(
                f"{self.path} has no colour images, body markers or {' or '.join(settings.imu.topics)}{hint}"
            )
        for topic in set(settings.imu.topics) - {*self.wearables(settings), *ImuSettings().topics}:
            self._faults.note(f"it has no sensor_msgs/Imu on {topic}")
        for topic, kind in self.types.items():
            if kind == IMU_TYPE and topic.endswith(settings.imu.topics) and not self.wearables(settings):
                self._faults.note(f"{topic} is not taken for a wearable; if it is one, name it with --imu-topic")
        if self.types.get(found.markers) == MARKERS_TYPE:
            self._check_markers(found.markers, settings.body.layout)
        self._camera = found.markers or found.colour
        return found

    def wearables(self, settings: Settings) -> list[str]:
        return [topic for topic in settings.imu.topics if self.types.get(topic) == IMU_TYPE]

    def switches(self, settings: Settings) -> list[str]:
        """Those that the settings name, or else every Boolean topic but our own."""
        named = [f"/{topic.lstrip('/')}" for topic in settings.recognizer.switch_topics]
        booleans = (topic for topic, kind in self.types.items() if kind == SWITCH_TYPE and "/har/" not in topic)
        return [topic for topic in booleans if topic in named or not named]

    def skeleton_topics(self, markers: str) -> list[str]:
        """`markers` itself, then for ROS4HRI each body's own."""
        own = (topic for topic, kind in self.types.items() if kind == ros4hri.SKELETON_TYPE)
        return [markers, *(one for one in own if one == ros4hri.skeleton_topic(markers, one.split("/")[-2]))]

    def frame_topics(self) -> list[str]:
        """Those that tell where the camera of `topics()` is. Odometry is a stand-in for a missing /tf.

        Robots in namespaces use the same names for their frames, so another robot's TF is left out.
        """
        tf = [topic for topic, kind in self.types.items() if kind == TF_TYPE and topic.endswith(("/tf", "/tf_static"))]
        odometry = [topic for topic, kind in self.types.items() if kind == ODOMETRY_TYPE]
        return self._of_this_robot(tf) + sorted(self._of_this_robot(odometry), key=len)[:1]

    def _of_this_robot(self, topics: list[str]) -> list[str]:
        """If any is in a namespace of the camera's, those that are in other namespaces are left out."""
        own = [topic for topic in topics if self._camera.startswith(f"{topic.rpartition('/')[0]}/")]
        return own if any(topic.count("/") > 1 for topic in own) else topics

    def inputs(self, settings: Settings, topics: Topics, transforms: Transforms) -> Iterator[Input]:
        """What the sensors sent, in order of arrival. `transforms` is filled along the way."""
        rgbd = RgbdDecoder(settings.camera, self._faults, topics.colour)
        markers = ForeignSkeletons(settings.body, self._faults, transforms)
        decoders = (WearableDecoder(settings.imu, index, self._faults) for index in range(len(settings.imu.topics)))
        wearables = {decoder.topic: decoder for decoder in decoders if decoder.topic in self.wearables(settings)}
        skeletons = self.skeleton_topics(topics.markers)
        wanted = [*vars(topics).values(), *skeletons[1:], *wearables, *self.frame_topics(), *self.switches(settings)]

        def frames(shots: list[Shot]) -> Iterator[Input]:
            for shot in shots:
                with self._faults.noting(topics.colour):
                    yield rgbd.decode(shot)

        for topic, received_s, message in self.messages(
            wanted, tabled=topics.markers * (self.types.get(topics.markers) == MARKERS_TYPE)
        ):
            with self._faults.noting(topic):
                if topic in wearables:
                    yield wearables[topic].decode(message, received_s)
                elif self.types[topic] == SWITCH_TYPE:
                    yield Switching(received_s, topic, bool(message.data))
                elif topic in skeletons:
                    yield from markers.decode(self.types[topic], topic, message, received_s)
                elif topic == topics.info and topics.markers:
                    markers.add_info(message)
                elif topic == topics.info:
                    rgbd.add_info(message)
                elif topic in (topics.colour, topics.depth):
                    ready = rgbd.add(message, received_s, is_depth=topic == topics.depth)
                    yield from frames(ready if topics.depth else ready + rgbd.flush())
                elif self.types[topic] == TF_TYPE:
                    transforms.add_tf(message, static=topic.endswith("_static"))
                else:
                    transforms.add_odometry(message)
        yield from frames(rgbd.flush())

    def messages(self, topics: list[str], tabled: str = "") -> Iterator[tuple[str, float, Any]]:
        """Each message's topic, log time and content. The markers on the topic `tabled` become a `MarkerTable`."""
        markers = MarkerReader()
        for channel, logged_ns, data in self._storage.messages(topics):
            with self._dropping(channel):
                message = markers.read(channel, data) if channel.topic == tabled else deserialise(channel, data)
                yield channel.topic, logged_ns * 1e-9, message

    def serialised(self, topics: list[str]) -> Iterator[tuple[str, float, bytes]]:
        """Likewise, with the content as ROS 2 sends it."""
        current: set[Channel] = set()  # finding that out costs a decoding
        for channel, logged_ns, data in self._storage.messages(topics):
            with self._dropping(channel):
                content = data if channel in current else as_current_cdr(channel, data)
                if len(data) > EMPTY_BYTES and content == data:
                    current.add(channel)
                yield channel.topic, logged_ns * 1e-9, content

    @contextmanager
    def _dropping(self, channel: Channel) -> Iterator[None]:
        try:
            yield
        except Exception:  # noqa: BLE001  rosbags raises whatever its parser runs into
            self._faults.note(f"{channel.topic}: a message that cannot be decoded as {channel.type} was dropped")

    def _samples(self, topic: str) -> Iterator[Any]:
        """Nothing is noted, since the topic may be of no use. `record -a` keeps transports that stay empty."""
        is_markers, quiet = self.types[topic] == MARKERS_TYPE, Bag(self.path, self._storage, Faults())
        first = islice(quiet.messages([topic], tabled=topic if is_markers else ""), SEARCHED_MESSAGES)
        if self.types[topic] in READERS:
            return islice(
                (one for _, _, one in first if getattr(one, "objects", None) or getattr(one, "detections", None)),
                SAMPLES,
            )
        return islice((one for _, _, one in first if len(one.ids if is_markers else one.data)), SAMPLES)

    def _check_markers(self, topic: str, layout: str) -> None:
        """Refuse markers that would give nobody from start to end."""
        decoder, refusals = MarkerDecoder(Faults(), layout), Faults()
        for markers in self._samples(topic):
            with refusals.noting(topic):
                if decoder.decode(markers, 0).bodies:
                    return
        for cause in refusals.counts:
            raise HarError(f"{self.path}: {cause}. `--markers-topic none` uses its images instead")
