"""`har doctor`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from har_ros.cli.inputs import InputOptions, with_input_options
from har_ros.errors import HarError


@with_input_options
def doctor(
    given: InputOptions,
    source: Annotated[
        Path | None, Argument(metavar="[INPUT]", help="A bag, a video or a wearable's CSV. [default: the live graph]")
    ] = None,
    seconds: Annotated[
        float | None, Option(min=1, max=3600, help="How much to look at. [default: 5 live, 30 recorded]")
    ] = None,
    namespace: Annotated[str, Option(help="The namespace that har_ros was launched in.")] = "",
) -> None:
    """Say what is wrong with a live graph or a recording, and how to mend it. Exits with 1 if anything is."""
    if source:
        from har_ros.doctor.recording import check_recording

        reading = given.reading()
        reading.csv.check([source])
        diagnostics = check_recording(source, reading, seconds or 30)
    elif find_spec("rclpy"):
        from har_ros.doctor.graph import check_graph

        diagnostics = check_graph(namespace, seconds or 5)
    else:
        raise HarError("inspecting a live graph needs ROS 2: source it first, or name a bag")
    for diagnostic in diagnostics:
        print(f"{'PROBLEM' if diagnostic.is_problem else 'ok':<8} {diagnostic.text}")
    raise Exit(int(any(diagnostic.is_problem for diagnostic in diagnostics)))
