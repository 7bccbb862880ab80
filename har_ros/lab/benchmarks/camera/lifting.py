"""How well joints are lifted from real depth images that have been given a background, holes and pixel noise."""

import cv2
import numpy as np

from har_ros.faults import Faults
from har_ros.lab.benchmarks.bench import Bench, Figures, by_fold
from har_ros.lab.benchmarks.streams import joints_of
from har_ros.lab.datasets import utd_mhad
from har_ros.settings import BodySettings
from har_ros.skeleton import Array, length
from har_ros.vision.lifting import Lifter

EVERY_NTH_FRAME = 3
WALL_BEHIND_M = 0.8
HOLE_SHARE = 0.15
PIXEL_NOISE = 1.5


def lifting(bench: Bench) -> Figures:
    """UTD-MHAD's depth, lifted at the Kinect's own joint pixels, against the Kinect's own joints."""
    depths, rng = utd_mhad.load_depth(bench.data), np.random.default_rng(0)
    errors: dict[str, list[Array]] = {}
    clips = [clip for clip in utd_mhad.load(bench.data) if clip.name in depths]
    folds = bench.chosen(sorted({clip.fold for clip in clips}))
    for clip in clips:
        if clip.fold in folds:
            lifter = Lifter(BodySettings().min_joint_score, Faults())
            for joints, depth_m in list(zip(joints_of(clip)[:, 0], depths[clip.name], strict=False))[::EVERY_NTH_FRAME]:
                pixels = utd_mhad.DEPTH_LENS.project(joints) + rng.normal(0, PIXEL_NOISE, (len(joints), 2))
                detection = np.column_stack([pixels, np.ones(len(joints))])
                [body] = lifter.lift(detection[None], utd_mhad.DEPTH_LENS, _spoiled(depth_m, rng))
                errors.setdefault(clip.fold, []).append(length(body.joints - joints))
    return by_fold(utd_mhad.NAME, errors, _summary)


def _spoiled(depth_m: Array, rng: np.random.Generator) -> Array:
    scene = np.where(np.isnan(depth_m), np.nanmedian(depth_m) + WALL_BEHIND_M, depth_m)
    patches = cv2.resize(rng.random((60, 80)), scene.shape[::-1], interpolation=cv2.INTER_NEAREST)
    return np.where(patches < HOLE_SHARE, np.nan, scene + rng.normal(0, 0.005, scene.shape))


def _summary(folds: list[list[Array]]) -> Figures:
    errors_m = np.concatenate([np.ravel(fold) for fold in folds])
    errors_m = errors_m[~np.isnan(errors_m)]  # joints outside the image
    return {
        "median_error_m": float(np.median(errors_m)),
        "beyond_30_cm": float(np.mean(errors_m > 0.3)),
        "joints": len(errors_m),
    }
