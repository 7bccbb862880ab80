"""Hard negatives, and the few positives that go with them, composed from single people."""

from collections.abc import Iterator

import numpy as np
from scipy.constants import g
from scipy.spatial.transform import Rotation

from har_ros.observations import IDLE, IMU_RATE_HZ, UNKNOWN
from har_ros.recognition.channels import GROUND, PAIR, PERSON
from har_ros.recognition.motion import FLAT, JOINTS, SAMPLES_PER_TICK, last_ticks
from har_ros.skeleton import HIPS, KNEES, MIRRORED, SHOULDERS, WRISTS, Array, centre, length
from har_ros.training import synthetic
from har_ros.training.placing import on_floor, placed
from har_ros.training.synthetic import Rng
from har_ros.training.take import Take, either

ROUNDS = 150
TICKS = 60
# An adult at ease, for when no recording shows one. The origin is the neck, and x is forward.
_LEFT = np.array(
    [(0, 0.17, 0), (-0.02, 0.21, -0.28), (0.04, 0.22, -0.52), (0, 0.1, -0.5), (0.02, 0.1, -0.91), (0, 0.1, -1.31)]
)
AT_EASE = np.vstack([(0.03, 0, 0.2), *(point * (1, y, 1) for point in _LEFT for y in (1, -1)), (3, 0, 0), (0, 0, 0)])


def standing_poses(takes: list[Take]) -> list[Array]:
    """Those first poses that are measured, whole, upright, and have both arms down."""
    poses = [AT_EASE.astype(np.float32)]
    for take in takes:
        if take.source == PERSON and not take.rows[FLAT].any() and not np.isnan(take.rows[0]).any():
            pose = on_floor(take.rows[:1], 0, 0, 0)[0, 0]
            thighs = centre(pose, HIPS) - centre(pose, KNEES)
            if pose[WRISTS, 2].max() < -0.3 and thighs[2] > 0.9 * length(thighs):
                poses.append(pose)
    return poses


def for_people(takes: list[Take], labels: list[str], rng: Rng, invent_classes: bool) -> Iterator[Take]:
    poses = standing_poses(takes)
    real = [take for take in takes if take.source == PERSON and take.label != "point"]
    for _ in range(ROUNDS):
        pose = poses[rng.integers(len(poses))]
        yield from (Take.throughout(PERSON, IDLE, synthetic.fidget(pose, TICKS, rng)) for _ in range(2))
        if real:
            yield _frozen(real[rng.integers(len(real))], rng)
        yield Take.throughout(PERSON, IDLE, synthetic.turn_about(pose, rng), either(IDLE, "walk"))
        for _ in range(3):
            rows = synthetic.flail(pose, rng)
            if length(np.diff(rows[:, 0, WRISTS], axis=1)).min() > 0.25:  # hands that meet are a clap
                yield Take.marked(PERSON, UNKNOWN, rows, (2, len(rows) - 1))
        for label in ["walk", "jog"] if rng.random() < 0.15 else ["walk"]:
            speed_m_s = rng.uniform(1.9, 3) if label == "jog" else rng.uniform(0.35, 1.5)
            rows = synthetic.stroll(pose, speed_m_s * rng.uniform(1.5, 5), speed_m_s, rng, rng.uniform(0, 1.6))
            turned_away = synthetic.wander(rng, len(rows), (), 2.0) > 0.6  # body trackers then swap left and right
            rows[JOINTS][turned_away] = rows[turned_away][..., MIRRORED, :]
            if invent_classes and label in labels and "carry" not in labels:
                yield Take.marked(PERSON, label, rows, (4, len(rows) - 2))
            elif label not in labels and "walk" not in labels:
                yield Take.throughout(PERSON, IDLE, rows)
        if invent_classes and "point" in labels and rng.random() < 0.15:
            rows = synthetic.point(pose, rng)
            yield Take.marked(PERSON, "point", rows, (2, len(rows) - 2))


