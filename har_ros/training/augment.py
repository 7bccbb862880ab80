"""Make the few recorded people into many: other speeds, builds, viewpoints, sensors and faults."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.spatial.transform import Rotation

from har_ros.observations import IDLE, UNKNOWN
from har_ros.recognition.channels import PAIR, PERSON
from har_ros.recognition.motion import EYE, FLAT, HIDDEN, JOINTS, SAMPLES_PER_TICK, at_ticks
from har_ros.skeleton import (
    ANKLES,
    ELBOWS,
    HIPS,
    KNEES,
    MIRRORED,
    SHOULDERS,
    WRISTS,
    Array,
    centre,
    length,
    level,
    unlevel,
)
from har_ros.training import synthetic
from har_ros.training.placing import anchor, mirrored, on_floor, transformed, yaw
from har_ros.training.synthetic import Rng, wander
from har_ros.training.take import HELD, LASTING, Take
from har_ros.vision.lifting import distance_from_proportions

OPPOSITES = {"swipe_left": "swipe_right", "draw_circle_cw": "draw_circle_ccw"}
OPPOSITES |= {right: left for left, right in OPPOSITES.items()}
DONE_SEATED = ("wave", "clap", "point", "knock", "swipe_left", "swipe_right", "cross_arms", UNKNOWN)
GAIT_M_S2 = 0.7  # the spread of acceleration above which a lasting state is no posture
ARMS, LEGS = ELBOWS + WRISTS, KNEES + ANKLES
OUT_OF_VIEW = (LEGS, LEGS, LEGS + HIPS, ANKLES)  # what a camera that is too near cuts off
EITHER_SIDE = (np.arange(13) + 1) // 2  # the same number for a left joint and its right one
# How much each joint's distance from the neck differs between people and between pose estimators.
BUILD_SPREAD = np.array([0.2, 0.12, 0.06, 0.05, 0.12, 0.06, 0.05])[EITHER_SIDE]


def performed_anew(take: Take, rng: Rng, may_mirror: bool) -> Take:
    """The take at another pace and size, perhaps drawn out, perhaps with the other hand."""
    start, end = take.span
    take = take.cut(start - int(rng.integers(0, 25)), end + int(rng.integers(1, 25)))
    speed = float(np.exp(rng.normal(*((0.08, 0.22) if take.source == PERSON else (0.05, 0.2)))))
    ticks = _timing(take, speed, rng)
    marks = take.marks[np.rint(ticks).astype(int)]
    if take.source not in (PERSON, PAIR):
        return replace(take, rows=_replayed_imu(take.rows, ticks, speed, rng), marks=marks)

    rows = at_ticks(take.rows, ticks)
    arms = rows[..., ARMS, :] - centre(rows[JOINTS], SHOULDERS)[..., None, :]
    rows[..., ARMS, :] += np.nan_to_num(arms - arms[0]) * rng.normal(0, 0.1 if take.source == PERSON else 0.05, 3)
    if take.source == PERSON and not rows[FLAT].any():
        if (take.label in DONE_SEATED or set(marks) == {IDLE}) and rng.random() < 0.12:
            rows = synthetic.seated(on_floor(rows, 0, 0, 0), rng)
        elif rng.random() < 0.3:  # few people keep their feet as still as they do for a data set
            rows = on_floor(rows, 0, 0, 0)
            rows = synthetic.carried(
                rows, 0.08 * wander(rng, len(rows), (2,), 1.5), 0.15 * wander(rng, len(rows), (), 2.0)
            )
    if may_mirror and rng.random() < (0.5 if take.source == PAIR else 0.2):
        rows = mirrored(rows)
        if take.label in OPPOSITES:
            marks = np.array([mark.replace(take.label, OPPOSITES[take.label]) for mark in marks], object)
    return replace(take, rows=rows[:, rng.permutation(rows.shape[1])], marks=marks)


def seen_anew(rows: Array, rng: Rng, idle: bool) -> tuple[Array, bool]:
    """(T, people, 15, 3) rows by another camera, and whether that cuts off the legs. `idle`: nothing happens."""
    ticks, people = rows.shape[:2]
    neck = centre(rows[JOINTS], SHOULDERS)[..., None, :]
    pose = rows[JOINTS] - neck
    build = np.exp(rng.normal(size=(people, 7))[:, EITHER_SIDE] * BUILD_SPREAD + rng.normal(0, 0.04, (people, 1)))
    pose = pose * build[..., None].astype(np.float32) + rng.normal(0, 0.015, (people, 13, 3)).astype(np.float32)
    pose += rng.uniform(0, 0.015) * wander(rng, ticks, (people, 13, 3), 0.7)
    rows = rows.copy()
    rows[JOINTS] = pose + neck + rng.uniform(0, 0.02) * wander(rng, ticks, (people, 1, 3), 1.2)

    if not rows[FLAT].any():
        if rng.random() < (0.4 if people == 2 else 0.2):
            rows = _filmed_without_depth(rows, rng, idle)
        elif rng.random() < 0.7:
            tilt = yaw(rng.uniform(0, 2 * np.pi)) @ (rng.uniform(0, 0.42), 0, 0)
            rows = transformed(rows, Rotation.from_rotvec(tilt).as_matrix())
    joints = rows[JOINTS]
    noise_m = rng.choice([0.002, 0.005, 0.012]) * (2 if rows[FLAT].any() else 1)
    joints += noise_m * rng.standard_normal(joints.shape, np.float32)
    if people == 1 and rng.random() < 0.15:  # side on or from behind, a body tracker guesses limbs badly
        spells = (
            np.maximum(wander(rng, ticks, (1, 13, 1), 1.5), 0)
            * np.where(np.isin(range(13), ARMS + LEGS), 1, 0.4)[:, None]
        )
        joints += rng.uniform(0.03, 0.08) * spells * wander(rng, ticks, (1, 13, 3), 0.15)
    for _ in range(rng.choice([0, 0, 3, 12])):  # a joint that jumps, or goes missing for a while
        start, who, joint = rng.integers(ticks), rng.integers(people), rng.choice([0, *ARMS, *LEGS])
        joints[start : start + rng.integers(1, 4), who, joint] += rng.normal(0, 0.08, 3)
        if rng.random() < 0.25:
            joints[start : start + rng.integers(2, 15), who, joint] = np.nan
    legless = rng.random() < 0.2
    if legless:
        joints[..., OUT_OF_VIEW[rng.integers(len(OUT_OF_VIEW))], :] = np.nan
    return rows, legless


def worn_anew(samples: Array, rng: Rng) -> Array:
    """(T, 5, 6) samples from a band that sits differently: twisted, the other way round, or anyhow."""
    turn = Rotation.from_rotvec(rng.normal(0, (0.25, 0.12, 0.12)))
    chance = rng.random()
    if chance < 0.25:
        turn = turn * Rotation.from_rotvec(np.pi * np.eye(3)[rng.choice(3, p=[0.2, 0.2, 0.6])])
    elif chance < 0.3:
        turn = Rotation.from_quat(rng.normal(size=4))
    turned = (samples.reshape(-1, 3) @ turn.as_matrix().T).reshape(samples.shape)
    noise = np.repeat([0.1, 0.03], 3) * rng.uniform(0.1, 1) * rng.normal(size=samples.shape)
    return (turned * rng.normal(1, 0.02, 6) + noise + rng.normal(0, 0.03, 6)).astype(np.float32)


def held_anew(samples: Array, ticks: int, rng: Rng) -> Array:
    """A stretch of a lasting state. A gait is varied freely.

    Postures differ by tilt, so they are barely turned, and by tremor, which resampling would smooth away.
    """
    flat, count = samples.reshape(-1, 6), ticks * SAMPLES_PER_TICK
    is_gait = flat[:, :3].std(axis=0).mean() > GAIT_M_S2
    moments = rng.integers(max(len(flat) - count, 1)) + np.arange(count) * np.exp(rng.normal(0, 0.1 * is_gait))
    there_and_back = len(flat) - 1 - np.abs(moments % (2 * len(flat) - 2) - (len(flat) - 1))
    played = at_ticks(flat, there_and_back)
    vigour = np.exp(rng.normal(0, 0.2) + rng.normal(0, 0.12 * is_gait, 6))
    played = played.mean(axis=0) + (played - played.mean(axis=0)) * vigour
    turn = Rotation.from_rotvec(rng.normal(0, (0.5, 0.25, 0.25) if is_gait else (0.15, 0.1, 0.1))).as_matrix()
    return (played.reshape(-1, 3) @ turn.T).reshape(ticks, SAMPLES_PER_TICK, 6).astype(np.float32)


def _timing(take: Take, speed: float, rng: Rng) -> Array:
    """The fractional ticks at which to read a take."""
    count = max(round(len(take.rows) / speed), 2)
    ticks = np.linspace(0, len(take.rows) - 1, count)
    ticks = np.clip(
        ticks + 0.8 * wander(rng, count, (), 1.0) * np.sin(np.linspace(0, np.pi, count)), 0, len(take.rows) - 1
    )
    start, end = take.span
    if take.label in HELD and rng.random() < 0.35:
        moment = start + (end - start) * rng.uniform(0.4, 0.65)
        pause = moment + rng.uniform(0, 0.7) * wander(rng, int(rng.integers(5, 30)), (), 0.6)
        return np.concatenate([ticks[ticks < moment], pause.clip(0, ticks[-1]), ticks[ticks >= moment]])
    if take.label in LASTING and end - start > 10 and rng.random() < 0.3:
        # Go back to the most similar earlier moment, as often as wanted.
        middle = np.arange(start + (end - start) * 3 // 10, start + (end - start) * 3 // 4)
        state = np.nan_to_num(take.rows.reshape(len(take.rows), -1))
        state = np.hstack([state[middle], state[middle - 1]])
        gaps = length(state[:, None] - state) + 1e3 * (middle[:, None] - middle < len(middle) // 2)
        late, early = middle[list(np.unravel_index(gaps.argmin(), gaps.shape))]
        if take.source not in (PERSON, PAIR) or length(anchor(take.rows[late])[0] - anchor(take.rows[early])[0]) < 0.15:
            loop = np.tile(np.arange(early, late, speed), int(rng.uniform(10, 60) / (late - early)) + 1)
            ticks = np.concatenate([ticks[ticks < late], loop, ticks[ticks >= early]])
    return ticks


def _replayed_imu(rows: Array, ticks: Array, speed: float, rng: Rng) -> Array:
    within = np.linspace(0, speed * (SAMPLES_PER_TICK - 1), SAMPLES_PER_TICK)
    samples = at_ticks(rows.reshape(-1, 6), (ticks[:, None] * SAMPLES_PER_TICK + within).ravel())
    # Faster motion turns faster and pushes harder, but gravity stays what it is.
    slow = uniform_filter1d(samples[:, :3], 25, axis=0)
    samples[:, :3] = slow + (samples[:, :3] - slow) * speed * rng.normal(1, 0.15)
    samples[:, 3:] *= speed**0.7 * rng.normal(1, 0.12, 3)
    return samples.reshape(-1, SAMPLES_PER_TICK, 6)


def _filmed_without_depth(rows: Array, rng: Rng, idle: bool) -> Array:
    """Project onto a camera somewhere, and lift again from proportions as the `body` stage would."""
    people = rows.shape[1]
    middle, heading = anchor(rows[len(rows) // 2])
    side_on = rng.choice([-1, 1]) * np.pi / 2
    bearing = rng.normal(side_on, 0.45) if people == 2 else rng.normal(np.pi, 0.6 if rng.random() < 0.8 else 2)
    if people == 2 and idle and rng.random() < 0.7:  # one behind the other, they look as close as in a hug
        bearing = rng.normal(rng.choice([0, np.pi]), 0.5)
    view = Rotation.from_euler("ZY", [heading + bearing, rng.uniform(-0.15, 0.5)]).as_matrix()
    optical = unlevel((rows[JOINTS] - middle) @ view)
    optical[..., 2] += rng.uniform(2, 5) - np.nanmin(optical[..., 2])
    rays = optical / optical[..., 2:]
    guess_m = uniform_filter1d(distance_from_proportions(rays), 9, axis=0, mode="nearest")
    rows = rows.copy()
    rows[JOINTS], rows[EYE], rows[FLAT] = level(rays * guess_m[..., None, None]), 0, 1
    for limb in (ARMS, LEGS):  # side on, a pose network mixes up left and right
        if people == 2 and rng.random() < 0.5:
            ticks, who = np.nonzero(wander(rng, len(rows), (people,), 0.5) > 0.8)
            swapped = [MIRRORED[joint] for joint in limb]
            rows[ticks[:, None], who[:, None], limb] = rows[ticks[:, None], who[:, None], swapped]
    if people == 2 and rng.random() < 0.6:  # and it loses one of two who overlap
        across_m = np.abs(np.diff(centre(rays, SHOULDERS)[..., 0], axis=1))[:, 0] * guess_m.min(axis=1)
        lost = int(rng.integers(2))
        for tick in np.flatnonzero((across_m < 0.3) & (wander(rng, len(rows), (), 0.4) > -0.3)):
            rows[tick, lost] = rows[max(int(tick) - 1, 0), lost]
            rows[HIDDEN][tick, lost] = 1
    return rows
