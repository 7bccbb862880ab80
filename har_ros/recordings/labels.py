"""The labels file: a CSV of `start,end,label`, read as people save it from a spreadsheet."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from har_ros.errors import HarError
from har_ros.observations import IDLE, IGNORE, KINDS, UNKNOWN, Kind

REQUIRED, OPTIONAL = ("start", "end", "label"), ("kind", "person", "partner")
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


def read_labels(path: Path, duration_s: float, known: Mapping[str, Kind]) -> list[Span]:
    """`known` gives the kind of each label that needs no `kind` column."""
    if not path.is_file():
        raise HarError(f"the labels file {path} does not exist")
    if path.stat().st_size > MAX_BYTES:
        raise HarError(f"{path} is larger than {MAX_BYTES // 10**6} MB, the limit for a labels file")
    try:
        rows = _rows(unicodedata.normalize("NFKC", path.read_text(encoding="utf-8-sig")))
        kinds = dict(known)
        for line, row in rows:
            if row.get("kind"):
                kinds = {_label(row["label"], line): _kind(row["kind"], line)} | kinds
        spans = [_span(line, row, duration_s, kinds) for line, row in rows]
        _refuse_overlaps(spans)
    except UnicodeDecodeError as error:
        raise HarError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from error
    except (HarError, csv.Error) as error:
        raise HarError(f"{path}: {error}") from error
    return spans


def write_labels(path: Path, spans: Iterable[Span]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(REQUIRED + OPTIONAL)
        for span in spans:
            people = (*span.people, "", "")[:2]
            writer.writerow((f"{span.start_s:.2f}", f"{span.end_s:.2f}", span.label, span.kind, *people))


def _rows(text: str) -> list[tuple[int, dict[str, str]]]:
    """Each row under the header, with its line number. The header also tells which separator is in use."""
    for separator in ",;\t| ":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        for cells in reader:
            names = _header(cells)
            if set(REQUIRED) <= set(names):
                break
        else:
            continue
        if twice := [name for name in REQUIRED + OPTIONAL if names.count(name) > 1]:
            raise HarError(f"line {reader.line_num}: there are two columns named {twice[0]}")
        rows = []
        for cells in reader:
            if not "".join(cells).strip() or cells[0].startswith("# ") or _header(cells) == names:
                continue
            if "".join(cells[len(names) :]).strip():
                raise HarError(f"line {reader.line_num}: more cells than columns; do decimal commas lack quotes?")
            row = dict.fromkeys(REQUIRED, "") | dict(zip(names, map(str.strip, cells), strict=False))
            rows.append((reader.line_num, row))
        return rows
    raise HarError("no header row with the columns start, end and label")


def _header(cells: list[str]) -> list[str]:
    """Column names without case, spaces or a unit of seconds."""
    return [re.sub(r"[\s_]*[(\[](s|sec|seconds)[)\]]$|_s$", "", cell.strip().lower()) for cell in cells]


def _span(line: int, row: dict[str, str], duration_s: float, kinds: Mapping[str, Kind]) -> Span:
    start_s, end_s, label = _seconds(row["start"], line), _seconds(row["end"], line), _label(row["label"], line)
    if end_s <= start_s:
        raise HarError(f"line {line}: the span ends at {end_s:g} s, not after its start at {start_s:g} s")
    if start_s >= duration_s or end_s > duration_s + END_SLACK_S:
        raise HarError(f"line {line}: {end_s:g} s is outside the recording, which lasts {duration_s:.1f} s")
    stated = _kind(row["kind"], line) if row.get("kind") else None
    kind = stated if label in (IDLE, IGNORE, UNKNOWN) else kinds.get(label)
    if kind is None and label not in (IDLE, IGNORE, UNKNOWN):
        raise HarError(
            f"line {line}: {label!r} is a new label, so give its kind (action or interaction) in a `kind` column"
        )
    if stated and stated != kind:
        raise HarError(f"line {line}: {label!r} is already an {kind}")
    people = tuple(_person(row[column], line) for column in ("person", "partner") if row.get(column))
    if len(people) == 2 and (kind == "action" or people[0] == people[1]):
        raise HarError(f"line {line}: only an interaction has a partner, who is someone else")
    return Span(start_s, end_s, label, kind, people, line)


def _seconds(text: str, line: int) -> float:
    match = TIME.fullmatch(text.lower())
    if match is None:
        raise HarError(f"line {line}: {text!r} is not a time; write seconds from the start, or m:ss")
    hours, minutes, seconds = (float((part or "0").replace(",", ".")) for part in match.groups())
    return 3600 * hours + 60 * minutes + seconds


def _label(text: str, line: int) -> str:
    label = re.sub(r"[\s-]+", "_", text.lower())
    if not re.fullmatch(r"[^\W_]\w{0,63}", label):
        raise HarError(f"line {line}: {text!r} is not a label; use letters, digits and spaces")
    return label


def _kind(text: str, line: int) -> Kind:
    for kind in KINDS:
        if text.lower() == kind:
            return kind
    raise HarError(f"line {line}: the kind is action or interaction, not {text!r}")


def _person(text: str, line: int) -> int:
    match = re.fullmatch(r"#?(\d{1,10})([.,]0*)?", text, re.ASCII)
    if match is None:
        raise HarError(f"line {line}: {text!r} is not a person's id, as `har run` shows them")
    return int(match[1])


def _refuse_overlaps(spans: list[Span]) -> None:
    """One person, or pair, does one thing of a kind at a time. Rows that name nobody count as one person."""
    latest: dict[tuple[Kind | None, frozenset[int]], Span] = {}
    for span in sorted((span for span in spans if span.label != IGNORE), key=lambda span: span.start_s):
        who = (span.kind, frozenset(span.people))
        if who in latest and span.start_s < latest[who].end_s - 1e-6:
            raise HarError(
                f"line {span.line}: it overlaps line {latest[who].line} for the same person; "
                "if they are different people, say so in a `person` column"
            )
        latest[who] = span
