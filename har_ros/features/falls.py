"""What tells a fall: how far, how fast and how lately someone went down, and how they ended up."""

import numpy as np
from scipy.constants import g
from scipy.ndimage import minimum_filter1d

from har_ros.features.geometry import GROUND, neck, unit
from har_ros.features.sequences import TICK_HZ, median3
from har_ros.observations import IMU_RATE_HZ
from har_ros.skeleton import ANKLES, HIPS, KNEES, SHOULDERS, Array, centre, length

WINDOW_TICKS = 50
SPANS_TICKS = (3, 6, 10, 15, 25, 45)  # back from now
STANDING_NECK_M, TRUNK_M, HIP_M = 1.36, 0.5, 0.86  # of an average adult, above the ankles
LEAST_DROP_M, LEAST_JOLT_G = 0.25, 1.45
SATURATION_G = 6.0
WEIGHTLESS_G, FREE_FALL_S, DROP_MEMORY_TICKS = 0.4, 0.34, 30  # a drop from a table takes 0.39 s


def has_dropped(windows: Array) -> Array:
    """(N,): whether a person's neck is well below where it was. If not, there is no need to ask the trees."""
    heights_m = neck(windows[:, :, 0])[..., 2]
    return heights_m.max(axis=1) - heights_m[:, -1] > LEAST_DROP_M


def descent_features(windows: Array) -> Array:
    """(N, features), for (N, WINDOW_TICKS, 1) poses. NaN where it needs joints that were not seen."""
    poses, each = windows[:, :, 0], np.arange(len(windows))
    # A tracker carries someone hidden on along their way, which is no evidence that they went there.
    last_seen = np.maximum.accumulate((poses["hidden"] < 0.5) * np.arange(WINDOW_TICKS), axis=1)
    joints = poses["joints"][each[:, None], last_seen]
    necks = neck(joints)
    hips, knees, ankles = (centre(joints, which) for which in (HIPS, KNEES, ANKLES))
    neck_m, trunks = _steadied(necks[..., 2]), necks - hips
    top = (neck_m + 0.002 * np.arange(WINDOW_TICKS)).argmax(axis=1)
    size = np.nan_to_num(_highest(length(necks - ankles)), nan=1.4) / STANDING_NECK_M
    size = np.where(poses["no_depth"][:, -1] > 0.5, 1, size).clip(0.7, 1.2)[:, None]
    # The floor is where their feet were when they were highest. With those out of view, it is guessed.
    floor_m = ankles[each, top, 2]
    floor_m = np.where(np.isnan(floor_m), neck_m[each, top] - STANDING_NECK_M, floor_m)[:, None]
    neck_m, hips_m = (neck_m - floor_m) / size, (_steadied(hips[..., 2]) - floor_m) / size
    speeds = (neck_m[:, :-2] - neck_m[:, 2:]) * TICK_HZ / 2
    lowest_m = np.fmin.reduce(joints[..., 2], axis=2)
    states = [
        neck_m,
        hips_m,
        trunks[..., 2] / TRUNK_M / size,
        unit(trunks)[..., 2],
        (necks[..., 2] - lowest_m) / size,
        (hips - ankles)[..., 2] / HIP_M / size,
        (hips - knees)[..., 2] / size,
        (knees - ankles)[..., 2] / size,
        length((necks - ankles) * GROUND) / size,
        length((hips - ankles) * GROUND) / size,
        (joints[:, :, 0, 2] - floor_m) / size,
    ]
    parts = [one for state in states for one in (_mean(state[:, -3:]), state[each, top])]
    for ticks in SPANS_TICKS:
        parts += [neck_m[:, -ticks - 1 :].max(axis=1) - neck_m[:, -1], speeds[:, -ticks:].max(axis=1)]
        parts += [_highest(hips_m[:, -ticks - 1 :]) - _mean(hips_m[:, -3:]), poses["hidden"][:, -ticks:].mean(axis=1)]
    drop_m, peak_m_s = neck_m[each, top] - neck_m[:, -1], speeds.max(axis=1)
    parts += [drop_m, drop_m / np.maximum(neck_m[each, top], 0.3), drop_m / (peak_m_s + 0.1), -speeds.min(axis=1)]
    parts += [speeds.argmax(axis=1), speeds[:, -1], neck_m[:, -1] - neck_m.min(axis=1), poses["no_depth"][:, -1]]
    parts += [length((necks[:, -1] - necks[each, top]) * GROUND), np.isnan(ankles[each, top, 2])]
    parts += _as_seen(joints - poses["camera"][:, :, None], top)
    return np.column_stack(parts).astype(np.float32)


