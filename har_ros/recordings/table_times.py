"""Turn the time column of a wearable's CSV into seconds from its start."""

import math
import re
from contextlib import suppress
from datetime import date

import numpy as np
from scipy.ndimage import median_filter

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.recordings.spreadsheet import number_of
from har_ros.skeleton import Array

CLOCK = re.compile(
    r"(?:(?P<day>\d{4}-\d\d-\d\d)[T ])?(?:(?P<hours>\d\d?):)?(?P<minutes>\d\d?):(?P<seconds>\d\d)"
    r"(?:[.,:](?P<fraction>\d+))?\s*(?P<half>[ap](?=\.?m))?",
    re.IGNORECASE,
)
UNITS_S = {"s": 1, "sec": 1, "ms": 1e-3, "us": 1e-6, "μs": 1e-6, "ns": 1e-9}
RATES_HZ, MIN_DURATION_S = (5, 2000), 0.5
DAY_S, STRAY_S, MAX_STEP_BACK_S = 86400, 60, 2


def time_of(text: str) -> float:
    """A number as it stands; a clock's reading in seconds. Only an ISO date is read, since 04/03 may be either way."""
    if not math.isnan(number := number_of(text)):
        return number
    if clock := CLOCK.search(text):
        with suppress(ValueError):
            days, hours = date.fromisoformat(clock["day"]).toordinal() if clock["day"] else 0, int(clock["hours"] or 0)
            hours = hours % 12 + 12 * (clock["half"] in "pP") if clock["half"] else hours
            seconds = float(f"{clock['seconds']}.{clock['fraction'] or 0}")
            return DAY_S * days + 3600 * hours + 60 * int(clock["minutes"]) + seconds
    return np.nan


def in_order(times: Array, unit: str, faults: Faults) -> tuple[Array, Array]:
    """The indices of the rows to use, earliest first, and their seconds."""
    rows = np.arange(len(times))
    factor = _factor(np.sort(times), unit)
    times_s = (times - times[len(times) // 2]) * factor
    if factor == 1 and times.min() >= 0 and times.max() < DAY_S < np.ptp(times) + STRAY_S:  # through midnight
        times_s = np.unwrap(times_s, period=DAY_S)
    if (is_stray := np.abs(times_s - median_filter(times_s, 5, mode="mirror")) > STRAY_S).any():
        faults.note(f"{is_stray.sum()} rows with a stray time were dropped")
        rows = rows[~is_stray]
    rows = rows[::-1] if np.sign(np.diff(times_s[rows])).sum() < 0 else rows
    if (steps_s := np.diff(times_s[rows])).min() < -MAX_STEP_BACK_S:
        raise HarError(
            f"its time goes back by {-steps_s.min():.0f} s after sample {rows[steps_s.argmin()] + 1}; "
            "sort it, or give each recording a file of its own"
        )
    rows = rows[np.argsort(times_s[rows], kind="stable")]
    times_s = _spread(times_s[rows])
    return rows, times_s - times_s[0]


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
