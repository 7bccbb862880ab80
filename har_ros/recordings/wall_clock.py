"""Dates and times of day, as people and loggers write them."""

import re
from datetime import datetime

from har_ros.sources.switches import EARLIEST_DATE_S

MAX_TIME_S = 4e9
DATED = re.compile(
    r"(\d{4})[-/](\d\d?)[-/](\d\d?)[T\s]+(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?\s*(Z|[-+]\d\d:?\d\d)?", re.ASCII
)


def has_date(stamp_s: float) -> bool:
    return stamp_s > EARLIEST_DATE_S


def unix_time_of(text: str) -> float | None:
    """The year must come first, since 04/03 may be either way. Without a zone, it is this machine's."""
    if not (match := DATED.fullmatch(text.strip())):
        return None
    zone = datetime.strptime(match[8], "%z").tzinfo if match[8] else None
    try:
        year, month, day, hour, minute, second = (int(part or 0) for part in match.groups()[:6])
        return datetime(year, month, day, hour, minute, second, tzinfo=zone).timestamp() + float(f"0.{match[7] or 0}")
    except ValueError:
        return None
