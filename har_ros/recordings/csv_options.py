"""What the user says about a wearable's CSV, where its header does not."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from scipy.constants import degree, g

from har_ros.errors import HarError

Sensor = Literal["acceleration", "gyroscope", "gravity"]
TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
ACCELERATION_UNITS = {"m/s^2": 1.0, "g": g, "milli-g": g / 1000}
GYROSCOPE_UNITS = {"rad/s": 1.0, "deg/s": degree}
TOTAL, LINEAR = "total", "linear"  # acceleration with gravity, and without


@dataclass(frozen=True)
class CsvOptions:
    """Columns are the header's names, in a list or with commas between them. Whatever is empty is left to the header.

    A second file is a path, or `OLD=NEW`: the recording's own path, with its last OLD replaced.
    """

    time_column: str | Sequence[str] = ""  # several, if the second files call it something else
    acceleration_columns: str | Sequence[str] = ""
    gyroscope_columns: str | Sequence[str] = ""
    gravity_columns: str | Sequence[str] = ""
    gyroscope_file: str | os.PathLike[str] = ""
    gravity_file: str | os.PathLike[str] = ""
    acceleration_kind: str = ""
    acceleration_unit: str = ""
    gyroscope_unit: str = ""

    def __post_init__(self) -> None:
        for sensor in ("acceleration", "gyroscope", "gravity"):
            if (names := self.columns(sensor)) and not len(names) == len(set(names)) == 3:
                raise HarError(f"--{sensor}-columns needs three different names, for x, y and z, not {','.join(names)}")
        for option, value, choices in (
            ("--acceleration-kind", self.acceleration_kind, (TOTAL, LINEAR)),
            ("--acceleration-unit", self.acceleration_unit, tuple(ACCELERATION_UNITS)),
            ("--gyroscope-unit", self.gyroscope_unit, tuple(GYROSCOPE_UNITS)),
        ):
            if value and value not in choices:
                raise HarError(f"{option} is {value!r}; choose from {', '.join(choices)}")

    def columns(self, of: str) -> list[str]:
        given = self.time_column if of == "time" else getattr(self, f"{of}_columns")
        names = given.split(",") if isinstance(given, str) else given or ()
        return [str(name).strip() for name in names if str(name).strip()]

    def second_files(self, recording: Path) -> dict[Sensor, Path]:
        """Those that the options give for this recording, whether or not they exist."""
        found: dict[Sensor, Path] = {}
        for sensor, given in self._files().items() if is_table(recording) else ():
            if not _is_replacement(given):
                found[sensor] = Path(given).expanduser()
                continue
            old, _, new = given.partition("=")
            before, has_old, after = str(recording.absolute()).rpartition(old)
            if has_old:
                found[sensor] = Path(before + new + after)
        return found

    def check(self, recordings: Sequence[Path]) -> None:
        """Refuse options that fit none of the recordings, and second files that are missing or shared."""
        tables = [path for path in recordings if is_table(path)]
        if not tables and (used := [name for name, value in vars(self).items() if value]):
            raise HarError(f"--{used[0].replace('_', '-')} goes with a wearable's CSV")
        for sensor, given in self._files().items():
            if len(tables) > 1 and not _is_replacement(given):
                raise HarError(
                    f"--{sensor}-file names one file for {len(tables)} recordings; "
                    "give OLD=NEW, which turns each recording's path into that of its own"
                )
            for path in tables:
                if not (second := self.second_files(path).get(sensor)):
                    raise HarError(f"--{sensor}-file is {given}, but {path} has no {given.partition('=')[0]!r} in it")
                if not second.is_file():
                    raise HarError(f"{second}, the {sensor} file of {path}, does not exist or is no file")
                if path.exists() and second.samefile(path):
                    raise HarError(f"--{sensor}-file is {path} itself; for columns in it, give --{sensor}-columns")

    def _files(self) -> dict[Sensor, str]:
        files: dict[Sensor, str | os.PathLike[str]] = {"gyroscope": self.gyroscope_file, "gravity": self.gravity_file}
        return {sensor: str(given) for sensor, given in files.items() if given}


def is_table(path: Path) -> bool:
    return path.suffix.lower() in TABLE_SUFFIXES


def _is_replacement(given: str) -> bool:
    return "=" in given[1:] and not given.startswith("=") and not Path(given).expanduser().exists()
