"""Turn the table of nodes into launch actions, with the standard arguments."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_share_directory
from launch.actions import DeclareLaunchArgument, OpaqueFunction, SetEnvironmentVariable, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from har_ros.bringup.graph import NAMESPACE, STAGES, NodeSpec, environment
from har_ros.errors import HarError
from har_ros.sensors.drivers import Driver
from launch import LaunchDescription

CONFIG = Path(get_package_share_directory("har_ros")) / "config"
Declared = dict[str, tuple[str | None, str]]
STANDARD_ARGUMENTS: Declared = {
    "namespace": ("", "Put every topic, the inputs too, under this name."),
    "model": ("", "A model folder from `har train`. Empty: the shipped model."),
    "params_file": (str(CONFIG / "har.yaml"), "The nodes' parameters."),
    "use_sim_time": ("false", "Take the time from /clock."),
    "autostart": ("true", "Configure and activate the lifecycle nodes at once."),
    "use_respawn": ("false", "Restart a node that dies."),
    "log_level": ("info", "debug, info, warn, error or fatal."),
    "single_process": ("false", "Run the five nodes in one process, which saves memory."),
    "rviz": ("false", "Also start RViz."),
}


class Arguments(dict[str, str]):
    def flag(self, name: str) -> bool:
        if self[name].lower() not in ("true", "false", "1", "0"):
            raise HarError(f"{name} must be true or false, not {self[name]!r}")
        return self[name].lower() in ("true", "1")

    def within(self, topic: str) -> str:
        """An absolute name, moved into the namespace."""
        return f"/{self['namespace'].strip('/')}{topic}" if self["namespace"].strip("/") and topic else topic


def description(own: Declared, actions: Callable[[Arguments], list[Any]]) -> LaunchDescription:
    """`own` gives each argument's default and description, beyond the standard ones."""
    arguments = {**own, **STANDARD_ARGUMENTS}
    declared = [
        DeclareLaunchArgument(name, default_value=value, description=doc) for name, (value, doc) in arguments.items()
    ]
    start = OpaqueFunction(
        function=lambda context: actions(Arguments({name: context.launch_configurations[name] for name in arguments}))
    )
    return LaunchDescription([*declared, start])


def start(specs: list[NodeSpec], arguments: Arguments, local_only: bool = False) -> list[Any]:
    if not Path(arguments["params_file"]).is_file():
        raise HarError(f"the params_file {arguments['params_file']} does not exist")
    changes = environment(CONFIG, local_only).items()
    actions = [SetEnvironmentVariable(name, value) for name, value in changes if os.environ.get(name) != value]
    together = [spec for spec in specs if spec.name in STAGES and arguments.flag("single_process")]
    if together:
        actions.append(_process("stages", together, arguments))
    actions += [_process(spec.name, [spec], arguments) for spec in specs if spec not in together]
    if arguments.flag("rviz"):
        actions.append(Node(package="rviz2", executable="rviz2", arguments=["-d", str(CONFIG / "har.rviz")]))
    return actions


def in_namespace(camera: Driver, arguments: Arguments) -> Driver:
    """The preset with its topics in the namespace, or as the `*_topic` arguments name them."""
    topics: dict[str, Any] = {}
    for name in ("colour", "depth", "info", "markers"):
        topic = arguments[f"{name}_topic"] or arguments.within(getattr(camera, name))
        topics[name] = "" if topic == "none" else topic
    return replace(camera, **topics)


def start_driver(camera: Driver, arguments: Arguments) -> Node:
    namespace = arguments.within(f"/{camera.namespace}").rstrip("/") or None
    return Node(
        package=camera.package,
        executable=camera.executable,
        name=camera.name,
        namespace=namespace,
        parameters=[camera.parameters],
    )


def _process(executable: str, specs: list[NodeSpec], arguments: Arguments) -> Node:
    # No two stages share the name of a setting, so one process can be given them all.
    parameters = {name: value for spec in specs for name, value in spec.parameters.items()}
    typed = {
        name: ParameterValue(value, value_type=str) if isinstance(value, str) else value
        for name, value in parameters.items()
    }
    is_player = executable == "player"
    return Node(
        package="har_ros",
        executable=executable,
        namespace=arguments.within(f"/{NAMESPACE}"),
        parameters=[
            arguments["params_file"],
            {name: arguments.flag(name) for name in ("use_sim_time", "autostart")} | typed,
        ],
        remappings=[pair for spec in specs for pair in spec.remappings.items()],
        arguments=[spec.name for spec in specs if executable == "stages"],
        ros_arguments=["--log-level", arguments["log_level"]],
        output="screen",
        respawn=arguments.flag("use_respawn") and executable not in ("player", "recorder"),
        respawn_delay=1.0,
        on_exit=Shutdown(reason="the recording has ended") if is_player else None,
    )
