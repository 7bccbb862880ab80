"""Run nodes in this process until a signal stops them. Every executable of the package ends up here."""

import importlib
import signal
import sys
from threading import Event
from typing import Any

import cv2
import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from rclpy.utilities import remove_ros_args

from har_ros.bringup.graph import STAGES
from har_ros.errors import HarError
from har_ros.nodes.stage import StageNode


def main(executable: str) -> None:
    """`stages` runs the stages named on the command line, or all five."""
    stop = Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    cv2.setNumThreads(1)
    # rclpy's own handlers would shut the context down before the recognizer has ended its events.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    nodes: list[Any] = []
    try:
        for name in (remove_ros_args()[1:] or STAGES) if executable == "stages" else [executable]:
            nodes.append(_make(name))
        if executable == "player":
            nodes[0].play(stop.is_set)
        else:
            _spin(nodes, stop)
    except HarError as error:
        sys.exit(f"{executable}: {error}")
    finally:
        for node in nodes:
            if isinstance(node, StageNode):
                node.on_shutdown(None)
            node.destroy_node()
        rclpy.try_shutdown()
        for number in (signal.SIGINT, signal.SIGTERM):  # Ctrl-C comes twice: from the terminal and from launch
            signal.signal(number, signal.SIG_IGN)


def _make(name: str) -> Any:
    node = getattr(importlib.import_module(f"har_ros.nodes.{name}"), f"{name.title()}Node")()
    if isinstance(node, StageNode) and node.get_parameter("autostart").value:
        node.trigger_configure()
        if node.failure:
            raise HarError(node.failure)
        node.trigger_activate()
    return node


def _spin(nodes: list[Any], stop: Event) -> None:
    executor = SingleThreadedExecutor()
    for node in nodes:
        executor.add_node(node)
    while not stop.is_set():
        executor.spin_once(timeout_sec=0.2)
    executor.shutdown()
