"""The options that say how recordings are read, for every command that reads some."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from har_ros.settings import Settings

if TYPE_CHECKING:
    from har_ros.recordings.recording import Reading


@dataclass(frozen=True)
class InputOptions:
    params: Annotated[Path | None, Option(help="A ROS parameter file, such as config/har.yaml.")] = None
    colour_topic: Annotated[
        str, Option("--colour-topic", "--color-topic", help="The bag's colour images, if it has several kinds.")
    ] = ""
    depth_topic: Annotated[str, Option(help="Likewise its depth, or none.")] = ""
    info_topic: Annotated[str, Option(help="Likewise its camera info, or none.")] = ""
    markers_topic: Annotated[str, Option(help="Likewise its body markers, or none.")] = ""
    imu_topic: Annotated[
        list[str] | None, Option(help="A wearable, or none; repeat for more. [default: /wearable/imu]")
    ] = None
    imu_placement: Annotated[list[str] | None, Option(help="Where each wearable is worn, such as right_wrist.")] = None
    time_column: Annotated[
        str, Option(metavar="NAME", help="A wearable's CSV: its time; NAME,NAME if two files differ.")
    ] = ""
    acceleration_columns: Annotated[str, Option(metavar="X,Y,Z", help="Likewise its acceleration.")] = ""
    gyroscope_columns: Annotated[str, Option(metavar="X,Y,Z", help="Likewise its gyroscope.")] = ""
    gravity_columns: Annotated[str, Option(metavar="X,Y,Z", help="Likewise its gravity.")] = ""
    gyroscope_file: Annotated[
        str,
        Option(
            metavar="PATH|OLD=NEW",
            help="A second CSV with the gyroscope. accel=gyro finds 1_gyro.csv for 1_accel.csv, and so on.",
        ),
    ] = ""
    gravity_file: Annotated[
        str, Option(metavar="PATH|OLD=NEW", help="Likewise with gravity, to add to linear acceleration.")
    ] = ""
    acceleration_kind: Annotated[
        str, Option(help="A CSV's acceleration is total (with gravity) or linear (without).")
    ] = ""
    acceleration_unit: Annotated[str, Option(help="A CSV's: m/s^2, g or milli-g.")] = ""
    gyroscope_unit: Annotated[str, Option(help="A CSV's: rad/s or deg/s.")] = ""

    def reading(self, model: Path | None = None, pose: str = "", max_rate_hz: float | None = None) -> "Reading":
        """Options come before the parameter file, which comes before the defaults."""
        from har_ros.recordings.csv_options import CsvOptions
        from har_ros.recordings.recording import Reading
        from har_ros.recordings.topics import NONE, Topics

        settings = Settings.read(self.params) if self.params else Settings()
        worn = {"topics": [topic for topic in self.imu_topic if topic != NONE]} if self.imu_topic else {}
        settings = settings.changed("imu", worn | ({"placements": self.imu_placement} if self.imu_placement else {}))
        settings = settings.changed("recognizer", {"model": str(model)} if model else {})
        settings = settings.changed("body", {"pose": pose} if pose else {})
        topics = Topics(self.colour_topic, self.depth_topic, self.info_topic, self.markers_topic)
        csv = CsvOptions(**{one.name: getattr(self, one.name) for one in fields(CsvOptions)})
        return Reading(settings, topics, max_rate_hz or math.inf, csv)


def with_input_options(command: Callable[..., None]) -> Callable[..., None]:
    """Typer sees the command's first parameter, an `InputOptions`, as one option for each field."""
    own, shared = (list(inspect.signature(one).parameters.values()) for one in (command, InputOptions))

    @wraps(command)
    def spelt_out(**values: Any) -> None:
        command(InputOptions(**{one.name: values.pop(one.name) for one in shared}), **values)

    spelt_out.__signature__ = inspect.Signature(own[1:] + shared)  # type: ignore[attr-defined]
    spelt_out.__annotations__ = {one.name: one.annotation for one in own[1:] + shared}
    return spelt_out
