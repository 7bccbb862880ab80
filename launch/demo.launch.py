"""The live graph with no hardware: a simulated rig plays a synthetic scene, on this machine only."""

from typing import Any

from har_ros.bringup import graph, launching
from launch import LaunchDescription

ARGUMENTS: launching.Declared = {"loop": ("true", "Play the scene until stopped.")}


def actions(arguments: launching.Arguments) -> list[Any]:
    specs = graph.playback("", arguments["model"], loop=arguments.flag("loop"))
    return launching.start(specs, arguments, local_only=True)


def generate_launch_description() -> LaunchDescription:
    return launching.description(ARGUMENTS, actions)
