"""Read the CSV that a phone's or a watch's app exports: a time, three accelerations and perhaps three turning rates."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.constants import degree, g

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.observations import ImuSample
from har_ros.recordings.spreadsheet import SEPARATORS, cells_of, lines_of, number_of
from har_ros.recordings.table_times import in_order, time_of
from har_ros.sensors.wearable import DEFAULT_PLACEMENT, to_standard
from har_ros.settings import PLACEMENTS, ImuSettings
from har_ros.skeleton import Array, length

TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
MAX_BYTES, MAX_TITLE_LINES = 500_000_000, 100
# Patterns for a header's name without its unit, spaces and punctuation; the earlier pattern wins.
TIMES = (
    r"secondselapsed|elapsed(time)?",
    r"accelerometertimestamp.*",
    r"(relative|sensor)?t(ime)?(stamp)?s?|epoch",
    r".*time.*|date|sec(ond)?s|ms|millis",
)
ACCELERATIONS = (
    r"(total|raw)(a|acc[a-z]*){axis}(axis)?|(gf|gforce){axis}",
    r"(a|acc[a-z]*){axis}(axis)?|{axis}(axis)?acc[a-z]*",
    r"linearacceleration{axis}",
    r"{axis}(axis)?",
)
ROTATIONS = (
    r"(g|w|gyr[a-z]*){axis}(axis)?|{axis}(axis)?gyr[a-z]*",
    r"((motion)?rotation(rate)?|angular(velocity|speed|rate)){axis}(axis)?",
)
GRAVITIES = (r"gravity{axis}",)  # some apps give it apart from the acceleration
UNIT = re.compile(r"[(\[](.*?)[)\]]|[_ ](m/?s\^?[2²]|mg|g|rad(?:/?s)?|deg(?:/?s)?|dps|[mnuµ]?s|sec)$")
ACCELERATION_UNITS = {"m/s^2": 1, "g": g, "milli-g": g / 1000}
ROTATION_UNITS = {"rad": 1, "deg": degree, "dps": degree, "°": degree}  # by how they begin


@dataclass(frozen=True)
class Column:
    index: int
    unit: str


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    time: Column
    acceleration: list[Column]
    rotation: list[Column]  # three or none, as is the next
    gravity: list[Column]


class ImuTable:
    def __init__(self, path: Path, settings: ImuSettings, faults: Faults) -> None:
        self._faults, self._settings = faults, settings
        if not settings.topics:
            raise HarError(f"{path} is a wearable's recording, but no wearable is used")
        named = next((one for one in PLACEMENTS if one in re.sub(r"\W", "_", path.stem.lower())), "")
        self._placement = "".join(settings.placements[:1]) or named or DEFAULT_PLACEMENT
        if not (named or any(settings.placements)):
            faults.note(f"it does not say where it was worn, so {DEFAULT_PLACEMENT} is assumed; give --imu-placement")
        try:
            self._times_s, self._readings = self._read(lines_of(path, MAX_BYTES, "a wearable's recording"))
        except HarError as error:
            raise HarError(f"{path}: {error}") from error
        self.duration_s = float(self._times_s[-1])

    def __iter__(self) -> Iterator[ImuSample]:
        wearer = self._settings.wearer(0)
        for time_s, reading in zip(self._times_s.tolist(), self._readings, strict=True):
            yield ImuSample(time_s, time_s, wearer, self._placement, reading)

    def _read(self, lines: list[str]) -> tuple[Array, Array]:
        header = _find_header(lines)
        times, acceleration, turning, gravity = np.hsplit(_table(lines, header), [1, 4, 4 + len(header.rotation)])
        usable = np.isfinite(np.hstack([times, acceleration])).all(axis=1)
        if usable.sum() < 10:
            raise HarError(
                f"fewer than ten rows, of {len(usable)}, have plain numbers for a time and three accelerations"
            )
        is_for_another_sensor = np.isnan(acceleration).all(axis=1) & np.isfinite(times[:, 0])
        if unusable := (~usable & ~is_for_another_sensor).sum():
            self._faults.note(f"{unusable} rows that are not numbers were dropped")
        rows, times_s = in_order(times[usable, 0], header.time.unit, self._faults)
        acceleration, turning, gravity = (_held(one)[usable][rows] for one in (acceleration, turning, gravity))
        if header.gravity and np.median(length(acceleration)) < 0.5 * np.median(length(gravity)):
            acceleration += gravity
        acceleration *= self._acceleration_factor(acceleration, header.acceleration[0].unit)
        if turning.any():
            turning *= self._rotation_factor(turning, acceleration, times_s, header.rotation[0].unit)
        else:
            self._faults.note("it has no gyroscope readings, so the accelerometer is used alone")
            turning = np.zeros_like(acceleration)
        return times_s, np.hstack([acceleration, turning]) @ to_standard(self._settings, 0).T

    def _acceleration_factor(self, values: Array, unit: str) -> float:
        """Gravity tells the unit."""
        if unit.startswith(tuple(ROTATION_UNITS)):
            raise HarError(f"its axes are in {unit}, so they are a gyroscope's; give the accelerometer's file")
        size = float(np.median(length(values)))
        stated = {"g": "g", "mg": "milli-g"}.get(unit, "m/s^2" if unit.startswith("m") else "")
        for name, factor in ACCELERATION_UNITS.items():
            if 0.8 < size * factor / g < 1.5 and stated in ("", name):
                if not stated:
                    self._faults.note(f"the acceleration's unit is not stated, so {name} was inferred from gravity")
                return factor
        raise HarError(
            f"its acceleration is typically {size:.2g} {stated or 'in no stated unit'}, which is not gravity's size; "
            "export the total acceleration, not the linear one"
        )

    def _rotation_factor(self, values: Array, acceleration: Array, times_s: Array, unit: str) -> float:
        """Without a stated unit, by how fast gravity is seen to turn."""
        if stated := [factor for name, factor in ROTATION_UNITS.items() if unit.startswith(name)]:
            return stated[0]
        if self._settings.rotation_unit == "deg/s":
            return degree
        step = max(round(0.2 * len(times_s) / times_s[-1]), 1)
        ups = acceleration[::step] / np.maximum(length(acceleration[::step]), 1)[:, None]
        seen_rad_s = np.quantile(length(np.diff(ups, axis=0)), 0.9) / 0.2
        is_degrees = np.quantile(length(values), 0.9) > 8 * seen_rad_s + 1
        name = "deg/s" if is_degrees else "rad/s"
        self._faults.note(f"the gyroscope's unit is not stated, so {name} was inferred from gravity")
        return degree if is_degrees else 1


def _table(lines: list[str], header: Header) -> Array:
    """A row for each line with any text: the time, then the header's other columns in their order."""
    separator, rows = header.separator, []
    width = len(cells_of(lines[header.line], separator))
    columns = header.acceleration + header.rotation + header.gravity
    for line, text in enumerate(lines[header.line + 1 :], header.line + 2):
        cells = cells_of(text, separator) if '"' in text or separator == " " else text.split(separator)
        if "".join(cells[width:]).strip():
            raise HarError(f"line {line}: more cells than columns; do decimal commas lack quotes?")
        if "".join(cells).strip():
            cells += [""] * (width - len(cells))
            rows.append([time_of(cells[header.time.index]), *(number_of(cells[one.index]) for one in columns)])
    return np.reshape(rows, (-1, 1 + len(columns)))


