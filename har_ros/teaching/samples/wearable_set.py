"""Training samples of one wearable."""

from dataclasses import replace

import numpy as np

from har_ros.observations import UNKNOWN
from har_ros.skeleton import Array, length
from har_ros.teaching.annotation import other_motion
from har_ros.teaching.config import DEFAULT_METHOD
from har_ros.teaching.example import Example
from har_ros.teaching.samples.augment_imu import aimless, augment_device, augment_mounting, augment_steady, replayed
from har_ros.teaching.samples.batch import Batch
from har_ros.teaching.samples.stitching import NOTHING, SAMPLE_TICKS, Stitcher
from har_ros.teaching.samples.timing import retimed
from har_ros.teaching.samples.training_set import TrainingSet

PAUSE_TICKS = 5  # at least, between two examples


class WearableStitcher(Stitcher):
    def _following(self, last: Array, example: Example) -> tuple[Array, int]:
        return example.sequence, PAUSE_TICKS

    def _at_rest(self, reading: Array) -> Array:
        """It feels gravity and no turning."""
        return np.tile(reading.mean(axis=0) * (1, 1, 1, 0, 0, 0), (len(reading), 1))


class WearableSet(TrainingSet):
    negative_shares, stitcher_type = (0.12, 0.05), WearableStitcher

    def batch(self, size: int) -> Batch:
        samples = [
            self._steady_sample() if self.config.steady else self._stitcher.sample(self._draw) for _ in range(size)
        ]
        sequences = np.array([one.sequence for one in samples], np.float32)
        batch = self.annotated(sequences, [one.frame_labels for one in samples])
        if self.config.steady or self.config.as_recorded:
            return batch
        worn = augment_mounting(sequences, self.rng)
        return replace(
            batch, sequences=augment_device(worn, self.rng) if self.config.method == DEFAULT_METHOD else worn
        )

    def _activity(self, sequences: Array) -> tuple[Array, Array]:
        return length(sequences[..., 3:]).mean(axis=2), np.zeros(sequences.shape[:2], bool)

    def _draw(self) -> Example:
        label = self.sampler.label()
        example = self.sampler.example(label) if self.sampler.examples[label] else self._aimless(label)
        ticks, speed = retimed(example, self.classes, self.rng, example.sequence)
        frame_labels = example.frame_labels[np.rint(ticks).astype(int)]
        return replace(example, sequence=replayed(example.sequence, ticks, speed, self.rng), frame_labels=frame_labels)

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
