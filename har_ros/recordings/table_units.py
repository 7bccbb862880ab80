"""Bring the readings of a wearable's CSV to m/s^2 with gravity, and to rad/s.

The user's word comes first, then the header's. The readings decide only what neither says.
"""

import numpy as np
from scipy.constants import g

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.recordings.csv_options import ACCELERATION_UNITS, GYROSCOPE_UNITS, LINEAR, TOTAL
from har_ros.recordings.table_series import Series
from har_ros.skeleton import Array, length

# Over a stride or two a body gains no speed, so the mean size of its total acceleration is at least gravity's.
STRIDES_S = 2.0
MEAN_SIZES_G = (0.8, 7.8)  # narrower than the factor between two units
CALM_SHARE = 0.1
REST_TOLERANCE_G = 0.05
LASTING_G, LASTING_SHARE, ONLY_GRAVITY_G = 0.6, 0.5, 0.85  # for the size of the mean, which a turning limb shortens
VERTICAL_TOLERANCE_G = 0.3
BURST_ROWS = 100  # more than share one burst's stamps, and too few to span many pauses
TURN_S = 0.2  # long enough to average out a step's jolt
MIN_TILTING_RAD_S = 0.2
GYROSCOPE_RANGE_RAD_S = 35.0
# A gyroscope's reading over the rate at which gravity is seen to turn is near 1 in rad/s, and near 57 in deg/s.
MAX_RADIANS_RATIO, MIN_DEGREES_RATIO = 6.0, 10.0


def acceleration_unit(spelling: str) -> str:
    """A key of `ACCELERATION_UNITS`, or empty."""
    if gyroscope_unit(spelling):
        raise HarError(f"its axes are in {spelling}, so they are a gyroscope's; such a file goes in --gyroscope-file")
    return {"g": "g", "mg": "milli-g"}.get(spelling, "m/s^2" if spelling.startswith("m") else "")


def gyroscope_unit(spelling: str) -> str:
    """A key of `GYROSCOPE_UNITS`, or empty."""
    return "rad/s" if spelling.startswith("rad") else "deg/s" if spelling.startswith(("deg", "dps", "°")) else ""


def total_acceleration(series: Series, kind: str, unit: str, gravity: Series | None, faults: Faults) -> Array:
    """(N, 3) in m/s^2; NaN where gravity is needed and missing. `kind` and `unit` are empty if nobody stated them."""
    if kind != TOTAL and gravity:
        gravity_unit = _unit_by_size(gravity, acceleration_unit(gravity.unit), "its gravity")
        gravity_m_s2 = gravity.at(series.times_s) * np.float32(ACCELERATION_UNITS[gravity_unit])
        if np.isnan(gravity_m_s2).all():
            raise HarError("its gravity readings share no time with its acceleration; are they of another recording?")
        if (kind or _kind_beside_gravity(series, gravity_m_s2, unit, gravity_unit)) == LINEAR:
            if not unit and not acceleration_unit(gravity.unit):
                faults.note(f"the acceleration's unit is not stated, so {gravity_unit} was inferred from gravity")
            return series.values * np.float32(ACCELERATION_UNITS[unit or gravity_unit]) + gravity_m_s2
        kind = TOTAL
    if kind == LINEAR:
        raise HarError(
            "it holds linear acceleration, without gravity. Give the total acceleration instead (Sensor Logger's "
            "TotalAcceleration.csv, phyphox's Acceleration with g), or add gravity with --gravity-file or "
            "--gravity-columns. If gravity is included after all, give --acceleration-kind total"
        )
    found = _unit_by_size(series, unit, "its acceleration")
    if not kind and not _shows_gravity(series, found, bool(unit)):
        raise HarError(
            "neither its header nor a calm moment shows whether its acceleration includes gravity. If it does, give "
            "--acceleration-kind total; if not, export the total acceleration, or give --gravity-file"
        )
    if not unit:
        faults.note(f"the acceleration's unit is not stated, so {found} was inferred from gravity")
    return series.values * np.float32(ACCELERATION_UNITS[found])


