"""Read a table as spreadsheets and apps save it: in any of their encodings, with any of their separators."""

import csv
import io
import math
import unicodedata
from pathlib import Path

from bs4.dammit import UnicodeDammit

from har_ros.errors import HarError

ENCODINGS = ["utf-8", "windows-1252"]  # of a file without a byte order mark
SEPARATORS = ",;\t| "


def lines_of(path: Path, max_bytes: int, what: str) -> list[str]:
    if path.stat().st_size > max_bytes:
        raise HarError(f"it is larger than {max_bytes // 10**6} MB, the limit for {what}")
    text = UnicodeDammit(path.read_bytes(), user_encodings=ENCODINGS).unicode_markup or ""
    return io.StringIO(unicodedata.normalize("NFKC", text), newline=None).readlines()


def number_of(cell: str) -> float:
    """With a decimal point or a decimal comma. NaN if it is no number."""
    try:
        return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return math.nan


def cells_of(line: str, separator: str) -> list[str]:
    line = line[: csv.field_size_limit()].replace("\0", "")
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
