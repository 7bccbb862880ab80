"""The labels file: a CSV of `start,end,label`, read as people save it from a spreadsheet."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from har_ros.errors import HarError
from har_ros.observations import IDLE, IGNORE, KINDS, UNKNOWN, Kind
from har_ros.recordings.spreadsheet import SEPARATORS, cells_of, lines_of
from har_ros.recordings.wall_clock import has_date, unix_time_of
from har_ros.sources.switches import ROOM

REQUIRED, OPTIONAL = ("start", "end", "label"), ("kind", "person", "partner")
# Other names for those columns, as patterns.
SYNONYMS = {
    "start": r"start_?time",
    "end": r"end_?time",
    "person": r"(persons?|people|tracks?)_?(ids?|#|no\.?|number)?|person_?[1a]",
    "partner": r"partner_?(id|#|no\.?|number)|person_?[2b]",
}
SIGNALS = ("signal", "halt")  # kinds of action that call the robot, and that keep it away
JOINERS = "\u200c\u200d"  # part of a word's spelling in Persian and in Indic scripts
MAX_BYTES = 10_000_000
END_SLACK_S = 1.0  # a span may run this far past the last frame, as when times are rounded
TIME = re.compile(
    r"(?:(?:(\d+):)?(\d+):)?((?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d+)?)\s*(?:s|secs?|seconds?)?", re.ASCII
)


@dataclass(frozen=True)
class Span:
    start_s: float
    end_s: float
    label: str
    kind: Kind | None = None  # None only for idle, unknown and ignore
    people: tuple[int, ...] = ()
    line: int = 0
    is_of_room: bool = field(default=False, kw_only=True)  # the file gives its kind as room
    signal: str = ""  # one of SIGNALS, where the file gives that as the kind


def read_labels(path: Path, duration_s: float, known: Mapping[str, Kind], origin_s: float = 0.0) -> list[Span]:
    """`known` gives the kind of each label that needs no `kind` column. `origin_s` is the recording's first stamp."""
    if not path.is_file():
        raise HarError(f"the labels file {path} does not exist")
    try:
        rows = _rows(lines_of(path, MAX_BYTES, "a labels file"))
        kinds = dict(known)
        for line, row in rows:
            if row.get("kind"):
                kinds = {_label(row["label"], line): _kind(row["kind"], line)} | kinds
        spans = [_span(line, row, duration_s, kinds, origin_s) for line, row in rows]
        _refuse_overlaps(spans)
    except HarError as error:
        raise HarError(f"{path}: {error}") from error
    return spans


