"""Fit the experts on falls: XGBoost, on how someone went down or on what a wearable felt."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import xgboost

from har_ros.features.falls import WINDOW_TICKS
from har_ros.features.geometry import neck, placed
from har_ros.features.sequences import at_ticks, last_ticks, windows_at
from har_ros.lab.training.synthesis.jolts import handled, softened
from har_ros.lab.training.synthesis.lowering import lowering, spill
from har_ros.lab.training.synthesis.ragdoll import falls
from har_ros.labels import FALL
from har_ros.models.experts import TREES, FallExpert
from har_ros.observations import IDLE
from har_ros.skeleton import Array, length
from har_ros.sources.catalogue import falls_of
from har_ros.sources.skeletons import PERSON
from har_ros.teaching.config import TrainingConfig
from har_ros.teaching.example import Example
from har_ros.teaching.samples.augment_imu import augment_device, replayed
from har_ros.teaching.samples.augment_view import augment_view
from har_ros.teaching.synthesis.motions import Rng, stroll, wander
from har_ros.teaching.synthesis.people import PeopleComposer

TICKS, CHUNK = 90, 200  # of a sample; samples that are augmented at once
SYNTHETIC_FALLS, SPILLS, LOWERINGS, WALKS = 2500, 500, 3300, 2000
REAL_VIEWS, WEARABLE_VIEWS, HANDLINGS = 12, 6, 600
# Ticks from the impact at which a fall must be known. Just before and after them, either answer will do.
SEEN_TICKS, FELT_TICKS, DOUBT_TICKS = (1, 11), (8, 14), (-5, 35)
ROUNDS, FELT_WEIGHT = 110, 2  # the second is that of a fall against anything else, for a wearable
PARAMETERS = {"objective": "binary:logistic", "max_depth": 5, "eta": 0.15, "subsample": 0.7, "colsample_bytree": 0.5}
PARAMETERS |= {"max_bin": 48, "min_child_weight": 4, "nthread": 1}
Sample = tuple[Array, int | None]  # a sequence, and its tick of impact if it shows a fall


def fit_falls(source: str, examples: list[Example], config: TrainingConfig) -> FallExpert:
    """`source` is PERSON or a placement. The examples that are no fall serve as negatives."""
    rng, expert = np.random.default_rng(config.seed), FallExpert(falls_of(source), [IDLE, FALL], np.full(2, 0.5), {})
    samples, (first, last), weight = {
        "skeletons": (_seen(examples, config.effort, rng), SEEN_TICKS, 1),
        "wearables": (_felt(examples, rng), FELT_TICKS, FELT_WEIGHT),
    }[expert.evidence.modality]
    rows, truth = [], []
    for sequence, impact in samples:
        ticks = np.arange(rng.integers(2), len(sequence), 2)
        since = ticks - (-np.inf if impact is None else impact)
        is_fall = (first <= since) & (since <= last)
        windows = windows_at(sequence, ticks, WINDOW_TICKS)
        if (
            used := (is_fall | (since < DOUBT_TICKS[0]) | (since > DOUBT_TICKS[1])) & expert.may_be_fall(windows)
        ).any():
            rows.append(expert.features(windows[used]))
            truth.append(is_fall[used])
    table = xgboost.QuantileDMatrix(np.concatenate(rows), np.concatenate(truth), max_bin=48, nthread=1)
    trees = xgboost.train(PARAMETERS | {"seed": config.seed, "scale_pos_weight": weight}, table, ROUNDS)
    return replace(expert, files={TREES: bytes(trees.save_raw("ubj"))})


def jolt_tick(samples: Array) -> int:
    """Few data sets say when the impact is. For a wearable, it is the hardest jolt."""
    return int(length(samples[..., :3]).max(axis=1).argmax())


def impact_tick(sequence: Array) -> int:
    """For poses, it is where the neck has come nearly all the way down."""
    heights_m = neck(sequence)[:, 0, 2]
    drops_m = np.maximum.accumulate(heights_m) - heights_m
    return int((drops_m >= 0.85 * drops_m.max()).argmax())


def _felt(examples: list[Example], rng: Rng) -> Iterator[Sample]:
    for _ in range(HANDLINGS):
        [sequence] = augment_device(handled(examples[rng.integers(len(examples))].sequence[0], rng)[None], rng)
        yield sequence, None
    for example in examples:
        for _ in range(WEARABLE_VIEWS):
            speed = float(np.exp(rng.normal(0, 0.12)))
            sequence = replayed(example.sequence, np.arange(0, len(example.sequence) - 1, speed), speed, rng)
            if example.label == FALL and rng.random() < 0.5:
                sequence = softened(sequence, rng)
            rest = np.tile(sequence[-1].mean(axis=0) * (1, 1, 1, 0, 0, 0), (15, 5, 1))
            [sequence] = augment_device(np.concatenate([sequence, rest])[None], rng)
            yield sequence, jolt_tick(sequence) if example.label == FALL else None


def _seen(examples: list[Example], effort: float, rng: Rng) -> Iterator[Sample]:
    examples = [replace(one, sequence=placed(one.sequence)) for one in examples]
    people = PeopleComposer(examples, (), rng)
    synthetic = falls(np.array([people.pose() for _ in range(round(SYNTHETIC_FALLS * effort) + 5)]), rng)
    # People resist a fall, and some sink slowly.
    drawn = [(_caught(one, rng), True, float(np.exp(-abs(rng.normal(0.15, 0.45))))) for one in synthetic]
    drawn += [(spill(people.pose(), rng), True, 1.0) for _ in range(round(SPILLS * effort))]
    drawn += [(lowering(people.pose(), rng), False, 1.0) for _ in range(round(LOWERINGS * effort) + 5)]
    # To a high camera that is taken as level, whoever walks towards it seems to sink.
    drawn += [(_walk_off(people.pose(), rng), False, 1.0) for _ in range(round(WALKS * effort))]
    for example in examples:
        is_low = np.ptp(neck(example.sequence)[..., 2]) > 0.2
        views = REAL_VIEWS if example.source != PERSON else 2 if is_low else int(rng.random() < 0.3)
        drawn += [(example.sequence, example.label == FALL, np.exp(rng.normal(0.05, 0.2))) for _ in range(views)]
    for start in range(0, len(drawn), CHUNK):
        samples = [_timed(*one) for one in drawn[start : start + CHUNK]]
        flags = np.zeros(len(samples), bool)
        batch, _ = augment_view(np.array([one for one, _ in samples]), flags, flags, rng, without_depth=0.55)
        yield from ((_spoiled(one, rng), impact) for one, (_, impact) in zip(batch, samples, strict=True))


def _walk_off(pose: Array, rng: Rng) -> Array:
    poses = stroll(pose, rng.uniform(2, 4), rng.uniform(0.6, 2), rng, rng.uniform(0, 1))[:-4]
    gone = poses[-1:].copy()
    gone["hidden"] = 1
    return np.concatenate([poses, gone])


def _caught(fall: Array, rng: Rng) -> Array:
    """Some end propped on their arms, short of the floor."""
    drops_m = neck(fall[:1])[0, 0, 2] - neck(fall)[:, 0, 2]
    return fall[: (drops_m > rng.uniform(0.7, 0.9) * drops_m.max()).argmax() + 1] if rng.random() < 0.25 else fall


def _timed(sequence: Array, is_fall: bool, speed: float) -> Sample:
    """TICKS of it, at that speed."""
    played = at_ticks(sequence, np.arange(0, len(sequence), speed))
    if not is_fall:
        return last_ticks(played[::-1], TICKS)[::-1], None
    start = max(impact_tick(played) - WINDOW_TICKS, 0)
    return last_ticks(played[start:][::-1], TICKS)[::-1], impact_tick(played) - start


def _spoiled(poses: Array, rng: Rng) -> Array:
    """Near the floor, a pose network loses people, garbles them, or sees only what is above the image's edge."""
    heights_m = neck(poses)[:, 0, 2]
    is_down = heights_m < heights_m[0] - rng.uniform(0.75, 0.95) * max(heights_m[0] - heights_m.min(), 0.75)
    if (chance := rng.random()) < 0.25:
        lost = is_down & (wander(rng, len(poses), (), 0.6) > rng.uniform(-2, 0))
        poses = poses[np.maximum.accumulate(np.where(lost, 0, np.arange(len(poses))))]
        poses["hidden"] = np.maximum(poses["hidden"], lost[:, None])
    elif chance < 0.5:
        poses["joints"] += is_down[:, None, None, None] * 0.09 * wander(rng, len(poses), (1, 13, 3), 0.3)
    elif chance < 0.6:
        poses["joints"][..., 3:, :][poses["joints"][..., 3:, 2] < heights_m.min() - 0.05] = np.nan
    return poses
