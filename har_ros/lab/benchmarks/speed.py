"""Speed and memory, each as a ratio within one run."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from importlib.util import find_spec
from itertools import cycle, islice
from operator import attrgetter
from pathlib import Path
from time import process_time
from typing import Any

import cv2
import numpy as np

from har_ros.api import Person, Pipeline
from har_ros.lab.benchmarks import scenes
from har_ros.lab.benchmarks.bags import MESSAGES, write_bag
from har_ros.lab.benchmarks.bench import Bench, Figures
from har_ros.lab.benchmarks.growth import growth
from har_ros.lab.benchmarks.streams import Staging, Stream, stream_of
from har_ros.lab.datasets import sbu
from har_ros.observations import Bodies, Frame
from har_ros.sensors.drivers import driver
from har_ros.settings import Settings
from har_ros.simulation.rig import azure_joints
from har_ros.skeleton import Array
from har_ros.vision.movenet import MoveNet

RATE_HZ = 30
EPOCH_S = 1.6e9
BAG_S, CROWD_S, CAMERA_S = 300, 20, 16
READ, EVERY_FIELD = ("position", "distance_m", "engagement"), [one.name for one in fields(Person)]
HAR_RUN = ("from har_ros.cli.main import main; main()", "run")
READ_WITH_ROSBAGS = """
import pathlib, sys, rosbags.highlevel
with rosbags.highlevel.AnyReader([pathlib.Path(sys.argv[1])]) as bag:
    for connection, _, data in bag.messages():
        bag.deserialize(data, connection.msgtype)
"""


def speed(bench: Bench) -> Figures:
    """With the shipped model. `--folds` picks parts; `live` needs ROS 2, and is left out without it."""
    parts: dict[str, Callable[[Bench], Figures]] = {
        "bag": _bag,
        "skeletons": _skeletons,
        "growth": growth,
        "camera": _camera,
        "live": _live,
    }
    cv2.setNumThreads(1)
    return {name: parts[name](bench) for name in bench.chosen(list(parts))}


def _pairs(bench: Bench, seconds: float) -> Stream:
    """SBU's clips back to back, so that two people are always in view and mostly busy."""
    clips = sbu.load(bench.data)[::2]
    stream = stream_of(clips[: int(seconds / 2) + 1], Staging(joined=True, rates_hz=(RATE_HZ, RATE_HZ)))
    return replace(stream, inputs=stream.inputs[: int(seconds * RATE_HZ)])


def _bag(bench: Bench) -> Figures:
    cues = (
        (
            one.stamp_s,
            "/body_tracking_data",
            MESSAGES.markers(
                {n: body.joints for n, body in enumerate(one.bodies, 1)}, MESSAGES.header(EPOCH_S + one.stamp_s)
            ),
        )
        for one in _pairs(bench, BAG_S).inputs
        if isinstance(one, Bodies)
    )
    with tempfile.TemporaryDirectory() as folder:
        write_bag(Path(folder) / "bag", cues, EPOCH_S)
        times_s = [_child_seconds(*one, f"{folder}/bag") for one in ([READ_WITH_ROSBAGS], HAR_RUN)]
    return {"har_run_against_reading": times_s[1] / times_s[0], "har_run_against_real_time": times_s[1] / BAG_S}


def _skeletons(bench: Bench) -> Figures:
    """`add_skeletons` at 30 Hz, with each person's position, distance and engagement read; then with all of them."""
    bare, figures = bare_network(scenes.two_people(bench.data)), {}
    for count in (2, 50):
        frames = crowd_of(bench, count)
        figures[f"{count}_people"] = _seconds(process_time, feed, Pipeline(), frames, READ) / CROWD_S / bare
        figures[f"{count}_people_with_every_field"] = (
            _seconds(process_time, feed, Pipeline(), frames, EVERY_FIELD) / CROWD_S / bare
        )
    return figures


def crowd_of(bench: Bench, count: int) -> list[Array]:
    """Each frame's (count, 32, 3) joints: pairs on a grid, each at another point of SBU's clips."""
    length, places = (
        CROWD_S * RATE_HZ,
        [(2.5 * (n % 5 - 2) * (count > 2), 0, 2.5 * (n // 5)) for n in range(count // 2)],
    )
    inputs = _pairs(bench, CROWD_S + count).inputs
    pairs = np.array([[azure_joints(body.joints) for body in one.bodies] for one in inputs if isinstance(one, Bodies)])
    return list(np.concatenate([pairs[2 * RATE_HZ * n :][:length] + place for n, place in enumerate(places)], axis=1))


def feed(pipeline: Pipeline, frames: list[Array], names: Sequence[str]) -> None:
    read = attrgetter(*names)
    for number, joints in enumerate(frames):
        list(map(read, pipeline.add_skeletons(number / RATE_HZ, joints).people))


def bare_network(frames: list[Frame]) -> float:
    """The CPU time, in seconds a second, of the pose network alone at 30 Hz: one thread, and images of its size."""
    network = MoveNet(Settings().body)
    small = [cv2.cvtColor(cv2.resize(frame.colour, (256, 192)), cv2.COLOR_BGR2RGB)[None] for frame in frames[:60]]
    network.run(small[0])
    return _seconds(process_time, lambda: [network.run(one) for one in small]) / len(small) * RATE_HZ


def _camera(bench: Bench) -> Figures:
    """`har run` on a bag of two people in real colour and depth, less the time that it takes on a moment of it."""
    frames, camera, times_s = scenes.two_people(bench.data), driver("realsense"), []
    with tempfile.TemporaryDirectory() as folder:
        for count in (3, CAMERA_S * RATE_HZ):
            write_bag(
                Path(folder, str(count)), MESSAGES.of_frames(islice(cycle(frames), count), camera, EPOCH_S), EPOCH_S
            )
            times_s.append(_child_seconds(*HAR_RUN, f"{folder}/{count}"))
    bare = bare_network(frames)
    return {"har_run_against_pose_network": (times_s[1] - times_s[0]) / CAMERA_S / bare, "start_up_s": times_s[0]}


def _live(bench: Bench) -> Figures:
    if not (find_spec("rclpy") and find_spec("har_ros.msg")):
        return {"left_out": "it needs ROS 2 and the built messages, as under ./dev"}
    from har_ros.lab.benchmarks.live import live_images

    def timed(frames: list[Frame], newcomer: Sequence[Frame] = (), **options: Any) -> Figures:
        figures = live_images(frames, newcomer, **options)
        return {"cpu_against_pose_network": figures.pop("cpu") / bare_network(frames), **figures}

    return {
        "two_people": timed(scenes.two_people(bench.data)),
        "two_people_without_the_image_model": timed(scenes.two_people(bench.data), off=["image"]),
        "two_people_without_hands_either": timed(scenes.two_people(bench.data), off=["image", "hand"]),
        "empty_room": timed(*scenes.empty_room(bench.data)),
        "six_people": timed(scenes.six_people(bench.data)),
        "six_people_with_attention_groups_and_space": timed(scenes.six_people(bench.data), for_a_planner=True),
        "1920x1080": timed(scenes.full_hd(bench.data)),
        "panning_camera": timed(scenes.panning(bench.data)),
    }


def _child_seconds(*arguments: str) -> float:
    command = [sys.executable, "-c", *arguments]
    return _seconds(lambda: sum(os.times()[2:4]), subprocess.run, command, capture_output=True, check=True)


def _seconds(clock: Callable[[], float], work: Callable[..., object], *arguments: object, **options: object) -> float:
    began_s = clock()
    work(*arguments, **options)
    return clock() - began_s
