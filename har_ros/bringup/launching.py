"""Turn the table of nodes into launch actions, with the standard arguments."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from har_ros.bringup import environment
from har_ros.bringup.environment import CONFIG
from har_ros.bringup.graph import NodeSpec, in_one_process, parameter_arguments
from har_ros.errors import HarError
from har_ros.parameter_file import NAMESPACE, ParameterFile
from har_ros.sensors.drivers import Driver
from har_ros.settings import SETTING_NAMES
from launch import LaunchDescription

Declared = dict[str, tuple[str | None, str]]
STANDARD_ARGUMENTS: Declared = {
    "namespace": ("", "Put every topic, the inputs too, under this name."),
    "model": ("", "A model folder from `har train`. Empty: the shipped model."),
    "params_file": (str(CONFIG / "har.yaml"), "The nodes' parameters."),
    "use_sim_time": ("", "Take the time from /clock. Empty: as params_file says, else false."),
    "autostart": ("", "Configure and activate the lifecycle nodes at once. Empty: as params_file says, else true."),
    "use_respawn": ("false", "Restart a node that dies."),
    "log_level": ("info", "debug, info, warn, error or fatal."),
    "single_process": ("true", "Run the five nodes in one process, which saves memory and CPU time."),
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
    namespace = arguments.within(f"/{NAMESPACE}")
    ParameterFile(Path(arguments["params_file"]), SETTING_NAMES).check(namespace)  # one error, not one for each node
    variables = environment.local_only() if local_only else {}
    specs = in_one_process(specs) if arguments.flag("single_process") else specs
    actions = [_process(spec, arguments, variables) for spec in specs]
    if arguments.flag("rviz"):
        frame = arguments.get("fixed_frame", "")
        actions.append(
            Node(
                package="rviz2",
                executable="rviz2",
                namespace=arguments.within("/").rstrip("/") or None,  # the topics in har.rviz are relative to it
                arguments=["-d", str(CONFIG / "har.rviz"), *(["-f", frame] if frame not in ("", "none") else [])],
                additional_env=variables,
            )
        )
    return actions


def in_namespace(camera: Driver, arguments: Arguments) -> Driver:
    """The preset with its topics in the namespace, or as the `*_topic` arguments name them."""
    topics: dict[str, Any] = {}
    for name in ("colour", "depth", "info", "markers"):
        topic = arguments[f"{name}_topic"] or arguments.within(getattr(camera, name))
        topics[name] = "" if topic == "none" else topic
    return replace(camera, **topics)


def start_driver(camera: Driver, arguments: Arguments) -> list[Node]:
    if not camera.package:
        raise HarError(f"camera:={arguments['camera']} has no driver to start; launch that package as it describes")
    namespace = arguments.within(f"/{camera.namespace}").rstrip("/") or None
    actions = [
        Node(
            package=camera.package,
            executable=camera.executable,
            name=camera.name,
            namespace=namespace,
            parameters=[camera.parameters],
            additional_env=environment.for_executable("driver"),
            output="screen",
        )
    ]
    if camera.static_transform:
        words = camera.static_transform.split()
        actions.append(Node(package="tf2_ros", executable="static_transform_publisher", arguments=words))
    return actions


def _process(spec: NodeSpec, arguments: Arguments, variables: dict[str, str]) -> Node:
    flags = {name: arguments.flag(name) for name in ("use_sim_time", "autostart") if arguments[name]}
    executable = spec.name
    return Node(
        package="har_ros",
        executable=executable,
        namespace=arguments.within(f"/{NAMESPACE}"),
        remappings=list(spec.remappings.items()),
        arguments=list(spec.arguments),
        ros_arguments=[
            *("--log-level", arguments["log_level"], "--params-file", arguments["params_file"]),
            *parameter_arguments(flags | spec.parameters),
        ],
        additional_env=environment.for_executable(executable) | variables,
        output="screen",
        respawn=arguments.flag("use_respawn") and executable not in ("player", "recorder"),
        respawn_delay=1.0,
        on_exit=Shutdown(reason="the recording has ended") if executable == "player" else None,
    )
