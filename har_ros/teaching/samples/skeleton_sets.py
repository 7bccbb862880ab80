"""Training samples of one person, and of a pair."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from har_ros.features.geometry import neck, placed, root_pose, unit
from har_ros.features.poses import Poses
from har_ros.features.sequences import TICK_HZ
from har_ros.observations import IDLE
from har_ros.skeleton import SHOULDERS, WRISTS, Array, length
from har_ros.sources.skeletons import PERSON
from har_ros.teaching.annotation import idle
from har_ros.teaching.config import TrainingConfig
from har_ros.teaching.example import Example
from har_ros.teaching.samples.augment_motion import augment_motion
from har_ros.teaching.samples.augment_view import add_noise, augment_view
from har_ros.teaching.samples.batch import Batch, Segment
from har_ros.teaching.samples.stitching import Stitcher
from har_ros.teaching.samples.training_set import TrainingSet
from har_ros.teaching.synthesis.pairs import PairComposer
from har_ros.teaching.synthesis.people import PeopleComposer

ONE_LAB_COMPOSED_SHARE = 0.1  # composing mixes labs; within one, it mostly blurs what was recorded
FROZEN_SHARE, GRAFTED_SHARE = 0.1, 0.4  # of idle examples; of one person's
MAX_POSE_JUMP_M, JUMP_M_PER_TICK = 0.22, 0.08
REAPPEARING_TICKS = 12.5  # of the pause, where someone was hidden
LIFTED_SLOPE = -0.75


class SkeletonStitcher(Stitcher):
    def _following(self, last: Poses, example: Example) -> tuple[Poses, int] | None:
        if example.keeps_view or example.sequence["no_depth"].any():
            return None
        poses = placed(example.sequence, *root_pose(last))
        poses["camera"] = last["camera"]
        jumps_m = length(poses[0]["joints"] - last["joints"])
        if not np.nanmean(jumps_m) < MAX_POSE_JUMP_M:
            return None
        reappearing = REAPPEARING_TICKS * np.abs(poses[0]["hidden"] - last["hidden"]).max()
        return poses, int(max(np.nanmax(jumps_m) / JUMP_M_PER_TICK, reappearing))

    def _can_go_on(self, last: Poses) -> bool:
        return not last["no_depth"].any()

    def is_held(self, reading: Poses) -> bool:
        """Any pose of a pair, or a lifted hand."""
        return len(reading) == 2 or bool((reading["joints"][0, WRISTS, 2] > neck(reading)[0, 2] - 0.38).any())


class PersonSet(TrainingSet):
    negative_shares, stitcher_type = (0.22, 0.18), SkeletonStitcher
    composed_share: ClassVar[float] = 0.35  # of a label's examples, where a composer can make it
    people_type: ClassVar[type[PeopleComposer]] = PeopleComposer

    def __init__(self, source: str, examples: list[Example], config: TrainingConfig, is_head: bool = False) -> None:
        examples = [_at_origin(one) for one in examples if one.source in (source, PERSON)]
        super().__init__(source, examples, config, is_head)
        is_one_lab = len({one.dataset for one in examples}) == 1 and not is_head
        self._composed_share = ONE_LAB_COMPOSED_SHARE if is_one_lab else self.composed_share
        self._people = self.people_type(examples, self.classes, self.rng)
        self._composer: PeopleComposer | PairComposer = self._people

    def batch(self, size: int) -> Batch:
        samples = [self._stitcher.sample(self._draw) for _ in range(size)]
        batch = self.annotated(np.array([one.sequence for one in samples]), [one.frame_labels for one in samples])
        if self.config.as_recorded:
            add_noise(batch.sequences, self.rng)
            return batch
        flags = np.array([(one.keeps_view, one.label == IDLE) for one in samples]).T
        sequences, legless = augment_view(batch.sequences.copy(), flags[0], flags[1], self.rng)
        shown = [one for one in batch.segments if not legless[one.sample] or self._shows_above_legs(batch, one)]
        return Batch(sequences, batch.allowed, shown)

    def _shows_above_legs(self, batch: Batch, segment: Segment) -> bool:
        """Walking on the spot, for one, does not."""
        upper = batch.sequences["joints"][segment.sample, segment.ticks, :, : WRISTS[1] + 1]
        return bool((length(np.ptp(upper, axis=0)) > 0.3).any())

    def _activity(self, sequences: Poses) -> tuple[Array, Array]:
        """The speed of the fastest joints, and whether an arm is lifted."""
        joints = sequences["joints"]
        steps = np.nan_to_num(length(np.diff(joints, axis=1, prepend=joints[:, :1]))).reshape(*joints.shape[:2], -1)
        slopes = unit(joints[..., WRISTS, :] - joints[..., SHOULDERS, :])[..., 2]
        return np.sort(steps)[..., -3:].mean(axis=2) * TICK_HZ, np.fmax.reduce(slopes, axis=(2, 3)) > LIFTED_SLOPE

    def _draw(self) -> Example:
        rng, label = self.rng, self.sampler.label()
        if label == IDLE and rng.random() < FROZEN_SHARE:
            return self._frozen()
        if self._composer.can_make(label) and (not self.sampler.examples[label] or rng.random() < self._composed_share):
            example = _at_origin(self._composer.make(label))
        else:
            example = self.sampler.example(label)
        return augment_motion(self._varied(example), self.classes, rng, may_mirror=not self._is_head)

    def _varied(self, example: Example) -> Example:
        is_grafted = self.rng.random() < GRAFTED_SHARE and not self.config.as_recorded
        return self._people.on_another_body(example) if is_grafted else example

    def _frozen(self) -> Example:
        """People who do not move are doing nothing, unless their pose may be one that is held."""
        example = self.examples[self.rng.integers(len(self.examples))]
        tick = 0 if self._is_head else int(self.rng.integers(len(example.sequence)))  # a user's class may be a pose
        poses = np.repeat(example.sequence[[tick]], 30, axis=0)
        held = self._stitcher.held if self._stitcher.is_held(poses[0]) else ()
        return _at_origin(Example.throughout(self.source, poses, idle(*held)))


class PairSet(PersonSet):
    """Single people also make pairs."""

    negative_shares, composed_share, least_ticks = (0.38, 0.08), 0.45, 9000
    pairs_type: ClassVar[type[PairComposer]] = PairComposer

    def __init__(self, source: str, examples: list[Example], config: TrainingConfig, is_head: bool = False) -> None:
        super().__init__(source, examples, config, is_head)
        self._composer = self.pairs_type(self._people, self.classes, self.rng)
        self._needs_legs = np.isin(self.labels, [name for name, label in self.classes.items() if label.needs == "legs"])

    def _shows_above_legs(self, batch: Batch, segment: Segment) -> bool:
        return super()._shows_above_legs(batch, segment) and not (segment.labels <= self._needs_legs).all()

    def _varied(self, example: Example) -> Example:
        return example


def _at_origin(example: Example) -> Example:
    return replace(example, sequence=placed(example.sequence))
