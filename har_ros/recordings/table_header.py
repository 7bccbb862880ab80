"""Find the header of a wearable's CSV, and what it says: which columns, in which unit, with or without gravity."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from har_ros.errors import HarError
from har_ros.recordings.csv_options import LINEAR, TOTAL, CsvOptions, Sensor
from har_ros.recordings.spreadsheet import SEPARATORS, cells_of

MAX_TITLE_LINES = 100
# Patterns for a column's name without its unit, spaces and punctuation; the earlier pattern wins.
TIMES = (
    r"secondselapsed|elapsed(time)?",
    r"accelerometertimestamp.*",
    r"(motion|gyro)timestamp.*",
    r"(relative|sensor)?t(ime)?(stamp)?s?|epoch",
    r".*time.*|date|sec(ond)?s|ms|millis",
)
SHARED_TIME = r"epoch?"  # MetaWear counts the elapsed time of each file from its own first row
BARE_AXIS = r"{axis}(axis)?"
TOTAL_AXIS = (
    r"(total|raw)(a|acc[a-z]*){axis}(axis)?|(gf|gforce){axis}|acc[a-z]*(including|with)g(ravity)?{axis}"
    r"|accelerometeracceleration{axis}"
)
LINEAR_AXIS = r"(motion)?(user|free|body)acc[a-z]*{axis}(axis)?|acc[a-z]*(user|(excluding|without)g(ravity)?){axis}"
AXES: dict[Sensor, tuple[str, ...]] = {
    "acceleration": (
        TOTAL_AXIS,
        rf"(?!({LINEAR_AXIS})$)(a|acc[a-z]*){{axis}}(axis)?|{{axis}}(axis)?acc[a-z]*",
        r".*linearacceleration{axis}|lin(ear)?acc[a-z]*{axis}",
        LINEAR_AXIS,
    ),
    "gyroscope": (
        r"(g|w|gyr[a-z]*){axis}(axis)?|{axis}(axis)?gyr[a-z]*",
        r"((motion)?rotation(rate)?|.*angular(velocity|speed|rate)){axis}(axis)?",
    ),
    "gravity": (r"(motion)?grav(ity)?{axis}",),
}
UNIT = re.compile(r"[(\[](.*?)[)\]]|[_ ](m/?s\^?2|mg|g|rad(?:/?s)?|deg(?:/?s)?|dps|[mnuμ]?s|sec)$")
# Sensor Logger and MetaWear give every sensor the same header, and name the sensor only in the file's name.
SENSOR_IN_NAME = re.compile(
    r".*(totalacceleration|linearacceleration|accelerometer(?:uncalibrated)?|gravity|gyroscope)"
)


class NoColumnsError(HarError):
    """The header lacks what is needed, or what the user named."""


@dataclass(frozen=True)
class Axes:
    columns: list[int]  # x, y and z
    unit: str  # as the header spells it


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    cells: list[str]  # in lower case
    time_column: int
    main: Axes  # of the sensor that the file was opened for

    @property
    def time_unit(self) -> str:
        return _unit_of(self.cells[self.time_column])

    def axes(self, sensor: Sensor, options: CsvOptions) -> Axes | None:
        """Of a further sensor in the same file."""
        found = _axes(self.cells, AXES[sensor], options.columns(sensor), sensor)
        if not found and options.columns(sensor):
            raise NoColumnsError(
                f"--{sensor}-columns names {','.join(options.columns(sensor))}, but its columns are "
                f"{','.join(self.cells)}; if they are in a second file, give --{sensor}-file"
            )
        return found

    def acceleration_kind(self, path: Path) -> str:
        """`TOTAL` or `LINEAR`; empty if the header does not say."""
        cell = self.cells[self.main.columns[0]]
        name, names = _name_of(cell), {_name_of(one) for one in self.cells}
        is_sensor_logger = "secondselapsed" in names
        if (name == "x" and is_sensor_logger) or name == "xaxis":
            return _kind_by_file_name(path, is_sensor_logger)
        is_ros = re.search(r"linear_acceleration[./]x", cell)  # sensor_msgs/Imu includes gravity, despite the name
        if is_ros or re.fullmatch(TOTAL_AXIS.format(axis="x"), name):
            return TOTAL
        is_phyphox = cell.startswith("linear acceleration x")
        is_core_motion = name == "accelerationx" and names >= {"gravityx", "rotationratex"}  # as of an Apple Watch
        is_physics_toolbox = name == "ax" and bool(names & {"at", "atotal", "gfx"})
        if is_phyphox or is_core_motion or is_physics_toolbox or re.fullmatch(LINEAR_AXIS.format(axis="x"), name):
            return LINEAR
        return ""


def find_header(lines: list[str], sensor: Sensor, options: CsvOptions) -> Header:
    """The first row with a time and that sensor's three axes."""
    times = (SHARED_TIME, *TIMES) if options.gyroscope_file or options.gravity_file else TIMES
    rows = [
        (line, separator, [cell.strip().lower() for cell in cells_of(text, separator)])
        for separator in SEPARATORS
        for line, text in enumerate(lines[:MAX_TITLE_LINES])
    ]
    for line, separator, cells in rows:
        named = options.columns("time")
        time = _named(cells, named) if named else _matching(cells, times)
        if time and (axes := _axes(cells, (*AXES[sensor], BARE_AXIS), options.columns(sensor), sensor)):
            return Header(line, separator, cells, time[0], axes)
    wanted = (
        f"{' or '.join(options.columns('time')) or 'a time'} and "
        f"{','.join(options.columns(sensor)) or f'three {sensor} axes'}"
    )
    likeliest = max(([cell for cell in cells if cell[:1].isalpha()] for *_, cells in rows), key=len, default=[])
    seen = f"its columns seem to be {','.join(likeliest)[:300]!a}; " if len(likeliest) > 1 else ""
    raise NoColumnsError(f"no header row with {wanted}; {seen}name them with --time-column and --{sensor}-columns")


