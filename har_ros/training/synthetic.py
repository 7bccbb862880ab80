"""Synthetic motion for what the recordings lack: fidgeting, aimless flailing, and walking that goes somewhere.

Each is animated on a real standing pose, given as a (15, 3) row at the origin that faces along x.
"""

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import gaussian_filter1d

from har_ros.recognition.channels import unit
from har_ros.recognition.motion import JOINTS, TICK_HZ, TICK_S
from har_ros.skeleton import ANKLES, ELBOWS, HIPS, KNEES, SHOULDERS, WRISTS, Array, length

Rng = np.random.Generator
# Where a restless left hand goes, from the neck: face, hair, chest, hip, pocket, a phone, behind the back.
HAUNTS = np.array(
    [(0.14, 0.03, 0.08), (0.03, 0.13, 0.2), (0.15, 0, -0.15), (0.02, 0.2, -0.38), (0.08, 0.16, -0.48),
     (0.28, 0.08, -0.25), (-0.12, 0.08, -0.45)]
)  # fmt: skip


def wander(rng: Rng, ticks: int, shape: tuple[int, ...], slowness_s: float) -> Array:
    """(ticks, *shape) smooth noise of about unit size."""
    step = max(slowness_s * TICK_HZ, 1)
    knots = rng.standard_normal((int(ticks / step) + 2, *shape), np.float32)
    index, share = np.divmod(np.arange(ticks) / step, 1)
    share = (share * share * (3 - 2 * share)).reshape(-1, *[1] * len(shape)).astype(np.float32)
    return knots[index.astype(int)] * (1 - share) + knots[index.astype(int) + 1] * share


def standing(pose: Array, ticks: int) -> Array:
    return np.repeat(pose[None, None], ticks, axis=0)


def fidget(pose: Array, ticks: int, rng: Rng) -> Array:
    """Hands drift to the face, a pocket or a phone and stay a while; the body shifts and turns."""
    rows = standing(pose, ticks)
    for side in (0, 1):
        if rng.random() < 0.6:
            rest = pose[WRISTS[side]]
            stops = [rest if rng.random() < 0.4 else rng.choice(HAUNTS) * (1, 1 - 2 * side, 1) for _ in range(5)]
            times_s = np.cumsum(rng.uniform([0.7, 0.8] * 5, [1.6, 3.0] * 5)) - 2  # a move, then a stay
            path = _through(np.repeat(stops, 2, axis=0), times_s, ticks)
            _reach(rows, side, path + 0.02 * wander(rng, ticks, (3,), 0.4))
    return carried(
        rows, rng.uniform(0, 0.07) * wander(rng, ticks, (2,), 1.5), rng.uniform(0, 0.4) * wander(rng, ticks, (), 2.5)
    )


def flail(pose: Array, rng: Rng) -> Array:
    """Lively arm movement that means nothing, sometimes with a leg or a bow."""
    count = rng.integers(3, 8)
    times_s = np.concatenate([[0], np.cumsum(rng.uniform(0.35, 0.8, count + 1))])
    rows = standing(pose, int(times_s[-1] * TICK_HZ) + 1)
    targets = unit(rng.normal((0.3, 0.5, 0.1), 0.7, (2, count, 3))) * rng.uniform(0.25, 0.55, (2, count, 1))
    if rng.random() < 0.4:
        targets[:, 2:] = np.resize(targets[:, :2].swapaxes(0, 1), (count - 2, 2, 3)).swapaxes(0, 1)  # to and fro
    if rng.random() < 0.5:
        targets[1] = targets[0]
    for side in ([0], [1], [1], [0, 1], [0, 1])[rng.integers(5)]:
        stops = pose[SHOULDERS[side]] + targets[side] * (1, 1 - 2 * side, 1)
        _reach(rows, side, _through(np.vstack([pose[WRISTS[side]], stops, pose[WRISTS[side]]]), times_s, len(rows)))
    if rng.random() < 0.3:
        moved = [[KNEES[0], ANKLES[0]], [KNEES[1], ANKLES[1]], list(range(7))][rng.integers(3)]
        swell = np.sin(np.linspace(0, np.pi, len(rows)))[:, None, None] ** 2
        rows[:, 0, moved] += swell * rng.normal(0, 0.15, 3)
    return rows


def point(pose: Array, rng: Rng) -> Array:
    """A straight arm is raised to about level, held, and lowered."""
    side, bearing = int(rng.integers(2)), rng.uniform(-0.3, 1.5)
    direction = unit(np.array([np.cos(bearing), np.sin(bearing) * (1 - 2 * side), rng.uniform(-0.2, 0.3)]))
    times_s = np.cumsum([0, rng.uniform(0.4, 0.8), rng.uniform(1.0, 3.0), rng.uniform(0.4, 0.8)])
    rest, aim = pose[WRISTS[side]], pose[SHOULDERS[side]] + direction * 0.7
    rows = standing(pose, int(times_s[-1] * TICK_HZ) + 1)
    _reach(rows, side, _through(np.array([rest, aim, aim, rest]), times_s, len(rows)))
    return rows