def _find_header(lines: list[str]) -> Header:
    for separator in SEPARATORS:
        for line, text in enumerate(lines[:MAX_TITLE_LINES]):
            cells = [cell.strip().lower() for cell in cells_of(text, separator)]
            time, acceleration = _column(cells, TIMES), _axes(cells, ACCELERATIONS)
            if time and acceleration:
                return Header(line, separator, time, acceleration, _axes(cells, ROTATIONS), _axes(cells, GRAVITIES))
    raise HarError("no header row with a time and three accelerations, such as time,acc_x,acc_y,acc_z")


def _axes(cells: list[str], patterns: tuple[str, ...]) -> list[Column]:
    found = [column for axis in "xyz" if (column := _column(cells, patterns, axis))]
    return found if len(found) == 3 else []


def _column(cells: list[str], patterns: tuple[str, ...], axis: str = "") -> Column | None:
    names = [re.sub(r"[\W_]", "", UNIT.sub("", cell)) for cell in cells]
    for pattern in patterns:
        found = [index for index, name in enumerate(names) if re.fullmatch(pattern.format(axis=axis), name)]
        if found[1:] and axis:
            raise HarError(
                f"the columns {cells[found[0]]!r} and {cells[found[1]]!r} could be the same axis; remove one"
            )
        if found:
            unit = UNIT.search(cells[found[0]])
            return Column(found[0], (unit[1] or unit[2] or "") if unit else "")
    return None


def _held(values: Array) -> Array:
    """Empty rows repeat the last that was not, since some apps write each sensor in rows of its own."""
    is_whole: Array = np.all(np.isfinite(values), axis=1)
    return np.where(is_whole[:, None], values, 0)[np.maximum.accumulate(is_whole * np.arange(len(values)))]
