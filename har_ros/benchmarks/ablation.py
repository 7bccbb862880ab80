"""What HSI, BRISK, SIFT, grey wolves and the EKF each add or cost."""

from dataclasses import replace
from time import process_time

import numpy as np

from har_ros.benchmarks.bench import Bench, Figures
from har_ros.benchmarks.untrimmed import headlines, sample
from har_ros.datasets import sbu
from har_ros.datasets import ut_interaction as ut
from har_ros.evaluation.clips import name_video
from har_ros.evaluation.scoring import Score, score_events
from har_ros.evaluation.streams import Staging, stream_of
from har_ros.observations import IDLE
from har_ros.pipeline import events_in
from har_ros.recognition.glimpse import SCENE
from har_ros.settings import CameraSettings, RecognizerSettings, Settings
from har_ros.training import public
from har_ros.training.public_takes import takes_of
from har_ros.training.tracked import Tracked
from har_ros.training.trainer import train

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
    names = bench.chosen([*VARIANTS, "ekf"])
    variants = [name for name in names if name in VARIANTS]
    for name in variants:
        _videos(bench, VARIANTS[name][0])
    figures = bench.each(_appearance, variants)
    if "ekf" in names:
        folds = list(bench.each(_filtered, replace(bench, only_folds=()).folds(sbu.NAME)).values())
        figures |= {name: headlines([fold[name] for fold in folds]) for name in folds[0]}
    return figures


def _videos(bench: Bench, channel: str) -> list[Tracked]:
    if channel == CameraSettings().channel:
        return bench.tracked(ut.NAME)
    return bench.cached(f"ut-{channel}", lambda: public.track(ut.load(bench.data, bench.jobs, channel), bench.jobs))


def _appearance(bench: Bench, variant: str) -> Figures:
    channel, without = VARIANTS[variant]
    videos, right, began_s = [one for one in _videos(bench, channel) if one.clip.label != IDLE], [], process_time()
    for parity in (0, 1):
        takes = [take for one in videos if int(one.clip.fold) % 2 != parity for take in takes_of(one)]
        model = train(takes, replace(bench.recipe, without=without), [SCENE])
        right += [
            name_video(model, one).get(SCENE) == one.clip.label for one in videos if int(one.clip.fold) % 2 == parity
        ]
    return {"accuracy": float(np.mean(right)), "cpu_s": round(process_time() - began_s)}


def _filtered(bench: Bench, fold: str) -> dict[str, Score]:
    model, stream = bench.model_without(sbu.NAME, [fold]), stream_of(sample(bench, sbu.NAME, fold), Staging())
    variants = {"with_ekf": Settings(), "without_ekf": Settings(recognizer=RecognizerSettings(belief_memory_s=0))}
    return {
        name: score_events(events_in(stream.inputs, model, one), stream.truth, stream.duration_s)
        for name, one in variants.items()
    }
