"""Which nodes run, and how they are wired. The launch files and `./dev demo` both start this table."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from har_ros.sensors.drivers import Driver

STAGES = ("camera", "body", "imu", "tracker", "recognizer")
LINKS = ("frame", "bodies", "imu_windows", "people")  # the topics between them
# What the player publishes, beside the nodes so that nothing on a robot mistakes it for the real thing.
PLAYED = Driver("", "", "input/colour", "input/camera_info", "input/depth", "input/body_markers")
PLAYED_ODOMETRY = "input/odometry"


@dataclass(frozen=True)
class NodeSpec:
    name: str  # also that of its executable
    parameters: dict[str, Any] = field(default_factory=dict)
    remappings: dict[str, str] = field(default_factory=dict)
    arguments: tuple[str, ...] = ()


def stages(camera: Driver, odometry: str, parameters: dict[str, dict[str, Any]], costmap: str = "") -> list[NodeSpec]:
    """The five nodes. `parameters` are by node; those that are empty are left to the parameter file."""
    remappings = {
        "camera": {"colour": camera.colour, "depth": camera.depth, "camera_info": camera.info},
        "body": {"body_markers": camera.markers, "camera_info": camera.info},
        "tracker": {"odometry": odometry, "costmap": costmap},
    }
    return [NodeSpec(name, _given(parameters.get(name, {})), _given(remappings.get(name, {}))) for name in STAGES]


def in_one_process(specs: list[NodeSpec]) -> list[NodeSpec]:
    """The stages among `specs` become one. No two share the name of a setting, so it can be given them all."""
    own = [spec for spec in specs if spec.name in STAGES]
    parameters = {name: value for spec in own for name, value in spec.parameters.items()}
    remappings = {name: topic for spec in own for name, topic in spec.remappings.items()}
    together = NodeSpec("stages", parameters, remappings, tuple(spec.name for spec in own))
    return [together] * bool(own) + [spec for spec in specs if spec not in own]


def recorder(folder: str, camera: Driver, odometry: str) -> NodeSpec:
    return NodeSpec(
        "recorder",
        {"folder": folder},
        _given({"body_markers": camera.markers, "camera_info": camera.info, "odometry": odometry}),
    )


def playback(source: str, model: str = "", **playing: Any) -> list[NodeSpec]:
    """The five nodes, the example planner, and a player of a bag, a video or, with no `source`, a synthetic scene.

    `playing` holds the player's other settings.
    """
    parameters = {"body": {"pose": "" if source else "markers"}, "recognizer": {"model": model, "alarms_file": "none"}}
    player = NodeSpec("player", _given({"source": source, **playing}))
    return [*stages(PLAYED, PLAYED_ODOMETRY, parameters), NodeSpec("planner"), player]


def in_robot(namespace: str, topic: str) -> str:
    """`topic` as a node in `namespace` knows it: /wearable/imu is /robot/wearable/imu for /robot/har."""
    robot = namespace.rpartition("/")[0]
    return topic if topic.startswith(f"{robot}/") and robot else f"{robot}/{topic.lstrip('/')}"


def parameter_arguments(values: Mapping[str, Any]) -> list[str]:
    """As JSON, so that text stays text. ROS has no empty list."""
    spelt = {name: json.dumps([""] if value == [] else value, ensure_ascii=False) for name, value in values.items()}
    return [word for name, value in spelt.items() for word in ("-p", f"{name}:={value}")]


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value != ""}
