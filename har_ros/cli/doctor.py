"""`har doctor`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from har_ros.cli import options
from har_ros.errors import HarError


def doctor(
    source: Annotated[
        Path | None, Argument(metavar="[INPUT]", help="A bag, a video or a wearable's CSV. [default: the live graph]")
    ] = None,
    seconds: Annotated[
        float | None, Option(min=1, max=3600, help="How much to look at. [default: 5 live, 30 recorded]")
    ] = None,
    namespace: Annotated[str, Option(help="The namespace that har_ros was launched in.")] = "",
    params: options.Params = None,
    colour_topic: options.ColourTopic = "",
    depth_topic: options.DepthTopic = "",
    info_topic: options.InfoTopic = "",
    markers_topic: options.MarkersTopic = "",
    imu_topic: options.ImuTopics = None,
    imu_placement: options.ImuPlacements = None,
    time_column: options.TimeColumn = "",
    acceleration_columns: options.AccelerationColumns = "",
    gyroscope_columns: options.GyroscopeColumns = "",
    gravity_columns: options.GravityColumns = "",
    gyroscope_file: options.GyroscopeFile = "",
    gravity_file: options.GravityFile = "",
    acceleration_kind: options.AccelerationKind = "",
    acceleration_unit: options.AccelerationUnit = "",
    gyroscope_unit: options.GyroscopeUnit = "",
) -> None:
    """Say what is wrong with a live graph or a recording, and how to mend it. Exits with 1 if anything is."""
    if source:
        from har_ros.doctor.recording import check_recording
        from har_ros.recordings.csv_options import CsvOptions

        csv = CsvOptions(
            time_column,
            acceleration_columns,
            gyroscope_columns,
            gravity_columns,
            gyroscope_file,
            gravity_file,
            acceleration_kind,
            acceleration_unit,
            gyroscope_unit,
        )
        csv.check([source])
        reading = options.reading_from(
            params, (colour_topic, depth_topic, info_topic, markers_topic), (imu_topic, imu_placement), csv
        )
        diagnostics = check_recording(source, reading, seconds or 30)
    elif find_spec("rclpy"):
        from har_ros.doctor.graph import check_graph

        diagnostics = check_graph(namespace, seconds or 5)
    else:
        raise HarError("inspecting a live graph needs ROS 2: source it first, or name a bag")
    for diagnostic in diagnostics:
        print(f"{'PROBLEM' if diagnostic.is_problem else 'ok':<8} {diagnostic.text}")
    raise Exit(int(any(diagnostic.is_problem for diagnostic in diagnostics)))
