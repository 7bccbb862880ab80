"""Play a bag or a video through the live graph, and stop when it ends."""

from typing import Any

from har_ros.bringup import graph, launching
from launch import LaunchDescription

ARGUMENTS: launching.Declared = {
    "bag": (None, "A bag (folder, .mcap, .db3 or .bag) or a video."),
    "rate": ("1.0", "Playback speed."),
    "loop": ("false", "Start again at the end."),
    "colour_topic": ("", "The bag's colour images, if it has several kinds."),
    "depth_topic": ("", "Likewise its depth, or none."),
    "info_topic": ("", "Likewise its camera info, or none."),
    "markers_topic": ("", "Likewise its body markers, or none."),
}


def actions(arguments: launching.Arguments) -> list[Any]:
    topics = {name: arguments[name] for name in ARGUMENTS if name.endswith("_topic")}
    playing = {"rate": float(arguments["rate"]), "loop": arguments.flag("loop"), **topics}
    return launching.start(graph.playback(arguments["bag"], arguments["model"], **playing), arguments)


def generate_launch_description() -> LaunchDescription:
    return launching.description(ARGUMENTS, actions)