def _as_seen(joints: Array, top: Array) -> list[Array]:
    """Heights in the image, as shares of the body's own at tick `top`. A wrong guess of distance cannot move them."""
    each, ranges_m = np.arange(len(joints)), length(neck(joints) * GROUND)
    rows = joints[..., 2] / np.maximum(length(joints * GROUND), 0.3)
    necks, hips, ankles = (centre(rows[..., None], which)[..., 0] for which in (SHOULDERS, HIPS, ANKLES))
    tall = (necks - ankles)[each, top]
    tall = np.where(np.isnan(tall), STANDING_NECK_M / ranges_m[each, top], tall).clip(0.05)
    feet, spans = necks[each, top] - tall, _highest(rows.swapaxes(1, 2)) + _highest(-rows.swapaxes(1, 2))
    shares = [(_mean(one[:, -3:]) - feet) / tall for one in (necks, hips, ankles)]
    return [*shares, _mean(spans[:, -3:]) / tall, ranges_m[:, -1] / ranges_m[each, top], feet]


def has_jolted(windows: Array) -> Array:
    """(N,): whether a wearable felt a jolt in the last two seconds."""
    return length(windows[:, -20:, :, :3]).max(axis=(1, 2)) > LEAST_JOLT_G * g


def was_dropped(samples: Array) -> bool:
    """Whether a wearable's (T, 5, 6) history holds a free fall. A falling body pushes against the floor meanwhile."""
    is_weightless = length(samples[-DROP_MEMORY_TICKS:, :, :3]).ravel() < WEIGHTLESS_G * g
    return bool(minimum_filter1d(is_weightless, round(FREE_FALL_S * IMU_RATE_HZ), mode="constant").any())


def impact_features(windows: Array) -> Array:
    """(N, features), for (N, WINDOW_TICKS, 5, 6) samples. Neither a gyroscope nor the mounting plays any part."""
    readings, each = windows[..., :3].reshape(len(windows), -1, 3) / g, np.arange(len(windows))[:, None]
    # As a 20 Hz device of little range would have felt it.
    sizes = np.minimum(length(readings[:, 2:] + readings[:, 1:-1] + readings[:, :-2]) / 3, SATURATION_G)
    sizes = np.pad(sizes, ((0, 0), (2, 0)), "edge").reshape(len(windows), WINDOW_TICKS, -1)
    means, peaks, lows = windows[..., :3].mean(axis=2) / g, sizes.max(axis=2), sizes.min(axis=2)
    changes = length(np.diff(means, axis=1, prepend=means[:, :1]))
    hit = WINDOW_TICKS - 20 + peaks[:, -20:].argmax(axis=1)

    def around(values: Array, first: int, last: int) -> Array:
        return values[each, np.minimum(hit[:, None] + np.arange(first, last), WINDOW_TICKS - 1)]

    parts = [WINDOW_TICKS - hit, peaks[each[:, 0], hit], around(peaks, 0, 1)[:, 0] / around(peaks, -25, -5).max(axis=1)]
    for first, last in ((-30, -18), (-18, -8), (-8, -4), (-4, -1), (-1, 2), (2, 6), (6, 20)):
        parts += [around(peaks, first, last).max(axis=1), around(lows, first, last).min(axis=1)]
        parts += [around(sizes.mean(axis=2), first, last).mean(axis=1), around(changes, first, last).mean(axis=1)]
    before, falling, now = (
        unit(one.mean(axis=1)) for one in (around(means, -28, -12), around(means, -5, -1), means[:, -4:])
    )
    parts += [(first * second).sum(axis=1) for first, second in ((before, now), (before, falling), (falling, now))]
    parts += [
        changes[:, -3:].mean(axis=1),
        changes[:, -7:].mean(axis=1),
        (peaks > 0.6 * peaks.max(axis=1)[:, None]).sum(1),
    ]
    # An impact is abrupt, and shakes a device every way. A swung arm pulls smoothly, along itself.
    kinks, nearby = length(np.diff(means, 2, axis=1, prepend=means[:, :2])), around(means, -3, 4)
    spreads = np.linalg.svd(nearby - nearby.mean(axis=1, keepdims=True), compute_uv=False)
    parts += [*spreads.T, spreads[:, 1] / (spreads[:, 0] + 0.01), around(kinks, 4, 10).mean(axis=1)]
    parts += [around(kinks, -1, 4).max(axis=1) / peaks[each[:, 0], hit], (around(peaks, -4, 5) > 1.5).sum(axis=1)]
    return np.column_stack(parts).astype(np.float32)


def _steadied(values: Array) -> Array:
    """The newest value stands as it is."""
    return median3(np.concatenate([values[:, :1], values, values[:, -1:]], axis=1))


def _highest(values: Array) -> Array:
    return np.fmax.reduce(values, axis=1)


def _mean(values: Array) -> Array:
    return centre(values[..., None], list(range(values.shape[1])))[:, 0]
