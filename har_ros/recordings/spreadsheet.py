"""Read a table as spreadsheets and apps save it: in any of their encodings, with any of their separators."""

import csv
import io
import math
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from bs4.dammit import EncodingDetector, UnicodeDammit

from har_ros.errors import HarError

ENCODINGS = ["utf-8", "windows-1252"]  # of a file without a byte order mark
SEPARATORS = ",;\t| "
CHUNK_SIZE = 2**20


def lines_of(path: Path, max_bytes: int, what: str) -> list[str]:
    _check_size(path, max_bytes, what)
    text = UnicodeDammit(path.read_bytes(), user_encodings=ENCODINGS).unicode_markup or ""
    return io.StringIO(unicodedata.normalize("NFKC", text), newline=None).readlines()


def chunks_of(path: Path, max_bytes: int, what: str) -> Iterator[list[str]]:
    """The lines of a file too large to hold as text, without their ends. Its beginning tells the encoding."""
    _check_size(path, max_bytes, what)
    with path.open("rb") as raw:
        start = raw.read(CHUNK_SIZE) + raw.readline(CHUNK_SIZE)
    marked = EncodingDetector.strip_byte_order_mark(start)[1]
    encoding = marked or UnicodeDammit(start, user_encodings=ENCODINGS).original_encoding
    with path.open(encoding=encoding, errors="replace") as file:
        while text := file.read(CHUNK_SIZE) + file.readline(CHUNK_SIZE):
            text = unicodedata.normalize("NFKC", text.removeprefix("\N{BYTE ORDER MARK}"))
            yield text.removesuffix("\n").split("\n")


def number_of(cell: str) -> float:
    """With a decimal point or a decimal comma. NaN if it is no number."""
    try:
        return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return math.nan


def cells_of(line: str, separator: str) -> list[str]:
    line = line[: csv.field_size_limit()].replace("\0", "")
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def _check_size(path: Path, max_bytes: int, what: str) -> None:
    if path.stat().st_size > max_bytes:
        raise HarError(f"it is larger than {max_bytes // 10**6} MB, the limit for {what}")
