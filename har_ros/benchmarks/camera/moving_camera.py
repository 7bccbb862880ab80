"""SBU streams as a robot would see them while it drives."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from har_ros.benchmarks.bench import Bench, Figures
from har_ros.benchmarks.untrimmed import sample
from har_ros.datasets import sbu
from har_ros.evaluation.scoring import Score, score_events
from har_ros.evaluation.streams import Staging, stream_of
from har_ros.observations import Bodies
from har_ros.pipeline import Input, events_in
from har_ros.sensors.transforms import Transforms
from har_ros.skeleton import Array, level

SPEED_M_S, CIRCLE_M, TF_RATE_HZ, TF_LATE_S = 0.5, 0.5, 50, 0.1


def moving_camera(bench: Bench) -> Figures:
    """Event F1 on SBU streams from a camera that drives at 0.5 m/s and turns, with TF 100 ms late."""
    folds = list(bench.each(_driven, bench.folds(sbu.NAME)).values())
    return {name: Score.total(fold[name] for fold in folds).f1 for name in folds[0]}


def driving(frames: list[Input], transforms: Transforms) -> Iterator[Input]:
    """Fixed frames as a robot would see them while circling and looking about. Its poses go to `transforms`, late."""

    def pose_at(time_s: float) -> tuple[Array, Rotation]:
        angle = SPEED_M_S / CIRCLE_M * time_s
        optical_axes = Rotation.from_matrix(level(np.eye(3)).T)
        looking = Rotation.from_euler("z", 0.4 * np.sin(1.3 * time_s))
        return CIRCLE_M * np.array([np.cos(angle) - 1, np.sin(angle), 0]), looking * optical_axes

    sent = -TF_RATE_HZ
    for frame in frames:
        assert isinstance(frame, Bodies)
        while sent / TF_RATE_HZ + TF_LATE_S <= frame.received_s:
            position, turn = pose_at(sent / TF_RATE_HZ)
            transforms.add("odom", "camera", sent / TF_RATE_HZ, np.concatenate([position, turn.as_quat()]))
            sent += 1
        position, turn = pose_at(frame.stamp_s)
        bodies = [replace(body, joints=(level(body.joints) - position) @ turn.as_matrix()) for body in frame.bodies]
        yield replace(frame, bodies=bodies, frame_id="camera")


def _driven(bench: Bench, fold: str) -> dict[str, Score]:
    model, stream = bench.model_without(sbu.NAME, [fold]), stream_of(sample(bench, sbu.NAME, fold), Staging())
    transforms = Transforms()
    runs = {
        "fixed_camera": events_in(stream.inputs, model),
        "driving_with_tf": events_in(driving(stream.inputs, transforms), model, transforms=transforms),
        "driving_without_tf": events_in(driving(stream.inputs, Transforms()), model),
    }
    return {name: score_events(events, stream.truth, stream.duration_s) for name, events in runs.items()}
