"""The data sets that models are trained on, tracked once and then cached, and those that are only scored."""

from functools import cache
from pathlib import Path

import joblib

from har_ros.cache import cache_folder
from har_ros.lab.datasets import (
    bandai_namco,
    cad60,
    cmu,
    fall_videos,
    florence,
    kard,
    kinder_gator,
    md4fd,
    msrc12,
    precog,
    sbu,
    umafall,
    uol_social,
    ut_interaction,
    utd_mhad,
    utkinect,
    webcam_waves,
    weda_fall,
)
from har_ros.lab.datasets.clip import Clip
from har_ros.lab.datasets.dataset import Dataset
from har_ros.lab.datasets.files import fingerprint
from har_ros.lab.datasets.tracked import TrackedClip
from har_ros.parallel import in_parallel
from har_ros.settings import Settings

DATASETS = {
    dataset.name: dataset
    for dataset in (
        *(
            one.DATASET
            for one in (sbu, utd_mhad, ut_interaction, utkinect, kard, kinder_gator, uol_social, precog, cad60)
        ),
        *fall_videos.DATASETS,
        md4fd.DATASET,
        umafall.DATASET,
        weda_fall.DATASET,
        cmu.DATASET,
    )
}
UNTOUCHED = {one.NAME: one.DATASET for one in (florence, webcam_waves, msrc12, bandai_namco)}
CACHE_VERSION = 6  # raise it when a loader, perception or the tick clock changes its results
CHUNK = 40


def dataset_of(clip: Clip) -> Dataset:
    return (DATASETS | UNTOUCHED)[clip.dataset]


@cache
def clips_of(name: str, data: Path) -> list[Clip]:
    return DATASETS[name].load(data)


@cache
def tracked_of(name: str, data: Path, jobs: int = 1) -> list[TrackedClip]:
    key = (CACHE_VERSION, name, fingerprint(data, name), repr(Settings().tracker))
    memory = joblib.Memory(cache_folder() / "tracked", verbose=0)
    return memory.cache(_load_and_track, ignore=["name", "data", "jobs"])(key, name, data, jobs)


def track(clips: list[Clip], jobs: int = 1) -> list[TrackedClip]:
    chunks = [(clips[start : start + CHUNK],) for start in range(0, len(clips), CHUNK)]
    return [one for chunk in in_parallel(f"tracking {clips[0].dataset}", _track, chunks, jobs) for one in chunk]


def _load_and_track(key: object, name: str, data: Path, jobs: int) -> list[TrackedClip]:
    return track(clips_of(name, data), jobs)


def _track(clips: list[Clip]) -> list[TrackedClip]:
    return [TrackedClip.of(clip) for clip in clips]
