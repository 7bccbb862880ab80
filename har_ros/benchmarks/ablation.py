"""What HSI, BRISK, SIFT, grey wolves and the EKF each add or cost."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from time import process_time
from typing import Any

import cv2
import numpy as np

from har_ros.benchmarks.bench import Bench, Figures
from har_ros.benchmarks.scenes import two_people
from har_ros.benchmarks.speed import RATE_HZ, bare_network
from har_ros.benchmarks.untrimmed import headlines, sample
from har_ros.datasets import sbu
from har_ros.datasets import ut_interaction as ut
from har_ros.datasets.catalogue import track
from har_ros.datasets.tracked import TrackedClip
from har_ros.evaluation.clips import label_by_appearance
from har_ros.evaluation.scoring import Score, score_events
from har_ros.evaluation.streams import Staging, stream_of
from har_ros.features.sequences import SCENE
from har_ros.models.experts import ARRAYS
from har_ros.models.runtime import unpack_arrays
from har_ros.observations import IDLE, Frame
from har_ros.pipeline import events_in
from har_ros.settings import CameraSettings, RecognizerSettings, Settings
from har_ros.training import public
from har_ros.training.trainer import train
from har_ros.vision.appearance import detectors, keypoints
from har_ros.vision.camera import hsi_channel, prepare

# For each variant: the HSI channel, and the parts that are left out.
VARIANTS = {
    "everything": (CameraSettings().channel, ()),
    "without_brisk": (CameraSettings().channel, ("brisk",)),
    "without_sift": (CameraSettings().channel, ("sift",)),
    "without_gwo": (CameraSettings().channel, ("gwo",)),
    "saturation": ("saturation", ()),
    "hue": ("hue", ()),
}


def ablation(bench: Bench) -> Figures:
    """Appearance alone on UT-Interaction, odd sequences against even ones and back; the EKF on SBU streams."""
    names = bench.chosen([*VARIANTS, "ekf", "costs"])
    variants = [name for name in names if name in VARIANTS]
    for name in variants:
        _videos(bench, VARIANTS[name][0])
    figures = bench.each(_appearance, variants)
    if "ekf" in names:
        folds = list(bench.each(_filtered, replace(bench, only_folds=()).folds(sbu.NAME)).values())
        figures |= {name: headlines([fold[name] for fold in folds]) for name in folds[0]}
    return figures | ({"costs": _costs(bench)} if "costs" in names else {})


def _videos(bench: Bench, channel: str) -> list[TrackedClip]:
    if channel == CameraSettings().channel:
        return bench.tracked(ut.NAME)
    return bench.cached(f"ut-{channel}", lambda: track(ut.load(bench.data, channel), bench.jobs))


def _appearance(bench: Bench, variant: str) -> Figures:
    channel, without = VARIANTS[variant]
    videos, right = [one for one in _videos(bench, channel) if one.clip.label != IDLE], []
    for parity in (0, 1):
        examples = public.examples_of(one for one in videos if int(one.clip.fold) % 2 != parity)
        model = train(examples, replace(bench.config, method="bukht2024", without=without), [SCENE])
        right += [
            label_by_appearance(model, one) == one.clip.label for one in videos if int(one.clip.fold) % 2 == parity
        ]
    columns = unpack_arrays(model.experts[SCENE].files[ARRAYS])["columns"]
    return {"accuracy": float(np.mean(right)), "features": len(columns)}


def _costs(bench: Bench) -> Figures:
    """The CPU time of each step on one frame of two people, against the pose network's."""
    cv2.setNumThreads(1)
    images = two_people(bench.data)[::4]
    frames = [prepare(image, CameraSettings()) for image in images]
    steps: dict[str, Callable[[Frame], object]] = {
        **{name: partial(_channel, name) for name in ("intensity", "saturation", "hue")},
        **{name: partial(_keypoints, detector) for name, detector in detectors().items()},
    }
    pose_s, costs = bare_network(images) / RATE_HZ, {}
    for name, step in steps.items():
        began_s = process_time()
        for frame in frames:
            step(frame)
        costs[name] = (process_time() - began_s) / len(frames) / pose_s
    return costs


def _channel(name: str, frame: Frame) -> object:
    return hsi_channel(frame.colour, name)


def _keypoints(detector: Any, frame: Frame) -> object:
    assert frame.channel is not None
    return keypoints(detector, frame.channel, np.full_like(frame.channel, 255))


def _filtered(bench: Bench, fold: str) -> dict[str, Score]:
    model, stream = bench.model_without(sbu.NAME, [fold]), stream_of(sample(bench, sbu.NAME, fold), Staging())
    memories_s = {"with_ekf": 0.1, "without_ekf": 0}
    variants = {name: Settings(recognizer=RecognizerSettings(belief_memory_s=one)) for name, one in memories_s.items()}
    return {
        name: score_events(events_in(stream.inputs, model, one), stream.truth, stream.duration_s)
        for name, one in variants.items()
    }
