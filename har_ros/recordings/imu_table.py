"""Read the CSV that a phone's or a watch's app exports: a time, three accelerations and perhaps three turning rates."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import numpy as np

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.observations import ImuSample
from har_ros.recordings import table_units
from har_ros.recordings.csv_options import GYROSCOPE_UNITS, TOTAL, CsvOptions, Sensor
from har_ros.recordings.spreadsheet import chunks_of
from har_ros.recordings.table_header import Axes, Header, NoColumnsError, find_header
from har_ros.recordings.table_rows import Rows, read_rows
from har_ros.recordings.table_series import Series
from har_ros.recordings.table_times import in_order
from har_ros.sensors.wearable import DEFAULT_PLACEMENT, to_standard
from har_ros.settings import PLACEMENTS, ImuSettings
from har_ros.skeleton import Array

MAX_BYTES = 2_000_000_000
MIN_ROWS = 10
MAX_READING = 1e6  # in any unit
NO_GYROSCOPE = "it has no gyroscope readings, so the accelerometer is used alone"


class ImuTable:
    def __init__(self, path: Path, settings: ImuSettings, faults: Faults, options: CsvOptions | None = None) -> None:
        self._path, self._settings, self._faults, self._options = path, settings, faults, options or CsvOptions()
        if not settings.topics:
            raise HarError(f"{path} is a wearable's recording, but no wearable is used")
        self._options.check([path])
        named = next((one for one in PLACEMENTS if one in re.sub(r"\W", "_", path.stem.lower())), "")
        self._placement = "".join(settings.placements[:1]) or named or DEFAULT_PLACEMENT
        if not (named or any(settings.placements)):
            faults.note(f"it does not say where it was worn, so {DEFAULT_PLACEMENT} is assumed; give --imu-placement")
        try:
            with _naming(path):
                self._times_s, self._acceleration, self._angular_velocity = self._read()
        except MemoryError:
            raise HarError(f"{path}: there is not enough memory to read it; split it into shorter files") from None
        self.duration_s = float(self._times_s[-1])

    def __iter__(self) -> Iterator[ImuSample]:
        wearer, mounting = self._settings.wearer(0), to_standard(self._settings, 0)
        for time_s, *reading in zip(map(float, self._times_s), self._acceleration, self._angular_velocity, strict=True):
            yield ImuSample(time_s, time_s, wearer, self._placement, mounting @ np.concatenate(reading))

    def _read(self) -> tuple[Array, Array, Array]:
        """Seconds from the first sample, m/s^2 with gravity, and rad/s."""
        kind, sensors = self._sensors()
        series = sensors.pop("acceleration")
        unit = self._options.acceleration_unit or table_units.acceleration_unit(series.unit)
        times_s = series.times_s
        acceleration = table_units.total_acceleration(series, kind, unit, sensors.pop("gravity", None), self._faults)
        if (lacks_gravity := np.isnan(acceleration[:, 0])).any():
            self._faults.note(f"{lacks_gravity.sum()} rows with no gravity reading near them were dropped")
            times_s, acceleration = times_s[~lacks_gravity], acceleration[~lacks_gravity]
        angular_velocity = np.zeros(acceleration.shape, np.float32)
        with self._sparing_the_accelerometer():
            if gyroscope := sensors.get("gyroscope"):
                angular_velocity = self._angular_velocity_of(gyroscope, times_s, acceleration)
        return times_s - times_s[0], acceleration, angular_velocity

    def _sensors(self) -> tuple[str, dict[Sensor, Series]]:
        """What is said about gravity, and the readings of each sensor that is needed."""
        header, chunks = self._opened(self._path, "acceleration")
        kind = self._options.acceleration_kind or header.acceleration_kind(self._path)
        second_files = self._options.second_files(self._path)
        axes: dict[Sensor, Axes] = {"acceleration": header.main}
        if kind != TOTAL and "gravity" not in second_files and (found := header.axes("gravity", self._options)):
            axes["gravity"] = found
        with self._sparing_the_accelerometer():
            if "gyroscope" not in second_files and (found := header.axes("gyroscope", self._options)):
                axes["gyroscope"] = found
            elif "gyroscope" not in second_files:
                self._faults.note(NO_GYROSCOPE)
        sensors = self._in_one_file(chunks, header, axes)
        if kind != TOTAL and "gravity" in second_files:
            sensors["gravity"] = self._in_second_file(second_files["gravity"], "gravity")
        if "gyroscope" in second_files:
            with self._sparing_the_accelerometer():
                sensors["gyroscope"] = self._in_second_file(second_files["gyroscope"], "gyroscope")
        return kind, sensors

    def _opened(self, path: Path, sensor: Sensor) -> tuple[Header, Iterator[list[str]]]:
        chunks = chunks_of(path, MAX_BYTES, "a wearable's recording")
        first = next(chunks, [])
        return find_header(first, sensor, self._options), chain([first], chunks)

    def _in_one_file(
        self, chunks: Iterator[list[str]], header: Header, axes: dict[Sensor, Axes]
    ) -> dict[Sensor, Series]:
        """Each sensor gets its own times, since some apps write each in rows of its own."""
        rows = read_rows(chunks, header, [column for one in axes.values() for column in one.columns])
        sensors: dict[Sensor, Series] = {}
        for (sensor, own), values in zip(axes.items(), np.hsplit(rows.values, len(axes)), strict=True):
            if not sensors:  # the file's faults are told once
                sensors[sensor] = _series(rows, values, header, own.unit, self._faults)
            elif sensor == "gravity":
                with _naming("its gravity columns"):
                    sensors[sensor] = _series(rows, values, header, own.unit, Faults())
            elif not np.isfinite(values).all(axis=1).any():
                self._faults.note(NO_GYROSCOPE)
            else:
                with self._sparing_the_accelerometer(), _naming("its gyroscope columns"):
                    sensors[sensor] = _series(rows, values, header, own.unit, Faults())
        return sensors

    def _in_second_file(self, path: Path, sensor: Sensor) -> Series:
        with _naming(path):
            header, chunks = self._opened(path, sensor)
            rows, faults = read_rows(chunks, header, header.main.columns), Faults()
            series = _series(rows, rows.values, header, header.main.unit, faults)
        for cause in faults.counts:
            self._faults.note(f"{path.name}: {cause}")
        return series

    def _angular_velocity_of(self, gyroscope: Series, times_s: Array, acceleration: Array) -> Array:
        unit = self._options.gyroscope_unit or table_units.gyroscope_unit(gyroscope.unit)
        if not unit and gyroscope.unit in ("g", "mg", "m/s^2", "m/s2"):
            raise HarError(f"its gyroscope's axes are in {gyroscope.unit}, which is an acceleration's unit")
        readings = gyroscope.at(times_s)
        if (is_silent := np.isnan(readings[:, 0])).all():
            raise HarError("its gyroscope's readings share no time with its acceleration")
        if is_silent.any():
            self._faults.note(
                f"{is_silent.sum()} rows have no gyroscope reading near them, so the accelerometer is used alone"
            )
            readings[is_silent] = 0
        if not readings.any():
            self._faults.note(NO_GYROSCOPE)
            return readings
        if not unit and self._settings.rotation_unit == "deg/s":
            unit = "deg/s"
        if not unit:
            unit = table_units.inferred_gyroscope_unit(times_s, readings, acceleration)
            self._faults.note(f"the gyroscope's unit is not stated, so {unit} was inferred from gravity")
        return readings * np.float32(GYROSCOPE_UNITS[unit])

    @contextmanager
    def _sparing_the_accelerometer(self) -> Iterator[None]:
        """Falls are found without a gyroscope, so its faults are warnings. A mistaken option is still an error."""
        try:
            yield
        except NoColumnsError:
            raise
        except HarError as error:
            self._faults.note(f"the gyroscope is not used: {error}")


def _series(rows: Rows, values: Array, header: Header, unit: str, faults: Faults) -> Series:
    has_time = np.isfinite(rows.times)
    usable = has_time & ((values > -MAX_READING) & (values < MAX_READING)).all(axis=1)
    if usable.sum() < MIN_ROWS:
        raise HarError(f"fewer than ten rows, of {len(usable)}, have plain numbers for a time and three axes")
    is_for_another_sensor = has_time & np.isnan(values).all(axis=1)
    if unusable := (~usable & ~is_for_another_sensor).sum():
        faults.note(f"{unusable} rows that are not numbers were dropped")
    order, times_s = in_order(rows.times[usable], header.time_unit, rows.has_local_clock, faults)
    return Series(times_s, values[np.flatnonzero(usable)[order]], unit)


@contextmanager
def _naming(source: object) -> Iterator[None]:
    try:
        yield
    except HarError as error:
        raise type(error)(f"{source}: {error}") from error
