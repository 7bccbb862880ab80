"""What the player plays: the driver messages of a bag, a video or the simulated rig."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from sensor_msgs.msg import CameraInfo, Image, Imu
from visualization_msgs.msg import MarkerArray

from har_ros.bringup.graph import PLAYED, PLAYED_ODOMETRY
from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.models.model import Model
from har_ros.nodes import convert, installed
from har_ros.recordings import storage
from har_ros.recordings.recording import checked, open_bag
from har_ros.recordings.topics import TF_TYPE, Topics
from har_ros.recordings.video import Video
from har_ros.sensors.formats.ros4hri import skeleton_topic
from har_ros.settings import Settings
from har_ros.simulation.messages import RigMessages, TimedMessage
from har_ros.simulation.scene import scene_of

MESSAGES = RigMessages(convert.MESSAGES.make)


@dataclass(frozen=True)
class Playlist:
    """Absolute topics are wearables, switches and TF; the others are relative to the nodes."""

    types: dict[str, Any]
    messages: Callable[[float], Iterator[TimedMessage]]  # takes the stamp to start at, where the source has none
    start_s: float | None = None  # the source's own


def playlist_of(source: str, settings: Settings, chosen: Topics, stack: ExitStack) -> Playlist:
    if not source:
        return _scene("".join(settings.imu.topics[:1]))
    if storage.is_bag(checked(Path(source))):
        return _bag(Path(source), settings, chosen, stack)
    video = Video(Path(source))

    def messages(start_s: float) -> Iterator[TimedMessage]:
        for frame in video:
            yield (
                frame.stamp_s,
                PLAYED.colour,
                convert.image(frame.colour, "bgr8", convert.header(start_s + frame.stamp_s)),
            )

    return Playlist({PLAYED.colour: Image}, messages)


def _bag(path: Path, settings: Settings, chosen: Topics, stack: ExitStack) -> Playlist:
    bag = stack.enter_context(open_bag(path, faults := Faults()))
    stack.callback(lambda: sys.stderr.writelines(f"{warning}\n" for warning in faults.warnings(path)))
    routes = {topic: topic for topic in bag.wearables(settings)}
    routes |= {topic: topic for topic in bag.switches(settings) if settings.recognizer.switch_topics}
    topics = bag.topics(settings, chosen)
    for topic in bag.skeleton_topics(topics.markers)[1:]:
        routes[topic] = skeleton_topic(PLAYED.markers, topic.split("/")[-2])
    for role, topic in vars(topics).items():
        if topic:
            transport = "/compressed" if bag.types[topic].endswith("CompressedImage") else ""
            routes[topic] = getattr(PLAYED, role) + transport
    for topic in bag.frame_topics():
        if bag.types[topic] != TF_TYPE:
            routes[topic] = PLAYED_ODOMETRY
        elif installed.message_class(TF_TYPE):
            routes[topic] = f"/{topic.rpartition('/')[2]}"

    def messages(_: float) -> Iterator[TimedMessage]:
        for topic, logged_s, data in bag.serialised(list(routes)):
            yield logged_s - bag.start_s, routes[topic], data

    types = {played: installed.message_class(bag.types[topic]) for topic, played in routes.items()}
    if missing := [bag.types[topic] for topic, played in routes.items() if not types[played]]:
        raise HarError(f"{path} has {missing[0]}, whose package is not installed; `har run` needs none")
    return Playlist(types, messages, bag.start_s)


def _scene(wearable: str) -> Playlist:
    scene = scene_of(Model.load())
    types = {PLAYED.colour: Image, PLAYED.depth: Image, PLAYED.info: CameraInfo, PLAYED.markers: MarkerArray}
    return Playlist(types | ({wearable: Imu} if wearable else {}), partial(MESSAGES.of_scene, scene, PLAYED, wearable))
