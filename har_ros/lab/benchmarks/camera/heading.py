"""How well a heading is guessed without depth, on skeletons of left-out labs that random cameras have filmed."""

import numpy as np

from har_ros.features.geometry import unit
from har_ros.lab.benchmarks.bench import Bench, Figures
from har_ros.lab.benchmarks.strangers.protocol import LABS
from har_ros.lab.datasets.catalogue import DATASETS
from har_ros.lab.training.lifter import film, poses_of, train_lifter
from har_ros.skeleton import HIPS, SHOULDERS, Array
from har_ros.vision.depth_guess import DepthGuesser, distance_from_proportions

POSES = 3000


def heading(bench: Bench) -> Figures:
    return bench.each(_left_out, bench.chosen(list(LABS)))


def _left_out(bench: Bench, run: str) -> Figures:
    training, tested = [], []
    for dataset in (one for one in DATASETS.values() if one.has_depth and one.tuning_people):
        for one in bench.tracked(dataset.name):
            if dataset.name not in LABS[run] and one.clip.performers <= dataset.tuning_people:
                training.append(one)
            elif dataset.name in LABS[run] and not one.clip.performers & dataset.tuning_people:
                tested.append(one)
    guesser = DepthGuesser(train_lifter(poses_of(training), bench.config.effort, bench.config.seed, lambda _: None))
    return errors_of(guesser, poses_of(tested))


def errors_of(guesser: DepthGuesser, poses: Array) -> Figures:
    rng = np.random.default_rng(0)
    optical, rays, up = film(poses[rng.integers(len(poses), size=POSES)], rng)
    rough_m = distance_from_proportions(rays)
    figures = {}
    for name, depths_m in (("lifted", guesser(rays, rough_m)), ("flat", rough_m[:, None])):
        cosines = (_leftward(optical, up) * _leftward(rays * depths_m[..., None], up)).sum(axis=1)
        figures[f"median_error_{name}_deg"] = float(np.degrees(np.arccos(np.median(cosines))))
    return figures


def _leftward(joints: Array, up: Array) -> Array:
    across = np.nan_to_num(joints[:, [SHOULDERS[0], HIPS[0]]] - joints[:, [SHOULDERS[1], HIPS[1]]]).sum(axis=1)
    return unit(across - up * (across * up).sum(axis=1, keepdims=True))
