"""Event scores on streams made of held-out clips."""

from dataclasses import replace

from har_ros.benchmarks.bench import Bench, Figures, by_fold
from har_ros.datasets import sbu, utd_mhad
from har_ros.datasets.clip import Clip
from har_ros.evaluation.scoring import Score
from har_ros.evaluation.streams import Staging, legless, stream_of, swapped, tilted, turned

HEADLINES = (
    "f1",
    "precision",
    "recall",
    "false_starts_per_activity",
    "delay_share",
    "closing_delay_s",
    "calibration_error",
)
ARM_CLASSES = (*utd_mhad.WRIST_LABELS, "push", "handshake", "hug", "exchange", "punch")
CHANGES = {
    "unchanged": Staging(),
    "turned": Staging(views=(turned,)),
    "tilted": Staging(views=(tilted,)),
    "10_to_30_hz": Staging(rates_hz=(10, 30)),
    "swapped": Staging(views=(swapped,)),
    "all_together": Staging(rates_hz=(10, 30), views=(turned, tilted, swapped)),
    "legs_out_of_view": Staging(views=(legless,)),
}


def headlines(scores: list[Score]) -> Figures:
    total = Score.total(scores)
    figures = total.summary()
    return {name: figures[name] for name in HEADLINES} | {"activities": len(total.hits) + len(total.missed)}


def sample(bench: Bench, dataset: str, fold: str) -> list[Clip]:
    """A quarter of UTD-MHAD's clips, one trial of each action, and half of SBU's."""
    clips = [clip for clip in bench.clips(dataset) if clip.fold == fold]
    return (
        clips[::2] if dataset == sbu.NAME else [clip for clip in clips if clip.name.endswith(f"t{int(fold) % 4 + 1}")]
    )


def sbu_streams(bench: Bench) -> Figures:
    """Events in streams of SBU's test folds."""
    return by_fold(sbu.NAME, bench.each(_whole, bench.folds(sbu.NAME), sbu.NAME), headlines)


def utd_streams(bench: Bench) -> Figures:
    """Events in streams of each UTD-MHAD subject, with every sensor that the method has."""
    return by_fold(utd_mhad.NAME, bench.each(_whole, bench.folds(utd_mhad.NAME), utd_mhad.NAME), headlines)


def utd_joined(bench: Bench) -> Figures:
    """UTD-MHAD's 21 standing actions, back to back."""
    return by_fold(
        utd_mhad.NAME, bench.each(_wrist_classes, bench.folds(utd_mhad.NAME), Staging(joined=True)), headlines
    )


def utd_wrist(bench: Bench) -> Figures:
    """The same actions, with pauses, from the wrist IMU alone."""
    return by_fold(
        utd_mhad.NAME, bench.each(_wrist_classes, bench.folds(utd_mhad.NAME), Staging(camera=False)), headlines
    )


def robustness(bench: Bench) -> Figures:
    """Event F1 from the camera alone when it is turned, tilted, slow or fast, or too near to see legs."""
    figures: Figures = {}
    for dataset in (sbu.NAME, utd_mhad.NAME):
        folds = list(bench.each(_changed, bench.folds(dataset), dataset).values())
        totals = {name: Score.total(fold[name] for fold in folds) for name in folds[0]}
        figures[dataset] = {name: score.f1 for name, score in totals.items() if name != "legs_out_of_view"}
        figures[dataset]["arm_classes"] = {
            name: totals[name].among(ARM_CLASSES).f1 for name in ("unchanged", "legs_out_of_view")
        }
    return figures


def _whole(bench: Bench, fold: str, dataset: str) -> Score:
    clips = [clip for clip in bench.clips(dataset) if clip.fold == fold]
    return stream_of(clips, Staging()).score(bench.model_without(dataset, [fold]))


def _wrist_classes(bench: Bench, fold: str, staging: Staging) -> Score:
    clips = [clip for clip in sample(bench, utd_mhad.NAME, fold) if clip.label in utd_mhad.WRIST_LABELS]
    return stream_of(clips, staging).score(bench.model_without(utd_mhad.NAME, [fold]))


def _changed(bench: Bench, fold: str, dataset: str) -> dict[str, Score]:
    clips, model = sample(bench, dataset, fold), bench.model_without(dataset, [fold])
    changes = {name: one for name, one in CHANGES.items() if name != "swapped" or dataset == sbu.NAME}
    return {name: stream_of(clips, replace(staging, wearable=False)).score(model) for name, staging in changes.items()}
