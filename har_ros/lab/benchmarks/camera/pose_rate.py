"""What it costs in event F1 that the pose network does not look at every frame."""

from dataclasses import replace

from har_ros.evaluation.scoring import Score
from har_ros.lab.benchmarks.bench import Bench, Figures
from har_ros.lab.benchmarks.strangers.protocol import LABS, Outcome, is_scored, model_of
from har_ros.lab.benchmarks.strangers.scoring import score_outcome
from har_ros.lab.datasets import ut_interaction
from har_ros.lab.datasets.video_poses import video_frames
from har_ros.pipeline import events_in
from har_ros.settings import Settings

BODY_SETTINGS = {"default": {}, "every_frame": {"pose_rate_hz": 1000.0, "rest_s": 0.0}}
RUN = next(run for run, datasets in LABS.items() if ut_interaction.NAME in datasets)


def pose_rate(bench: Bench) -> Figures:
    """UT-Interaction's images at 30 Hz, for the model that never saw that lab."""
    model_of(bench, RUN)
    return bench.each(_scored, bench.chosen(list(BODY_SETTINGS)))


def _scored(bench: Bench, way: str) -> Figures:
    model, settings, scores = model_of(bench, RUN), Settings().changed("body", BODY_SETTINGS[way]), []
    for clip in bench.clips(ut_interaction.NAME):
        if clip.video and clip.spans and is_scored(bench, clip):
            events = events_in(video_frames(clip.video, ut_interaction.RATE_HZ, every_nth=1), model, settings)
            scores.append(score_outcome(Outcome(replace(clip, frames=[]), events, frozenset(model.labels))))
    score = Score.total(scores)
    return {"f1": score.f1, "right": len(score.hits), "false": len(score.false), "missed": len(score.missed)}
