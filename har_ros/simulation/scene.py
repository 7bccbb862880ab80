"""A synthetic scene, animated from the class-average motions that a model keeps."""

from dataclasses import dataclass

import numpy as np

from har_ros.errors import HarError
from har_ros.features.geometry import placed
from har_ros.features.sequences import SAMPLES_PER_TICK, TICK_HZ, at_ticks, blend
from har_ros.labels import FALL
from har_ros.models.model import MADE_UP, MOTIONS, Model
from har_ros.recordings.labels import Span
from har_ros.skeleton import ANKLES, Array, unlevel
from har_ros.sources.skeletons import PAIR, PERSON

SCRIPT = ("handshake", "kick", "exchange", "push", "wave", "offer", FALL)
PLACEMENT = "right_wrist"
CAMERA_HEIGHT_M, DISTANCE_M = 1.0, 2.7
PAUSE_TICKS, EMPTY_TICKS = 22, 12
AT_REST = (-9.8, 0, 0, 0, 0, 0)  # a wearable on a hanging arm


@dataclass(frozen=True)
class Scene:
    joints: Array  # (ticks, 2, 13, 3) in the optical frame; NaN for someone who is not there
    body_ids: Array  # (ticks,) the first person's id, as a body tracker would number them
    imu: Array  # (ticks * 5, 6), from the right wrist of whoever acts alone
    truth: list[Span]

    @property
    def duration_s(self) -> float:
        return len(self.joints) / TICK_HZ

    def people_at(self, time_s: float) -> dict[int, Array]:
        tick = min(int(time_s * TICK_HZ), len(self.joints) - 1)
        joints = at_ticks(self.joints, np.array([time_s * TICK_HZ]))[0]
        there = ~np.isnan(self.joints[tick, :, 0, 0])
        return {int(self.body_ids[tick]) + index: joints[index] for index in np.flatnonzero(there).tolist()}


def scene_of(model: Model, script: tuple[str, ...] = SCRIPT) -> Scene:
    """Interactions in a row are by the same two people, and actions in a row by the same one."""
    parts: list[tuple[Array, Array | None, int]] = []
    truth, body_id, last, motions = [], -1, None, model.arrays(MOTIONS)
    for label in script:
        poses = next((motions[key] for kind in (PAIR, PERSON, MADE_UP) if (key := f"{kind}/{label}") in motions), None)
        if poses is None:
            raise HarError(f"the model keeps no average motion of {label}")
        alone = poses.shape[1] == 1
        poses = placed(poses, np.array([DISTANCE_M, 0, 0]), np.pi if alone else -np.pi / 2)["joints"]
        poses[..., 2] -= poses[0, :, ANKLES, 2].min() + CAMERA_HEIGHT_M - 0.08
        joints = np.concatenate([unlevel(poses), np.full_like(poses, np.nan)], axis=1)[:, :2]
        if last is None or np.isnan(last[1, 0, 0]) != alone:
            parts += (
                []
                if last is None
                else [(_glide(last, last, PAUSE_TICKS // 2), None, body_id), (_nobody(), None, body_id)]
            )
            last, body_id = joints[0], body_id + 2
        parts.append((_glide(last, joints[0], PAUSE_TICKS), None, body_id))
        start_s = sum(len(part[0]) for part in parts) / TICK_HZ
        truth.append(Span(start_s, start_s + len(joints) / TICK_HZ, label, "action" if alone else "interaction"))
        parts.append((joints, motions.get(f"{PLACEMENT}/{label}"), body_id))
        last = joints[-1]
    assert last is not None
    parts += [(_glide(last, last, PAUSE_TICKS // 2), None, body_id), (_nobody(), None, body_id)]
    imu = [
        np.tile(AT_REST, (len(poses) * SAMPLES_PER_TICK, 1)) if samples is None else samples.reshape(-1, 6)
        for poses, samples, _ in parts
    ]
    ids = [[number] * len(poses) for poses, _, number in parts]
    return Scene(np.concatenate([poses for poses, _, _ in parts]), np.concatenate(ids), np.concatenate(imu), truth)


def _glide(first: Array, second: Array, ticks: int) -> Array:
    return blend(first[None], second[None], np.linspace(0, 1, ticks)[:, None, None, None])


def _nobody() -> Array:
    return np.full((EMPTY_TICKS, 2, 13, 3), np.nan, np.float32)
