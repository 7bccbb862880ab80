"""Draw untrimmed training samples for one source of evidence, as training runs."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from har_ros.datasets.annotation import idle, other_motion
from har_ros.datasets.example import MARGIN_TICKS, Example
from har_ros.features.geometry import neck, placed, root_pose
from har_ros.features.sequences import (
    CAMERA_POSITION,
    JOINTS,
    NO_DEPTH,
    PAIR,
    PERSON,
    SKELETON_SOURCES,
    TICK_S,
    blend,
    kind_of,
)
from har_ros.labels import Label, label_of
from har_ros.observations import IDLE, UNKNOWN
from har_ros.skeleton import WRISTS, Array, length
from har_ros.training.augment_imu import aimless, augment_mounting, augment_steady
from har_ros.training.augment_motion import augment_motion
from har_ros.training.augment_view import augment_view
from har_ros.training.batch import Batch, annotate
from har_ros.training.compose_pairs import PairComposer
from har_ros.training.compose_people import PeopleComposer
from har_ros.training.config import TrainingConfig
from har_ros.training.sampler import Sampler

SAMPLE_TICKS = 80
LEAST_TICKS = 3500  # less data than this takes a network just as long to learn
# The shares of examples that show nothing, and that show no known class.
NEGATIVE_SHARES = {PERSON: (0.22, 0.18), PAIR: (0.45, 0.0)}
WEARABLE_NEGATIVE_SHARES, HEAD_NEGATIVE_SHARES = (0.12, 0.05), (0.5, 0.0)
COMPOSED_SHARES = {PERSON: 0.35, PAIR: 0.45}  # of a label's examples, where a composer can make it
ONE_LAB_COMPOSED_SHARE = 0.1  # composing mixes labs; within one, it mostly blurs what was recorded
FROZEN_SHARE, GRAFTED_SHARE = 0.1, 0.4  # of idle examples; of one person's
MAX_POSE_JUMP_M = 0.22
HELD_TICKS = 25
NOTHING = idle()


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
        # A long recording of something held is as still as a frozen pose.
        self._lasting = {one.label for one in self.examples if not one.is_whole and source == PERSON} & self._held()

    def samples(self, rate: float) -> int:
        """How many to train on. It is `rate` times the data's ticks to the power 0.8: more data needs fewer passes."""
        ticks = sum(len(one.sequence) / (1 if one.is_whole else 2) for one in self.examples)
        return round(rate * max(ticks, LEAST_TICKS) ** 0.8 * self.config.effort)

    def reseed(self, step: int) -> None:
        """So that what is drawn next does not depend on which process drew what before."""
        self.rng.bit_generator.state = np.random.PCG64([self.config.seed, step]).state

    def batch(self, size: int) -> Batch:
        samples = [self._steady_sample() if self.config.steady else self._sample() for _ in range(size)]
        sequences = np.array([one.sequence for one in samples], np.float32)
        batch = annotate(sequences, [one.frame_labels for one in samples], tuple(self.labels))
        if self.source not in SKELETON_SOURCES:
            return batch if self.config.steady else replace(batch, sequences=augment_mounting(sequences, self.rng))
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

    def _sample(self) -> Example:
        """Examples in a row, with pauses between them."""
        rng, first = self.rng, self._draw()
        if not first.is_whole or rng.random() < 0.12:  # they come into view in the middle of it
            spare = len(first.sequence) * 3 // 5 if first.is_whole else len(first.sequence) - SAMPLE_TICKS // 2
            first = self._entered(first, int(rng.integers(max(spare, 0) + 1)))
            parts = [(first.sequence, first.frame_labels)]
        else:
            parts = [self._pause(first.sequence[0], first.sequence[0], int(rng.integers(15)), None)]
            parts.append((first.sequence, first.frame_labels))
        before = first
        for _ in range(4):
            left, last = SAMPLE_TICKS - sum(len(sequence) for sequence, _ in parts), parts[-1][0][-1]
            if left < 15 or (self.source in SKELETON_SOURCES and last[NO_DEPTH].any()):
                break
            example = self._draw()
            if (sequence := self._following(last, example)) is not None:
                jump_m = np.fmax.reduce(length(sequence[0] - last).ravel()) if last.ndim == 3 else 0.4
                ticks = max((0, 3, 6, 12, 20)[rng.integers(5)], int(jump_m / 0.08))
                parts += [self._pause(last, sequence[0], ticks, before), (sequence, example.frame_labels)]
                before = example
        parts.append(self._pause(parts[-1][0][-1], parts[-1][0][-1], SAMPLE_TICKS, before))
        sequence, frame_labels = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
        # What the sample's end cuts short may not have shown itself yet.
        if (cut := frame_labels[SAMPLE_TICKS]).share and frame_labels[SAMPLE_TICKS - 25] is not cut:
            frame_labels[SAMPLE_TICKS - 25 :][frame_labels[SAMPLE_TICKS - 25 :] == cut] = cut.loosened()
        return replace(first, sequence=sequence[:SAMPLE_TICKS], frame_labels=frame_labels[:SAMPLE_TICKS])

    def _entered(self, example: Example, skipped: int) -> Example:
        """Without its beginning. Something brief may then never be clear, and the rest takes a moment."""
        example, label = example.cut(skipped, len(example.sequence)), self.classes.get(example.label)
        frame_labels = example.frame_labels.copy()
        if frame_labels[0].share:
            lasts = not example.is_whole or (label and label.duration == "repeated")
            unclear = frame_labels[: 6 if lasts else len(frame_labels)]
            unclear[unclear == frame_labels[0]] = idle(UNKNOWN, *frame_labels[0].loosened().also)
        return replace(example, frame_labels=frame_labels)

    def _following(self, last: Array, example: Example) -> Array | None:
        """Its sequence, moved to carry on from `last`; None if people could not get from the one pose to the other."""
        if self.source not in SKELETON_SOURCES:
            return example.sequence
        if example.keeps_view or example.sequence[NO_DEPTH].any():
            return None
        poses = placed(example.sequence, *root_pose(last))
        poses[CAMERA_POSITION] = last[CAMERA_POSITION]
        return poses if np.nanmean(length(poses[0][JOINTS] - last[JOINTS])) < MAX_POSE_JUMP_M else None

    def _pause(self, start: Array, end: Array, ticks: int, after: Example | None) -> tuple[Array, Array]:
        """Idle ticks that lead from one pose or reading to the other."""
        if self.source not in SKELETON_SOURCES:  # a wearable at rest feels gravity and no turning
            start, end = (np.tile(one.mean(axis=0) * (1, 1, 1, 0, 0, 0), (len(one), 1)) for one in (start, end))
        shares = ((np.arange(ticks) + 1) / (ticks + 1)).reshape(-1, *[1] * start.ndim)
        frame_labels = np.full(ticks, NOTHING, object)
        if after:  # a clip that ends in an embrace is followed by that same pose, which may well still be one
            may_last = after.label in self._held() and (self.source == PAIR or not after.is_whole or _is_lifted(start))
            frame_labels[: HELD_TICKS if may_last else MARGIN_TICKS] = after.frame_labels[-1].loosened()
        return blend(start[None], end[None], shares), frame_labels

    def _held(self) -> set[str]:
        return {name for name, label in self.classes.items() if label.duration == "held"}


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


def _is_lifted(pose: Array) -> bool:
    return pose.ndim == 3 and bool((pose[0, WRISTS, 2] > neck(pose)[0, 2] - 0.38).any())


def _shows_above_legs(batch: Batch, sample: int, ticks: Array) -> bool:
    """Walking on the spot, for one, does not."""
    return bool((length(np.ptp(batch.sequences[sample, ticks, :, : WRISTS[1] + 1], axis=0)) > 0.3).any())
