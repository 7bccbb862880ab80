"""Find the camera's topics in a bag."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from posixpath import commonpath
from typing import Any

from har_ros.errors import HarError
from har_ros.sensors import images
from har_ros.sensors.drivers import DRIVERS
from har_ros.sensors.formats import ros4hri
from har_ros.sensors.markers import MARKERS_TYPE
from har_ros.vision.foreign import READERS, SKELETON_TYPES

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
INFO_TYPE = "sensor_msgs/msg/CameraInfo"
IMU_TYPE = "sensor_msgs/msg/Imu"
SWITCH_TYPE = "std_msgs/msg/Bool"
TF_TYPE = "tf2_msgs/msg/TFMessage"
ODOMETRY_TYPE = "nav_msgs/msg/Odometry"
EVENT_TYPE = "har_ros/msg/ActivityEvent"
NONE = "none"
TRANSPORTS = ("/compressedDepth", "/compressed")  # after raw, the first keeps depth best
REGISTERED = re.compile("aligned_depth_to_color|depth_registered|depth_to_rgb")


@dataclass(frozen=True)
class Topics:
    """Empty means "find it" before `find_topics`, and "there is none" after."""

    colour: str = ""
    depth: str = ""
    info: str = ""
    markers: str = ""


def find_topics(types: Mapping[str, str], samples: Callable[[str], Iterator[Any]], chosen: Topics) -> Topics:
    """`types` gives each topic's type, and `samples` a topic's first few messages that are not empty."""
    for option, allowed in (
        ("colour", IMAGE_TYPES),
        ("depth", IMAGE_TYPES),
        ("info", (INFO_TYPE,)),
        ("markers", SKELETON_TYPES),
    ):
        named = getattr(chosen, option)
        if named not in ("", NONE) and types.get(named) not in allowed:
            candidates = ", ".join(topic for topic, kind in types.items() if kind in allowed) or "none"
            raise HarError(
                f"--{option}-topic {named} is not there with a type that fits; the candidates are: {candidates}"
            )

    def of_type(*allowed: str) -> list[str]:
        return [topic for topic, kind in types.items() if kind in allowed and "/har/" not in topic]

    if chosen.colour in ("", NONE):
        bodies = [
            topic
            for topic in of_type(MARKERS_TYPE)
            if topic.endswith("body_tracking_data") or any(one.looks_like_bodies() for one in samples(topic))
        ]
        found = {topic: [READERS[types[topic]](one) for one in samples(topic)] for topic in of_type(*READERS)}
        in_3d = [topic for topic, frames in found.items() if any(one.ids and one.unit == "m" for one in frames)]
        bodies += in_3d or [topic for topic, frames in found.items() if any(one.ids for one in frames)]
        if not of_type(*IMAGE_TYPES):  # beside images, ROS4HRI's bodies may well be our own
            bodies = bodies or [topic for topic in of_type(ros4hri.IDS_TYPE) if topic.endswith(ros4hri.TRACKED)]
        if markers := _pick("markers", chosen.markers, bodies):
            is_2d = types[markers] != MARKERS_TYPE and markers not in in_3d
            infos = [topic for topic in of_type(INFO_TYPE) if "depth" not in topic]
            return Topics(info=_pick("info", chosen.info, infos) if is_2d else "", markers=markers)
    firsts = {topic: one for topic in of_type(*IMAGE_TYPES) if (one := next(samples(topic), None)) is not None}
    depths = [topic for topic, message in firsts.items() if images.is_depth(message, topic)]
    pictures = [topic for topic in firsts if topic not in depths]
    in_colour = [topic for topic in pictures if images.encoding(firsts[topic]) not in images.DEPTH_ENCODINGS]
    colour = _pick("colour", chosen.colour, in_colour or pictures)
    if not colour:
        return Topics()
    infos = of_type(INFO_TYPE)
    beside = [topic for topic in infos if topic.rpartition("/")[0] == _raw(colour).rpartition("/")[0]]
    depth = _pick("depth", chosen.depth, _nearest(colour, depths))
    return Topics(colour, depth, _pick("info", chosen.info, beside or _nearest(colour, infos)))


def _nearest(topic: str, candidates: list[str]) -> list[str]:
    """Those that share the longest namespace with `topic`."""
    shared = [len(commonpath([topic.lstrip("/"), one.lstrip("/")])) for one in candidates]
    return [one for one, count in zip(candidates, shared, strict=True) if count == max(shared)]


def _pick(option: str, named: str, candidates: list[str]) -> str:
    if named:
        return "" if named == NONE else named
    streams = dict.fromkeys(map(_raw, candidates))
    candidates = [next(raw + end for end in ("", *TRANSPORTS) if raw + end in candidates) for raw in streams]
    usual = [topic for topic in candidates if _raw(topic) in {getattr(driver, option) for driver in DRIVERS.values()}]
    registered = [topic for topic in candidates if option == "depth" and REGISTERED.search(topic)]
    candidates = next((better for better in (usual, registered) if len(better) == 1), candidates)
    if len(candidates) > 1:
        raise HarError(
            f"several topics could be the {option}: {', '.join(candidates)}. Choose one with --{option}-topic"
        )
    return candidates[0] if candidates else ""


def _raw(topic: str) -> str:
    return topic.rpartition("/")[0] if topic.endswith(TRANSPORTS) else topic
