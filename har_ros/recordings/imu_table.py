"""Read the CSV that a phone's or a watch's app exports: a time, three accelerations and perhaps three turning rates."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np
from scipy.constants import degree, g

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.observations import ImuSample
from har_ros.recordings.spreadsheet import SEPARATORS, cells_of, lines_of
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
    r"(total|raw)?(a|acc[a-z]*|gf|gforce)({axis})(axis)?|{axis}(axis)?acc[a-z]*",
    r"linearacceleration{axis}",
    r"{axis}(axis)?",
)
ROTATIONS = (
    r"(g|w|gyr[a-z]*|(motion)?rotation(rate)?|angular(velocity|speed|rate)){axis}(axis)?|{axis}(axis)?gyr[a-z]*",
)
UNIT = re.compile(r"[(\[](.*?)[)\]]|[_ ](m/?s\^?[2²]|mg|g|rad/?s|deg/?s|dps|[mnuµ]?s|sec)$")
TIME_UNITS_S = {"s": 1, "sec": 1, "ms": 1e-3, "us": 1e-6, "μs": 1e-6, "ns": 1e-9}
ACCELERATION_UNITS = {"m/s^2": 1, "g": g, "milli-g": g / 1000}
RATES_HZ, MIN_DURATION_S = (5, 2000), 0.5


@dataclass(frozen=True)
class Column:
    index: int
    unit: str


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
        header_line, separator, columns = _find_header(lines)
        header, rows = cells_of(lines[header_line], separator), []
        for line, text in enumerate(lines[header_line + 1 :], header_line + 2):
            cells = cells_of(text, separator) if '"' in text or separator == " " else text.split(separator)
            if "".join(cells[len(header) :]).strip():
                raise HarError(f"line {line}: more cells than columns; do decimal commas lack quotes?")
            if "".join(cells).strip():
                rows.append([_number(cells[one.index]) if one.index < len(cells) else np.nan for one in columns])
        table = np.reshape(rows, (-1, len(columns)))
        if len(columns) > 4:  # some apps write each sensor in rows of its own
            table[:, 4:] = _held(table[:, 4:])
        usable = np.isfinite(table).all(axis=1)
        if usable.sum() < 10:
            raise HarError("it has fewer than ten rows with a time and three accelerations")
        if unusable := (~usable & ~np.isnan(table[:, 1:4]).all(axis=1)).sum() + np.isnan(table).all(axis=1).sum():
            self._faults.note(f"{unusable} rows that are not numbers were dropped")
        table = table[usable]
        table = table[np.argsort(table[:, 0], kind="stable")]
        times_s = _seconds(table[:, 0] - table[0, 0], columns[0].unit)
        acceleration = table[:, 1:4] * self._acceleration_factor(table[:, 1:4], columns[1].unit)
        turning = np.zeros_like(acceleration)
        if len(columns) > 4:
            turning = table[:, 4:] * self._rotation_factor(table[:, 4:], acceleration, times_s, columns[4].unit)
        return times_s, np.hstack([acceleration, turning]) @ to_standard(self._settings, 0).T

    def _acceleration_factor(self, values: Array, unit: str) -> float:
        """Gravity tells the unit."""
        size = float(np.median(length(values)))
        stated = {"g": "g", "mg": "milli-g"}.get(unit, "m/s^2" if unit.startswith("m") else "")
        for name, factor in ACCELERATION_UNITS.items():
            if 0.8 < size * factor / g < 1.5 and stated in ("", name):
                if not stated:
                    self._faults.note(f"it does not state the acceleration's unit; by gravity's size, it is {name}")
                return factor
        raise HarError(
            f"its acceleration is typically {size:.2g} {stated or 'in no stated unit'}, which is not gravity's size; "
            "export the total acceleration, not the linear one"
        )

    def _rotation_factor(self, values: Array, acceleration: Array, times_s: Array, unit: str) -> float:
        """Without a stated unit, by how fast gravity is seen to turn."""
        if unit or self._settings.rotation_unit == "deg/s":
            return 1 if unit.startswith("rad") else degree
        step = max(round(0.2 * len(times_s) / times_s[-1]), 1)
        ups = acceleration[::step] / np.maximum(length(acceleration[::step]), 1)[:, None]
        seen_rad_s = np.quantile(length(np.diff(ups, axis=0)), 0.9) / 0.2
        is_degrees = np.quantile(length(values), 0.9) > 8 * seen_rad_s + 1
        name = "deg/s" if is_degrees else "rad/s"
        self._faults.note(f"it does not state the gyroscope's unit; by how fast gravity turns, it is {name}")
        return degree if is_degrees else 1


def _find_header(lines: list[str]) -> tuple[int, str, list[Column]]:
    """Its index, its separator, and the columns of the time, the accelerations and, if there are any, the rotations."""
    for separator in SEPARATORS:
        for line, text in enumerate(lines[:MAX_TITLE_LINES]):
            cells = [cell.strip().lower() for cell in cells_of(text, separator)]
            time = _column(cells, TIMES)
            moving, turning = ([_column(cells, one, axis) for axis in "xyz"] for one in (ACCELERATIONS, ROTATIONS))
            if time and all(moving):
                return line, separator, [*filter(None, [time, *moving, *(turning if all(turning) else [])])]
    raise HarError("no header row with a time and three accelerations, such as time,acc_x,acc_y,acc_z")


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


def _number(text: str) -> float:
    """A date or a time of day becomes seconds."""
    text = text.strip().replace(",", ".")
    try:
        return float(text)
    except ValueError:
        if clock := re.search(r"(?:(\d{4})-(\d\d)-(\d\d)[T ])?(\d\d?):(\d\d):(\d\d)(?:[.:](\d+))?", text):
            days = date(int(clock[1]), int(clock[2]), int(clock[3])).toordinal() if clock[1] else 0
            return 86400 * days + 3600 * int(clock[4]) + 60 * int(clock[5]) + float(f"{clock[6]}.{clock[7] or 0}")
        return np.nan


def _held(values: Array) -> Array:
    """Empty rows repeat the last that was not."""
    return np.nan_to_num(values[np.maximum.accumulate(np.isfinite(values).all(axis=1) * np.arange(len(values)))])


def _seconds(times: Array, unit: str) -> Array:
    """Units are a thousand times apart, so only one gives a wearable's rate."""
    if times[-1] <= 0:
        raise HarError("its time does not advance")
    span = max(len(times) // 20, 1)
    step = float(np.median(times[span:] - times[:-span])) / span
    for factor in [TIME_UNITS_S[unit]] if unit in TIME_UNITS_S else TIME_UNITS_S.values():
        if 1 / RATES_HZ[1] <= step * factor <= 1 / RATES_HZ[0] and times[-1] * factor >= MIN_DURATION_S:
            return times * factor
    raise HarError(f"it is too short, or its {step:g} {unit} a row is no rate from {RATES_HZ[0]} to {RATES_HZ[1]} Hz")
