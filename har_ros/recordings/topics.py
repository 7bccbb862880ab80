"""Find the camera's topics in a bag."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from har_ros.errors import HarError
from har_ros.sensors import images
from har_ros.sensors.drivers import DRIVERS
from har_ros.sensors.markers import AZURE_JOINTS, IDS_PER_BODY

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
INFO_TYPE = "sensor_msgs/msg/CameraInfo"
MARKERS_TYPE = "visualization_msgs/msg/MarkerArray"
IMU_TYPE = "sensor_msgs/msg/Imu"
TF_TYPE = "tf2_msgs/msg/TFMessage"
ODOMETRY_TYPE = "nav_msgs/msg/Odometry"
EVENT_TYPE = "har_ros/msg/ActivityEvent"
NONE = "none"


@dataclass(frozen=True)
class Topics:
    """Empty means "find it" before `find_topics`, and "there is none" after."""

    colour: str = ""
    depth: str = ""
    info: str = ""
    markers: str = ""


def find_topics(types: Mapping[str, str], sample: Callable[[str], Any], chosen: Topics) -> Topics:
    """`types` gives each topic's type, and `sample` a telling message of a topic, or None."""
    for option, allowed in (
        ("colour", IMAGE_TYPES),
        ("depth", IMAGE_TYPES),
        ("info", (INFO_TYPE,)),
        ("markers", (MARKERS_TYPE,)),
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
            if topic.endswith("body_tracking_data") or _are_bodies(sample(topic))
        ]
        if markers := _pick("markers", chosen.markers, bodies):
            return Topics(markers=markers)
    shots = {topic: message for topic in of_type(*IMAGE_TYPES) if (message := sample(topic)) is not None}
    depths = [topic for topic, message in shots.items() if images.is_depth(message) and "/ir/" not in topic]
    found = Topics(
        _pick("colour", chosen.colour, [topic for topic, message in shots.items() if not images.is_depth(message)])
    )
    if not found.colour:
        return found
    folder = _raw(found.colour).rpartition("/")[0]
    infos = [topic for topic in of_type(INFO_TYPE) if topic.rpartition("/")[0] == folder] or of_type(INFO_TYPE)
    return replace(found, depth=_pick("depth", chosen.depth, depths), info=_pick("info", chosen.info, infos))


def _pick(option: str, named: str, candidates: list[str]) -> str:
    if named:
        return "" if named == NONE else named
    candidates = [topic for topic in candidates if topic == _raw(topic) or _raw(topic) not in candidates]
    usual = [topic for topic in candidates if _raw(topic) in {getattr(driver, option) for driver in DRIVERS.values()}]
    candidates = usual if len(usual) == 1 else candidates
    if len(candidates) > 1:
        raise HarError(
            f"several topics could be the {option}: {', '.join(candidates)}. Choose one with --{option}-topic"
        )
    return candidates[0] if candidates else ""


def _raw(topic: str) -> str:
    return topic.removesuffix("/compressedDepth").removesuffix("/compressed")


def _are_bodies(message: Any) -> bool:
    joints = [marker.id % IDS_PER_BODY for marker in message.markers] if message else []
    return bool(joints) and joints == list(range(AZURE_JOINTS)) * (len(joints) // AZURE_JOINTS)
