"""Options that several commands share."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from har_ros.errors import HarError
from har_ros.settings import Settings

if TYPE_CHECKING:
    from har_ros.recordings.csv_options import CsvOptions
    from har_ros.recordings.recording import Reading

ModelFolder = Annotated[
    Path | None, Option("--model", help="A model folder from `har train`. [default: the shipped one]")
]
Params = Annotated[Path | None, Option("--params", help="A ROS parameter file, such as config/har.yaml.")]
ColourTopic = Annotated[
    str, Option("--colour-topic", "--color-topic", help="The bag's colour images, if it has several kinds.")
]
DepthTopic = Annotated[str, Option("--depth-topic", help="Likewise its depth, or none.")]
InfoTopic = Annotated[str, Option("--info-topic", help="Likewise its camera info, or none.")]
MarkersTopic = Annotated[str, Option("--markers-topic", help="Likewise its body markers, or none.")]
ImuTopics = Annotated[
    list[str] | None, Option("--imu-topic", help="A wearable, or none; repeat for more. [default: /wearable/imu]")
]
ImuPlacements = Annotated[
    list[str] | None, Option("--imu-placement", help="Where each wearable is worn, such as right_wrist.")
]
TimeColumn = Annotated[
    str, Option("--time-column", metavar="NAME", help="A wearable's CSV: its time; NAME,NAME if two files differ.")
]
AccelerationColumns = Annotated[
    str, Option("--acceleration-columns", metavar="X,Y,Z", help="Likewise its acceleration.")
]
GyroscopeColumns = Annotated[str, Option("--gyroscope-columns", metavar="X,Y,Z", help="Likewise its gyroscope.")]
GravityColumns = Annotated[str, Option("--gravity-columns", metavar="X,Y,Z", help="Likewise its gravity.")]
GyroscopeFile = Annotated[
    str,
    Option(
        "--gyroscope-file",
        metavar="PATH|OLD=NEW",
        help="A second CSV with the gyroscope. accel=gyro finds 1_gyro.csv for 1_accel.csv, and so on.",
    ),
]
GravityFile = Annotated[
    str, Option("--gravity-file", metavar="PATH|OLD=NEW", help="Likewise with gravity, to add to linear acceleration.")
]
AccelerationKind = Annotated[
    str, Option("--acceleration-kind", help="A CSV's acceleration is total (with gravity) or linear (without).")
]
AccelerationUnit = Annotated[str, Option("--acceleration-unit", help="A CSV's: m/s^2, g or milli-g.")]
GyroscopeUnit = Annotated[str, Option("--gyroscope-unit", help="A CSV's: rad/s or deg/s.")]
Pose = Annotated[str, Option("--pose", help="none: no pose model, so only interactions, by appearance.")]
MaxRate = Annotated[
    float | None, Option("--max-rate", min=1, help="Use at most this many frames a second, as a slower robot would.")
]
Jobs = Annotated[
    int | None, Option("--jobs", "-j", min=1, help="Processes to use. [default: one for each core, up to 4]")
]
Method = Annotated[str, Option("--method", help="default, or a published method: see docs/methods.md.")]
Effort = Annotated[float, Option("--effort", min=0.01, max=20, help="Scales the amount of training.")]
Seed = Annotated[int, Option("--seed", min=0, help="The same seed gives the same model.")]
Pretraining = Annotated[str, Option("--pretrain", help="For the wearable networks: autoencoder or rbm.")]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace what is at an output's path, even if it may be your own work.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON instead of a table.")]


def reading_from(
    params: Path | None,
    topics: tuple[str, str, str, str],
    imu: tuple[list[str] | None, list[str] | None],
    csv: "CsvOptions",
    model: Path | None = None,
    pose: str = "",
    max_rate_hz: float | None = None,
) -> "Reading":
    """Options come before the parameter file, which comes before the defaults."""
    from har_ros.recordings.recording import Reading
    from har_ros.recordings.topics import NONE, Topics

    settings = Settings.read(params) if params else Settings()
    worn = {"topics": [topic for topic in imu[0] if topic != NONE]} if imu[0] else {}
    settings = settings.changed("imu", worn | ({"placements": imu[1]} if imu[1] else {}))
    settings = settings.changed("recognizer", {"model": str(model)} if model else {})
    settings = settings.changed("body", {"pose": pose} if pose else {})
    return Reading(settings, Topics(*topics), max_rate_hz or math.inf, csv)


def refuse_clashes(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """An output may not be an input, one of a bag's own files, or another output, even with --overwrite."""
    from har_ros.recordings.storage import is_part_of_bag

    taken = [path.resolve() for path in inputs if path]
    taken += [file for path in taken if path.is_dir() for file in path.iterdir() if is_part_of_bag(file)]
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise HarError(f"{path} is also an input or another output; choose another name")
        taken.append(path.resolve())
