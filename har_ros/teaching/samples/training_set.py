"""Draw untrimmed training samples for one source of evidence, as training runs."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from har_ros.features.geometry import placed
from har_ros.features.sequences import (
    PAIR,
    PERSON,
    SKELETON_SOURCES,
    TICK_S,
    kind_of,
)
from har_ros.labels import Label, label_of
from har_ros.observations import IDLE, UNKNOWN
from har_ros.skeleton import WRISTS, Array, length
from har_ros.teaching.annotation import idle, other_motion
from har_ros.teaching.config import DEFAULT_METHOD, TrainingConfig
from har_ros.teaching.example import Example
from har_ros.teaching.samples.augment_imu import aimless, augment_device, augment_mounting, augment_steady
from har_ros.teaching.samples.augment_motion import augment_motion
from har_ros.teaching.samples.augment_view import augment_view
from har_ros.teaching.samples.batch import Batch, annotate
from har_ros.teaching.samples.sampler import Sampler
from har_ros.teaching.samples.stitching import NOTHING, SAMPLE_TICKS, Stitcher
from har_ros.teaching.synthesis.pairs import PairComposer
from har_ros.teaching.synthesis.people import PeopleComposer

LEAST_TICKS, LEAST_PAIR_TICKS = 3500, 9000  # less data than this takes a network just as long to learn
# The shares of examples that show nothing, and that show no known class.
NEGATIVE_SHARES = {PERSON: (0.22, 0.18), PAIR: (0.45, 0.0)}
WEARABLE_NEGATIVE_SHARES, HEAD_NEGATIVE_SHARES = (0.12, 0.05), (0.5, 0.0)
COMPOSED_SHARES = {PERSON: 0.35, PAIR: 0.45}  # of a label's examples, where a composer can make it
ONE_LAB_COMPOSED_SHARE = 0.1  # composing mixes labs; within one, it mostly blurs what was recorded
FROZEN_SHARE, GRAFTED_SHARE = 0.1, 0.4  # of idle examples; of one person's


class TrainingSet:
    def __init__(self, source: str, examples: list[Example], config: TrainingConfig, is_head: bool = False) -> None:
        """`examples` are of every source, since single people also make pairs. A head's classes are a user's own."""
        self.source, self.config, self._is_head = source, config, is_head
        self.rng = np.random.default_rng(config.seed)
        examples = [_at_origin(one) for one in examples if one.source in (source, PERSON if source == PAIR else "")]
        self.examples = [one for one in examples if one.source == source]
        self.classes = classes_of(self.examples)
        has_unknown = source != PAIR and not is_head
        self.labels = [IDLE, *[UNKNOWN] * has_unknown, *self.classes]
        shares = HEAD_NEGATIVE_SHARES if is_head else NEGATIVE_SHARES.get(source, WEARABLE_NEGATIVE_SHARES)
        self.sampler = Sampler(self.examples, self.classes, shares, self.rng)
        is_one_lab = len({one.dataset for one in examples}) == 1 and not is_head
        self._composed_share = ONE_LAB_COMPOSED_SHARE if is_one_lab else COMPOSED_SHARES.get(source, 0)
        self._people = PeopleComposer(examples, self.classes, self.rng)
        self._composer = PairComposer(self._people, self.classes, self.rng) if source == PAIR else self._people
        self._stitcher = Stitcher(source, self.classes, self.rng)
        # A long recording of something held is as still as a frozen pose, and so may a handshake or a hug be.
        pieces = {one.label for one in self.examples if not one.is_whole and source == PERSON}
        self._lasting = self._stitcher.held if source == PAIR else pieces & self._stitcher.held

    def samples(self, rate: float) -> int:
        """How many to train on. It is `rate` times the data's ticks to the power 0.8: more data needs fewer passes."""
        ticks = sum(len(one.sequence) / (1 if one.is_whole else 2) for one in self.examples)
        least = LEAST_PAIR_TICKS if self.source == PAIR else LEAST_TICKS
        return round(rate * max(ticks, least) ** 0.8 * self.config.effort)

    def reseed(self, step: int) -> None:
        """So that what is drawn next does not depend on which process drew what before."""
        self.rng.bit_generator.state = np.random.PCG64([self.config.seed, step]).state

    def batch(self, size: int) -> Batch:
        samples = [
            self._steady_sample() if self.config.steady else self._stitcher.sample(self._draw) for _ in range(size)
        ]
        sequences = np.array([one.sequence for one in samples], np.float32)
        batch = annotate(sequences, [one.frame_labels for one in samples], tuple(self.labels))
        if self.source not in SKELETON_SOURCES:
            if self.config.steady:
                return batch
            worn = augment_mounting(sequences, self.rng)
            return replace(
                batch, sequences=augment_device(worn, self.rng) if self.config.method == DEFAULT_METHOD else worn
            )
        flags = np.array([(one.keeps_view, one.label == IDLE) for one in samples]).T
        sequences, legless = augment_view(sequences.copy(), flags[0], flags[1], self.rng)
        shown = [
            one for one in batch.segments if not legless[one.sample] or _shows_above_legs(batch, one.sample, one.ticks)
        ]
        if self.source == PAIR:
            needs_legs = np.isin(self.labels, [name for name, label in self.classes.items() if label.needs == "legs"])
            shown = [one for one in shown if not (legless[one.sample] and (one.labels <= needs_legs).all())]
        return Batch(sequences, batch.allowed, shown)

    def _draw(self) -> Example:
        rng, label = self.rng, self.sampler.label()
        has_real = bool(self.sampler.examples[label])
        if self.source not in SKELETON_SOURCES:
            example = self.sampler.example(label) if has_real else self._aimless(label)
            return augment_motion(example, self.classes, rng, may_mirror=False)
        # A user's `walk` is theirs to define.
        may_compose = self._composer.can_make(label) and (label == IDLE or not self._is_head)
        if label == IDLE and rng.random() < FROZEN_SHARE:
            return self._frozen()
        if may_compose and (not has_real or rng.random() < self._composed_share):
            example = _at_origin(self._composer.make(label))
        else:
            example = self.sampler.example(label)
        if self.source == PERSON and rng.random() < GRAFTED_SHARE:
            example = self._people.on_another_body(example)
        return augment_motion(example, self.classes, rng, may_mirror=not self._is_head)

    def _frozen(self) -> Example:
        """Whatever their pose, people who do not move are doing nothing."""
        example = self.examples[self.rng.integers(len(self.examples))]
        tick = 0 if self._is_head else int(self.rng.integers(len(example.sequence)))  # a user's class may be a pose
        poses = np.repeat(example.sequence[[tick]], 30, axis=0)
        return _at_origin(Example.throughout(self.source, poses, idle(*self._lasting)))

    def _aimless(self, label: str) -> Example:
        rng, is_arm = self.rng, "wrist" in self.source
        at_rest = self.examples[rng.integers(len(self.examples))].sequence[0, :, :3].mean(axis=0)
        style = "flail" if label == UNKNOWN and is_arm else "swing" if is_arm and rng.random() < 0.2 else "drift"
        samples = aimless(at_rest if rng.random() < 0.6 else rng.normal(size=3), 45, style, rng)
        return Example.throughout(self.source, samples, other_motion() if style == "flail" else NOTHING)

    def _steady_sample(self) -> Example:
        example = self.examples[self.rng.integers(len(self.examples))]
        return Example.throughout(
            self.source, augment_steady(example.sequence, SAMPLE_TICKS, self.rng), example.annotation
        )


def classes_of(examples: list[Example]) -> dict[str, Label]:
    """Those that some example surely shows, each with its typical length."""
    found: dict[str, list[Example]] = defaultdict(list)
    for example in examples:
        if len(example.annotation.labels) == 1 and example.label not in (IDLE, UNKNOWN):
            found[example.label].append(example)
    classes = {}
    for name, own in sorted(found.items()):
        ticks = [len(one.trimmed()) * min(one.annotation.share + 0.1, 1) for one in own if one.is_whole] or [20]
        classes[name] = replace(
            label_of(name, kind_of(own[0].source)), typical_s=round(float(np.median(ticks)) * TICK_S, 2)
        )
    return classes


def _at_origin(example: Example) -> Example:
    return replace(example, sequence=placed(example.sequence)) if example.source in SKELETON_SOURCES else example


def _shows_above_legs(batch: Batch, sample: int, ticks: Array) -> bool:
    """Walking on the spot, for one, does not."""
    return bool((length(np.ptp(batch.sequences[sample, ticks, :, : WRISTS[1] + 1], axis=0)) > 0.3).any())