def write_labels(path: Path, spans: Iterable[Span]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(REQUIRED + OPTIONAL)
        for span in spans:
            people = (*span.people, "", "")[:2]
            writer.writerow(
                (
                    f"{span.start_s:.2f}",
                    f"{span.end_s:.2f}",
                    span.label,
                    ROOM if span.is_of_room else span.signal or span.kind,
                    *people,
                )
            )


def _rows(lines: list[str]) -> list[tuple[int, dict[str, str]]]:
    """Each row under the header, with its line number."""
    line, separator, names = _find_header(lines)
    if twice := [name for name in REQUIRED + OPTIONAL if names.count(name) > 1]:
        raise HarError(f"line {line}: there are two columns for the {twice[0]}")
    rows = []
    for number, cells in _records(lines, line, separator):
        if not "".join(cells).strip() or cells[0].startswith("# ") or _header(cells) == names:
            continue
        if "".join(cells[len(names) :]).strip():
            raise HarError(f"line {number}: more cells than columns; do decimal commas lack quotes?")
        rows.append((number, dict.fromkeys(REQUIRED, "") | dict(zip(names, map(str.strip, cells), strict=False))))
    return rows


def _find_header(lines: list[str]) -> tuple[int, str, list[str]]:
    """Its line number, the separator that it shows to be in use, and the columns' names."""
    for separator in SEPARATORS:
        for line, text in enumerate(lines, 1):
            if "label" in text.lower() and set(REQUIRED) <= set(names := _header(cells_of(text, separator))):
                return line, separator, names
    raise HarError("no header row with the columns start, end and label")


def _records(lines: list[str], header_line: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    """The first line and the cells of each. A quoted note may span lines, but a stray quote must swallow no row."""
    reader = csv.reader([*lines[header_line:], "\n"], delimiter=separator, skipinitialspace=True)
    line = header_line + 1
    try:
        for cells in reader:
            last = header_line + reader.line_num
            times = (sum(map(_is_time, cells_of(text, separator))) for text in lines[line:last])
            if last > max(line, len(lines)) or any(count >= 2 for count in times):
                raise HarError(f"line {line}: a quote is not closed")
            yield line, cells
            line = last + 1
    except csv.Error as error:
        raise HarError(f"line {line}: a quote is not closed, or this is not CSV ({error})") from error


def _is_time(text: str) -> bool:
    return TIME.fullmatch(text.strip().lower()) is not None


def _header(cells: list[str]) -> list[str]:
    """Our names for the columns, whatever their case, spacing or unit of seconds."""
    bare = (re.sub(r"[\s_]*[(\[](s|sec|seconds)[)\]]$|_s$", "", cell.strip().lower()) for cell in cells)
    names = (re.sub(r"[\s-]+", "_", name) for name in bare)
    return [next((ours for ours, like in SYNONYMS.items() if re.fullmatch(like, name)), name) for name in names]


def _span(line: int, row: dict[str, str], duration_s: float, kinds: Mapping[str, Kind], origin_s: float) -> Span:
    start_s, end_s = (_seconds(row[column], line, origin_s) for column in ("start", "end"))
    label = _label(row["label"], line)
    if end_s <= start_s:
        raise HarError(f"line {line}: the span ends at {end_s:g} s, not after its start at {start_s:g} s")
    if kinds.get(label) == "action" and row.get("kind", "").lower() == ROOM and start_s <= duration_s:
        end_s = max(min(end_s, duration_s), start_s + 1e-3)  # a log of switches ends with its last switching
    elif start_s >= duration_s or end_s > duration_s + END_SLACK_S:
        raise HarError(f"line {line}: {end_s:g} s is outside the recording, which lasts {duration_s:.1f} s")
    stated = _kind(row["kind"], line) if row.get("kind") else None
    kind = stated if label in (IDLE, IGNORE, UNKNOWN) else kinds.get(label)
    if kind is None and label not in (IDLE, IGNORE, UNKNOWN):
        raise HarError(
            f"line {line}: {label!r} is a new label, so give its `kind`: action, interaction, signal, halt or room"
        )
    if stated and stated != kind:
        raise HarError(f"line {line}: {label!r} is already an {kind}")
    signal = next((one for one in SIGNALS if one == row.get("kind", "").lower()), "")
    people = tuple(one for column in ("person", "partner") if row.get(column) for one in _people(row[column], line))
    if len(set(people)) < len(people) or len(people) > (1 if kind == "action" else 2):
        raise HarError(f"line {line}: only an interaction has a partner, who is someone else")
    return Span(start_s, end_s, label, kind, people, line, signal, is_of_room=row.get("kind", "").lower() == ROOM)


def _seconds(text: str, line: int, origin_s: float) -> float:
    if has_date(origin_s) and (time_s := unix_time_of(text)):
        return max(time_s - origin_s, 0)
    match = TIME.fullmatch(text.lower())
    if match is None:
        raise HarError(
            f"line {line}: {text!r} is not a time; write seconds from the start, or m:ss"
            + ", or 2027-01-31 08:05" * has_date(origin_s)
        )
    hours, minutes, seconds = (float((part or "0").replace(",", ".")) for part in match.groups())
    return 3600 * hours + 60 * minutes + seconds


def _label(text: str, line: int) -> str:
    try:
        return label_from(text)
    except HarError as error:
        raise HarError(f"line {line}: {error}") from error


def label_from(text: str) -> str:
    """A label's name, from how a user wrote it."""
    label = re.sub(r"[\s-]+", "_", text.lower())
    label = label.replace("\u0e4d\u0e32", "\u0e33").replace("\u0ecd\u0eb2", "\u0eb3")  # NFKC splits Thai's and Lao's AM
    # Many scripts write vowels as combining marks, which `\w` leaves out.
    letters = "".join(one for one in label if unicodedata.category(one)[0] != "M" and one not in JOINERS)
    if not re.fullmatch(r"[^\W_]\w{0,63}", letters):
        raise HarError(f"{text!r} is not a label; use letters, digits and spaces")
    return label


def _kind(text: str, line: int) -> Kind:
    for kind in KINDS:
        if text.lower() == kind or (kind == "action" and text.lower() in (*SIGNALS, ROOM)):
            return kind
    raise HarError(f"line {line}: the kind is action, interaction, signal, halt or room, not {text!r}")


def _people(text: str, line: int) -> list[int]:
    """One id, or a pair's: `1 2`, `1,2` or `[1, 2]`. A spreadsheet may write 1 as `1.0` or `1,0`."""
    one = r"#?(\d{1,10})(?:[.,]0*)?"
    match = re.fullmatch(rf"{one}(?:(?:[\s,;+&/|]+|\sand\s){one})??", text.strip("[]() "), re.ASCII)
    if match is None:
        raise HarError(f"line {line}: {text!r} is not a person's id, as `har run` shows them")
    return [int(person) for person in match.groups() if person]


def _refuse_overlaps(spans: list[Span]) -> None:
    """One person, or pair, does one thing of a kind at a time. Rows that name nobody count as one person."""
    latest: dict[tuple[str | None, frozenset[int]], Span] = {}
    for span in sorted((span for span in spans if span.label != IGNORE), key=lambda span: span.start_s):
        who = (ROOM if span.is_of_room else span.kind, frozenset(span.people))
        if who in latest and span.start_s < latest[who].end_s - 1e-6:
            raise HarError(
                f"line {span.line}: it overlaps line {latest[who].line} for the same person; "
                "if they are different people, say so in a `person` column"
            )
        latest[who] = span
