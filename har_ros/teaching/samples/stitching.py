"""Join examples into one untrimmed sample, with pauses between them, as a robot would see them."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from har_ros.features.geometry import neck, placed, root_pose
from har_ros.features.sequences import CAMERA_POSITION, JOINTS, NO_DEPTH, PAIR, SKELETON_SOURCES, blend
from har_ros.labels import Label
from har_ros.observations import UNKNOWN
from har_ros.skeleton import WRISTS, Array, length
from har_ros.teaching.annotation import idle
from har_ros.teaching.example import MARGIN_TICKS, Example
from har_ros.teaching.synthesis.motions import Rng

SAMPLE_TICKS = 80
ENTERED_SHARE = 0.2  # of samples, in which people come into view in the middle of an activity
MAX_POSE_JUMP_M = 0.22
HELD_TICKS = 25
NOTHING = idle()


class Stitcher:
    def __init__(self, source: str, classes: Mapping[str, Label], rng: Rng) -> None:
        self._source, self._classes, self._rng = source, classes, rng
        self.held = {name for name, label in classes.items() if label.duration == "held"}

    def sample(self, draw: Callable[[], Example]) -> Example:
        rng, first = self._rng, draw()
        if not first.is_whole or rng.random() < ENTERED_SHARE:
            spare = len(first.sequence) * 3 // 5 if first.is_whole else len(first.sequence) - SAMPLE_TICKS // 2
            first = self._entered(first, int(rng.integers(max(spare, 0) + 1)))
            parts = [(first.sequence, first.frame_labels)]
        else:
            parts = [self._pause(first.sequence[0], first.sequence[0], int(rng.integers(15)), None)]
            parts.append((first.sequence, first.frame_labels))
        before = first
        for _ in range(4):
            left, last = SAMPLE_TICKS - sum(len(sequence) for sequence, _ in parts), parts[-1][0][-1]
            if left < 15 or (self._source in SKELETON_SOURCES and last[NO_DEPTH].any()):
                break
            example = draw()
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
        example, label = example.cut(skipped, len(example.sequence)), self._classes.get(example.label)
        frame_labels = example.frame_labels.copy()
        if frame_labels[0].share:
            lasts = not example.is_whole or (label and label.duration != "brief")
            unclear = frame_labels[: 4 if lasts else len(frame_labels)]
            unclear[unclear == frame_labels[0]] = idle(UNKNOWN, *frame_labels[0].loosened().also)
        return replace(example, frame_labels=frame_labels)

    def _following(self, last: Array, example: Example) -> Array | None:
        """Its sequence, moved to carry on from `last`; None if people could not get from the one pose to the other."""
        if self._source not in SKELETON_SOURCES:
            return example.sequence
        if example.keeps_view or example.sequence[NO_DEPTH].any():
            return None
        poses = placed(example.sequence, *root_pose(last))
        poses[CAMERA_POSITION] = last[CAMERA_POSITION]
        return poses if np.nanmean(length(poses[0][JOINTS] - last[JOINTS])) < MAX_POSE_JUMP_M else None

    def _pause(self, start: Array, end: Array, ticks: int, after: Example | None) -> tuple[Array, Array]:
        """Idle ticks that lead from one pose or reading to the other."""
        if self._source not in SKELETON_SOURCES:  # a wearable at rest feels gravity and no turning
            start, end = (np.tile(one.mean(axis=0) * (1, 1, 1, 0, 0, 0), (len(one), 1)) for one in (start, end))
        shares = ((np.arange(ticks) + 1) / (ticks + 1)).reshape(-1, *[1] * start.ndim)
        frame_labels = np.full(ticks, NOTHING, object)
        if after:  # a clip that ends in an embrace is followed by that same pose, which may well still be one
            may_last = after.label in self.held and (self._source == PAIR or not after.is_whole or _is_lifted(start))
            frame_labels[: HELD_TICKS if may_last else MARGIN_TICKS] = after.frame_labels[-1].loosened()
        return blend(start[None], end[None], shares), frame_labels


def _is_lifted(pose: Array) -> bool:
    return pose.ndim == 3 and bool((pose[0, WRISTS, 2] > neck(pose)[0, 2] - 0.38).any())
