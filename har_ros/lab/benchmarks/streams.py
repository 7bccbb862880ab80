"""Make an untrimmed stream out of trimmed clips, as a body tracker and a wearable would have sent it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.interpolate import interp1d

from har_ros.evaluation.scoring import Score, score_events
from har_ros.lab.datasets.clip import Clip
from har_ros.models.model import Model
from har_ros.observations import IMU_RATE_HZ, Bodies, Body, ImuSample
from har_ros.pipeline import Input, events_in
from har_ros.recordings.labels import Span
from har_ros.skeleton import Array

JITTER_M = 0.005
IMU_NOISE = np.repeat([0.03, 0.005], 3)
WEARER = "wearer"
View = Callable[[Array, np.random.Generator], Array]  # changes a clip's (T, people, 13, 3) joints


@dataclass
class Stream:
    inputs: list[Input] = field(default_factory=list)
    truth: list[Span] = field(default_factory=list)
    duration_s: float = 0.0

    def score(self, model: Model) -> Score:
        return score_events(events_in(self.inputs, model), self.truth, self.duration_s)


@dataclass(frozen=True)
class Staging:
    """By default each clip has 2 s of its first pose before it, 2 s of its last after, then 1 s of nobody."""

    joined: bool = False  # instead, one body goes from clip to clip with 0.8 s between
    camera: bool = True
    wearable: bool = True
    rates_hz: tuple[float, float] = (15, 15)  # each clip's frame rate is drawn from this range
    views: tuple[View, ...] = ()


def stream_of(clips: Sequence[Clip], staging: Staging) -> Stream:
    rng, stream = np.random.default_rng(0), Stream()
    hold_s, empty_s = (0.4, 0.0) if staging.joined else (2.0, 1.0)
    last_pose = None
    for number, clip in enumerate(clips):
        rate_hz = rng.uniform(*staging.rates_hz)
        start_s, end_s = hold_s, hold_s + clip.duration_s
        times_s = np.arange(0, end_s + hold_s + empty_s, 1 / rate_hz)
        length_s = len(times_s) / rate_hz
        joints = joints_of(clip)
        for view in staging.views:
            joints = view(joints, rng)
        first_pose, last_pose = joints[0] if last_pose is None or not staging.joined else last_pose, joints[-1]
        joints = _played([first_pose, *joints, last_pose], start_s, end_s, times_s)
        joints += rng.normal(0, JITTER_M, joints.shape)
        for time_s, people in zip(times_s.tolist(), joints, strict=True) if staging.camera else ():
            in_view = people if time_s < end_s + hold_s else []
            first_id = 0 if staging.joined else 2 * number
            bodies = [Body(one, 1.0 - np.isnan(one[:, 0]), source_id=n) for n, one in enumerate(in_view, first_id)]
            stream.inputs.append(Bodies(stream.duration_s + time_s, stream.duration_s + time_s, bodies))
        if clip.imu is not None and staging.wearable:
            times_s = np.arange(0, length_s - 1e-6, 1 / IMU_RATE_HZ)
            rests = clip.imu[[0, -1]] * (1, 1, 1, 0, 0, 0)
            readings = _played([rests[0], rests[0], *clip.imu, rests[1], rests[1]], start_s, end_s, times_s)
            readings += rng.normal(0, IMU_NOISE, readings.shape)
            for stamp_s, reading in zip((stream.duration_s + times_s).tolist(), readings, strict=True):
                stream.inputs.append(ImuSample(stamp_s, stamp_s, WEARER, clip.placement, reading))
        stream.truth.append(
            replace(clip.spans[0], start_s=stream.duration_s + start_s, end_s=stream.duration_s + end_s)
        )
        stream.duration_s += length_s
    stream.inputs.sort(key=lambda one: one.received_s)
    return stream


def joints_of(clip: Clip) -> Array:
    """(T, people, 13, 3), for a clip whose people are all there throughout."""
    return np.array([[body.joints for body in frame.bodies] for frame in clip.frames])


def beside(first: Stream, second: Stream, apart_m: float = 3.0) -> Stream:
    """`first`, with the people of `second` to one side. Both must have the same frame rate."""
    others = (one.bodies for one in second.inputs if isinstance(one, Bodies))
    inputs = [
        replace(
            one,
            bodies=one.bodies
            + [
                replace(body, joints=body.joints + (apart_m, 0, 0), source_id=n)
                for n, body in enumerate(next(others, []), 1000 + len(one.bodies))
            ],
        )
        if isinstance(one, Bodies)
        else one
        for one in first.inputs
    ]
    return replace(first, inputs=inputs)


def _played(values: list[Array], start_s: float, end_s: float, times_s: Array) -> Array:
    """All but the first and last of `values` play from `start_s` to `end_s`; those two are before and after."""
    grid_s = [0, *np.linspace(start_s, end_s, len(values) - 2), times_s[-1] + 1]
    played: Array = interp1d(grid_s, np.array(values), axis=0)(times_s)
    return played
