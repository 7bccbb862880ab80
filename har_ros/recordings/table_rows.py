"""Read the numbers of a wearable's CSV into arrays, a chunk at a time, since a day has millions of rows."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from har_ros.errors import HarError
from har_ros.recordings.spreadsheet import cells_of, number_of
from har_ros.recordings.table_header import Header
from har_ros.recordings.table_times import is_local_clock, time_of
from har_ros.skeleton import Array

MAX_ROWS = 20_000_000


@dataclass(frozen=True)
class Rows:
    """One for each line with any text. What is no number is NaN."""

    times: Array  # (N,), in the file's unit
    values: Array  # (N, columns), in float32 to halve the memory
    has_local_clock: bool


def read_rows(chunks: Iterable[list[str]], header: Header, columns: list[int]) -> Rows:
    """`chunks` are all the file's lines."""
    times, values = [np.empty(0)], [np.empty((0, len(columns)), np.float32)]
    lines_before, count, has_local_clock = 0, 0, False
    for chunk in chunks:
        skipped = max(header.line + 1 - lines_before, 0)
        blank = header.separator + " \t"
        lines = [line.rstrip(blank) for line in chunk[skipped:]]
        if filled := list(filter(None, lines)):
            time = _cells(filled[len(filled) // 2], header)[header.time_column]
            has_local_clock |= is_local_clock(time)
            table = _in_bulk(filled, header, columns, ":" in time)
            table = _by_cell(lines, lines_before + skipped + 1, header, columns) if table is None else table
            times.append(table[:, 0].copy())
            with np.errstate(over="ignore"):  # what becomes infinite is dropped later
                values.append(table[:, 1:].astype(np.float32))
            if (count := count + len(table)) > MAX_ROWS:
                raise HarError(f"it has more than {MAX_ROWS:,} rows, the limit for a wearable's recording; split it")
        lines_before += len(chunk)
    return Rows(np.concatenate(times), np.concatenate(values), has_local_clock)


def _in_bulk(lines: list[str], header: Header, columns: list[int], has_clock: bool) -> Array | None:
    """Several times as fast as `_by_cell`. None unless every line is whole and has numbers where they belong."""
    separator = header.separator
    if separator == " " or max(line.count(separator) for line in lines) >= len(header.cells):
        return None
    with suppress(ValueError):
        table = np.loadtxt(
            lines if separator == "," else [line.replace(",", ".") for line in lines],
            delimiter=separator,
            comments=None,
            quotechar='"',
            usecols=[header.time_column, *columns],
            converters={header.time_column: time_of} if has_clock else None,
            encoding=None,
            ndmin=2,
        )
        return table if len(table) == len(lines) else None  # an unclosed quote swallows lines
    return None


def _by_cell(lines: list[str], first_line: int, header: Header, columns: list[int]) -> Array:
    rows = []
    for line, text in enumerate(lines, first_line):
        cells = _cells(text, header)
        if "".join(cells[len(header.cells) :]).strip():
            raise HarError(f"line {line}: more cells than columns; do decimal commas lack quotes?")
        if "".join(cells).strip():
            rows.append([time_of(cells[header.time_column]), *(number_of(cells[column]) for column in columns)])
    return np.reshape(rows, (-1, 1 + len(columns)))


def _cells(text: str, header: Header) -> list[str]:
    """At least as many as the header has."""
    separator = header.separator
    cells = cells_of(text, separator) if '"' in text or separator == " " else text.split(separator)
    return cells + [""] * (len(header.cells) - len(cells))
