"""Start the table of nodes without `ros2 launch`. This is `./dev demo`."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from har_ros.bringup import graph
from har_ros.bringup.environment import PREFIX, for_executable, local_only
from har_ros.bringup.signals import on_stop_signals
from har_ros.errors import HarError
from har_ros.recordings.recording import Reading, open_recording
from har_ros.vision.downloads import POSE_MODEL

STOP_TIMEOUT_S = 10


def private_environment(ros_home: Path) -> dict[str, str]:
    """On this machine only and in a domain of its own, so that it never talks to a real robot."""
    domains = [number for number in range(50, 101) if str(number) != os.environ.get("ROS_DOMAIN_ID")]
    own = {"ROS_DOMAIN_ID": str(domains[os.getpid() % len(domains)]), "ROS_HOME": str(ros_home)}
    return local_only() | own


def start(spec: graph.NodeSpec, environment: dict[str, str]) -> subprocess.Popen[bytes]:
    command = [sys.executable, str(PREFIX / "lib" / "har_ros" / spec.name), *spec.arguments, "--ros-args"]
    command += graph.parameter_arguments(spec.parameters)
    command += [word for name, topic in spec.remappings.items() for word in ("-r", f"{name}:={topic}")]
    return subprocess.Popen(command, env=os.environ | for_executable(spec.name) | environment)


@contextmanager
def running(specs: list[graph.NodeSpec], environment: dict[str, str]) -> Iterator[dict[str, subprocess.Popen[bytes]]]:
    processes: dict[str, subprocess.Popen[bytes]] = {}
    try:
        for spec in specs:
            processes[spec.name] = start(spec, environment)
        yield processes
    finally:
        # The planner goes last, so that it hears the recognizer end its events.
        for last in (False, True):
            leaving = [process for name, process in processes.items() if (name == "planner") == last]
            for process in leaving:
                process.send_signal(signal.SIGINT)
            for process in leaving:
                try:
                    process.wait(STOP_TIMEOUT_S)
                except subprocess.TimeoutExpired:
                    process.kill()
                    process.wait()


def demo(source: str) -> None:
    if source:
        _check(Path(source))
    else:
        print("The scene is synthetic: a simulated rig, animated from class-average motions.", flush=True)
    with (
        tempfile.TemporaryDirectory() as home,
        running(graph.in_one_process(graph.playback(source)), private_environment(Path(home))) as nodes,
    ):
        while all(process.poll() is None for process in nodes.values()):
            time.sleep(0.2)
    if failed := [name for name, process in nodes.items() if process.returncode]:
        raise HarError(f"the {failed[0]} node failed")


def _check(path: Path) -> None:
    """Refuse bad input, and fetch the pose model, before any node starts."""
    with open_recording(path, Reading()) as recording:
        if recording.has_images:
            POSE_MODEL.locate()


def _interrupt(*_: object) -> None:
    on_stop_signals(signal.SIG_IGN)  # a closed terminal signals twice, and the second must not cut the clean-up short
    raise KeyboardInterrupt


def main() -> None:
    on_stop_signals(_interrupt)
    try:
        if len(sys.argv) > 2 or sys.argv[1:] in (["-h"], ["--help"]):
            raise HarError("usage: ./dev demo [BAG or VIDEO]")
        demo("".join(sys.argv[1:]))
    except HarError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
