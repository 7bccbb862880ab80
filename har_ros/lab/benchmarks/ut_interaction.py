"""UT-Interaction, from video through the camera path."""

from dataclasses import dataclass, replace

import numpy as np

from har_ros.evaluation.scoring import Score, score_events
from har_ros.lab.benchmarks.bench import Bench, Figures, by_fold, event_figures
from har_ros.lab.benchmarks.clips import FUSED, SKELETON, label_video
from har_ros.lab.datasets import ut_interaction as ut
from har_ros.lab.datasets.clip import Clip
from har_ros.lab.training import public
from har_ros.models.model import Model
from har_ros.observations import IDLE
from har_ros.pipeline import Input, events_in
from har_ros.sources.appearance import APPEARANCE, SCENE
from har_ros.sources.skeletons import PAIR, PERSON

EFFORT = 0.5  # a set has a fifth as many clips as SBU


@dataclass(frozen=True)
class Outcome:
    truth: str
    video_set: int
    named: dict[str, str | None]  # by each way of classifying
    score: Score


def sequences(bench: Bench) -> Figures:
    """UT-Interaction, leaving one sequence out within each set. With `--pose none`, by appearance alone."""
    results = bench.each(_one_sequence, bench.folds(ut.NAME))
    return by_fold(ut.NAME, results, lambda folds: _summary([one for fold in folds for one in fold], bench.pose))


def _model_without(bench: Bench, fold: str) -> Model:
    tracked = bench.tracked(ut.NAME)
    video_set = next(ut.set_of(one.clip) for one in tracked if one.clip.fold == fold)
    rest = [one for one in tracked if one.clip.fold != fold and ut.set_of(one.clip) == video_set]
    bench = replace(bench, config=replace(bench.config, effort=bench.config.effort * EFFORT))
    sources = [SCENE] if bench.pose == "none" else [PAIR, PERSON, APPEARANCE]
    return bench.model(f"ut-{bench.pose}-without-{fold}", lambda: public.build(rest, bench.config, sources))


def _inputs(clip: Clip, pose: str) -> list[Input]:
    frames = clip.frames if pose != "none" else [replace(frame, bodies=[]) for frame in clip.frames]
    looks = [one for one in clip.appearances if one.has_skeletons == (pose != "none")]
    return sorted([*looks, *frames], key=lambda one: one.received_s)


def _one_sequence(bench: Bench, fold: str) -> list[Outcome]:
    model, outcomes = _model_without(bench, fold), []
    for clip, tracked in zip(bench.clips(ut.NAME), bench.tracked(ut.NAME), strict=True):
        if clip.fold == fold:
            # Interactions and actions both count in every video, so each kind is scored in turn.
            truth = [] if clip.label == IDLE or (clip.label == "point" and bench.pose == "none") else clip.spans
            events = events_in(_inputs(clip, bench.pose), model)
            scores = [
                score_events([e for e in events if e.kind == kind], [s for s in truth if s.kind == kind], 0)
                for kind in ("action", "interaction")
            ]
            outcomes.append(Outcome(clip.label, ut.set_of(clip), label_video(model, tracked), Score.total(scores)))
    return outcomes


def _summary(outcomes: list[Outcome], pose: str) -> Figures:
    def accuracy(way: str, sets: tuple[int, ...] = (1, 2), left_out: tuple[str, ...] = ()) -> float | None:
        right = [
            [o.named.get(way) == o.truth for o in outcomes if o.video_set == n and o.truth not in (IDLE, *left_out)]
            for n in sets
        ]
        return float(np.mean([np.mean(one) for one in right if one])) if any(right) else None

    way = SCENE if pose == "none" else FUSED
    figures: Figures = {"accuracy": accuracy(way), "set_1": accuracy(way, (1,)), "set_2": accuracy(way, (2,))}
    figures["without_point"] = accuracy(way, left_out=("point",))
    figures |= {"without_appearance": accuracy(SKELETON)} if way == FUSED else {}
    return figures | {"events": event_figures([one.score for one in outcomes])}
