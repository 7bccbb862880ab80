"""Read a rosbag as the pipeline's inputs, without ROS."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from rosbags.highlevel import AnyReader
from rosbags.interfaces import Connection
from rosbags.typesys import Stores, get_typestore

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.pipeline import Input
from har_ros.recordings.marker_layout import MarkerReader
from har_ros.recordings.storage import CUT_OFF
from har_ros.recordings.topics import IMU_TYPE, MARKERS_TYPE, NONE, ODOMETRY_TYPE, TF_TYPE, Topics, find_topics
from har_ros.sensors.markers import MarkerDecoder, MarkerTable
from har_ros.sensors.rgbd import RgbdDecoder, Shot
from har_ros.sensors.transforms import Transforms
from har_ros.sensors.wearable import WearableDecoder
from har_ros.settings import ImuSettings, Settings

SAMPLED_MESSAGES = 300


class Bag:
    def __init__(self, path: Path, reader: AnyReader, faults: Faults) -> None:
        self.path, self._reader, self._faults = path, reader, faults
        self.start_s, self.duration_s = reader.start_time * 1e-9, reader.duration * 1e-9
        self.types = {connection.topic: connection.msgtype for connection in reader.connections if connection.msgcount}

    def topics(self, settings: Settings, chosen: Topics) -> Topics:
        """The camera's topics. A bag with neither a camera nor a wearable is refused."""
        if settings.body.pose in ("movenet", "none"):
            chosen = replace(chosen, markers=NONE)
        try:
            found = find_topics(self.types, self._sample, chosen)
        except HarError as error:
            raise HarError(f"{self.path}: {error}") from error
        if settings.body.pose == "markers" and not found.markers:
            raise HarError(f"pose is set to markers, but {self.path} has no body markers")
        if found == Topics() and not self.wearables(settings):
            imus = [topic for topic, kind in self.types.items() if kind == IMU_TYPE]
            hint = f"; if {imus[0]} is worn, name it with --imu-topic" if imus else ""
            raise HarError(
                f"{self.path} has no colour images, body markers or {' or '.join(settings.imu.topics)}{hint}"
            )
        for topic in set(settings.imu.topics) - {*self.wearables(settings), *ImuSettings().topics}:
            self._faults.note(f"it has no sensor_msgs/Imu on {topic}")
        return found

    def wearables(self, settings: Settings) -> list[str]:
        return [topic for topic in settings.imu.topics if self.types.get(topic) == IMU_TYPE]

    def frame_topics(self) -> list[str]:
        """Those that tell where the camera is. Odometry is a stand-in for a missing /tf."""
        tf = [topic for topic, kind in self.types.items() if kind == TF_TYPE and topic.endswith(("/tf", "/tf_static"))]
        odometry = [topic for topic, kind in self.types.items() if kind == ODOMETRY_TYPE]
        return tf + sorted(odometry, key=len)[:1]

    def inputs(self, settings: Settings, topics: Topics, transforms: Transforms) -> Iterator[Input]:
        """What the sensors sent, in order of arrival. `transforms` is filled along the way."""
        rgbd, markers = RgbdDecoder(settings.camera, self._faults), MarkerDecoder(self._faults)
        decoders = (WearableDecoder(settings.imu, index, self._faults) for index in range(len(settings.imu.topics)))
        wearables = {decoder.topic: decoder for decoder in decoders if decoder.topic in self.wearables(settings)}
        wanted = [*vars(topics).values(), *wearables, *self.frame_topics()]

        def frames(shots: list[Shot]) -> Iterator[Input]:
            for shot in shots:
                with self._faults.noting(topics.colour):
                    yield rgbd.decode(shot)

        for topic, received_s, message in self.messages(wanted, tabled=topics.markers):
            with self._faults.noting(topic):
                if topic in wearables:
                    yield wearables[topic].decode(message, received_s)
                elif topic == topics.markers:
                    yield markers.decode(message, received_s)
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
        markers = MarkerReader(self._reader.typestore)
        for connection, logged_ns, data in self._stored(topics):
            try:
                if connection.topic == tabled and self._reader.is2:
                    message: Any = markers.read(data)
                else:
                    message = self._reader.deserialize(data, connection.msgtype)
                    message = MarkerTable.of(message) if connection.topic == tabled else message
            except Exception:  # noqa: BLE001  rosbags raises whatever its parser runs into
                self._faults.note(
                    f"{connection.topic}: a message that cannot be decoded as {connection.msgtype} was dropped"
                )
            else:
                yield connection.topic, logged_ns * 1e-9, message

    def serialised(self, topics: list[str]) -> Iterator[tuple[str, float, bytes]]:
        """Likewise, with the content as ROS 2 sends it."""
        store = get_typestore(Stores.ROS2_JAZZY)
        for connection, logged_ns, data in self._stored(topics):
            if connection.msgtype == MARKERS_TYPE and not self._reader.is2:
                raise HarError("ROS 1's markers are not ROS 2's, so they cannot be played; `har run` reads them")
            content = data if self._reader.is2 else store.ros1_to_cdr(data, connection.msgtype)
            yield connection.topic, logged_ns * 1e-9, bytes(content)

    def _stored(self, topics: list[str]) -> Iterator[tuple[Connection, int, bytes]]:
        connections = [connection for connection in self._reader.connections if connection.topic in topics]
        if not connections:
            return
        try:
            yield from self._reader.messages(connections)
        except Exception:  # noqa: BLE001  as do its storage plugins
            self._faults.note(CUT_OFF)

    def _sample(self, topic: str) -> Any:
        messages = (message for _, _, message in islice(self.messages([topic]), SAMPLED_MESSAGES))
        return next((one for one in messages if self.types[topic] != MARKERS_TYPE or one.markers), None)