def inferred_gyroscope_unit(times_s: Array, readings: Array, acceleration: Array) -> str:
    """By how fast gravity is seen to turn while the gyroscope turns fastest. Rest says nothing, however long it is."""
    ups = _means(times_s, acceleration, TURN_S)
    ups /= np.maximum(length(ups), 1)[:, None]
    rates = _means(times_s, readings, TURN_S)
    rates = (rates[1:] + rates[:-1]) / 2
    seen_rad_s = length(np.diff(ups, axis=0)) / TURN_S
    tilting = length(np.cross(rates, ups[1:]))  # turning about the vertical does not move gravity
    moves = seen_rad_s > MIN_TILTING_RAD_S
    moves = moves if moves.any() else ~moves
    fastest = np.flatnonzero(moves)[np.argsort(-tilting[moves])]
    if not len(fastest):
        raise HarError("it is too short to tell the gyroscope's unit; give --gyroscope-unit")
    # One bad sample spoils two steps, so the third fastest sets the scale.
    fastest = fastest[tilting[fastest] >= tilting[fastest[:3][-1]] / 3]
    speed = np.median(length(rates[fastest]))
    ratio = np.median(tilting[fastest] / np.maximum(seen_rad_s[fastest], MIN_TILTING_RAD_S))
    if speed * GYROSCOPE_UNITS["deg/s"] > GYROSCOPE_RANGE_RAD_S:
        raise HarError("its gyroscope turns too fast for rad/s and for deg/s")
    if speed > GYROSCOPE_RANGE_RAD_S or ratio > MIN_DEGREES_RATIO:
        return "deg/s"
    if ratio < MAX_RADIANS_RATIO:
        return "rad/s"
    raise HarError("its motion does not tell whether the gyroscope's unit is rad/s or deg/s; give --gyroscope-unit")


def _unit_by_size(series: Series, stated: str, what: str) -> str:
    """The unit, the stated one if there is one, in which the calmest moments are as large as gravity makes them."""
    size = np.quantile(_sizes(series)[0], CALM_SHARE, method="lower")
    for name, factor in ACCELERATION_UNITS.items():
        if stated in ("", name) and MEAN_SIZES_G[0] < size * factor / g < MEAN_SIZES_G[1]:
            return name
    raise HarError(
        f"{what} is {size:.2g} {stated or 'in no stated unit'} at its calmest, which is not gravity's size; "
        "export the total acceleration, not the linear one, or give --gravity-file or the right --acceleration-unit"
    )


def _shows_gravity(series: Series, unit: str, is_stated: bool) -> bool:
    """A limb's own acceleration goes to and fro, and gravity lasts."""
    sizes_g, lasting_g = (one * ACCELERATION_UNITS[unit] / g for one in _sizes(series))
    calmest = sizes_g.argmin()
    if max(abs(sizes_g[calmest] - 1), abs(lasting_g[calmest] - 1)) < REST_TOLERANCE_G:
        return True
    if np.median(lasting_g) > LASTING_G and np.median(lasting_g / sizes_g) > LASTING_SHARE:
        return True
    # However vigorous the motion, only gravity lasts this much. But a swinging arm's 1 m/s^2 can pass for 1 g.
    return bool(np.median(lasting_g) > ONLY_GRAVITY_G and (is_stated or unit != "g"))


def _kind_beside_gravity(series: Series, gravity: Array, unit: str, gravity_unit: str) -> str:
    """Along gravity, total acceleration averages 1 g and linear acceleration nothing, however vigorous the motion."""
    along = np.einsum("ij,ij->i", series.values, gravity) / g
    vertical_g = abs(np.mean(along[np.isfinite(along)], dtype=float)) / g

    def is_total_in(name: str) -> bool:
        return bool(abs(vertical_g * ACCELERATION_UNITS[name] - 1) < VERTICAL_TOLERANCE_G)

    if is_total_in(unit or gravity_unit):
        return TOTAL
    could_be_in_g = not unit and is_total_in("g") and _shows_gravity(series, "g", False)
    if vertical_g * ACCELERATION_UNITS[unit or gravity_unit] < VERTICAL_TOLERANCE_G and not could_be_in_g:
        return LINEAR
    raise HarError("it does not show whether its acceleration includes gravity; give --acceleration-kind")


def _sizes(series: Series) -> tuple[Array, Array]:
    """For each stride or two, the mean size of the readings and the size of their mean."""
    sizes = _means(series.times_s, length(series.values)[:, None], STRIDES_S)[:, 0]
    lasting = length(_means(series.times_s, series.values, STRIDES_S))
    # Zeros are a logger's filling for a sensor that is not yet, or no longer, connected.
    is_read: Array = np.any(series.values, axis=1)
    has_signal = _means(series.times_s, is_read[:, None], STRIDES_S)[:, 0] > 0.9
    return (sizes[has_signal], lasting[has_signal]) if has_signal.any() else (sizes, lasting)


def _means(times_s: Array, values: Array, span_s: float) -> Array:
    """(windows, columns), over as many rows as usually make that span. A shorter recording is one window."""
    lag = int(np.clip(len(times_s) // 20, 1, BURST_ROWS))
    step_s = max(float(np.median(times_s[lag:] - times_s[:-lag])) / lag, 1e-6)
    rows = int(np.clip(round(span_s / step_s), 1, len(values)))
    return values[: len(values) // rows * rows].reshape(-1, rows, values.shape[1]).mean(axis=1, dtype=float)
