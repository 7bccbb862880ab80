"""A CSV of a room's switches: a row for each switching, or a column for each switch."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.observations import Switching
from har_ros.recordings.spreadsheet import SEPARATORS, cells_of, chunks_of, number_of
from har_ros.recordings.wall_clock import MAX_TIME_S, has_date, unix_time_of
from har_ros.sources.switches import MAX_SWITCHES

MAX_BYTES, WHAT, SAMPLED_ROWS = 200_000_000, "a table of switches", 50
STATES = dict.fromkeys(("on", "1", "1.0", "true", "open", "opened", "yes", "detected", "occupied"), True)
STATES |= dict.fromkeys(("off", "0", "0.0", "false", "closed", "close", "no", "clear"), False)
AMBIGUOUS_DATE = re.compile(r"^\d\d?[./-]\d\d?[./-]\d{2,4}\b")
FIRST_SERIAL = 36526  # the first day of 2000, as spreadsheets count
MILLISECONDS = 1e11  # a Unix time above this is in milliseconds


class SwitchTable:
    def __init__(self, path: Path, faults: Faults) -> None:
        if not (layout := _layout(path)):
            raise HarError(f"{path}: its rows do not each hold a time, a switch and its state")
        separator, header = layout
        rows = (cells_of(line, separator) for chunk in chunks_of(path, MAX_BYTES, WHAT) for line in chunk)
        self._switchings: list[Switching] = []
        for number, cells in enumerate(rows, 1):
            if found := _switchings(cells, header):
                self._switchings += found
            elif cells and AMBIGUOUS_DATE.match(cells[0]):
                raise HarError(
                    f"{path}: line {number}: {cells[0]!r} may have its day or its month first; write 2027-01-31"
                )
            elif self._switchings and "".join(cells).strip():
                faults.note("a row without a time, a switch and its state was dropped")
        if len({one.name for one in self._switchings}) > MAX_SWITCHES:
            raise HarError(f"{path} has more than {MAX_SWITCHES} switches")
        self._switchings.sort(key=lambda one: one.stamp_s)
        first_s = self._switchings[0].stamp_s
        if first_s > FIRST_SERIAL and self._switchings[-1].stamp_s < min(first_s + 400, 2 * FIRST_SERIAL):
            raise HarError(f"{path}: its times seem to be a spreadsheet's day numbers; save them as 2027-01-31 08:00")
        self.start_s = first_s if has_date(first_s) else 0.0
        self.duration_s = self._switchings[-1].stamp_s - self.start_s

    def __iter__(self) -> Iterator[Switching]:
        return iter(self._switchings)


def is_switch_table(path: Path) -> bool:
    return _layout(path) is not None


def _layout(path: Path) -> tuple[str, list[str]] | None:
    """The separator with which most rows are switchings, and the cells of the line above the first of those."""
    lines = [line for line in next(chunks_of(path, 2**62, WHAT), [])[:SAMPLED_ROWS] if line.strip(f"{SEPARATORS}\r")]
    for separator in SEPARATORS:
        rows = [cells_of(line, separator) for line in lines]
        first = next((n for n, cells in enumerate(rows) if _time_and_rest(cells) or AMBIGUOUS_DATE.match(cells[0])), 0)
        header = rows[first - 1] if first else []
        fitting = [
            cells
            for cells in rows[first:]
            if _switchings([AMBIGUOUS_DATE.sub("2027-01-31", one) for one in cells], header)
        ]
        if len(fitting) > len(rows[first:]) / 2:
            return separator, header
    return None


def _switchings(cells: list[str], header: list[str]) -> list[Switching]:
    if not (found := _time_and_rest(cells)):
        return []
    time_s, rest = found
    states = {column: STATES[cell.lower()] for column, cell in rest.items() if cell.lower() in STATES}
    others = [cell for column, cell in rest.items() if column not in states]
    if states and not others:  # a wearable at rest may read 0, 0, 1, but its columns say what they are
        names = [header[column].strip() for column in states if column < len(header)]
        is_wide = len(names) == len(states) and not any(
            re.search(r"(^|[\W_]|^[ag]|acc\w*|gyr\w*)[xyz]\b", one, re.IGNORECASE) for one in names
        )
        return list(map(Switching, [time_s] * len(names), names, states.values())) if is_wide else []
    if (
        len(states) == 1
        and all(math.isnan(number_of(cell)) for cell in others[:1])
        and sum(not math.isnan(number_of(cell)) for cell in others) < 2
    ):
        return [Switching(time_s, others[0], *states.values())]
    return []


def _time_and_rest(cells: list[str]) -> tuple[float, dict[int, str]] | None:
    """The time is the first date, which may take two cells, or else a number in the first column."""
    rest = {column: cell.strip() for column, cell in enumerate(cells) if cell.strip()}
    for column, count in ((column, count) for column in rest for count in (1, 2)):
        if time_s := unix_time_of(" ".join(cells[column : column + count])):
            return time_s, {other: cell for other, cell in rest.items() if not column <= other < column + count}
    time_s = number_of(rest.pop(0, ""))
    time_s /= 1000 if time_s > MILLISECONDS else 1
    return (time_s, rest) if 0 <= time_s < MAX_TIME_S else None
