"""Do ids last: through crossings and hugs?"""

from pathlib import Path
from typing import Any

import cv2
import numpy as np

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.lab.benchmarks.bench import Bench, Figures, share
from har_ros.lab.datasets import ut_interaction
from har_ros.lab.datasets.clip import Clip
from har_ros.lab.datasets.files import find
from har_ros.lab.datasets.video_poses import bodies_in
from har_ros.lens import Lens
from har_ros.observations import Bodies, Frame, People
from har_ros.settings import Settings
from har_ros.skeleton import Array, unlevel
from har_ros.teaching.synthesis.motions import AT_EASE
from har_ros.tracking.tracker import Tracker
from har_ros.vision.lifting import Lifter

CAMPUS, STADTMITTE = "TUD-Campus", "TUD-Stadtmitte"
TUD_LENS, TUD_RATE_HZ = Lens.typical(640, 480), 25
BOX_NOISE, GAP_CHANCE, GAP_FRAMES = 0.02, 0.02, (3, 15)
Boxes = list[dict[int, Any]]  # for each frame, left, top, right and bottom by id


def on_tud(data: Path, name: str) -> Figures:
    """IDF1 and id switches by py-motmetrics. Only TUD-Campus comes with its images."""
    table = np.loadtxt(find(data, "mot15", f"{name}/**/gt.txt")[0], delimiter=",")
    table[:, 4:6] += table[:, 2:4]
    truth = [{int(row[1]): row[2:6] for row in table[table[:, 0] == frame]} for frame in np.unique(table[:, 0])]
    frames = _from_pixels(find(data, "mot15", f"{name}/img1/*.jpg")) if name == CAMPUS else _from_noisy_truth(truth)
    return _metrics(truth, [{one.id: _box(one.joints) for one in people.people} for people in _tracked(frames)])


def tracking(bench: Bench) -> Figures:
    figures = {name: on_tud(bench.data, name) for name in (CAMPUS, STADTMITTE)}
    hugs = [clip for clip in bench.clips(ut_interaction.NAME) if clip.label == "hug"]
    return figures | {"hugs_that_end_with_their_ids": share(list(map(keeps_ids, hugs)))}


def keeps_ids(clip: Clip) -> bool:
    def left_to_right(people: People) -> list[int]:
        wholest = sorted(
            (person for person in people.people if person.visible), key=lambda person: -person.confidence.sum()
        )[:2]
        return [person.id for person in sorted(wholest, key=lambda person: person.position[0] / person.position[2])]

    pairs = [ids for people in _tracked(clip.frames) if len(ids := left_to_right(people)) == 2]
    return bool(pairs) and pairs[0] == pairs[-1]


def _tracked(frames: list[Bodies]) -> list[People]:
    return list(filter(None, map(Tracker(Settings().tracker).update, frames)))


def _from_pixels(images: list[Path]) -> list[Bodies]:
    frames = (
        Frame(n / TUD_RATE_HZ, n / TUD_RATE_HZ, np.asarray(cv2.imread(str(path)))) for n, path in enumerate(images)
    )
    return bodies_in(frames)


def _from_noisy_truth(truth: Boxes) -> list[Bodies]:
    """A standing figure is fitted into each true box, which is jittered and now and then goes missing."""
    rng, lifter, frames = np.random.default_rng(0), Lifter(0, Faults()), []
    figure = unlevel(AT_EASE)[:, :2] * (-1, 1)
    figure = (figure - (0, figure[:, 1].min() - 0.13)) / 1.72
    absent_until: dict[int, int] = {}
    for number, boxes in enumerate(truth):
        detections = []
        for person, (left, top, right, bottom) in boxes.items():
            if rng.random() < GAP_CHANCE:
                absent_until[person] = number + int(rng.integers(*GAP_FRAMES))
            if number >= absent_until.get(person, 0):
                shake = rng.normal(0, BOX_NOISE, 3) * (bottom - top)
                pixels = figure * (bottom - top + shake[2]) + ((left + right) / 2, top) + shake[:2]
                detections.append(np.column_stack([pixels, np.ones(13)]))
        frames.append(
            Bodies(number / TUD_RATE_HZ, number / TUD_RATE_HZ, lifter.lift(np.array(detections), TUD_LENS, None))
        )
    return frames


def _box(joints: Array) -> Array:
    """A pedestrian's box from their joints: up to the crown, down to the soles, and of the usual shape."""
    pixels = TUD_LENS.project(joints)
    top, bottom, middle = np.nanmin(pixels[:, 1]), np.nanmax(pixels[:, 1]), np.nanmean(pixels[:, 0])
    height = bottom - top
    return np.array([middle - 0.2 * height, top - 0.09 * height, middle + 0.2 * height, bottom + 0.05 * height])


def _metrics(truth: Boxes, found: Boxes) -> Figures:
    try:
        import motmetrics
    except ImportError as error:
        raise HarError("this benchmark needs py-motmetrics: run `pip install motmetrics`") from error
    tally = motmetrics.MOTAccumulator(auto_id=True)
    for real, claimed in zip(truth, found, strict=True):
        first, second = np.reshape(list(real.values()), (-1, 1, 4)), np.reshape(list(claimed.values()), (1, -1, 4))
        shared = (
            (np.minimum(first[..., 2:], second[..., 2:]) - np.maximum(first[..., :2], second[..., :2]))
            .clip(0)
            .prod(axis=-1)
        )
        overlap = shared / (sum((box[..., 2:] - box[..., :2]).prod(axis=-1) for box in (first, second)) - shared)
        tally.update(list(real), list(claimed), np.where(overlap >= 0.5, 1 - overlap, np.nan))
    scores = motmetrics.metrics.create().compute(tally, metrics=["idf1", "num_switches"]).iloc[0]
    return {"idf1": float(scores["idf1"]), "id_switches": int(scores["num_switches"])}