def for_pairs(takes: list[Take], labels: list[str], rng: Rng, invent_classes: bool) -> Iterator[Take]:
    poses = standing_poses(takes)
    solos = [take for take in takes if take.source == PERSON and not take.rows[FLAT].any()]
    busy = [take for take in solos if take.label not in (IDLE, UNKNOWN)]
    real = [take for take in takes if take.source == PAIR]

    def pose() -> Array:
        return poses[rng.integers(len(poses))]

    def waiting() -> Array:
        return synthetic.fidget(pose(), TICKS, rng)

    def walking(distance_m: float) -> Array:
        return synthetic.stroll(pose(), distance_m, rng.uniform(0.5, 1.5), rng)

    def anywhere() -> float:
        return float(rng.uniform(-np.pi, np.pi))

    for _ in range(ROUNDS):
        yield _frozen(real[rng.integers(len(real))], rng)
        # Two who talk, face to face or not.
        facing = rng.normal((0, np.pi), rng.choice([0.3, 2]))
        yield _idle_pair(on_floor(waiting(), 0, 0, facing[0]), on_floor(waiting(), rng.uniform(0.6, 2), 0, facing[1]))
        # One who is busy with something else: well out of reach, or turned away.
        for _ in range(2):
            doing = busy[rng.integers(len(busy))].rows if busy and rng.random() < 0.8 else synthetic.flail(pose(), rng)
            doing = doing[:TICKS]
            apart_m, heading = (
                (rng.uniform(1.7, 2.6), 0.0) if rng.random() < 0.4 else (rng.uniform(0.8, 2), rng.uniform(1.2, 5.1))
            )
            take = _idle_pair(on_floor(doing, 0, 0, heading), on_floor(waiting(), apart_m, 0, anywhere()))
            if _apart_m(take.rows).min() > 0.7 and np.ptp(_apart_m(take.rows)) < 0.7:
                yield take
        # One who passes someone who stands, comes the other way, or goes the same way.
        for _ in range(2):
            beside_m, run_up_m = rng.uniform(0.55, 1.6) * rng.choice([-1, 1]), rng.uniform(1.2, 3)
            other = (
                on_floor(waiting(), 0, 0, anywhere()),
                on_floor(walking(2 * run_up_m), run_up_m, 0, np.pi),
                on_floor(walking(2 * run_up_m), rng.uniform(-1, 1) - run_up_m, 0, 0),
            )[rng.choice(3, p=[0.55, 0.3, 0.15])]
            yield _idle_pair(on_floor(walking(run_up_m + rng.uniform(1, 3)), -run_up_m, beside_m, 0), other)
        if invent_classes and {"approach", "depart"} <= set(labels) and rng.random() < 0.12:
            partner, near_m, walk_m = (
                on_floor(waiting()[:15], 0, 0, rng.normal(np.pi, 0.3)),
                rng.uniform(0.5, 0.8),
                rng.uniform(1, 2.5),
            )
            yield _on_foot("approach", on_floor(walking(walk_m), -walk_m - near_m, rng.normal(0, 0.08), 0), partner)
            leaving = placed(walking(walk_m), np.array([-near_m, 0, 0]), rng.normal(np.pi, 0.3))
            if rng.random() < 0.5:
                leaving[JOINTS] = leaving[..., MIRRORED, :]
            yield _on_foot("depart", leaving, partner)


def for_wearable(placement: str, takes: list[Take], rng: Rng) -> Iterator[Take]:
    """A limb that rests at any angle, drifts, swings along with a walk, or moves at random."""
    rests = [take.rows[0, :, :3].mean(axis=0) for take in takes if take.source == placement]
    count, times_s = TICKS * SAMPLES_PER_TICK, np.arange(TICKS * SAMPLES_PER_TICK) / IMU_RATE_HZ
    for _ in range(ROUNDS * 3):
        style = rng.choice(["drift", "swing", "flail"], p=[0.55, 0.15, 0.3] if "wrist" in placement else [1, 0, 0])
        size, slowness_s = (
            (0.9, rng.uniform(0.35, 0.7)) if style == "flail" else (rng.uniform(0, 0.45), rng.uniform(1.5, 3))
        )
        angles = size * synthetic.wander(rng, count, (3,), slowness_s * SAMPLES_PER_TICK)
        if style == "swing":
            angles = 0.2 * angles + np.sin(2 * np.pi * rng.uniform(0.7, 1.1) * times_s)[:, None] * rng.normal(0, 0.2, 3)
        turned = Rotation.from_rotvec(angles)
        up = rests[rng.integers(len(rests))] if rng.random() < 0.6 else rng.normal(size=3)
        turn = np.pad((turned[:-1].inv() * turned[1:]).as_rotvec() * IMU_RATE_HZ, ((1, 0), (0, 0)), "edge")
        push = turned.inv().apply(g * up / length(up)) + np.cross(turn, np.cross(turn, (0.3, 0, 0)))
        push += synthetic.wander(rng, count, (3,), 0.8) * length(turn)[:, None]
        rows = np.hstack([push, turn]).reshape(TICKS, SAMPLES_PER_TICK, 6).astype(np.float32)
        yield (
            Take.marked(placement, UNKNOWN, rows[:35], (0, 35))
            if style == "flail"
            else Take.throughout(placement, IDLE, rows)
        )


def _frozen(take: Take, rng: Rng) -> Take:
    """Whatever their pose, people who do not move are doing nothing."""
    return Take.throughout(take.source, IDLE, np.repeat(take.rows[[rng.integers(len(take.rows))]], 30, axis=0))


def _side_by_side(first: Array, second: Array) -> Array:
    ticks = max(len(first), len(second))
    return np.concatenate([last_ticks(rows[::-1], ticks)[::-1] for rows in (first, second)], axis=1)


def _idle_pair(first: Array, second: Array) -> Take:
    return Take.throughout(PAIR, IDLE, _side_by_side(first, second))


def _on_foot(label: str, walker: Array, partner: Array) -> Take:
    """Only the metre nearest the partner surely counts."""
    rows = _side_by_side(walker, partner)[: len(walker)]
    near = np.flatnonzero(_apart_m(rows) < _apart_m(rows).min() + 1.0)
    span = (max(int(near[0]), 3), min(int(near[-1]) + 1, len(rows) - 2))
    take = Take.marked(PAIR, label, rows, span, either(IDLE, label))
    take.marks[:2] = IDLE
    return take


def _apart_m(rows: Array) -> Array:
    necks = centre(rows[JOINTS], SHOULDERS)
    return length((necks[:, 0] - necks[:, 1]) * GROUND)
