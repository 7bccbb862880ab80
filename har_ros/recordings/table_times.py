"""Turn the time column of a wearable's CSV into seconds."""

import math
import re
from contextlib import suppress
from datetime import date
from functools import lru_cache

import numpy as np
from scipy.ndimage import median_filter

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.recordings.spreadsheet import number_of
from har_ros.skeleton import Array

CLOCK = re.compile(
    r"(?:(?P<day>\d{4}-\d\d-\d\d)[T ])?(?:(?P<hours>\d\d?):)?(?P<minutes>\d\d?):(?P<seconds>\d\d)"
    r"(?:[.,:](?P<fraction>\d+))?\s*(?:(?P<half>[ap])\.?m\.?)?\s*"
    r"(?P<zone>(?:Z|UTC|GMT)?\s*(?P<sign>[-+])(?P<zone_hours>\d\d?)(?::?(?P<zone_minutes>\d\d))?(?!\d)|Z|UTC)?",
    re.IGNORECASE,
)
FRACTION = re.compile(r"(?<=:\d\d)\.\d+")
UNITS_S = {"s": 1, "sec": 1, "ms": 1e-3, "us": 1e-6, "μs": 1e-6, "ns": 1e-9}
RATES_HZ, MIN_DURATION_S = (5, 2000), 0.5
DAY_S, HOUR_S, STRAY_S, MAX_STEP_BACK_S = 86400, 3600, 60, 2


def time_of(text: str) -> float:
    """A number as it stands; a clock's reading in seconds, in UTC if it has a zone."""
    if ":" not in text:
        return number_of(text)
    if fraction := FRACTION.search(text):  # without it, all the rows of a second are one entry of the cache
        return _clock_s(text[: fraction.start()] + text[fraction.end() :]) + float(fraction[0])
    return _clock_s(text)


def is_local_clock(text: str) -> bool:
    """Such a clock jumps when daylight saving time begins or ends."""
    clock = CLOCK.search(text)
    return bool(clock and not clock["zone"])


def in_order(times: Array, unit: str, has_local_clock: bool, faults: Faults) -> tuple[Array, Array]:
    """The indices of the rows to use, earliest first, and their seconds on the file's clock."""
    rows = np.arange(len(times))
    factor = _factor(times, unit)
    times_s = times * factor
    if factor == 1 and times.min() >= 0 and times.max() < DAY_S < np.ptp(times) + STRAY_S:  # through midnight
        times_s[1:] -= DAY_S * np.cumsum(np.round(np.diff(times_s) / DAY_S))
    if (is_stray := np.abs(times_s - median_filter(times_s, 5, mode="mirror")) > STRAY_S).any():
        faults.note(f"{is_stray.sum()} rows with a stray time were dropped")
        rows, times_s = rows[~is_stray], times_s[~is_stray]
    if np.sign(np.diff(times_s)).sum() < 0:
        rows, times_s = rows[::-1], times_s[::-1]
    if has_local_clock:
        _undo_clock_change(times_s, faults)
    if (steps_s := np.diff(times_s)).min() < -MAX_STEP_BACK_S:
        raise HarError(
            f"its time goes back by {-steps_s.min():.0f} s after sample {rows[steps_s.argmin()] + 1}; "
            "sort it, or give each recording a file of its own"
        )
    if steps_s.min() < 0:
        order = np.argsort(times_s, kind="stable")
        rows, times_s = rows[order], times_s[order]
    return rows, times_s if steps_s.min() > 0 else _spread(times_s)


@lru_cache(maxsize=16)
def _clock_s(text: str) -> float:
    """Only an ISO date is read, since 04/03 may be either way."""
    if clock := CLOCK.search(text.replace("\N{MINUS SIGN}", "-")):
        with suppress(ValueError):
            hours = int(clock["hours"] or 0)
            hours = hours % 12 + 12 * (clock["half"] in "pP") if clock["half"] else hours
            ahead_s = HOUR_S * int(clock["zone_hours"] or 0) + 60 * int(clock["zone_minutes"] or 0)
            time_s = HOUR_S * hours + 60 * int(clock["minutes"]) + float(f"{clock['seconds']}.{clock['fraction'] or 0}")
            time_s -= -ahead_s if clock["sign"] == "-" else ahead_s
            if clock["day"]:
                return DAY_S * (date.fromisoformat(clock["day"]) - date(1970, 1, 1)).days + time_s
            return time_s % DAY_S if clock["zone"] else time_s
    return math.nan


def _undo_clock_change(times_s: Array, faults: Faults) -> None:
    """A jump of one hour, on the hour, is daylight saving time's. Several are a logger's schedule."""
    steps_s = np.diff(times_s)
    jumps = np.flatnonzero(abs(abs(steps_s) - HOUR_S) < MAX_STEP_BACK_S)
    if len(jumps) == 1 and times_s[jumps[0] + 1] % HOUR_S < MAX_STEP_BACK_S:
        times_s[jumps[0] + 1 :] -= math.copysign(HOUR_S, steps_s[jumps[0]])
        faults.note("its clock has no time zone and jumps by an hour, which was taken for daylight saving time")


def _factor(times: Array, unit: str) -> float:
    """Units are a thousand times apart, so only one gives a wearable's rate."""
    stamps, counts = np.unique(times, return_counts=True)
    if len(stamps) < 2:
        raise HarError("its time does not advance")
    span = max(len(stamps) // 20, 1)
    step = float(np.median(stamps[span:] - stamps[:-span]) / span / counts.mean())
    for factor in [UNITS_S[unit]] if unit in UNITS_S else UNITS_S.values():
        if 1 / RATES_HZ[1] <= step * factor <= 1 / RATES_HZ[0] and np.ptp(times) * factor >= MIN_DURATION_S:
            return factor
    raise HarError(f"it is too short, or its {step:g} {unit} a row is no rate from {RATES_HZ[0]} to {RATES_HZ[1]} Hz")


def _spread(times_s: Array) -> Array:
    """Rows that share a stamp, as with a clock of whole seconds, are spread out over its usual step."""
    stamps_s, firsts, inverse, counts = np.unique(times_s, True, True, True)
    if np.median(counts) < 2:
        return times_s
    places, sizes = np.arange(len(times_s)) - firsts[inverse], counts.astype(float)
    sizes[[0, -1]] = np.maximum(sizes[[0, -1]], np.median(counts))  # the recording begins and ends amid a step
    places = places + (inverse == 0) * (sizes[0] - counts[0])
    steps_s = np.minimum(np.diff(stamps_s, append=np.inf), np.median(np.diff(stamps_s)))
    return stamps_s[inverse] + places * (steps_s / sizes)[inverse]
