"""Run nodes in this process until a signal stops them. Every executable of the package ends up here."""

import signal
import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from threading import Event
from typing import Any

import cv2
import rclpy
from rclpy.exceptions import ParameterException
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from har_ros.bringup.signals import on_stop_signals
from har_ros.errors import HarError
from har_ros.nodes.arguments import with_files_read
from har_ros.nodes.executor import SERVING_PERIOD_S, spin_data_first
from har_ros.nodes.stage import StageNode

Stopped = Callable[[], bool]


def spin(nodes: list[Any], stopped: Stopped) -> None:
    executor = SingleThreadedExecutor()
    for node in nodes:
        executor.add_node(node)
    stages_only = all(isinstance(node, StageNode) for node in nodes)
    while not stopped():
        if stages_only:
            spin_data_first(executor)
        else:
            executor.spin_once(timeout_sec=SERVING_PERIOD_S)
    executor.shutdown()


def run(classes: Mapping[str, Any], work: Callable[[list[Any], Stopped], None] = spin) -> None:
    """`classes` gives the class of each node, by its name."""
    stop = Event()
    on_stop_signals(lambda *_: stop.set())
    cv2.setNumThreads(1)
    try:
        with ExitStack() as stack:
            _init(with_files_read(sys.argv, classes))
            stack.callback(rclpy.try_shutdown)
            nodes = []
            for make in classes.values():
                nodes.append(node := make())
                stack.callback(node.destroy_node)
                if isinstance(node, StageNode):
                    node.autostart()
            work(nodes, stop.is_set)
    except (HarError, ParameterException) as error:
        sys.exit(f"{Path(sys.argv[0]).name}: {error}")
    finally:
        on_stop_signals(signal.SIG_IGN)  # Ctrl-C comes twice: from the terminal and from launch


def _init(arguments: list[str]) -> None:
    try:
        # rclpy's own handlers would shut the context down before the recognizer has ended its events.
        rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:  # a bad remapping, say, or no room for the log
        raise HarError(" ".join(str(error).split())) from error