def _kind_by_file_name(path: Path, is_sensor_logger: bool) -> str:
    found = SENSOR_IN_NAME.match(re.sub(r"[\W_]", "", path.stem.lower()))
    if not found:
        return ""
    if found[1] in ("gravity", "gyroscope"):
        raise HarError(
            f"by its name it is the {found[1]} file; give the accelerometer's as the input, and this as "
            f"--{found[1]}-file. If it does hold the acceleration, give --acceleration-kind"
        )
    return LINEAR if found[1] == "linearacceleration" or (found[1] == "accelerometer" and is_sensor_logger) else TOTAL


def _axes(cells: list[str], patterns: tuple[str, ...], named: list[str], sensor: Sensor) -> Axes | None:
    if named:
        found = [_named(cells, [name]) for name in named]
    else:
        found = [_matching(cells, [pattern.format(axis=axis) for pattern in patterns]) for axis in "xyz"]
    for first, *others in filter(None, found):
        if others:
            raise HarError(
                f"the columns {cells[first]!r} and {cells[others[0]]!r} could be the same axis; "
                f"remove one, or give --{sensor}-columns"
            )
    return Axes([one[0] for one in found], _unit_of(cells[found[0][0]])) if all(found) else None


def _named(cells: list[str], names: list[str]) -> list[int]:
    """The columns of the first of the names that is there. A name may leave out the unit."""
    for name in (unicodedata.normalize("NFKC", one).lower() for one in names):  # as the file's text is
        for spellings in (cells, [UNIT.sub("", cell).strip() for cell in cells]):
            if found := [index for index, cell in enumerate(spellings) if cell == name]:
                return found
    return []


def _matching(cells: list[str], patterns: Iterable[str]) -> list[int]:
    """The columns that fit the first pattern that any fits."""
    names = [_name_of(cell) for cell in cells]
    for pattern in patterns:
        if found := [index for index, name in enumerate(names) if re.fullmatch(pattern, name)]:
            return found
    return []


def _name_of(cell: str) -> str:
    return re.sub(r"[\W_]", "", UNIT.sub("", cell))


def _unit_of(cell: str) -> str:
    unit = UNIT.search(cell)
    return (unit[1] or unit[2] or "").strip() if unit else ""
