"""Event F1 from a camera that is on its side, upside down or pitched, with and without TF, on left-out labs."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from har_ros.evaluation.scoring import Score, score_events
from har_ros.lab.benchmarks.bench import Bench, Figures
from har_ros.lab.benchmarks.strangers.protocol import is_scored, model_of
from har_ros.lab.benchmarks.strangers.scoring import DEFAULT_LABELS
from har_ros.lab.benchmarks.streams import Staging, stream_of
from har_ros.lab.datasets import sbu, ut_interaction, utd_mhad
from har_ros.lab.datasets.clip import Clip
from har_ros.lab.datasets.video_poses import video_frames
from har_ros.observations import Bodies
from har_ros.pipeline import Input, events_in
from har_ros.sensors.transforms import Transforms
from har_ros.skeleton import Array, level

# How each turns what a level camera sees. The pitched one looks down.
MOUNTINGS = {
    "level": Rotation.identity(),
    "rolled_90": Rotation.from_euler("z", -90, degrees=True),
    "rolled_180": Rotation.from_euler("z", 180, degrees=True),
    "pitched_40": Rotation.from_euler("x", 40, degrees=True),
}
QUARTER_TURNS = {"level": 0, "rolled_90": 1, "rolled_180": 2}
RUNS = {sbu.NAME: "1", utd_mhad.NAME: "3", ut_interaction.NAME: "3"}
CAMERA, HEIGHT_M = "camera", 1.0


def orientation(bench: Bench) -> Figures:
    """Each clip meets a pipeline that has seen nothing before. UT-Interaction's are images, which cannot be pitched."""
    return bench.each(_one_set, bench.chosen(list(RUNS)))


def _one_set(bench: Bench, dataset: str) -> Figures:
    model = model_of(bench, RUNS[dataset])
    labels = DEFAULT_LABELS & model.labels.keys() - {"point"}
    clips = [clip for clip in bench.clips(dataset) if is_scored(bench, clip) and clip.label in labels]
    clips = clips[:: max(len(clips) // 30, 1)]
    figures: Figures = {"clips": len(clips)}
    for name in QUARTER_TURNS if dataset == ut_interaction.NAME else MOUNTINGS:
        for has_tf in (True, False):
            scores = []
            for clip in clips:
                stream = None if clip.video else stream_of([clip], Staging(wearable=False))
                inputs = seen_by(stream.inputs, MOUNTINGS[name]) if stream else _turned_images(clip, name)
                events = events_in(inputs, model, transforms=mounted(MOUNTINGS[name]) if has_tf else None)
                scores.append(score_events(events, stream.truth if stream else clip.spans, clip.duration_s))
            figures[f"{name}_{'with' if has_tf else 'without'}_tf"] = Score.total(scores).among(labels).f1
    return figures


def mounted(turn: Rotation) -> Transforms:
    transforms, axes = Transforms(), Rotation.from_matrix(level(np.eye(3)).T) * turn.inv()
    transforms.add("odom", CAMERA, 0, np.array([0, 0, HEIGHT_M, *axes.as_quat()]), static=True)
    return transforms


def seen_by(frames: list[Input], turn: Rotation) -> Iterator[Input]:
    matrix: Array = turn.as_matrix().T
    for frame in frames:
        assert isinstance(frame, Bodies)
        yield replace(frame, bodies=[replace(one, joints=one.joints @ matrix) for one in frame.bodies], frame_id=CAMERA)


def _turned_images(clip: Clip, mounting: str) -> Iterator[Input]:
    assert clip.video is not None
    for frame in video_frames(clip.video, ut_interaction.RATE_HZ):
        yield replace(frame, colour=np.rot90(frame.colour, QUARTER_TURNS[mounting]).copy(), frame_id=CAMERA)
