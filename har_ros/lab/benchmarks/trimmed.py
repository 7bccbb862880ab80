"""Accuracy on trimmed clips, by the published protocols."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from har_ros.evaluation.scoring import Score, calibration_error
from har_ros.lab.benchmarks.bench import Bench, Figures, by_fold, event_figures, size_of
from har_ros.lab.benchmarks.clips import FUSED, classify_clip
from har_ros.lab.benchmarks.streams import Staging, stream_of
from har_ros.lab.datasets import sbu, utd_mhad
from har_ros.lab.datasets.tracked import TrackedClip
from har_ros.models.model import Model
from har_ros.observations import Kind
from har_ros.skeleton import Array


@dataclass(frozen=True)
class ClipPrediction:
    truth: str
    labels: list[str]
    probabilities: dict[str, Array]  # by each sensor, and fused

    def label(self, way: str, among: tuple[str, ...] = ()) -> str:
        return self.labels[(self.probabilities[way] * np.isin(self.labels, among or self.labels)).argmax()]


def predictions(model: Model, clips: list[TrackedClip], kind: Kind) -> list[ClipPrediction]:
    return [ClipPrediction(one.clip.label, model.labels_of(kind), classify_clip(model, one, kind)) for one in clips]


def accuracy(found: list[ClipPrediction], way: str = FUSED, among: tuple[str, ...] = ()) -> float:
    return float(np.mean([one.label(way, among) == one.truth for one in found if one.truth in (among or [one.truth])]))


def summary(folds: list[list[ClipPrediction]]) -> Figures:
    found = [one for fold in folds for one in fold]
    judged = [(float(one.probabilities[FUSED].max()), one.label(FUSED) == one.truth) for one in found]
    ways = {way: accuracy(found, way) for way in found[0].probabilities} if len(found[0].probabilities) > 2 else {}
    return {"accuracy": accuracy(found), **ways, "clips": len(found), "calibration_error": calibration_error(judged)}


def report(
    dataset: str,
    results: dict[str, list[ClipPrediction]],
    summarise: Callable[[list[list[ClipPrediction]]], Figures] = summary,
) -> Figures:
    mistakes = Counter(
        f"{one.truth} as {one.label(FUSED)}"
        for fold in results.values()
        for one in fold
        if one.label(FUSED) != one.truth
    )
    folds = {fold: accuracy(found) for fold, found in results.items()}
    return by_fold(dataset, results, summarise) | {"folds": folds, "commonest_mistakes": dict(mistakes.most_common(5))}


def sbu_folds(bench: Bench) -> Figures:
    """SBU's five official folds, which share people: as trimmed clips, and as streams of events."""
    folds = bench.folds(sbu.NAME)
    figures = report(sbu.NAME, bench.each(held_out, folds, sbu.NAME))
    figures["events"] = by_fold(sbu.NAME, bench.each(_as_a_stream, folds), event_figures)
    return figures | size_of(bench.model_without(sbu.NAME, folds[:1]))


def utd_subjects(bench: Bench) -> Figures:
    """UTD-MHAD, leaving one subject out: skeleton, IMU and fused."""
    folds = bench.folds(utd_mhad.NAME)
    figures = report(utd_mhad.NAME, bench.each(held_out, folds, utd_mhad.NAME), _with_groups)
    return figures | size_of(bench.model_without(utd_mhad.NAME, folds[:1]))


def held_out(bench: Bench, fold: str, dataset: str) -> list[ClipPrediction]:
    clips = [one for one in bench.tracked(dataset) if one.clip.fold == fold]
    return predictions(bench.model_without(dataset, [fold]), clips, "interaction" if dataset == sbu.NAME else "action")


def _as_a_stream(bench: Bench, fold: str) -> Score:
    clips = [clip for clip in bench.clips(sbu.NAME) if clip.fold == fold]
    return stream_of(clips, Staging()).score(bench.model_without(sbu.NAME, [fold]))


def _with_groups(folds: list[list[ClipPrediction]]) -> Figures:
    """The IMU's placement gives away whether a class is done with arms or legs, so each group is also scored alone."""
    found = [one for fold in folds for one in fold]
    groups = {"wrist_classes": utd_mhad.WRIST_LABELS, "thigh_classes": utd_mhad.THIGH_LABELS}
    return summary(folds) | {
        name: {way: accuracy(found, way, among) for way in found[0].probabilities} for name, among in groups.items()
    }