def stroll(pose: Array, distance_m: float, speed_m_s: float, rng: Rng, turning: float = 0) -> Array:
    """Walk from a standstill to a standstill, or jog above 1.7 m/s. `turning` is in rad/s."""
    speeds = np.pad(np.full(max(round(distance_m / speed_m_s * TICK_HZ), 1), 1.0), 4)
    effort = gaussian_filter1d(speeds, 2.0)
    speeds, jogging = effort * distance_m / effort.sum() * TICK_HZ, speed_m_s > 1.7
    rows = standing(pose, len(speeds))
    cadence_hz = (0.55 + 0.3 * speed_m_s) * rng.uniform(0.85, 1.15)
    phase = 2 * np.pi * cadence_hz * np.arange(len(rows)) * TICK_S + rng.uniform(0, 2 * np.pi)
    stride, swing = min(0.18 + 0.2 * speed_m_s, 0.5) * rng.uniform(0.6, 1.2), rng.uniform(0, 0.4)
    carrying = rng.uniform(0.8, 1.9) * (rng.random(2) < rng.choice([0, 0, 0.5, 1]))  # each elbow's bend
    for side in (0, 1):
        angle, lift = np.sin(phase + np.pi * side), np.maximum(np.cos(phase + np.pi * side), 0)
        thigh = effort * (stride * angle + 0.15 * lift)
        _swing(rows, [HIPS[side], KNEES[side], ANKLES[side]], thigh, thigh - effort * lift * (1.4 if jogging else 0.7))
        upper = -effort * swing * angle
        bend = effort * 1.5 if jogging else carrying[side] + 0.3 * np.maximum(upper, 0)
        _swing(rows, [SHOULDERS[side], ELBOWS[side], WRISTS[side]], upper * (not carrying[side]), upper + bend)
    rows[JOINTS][..., 2] += (effort * np.cos(2 * phase) * (0.04 if jogging else 0.015))[:, None, None]
    heading = np.cumsum(turning * wander(rng, len(rows), (), 2.0) * effort) * TICK_S
    path = np.cumsum(speeds[:, None] * np.stack([np.cos(heading), np.sin(heading)], axis=1), axis=0) * TICK_S
    return carried(rows, path, heading)


def turn_about(pose: Array, rng: Rng) -> Array:
    """Turn on the spot, by up to half a circle, in a few short steps."""
    rows = stroll(pose, rng.uniform(0.1, 0.4), 0.25, rng)
    share = (1 - np.cos(np.linspace(0, np.pi, len(rows)))) / 2
    return carried(rows, np.zeros((len(rows), 2)), share * rng.uniform(-np.pi, np.pi))


def seated(rows: Array, rng: Rng) -> Array:
    """The same upper body on a chair, for rows that face along x."""
    rows = rows.copy()
    for side in (0, 1):
        thigh, shin = (np.full(len(rows), rng.uniform(*angles)) for angles in ((1.2, 1.6), (-0.3, 0.5)))
        _swing(rows, [HIPS[side], KNEES[side], ANKLES[side]], thigh, shin)
    return rows


def _through(points: Array, times_s: Array, ticks: int) -> Array:
    return PchipInterpolator(times_s, points)(np.minimum(np.arange(ticks) * TICK_S, times_s[-1]))


def _reach(rows: Array, side: int, wrist: Array) -> None:
    """Put a wrist on a (T, 3) path, in place, with the elbow hanging down and out."""
    shoulder = rows[:, 0, SHOULDERS[side]]
    bone_m = length(np.diff(rows[0, 0, [SHOULDERS[side], ELBOWS[side], WRISTS[side]]], axis=0)).mean()
    along, span_m = unit(wrist - shoulder), np.minimum(length(wrist - shoulder), 2 * bone_m)[:, None]
    hang = np.array([-0.4, 0.4 * (1 - 2 * side), -1])
    outward = unit(hang - along * (along @ hang)[:, None])
    rows[:, 0, WRISTS[side]] = shoulder + along * span_m
    rows[:, 0, ELBOWS[side]] = (
        shoulder + along * span_m / 2 + outward * np.sqrt(np.maximum(bone_m**2 - span_m**2 / 4, 0))
    )


def _swing(rows: Array, chain: list[int], upper: Array, lower: Array) -> None:
    """Swing the two bones of a limb forward by these angles, in place."""
    bones = np.diff(rows[:, 0, chain], axis=1)
    for index, angle in enumerate((upper, lower)):
        x, y, z = bones[:, index].T
        swung = np.stack([x * np.cos(angle) - z * np.sin(angle), y, x * np.sin(angle) + z * np.cos(angle)], axis=1)
        rows[:, 0, chain[index + 1]] = rows[:, 0, chain[index]] + swung


def carried(rows: Array, path: Array, heading: Array) -> Array:
    """The body turned to a (T,) heading and moved along a (T, 2) path."""
    flat = (rows[JOINTS][..., 0] + 1j * rows[JOINTS][..., 1]) * np.exp(1j * heading)[:, None, None]
    flat += (path[:, 0] + 1j * path[:, 1])[:, None, None]
    rows[JOINTS][..., 0], rows[JOINTS][..., 1] = flat.real, flat.imag
    return rows
