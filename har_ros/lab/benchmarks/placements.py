"""Actions from a wearable that is worn at the waist, turned anyhow, slow, or without a gyroscope."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from har_ros.evaluation.scoring import Score, score_events
from har_ros.lab.benchmarks.bench import Bench, Figures
from har_ros.lab.benchmarks.falls import felt
from har_ros.lab.benchmarks.streams import Staging, stream_of
from har_ros.lab.datasets import hapt, utd_mhad
from har_ros.lab.datasets.clip import Clip
from har_ros.models.model import Model
from har_ros.observations import ImuSample
from har_ros.recordings.labels import Span

SLOW_HZ = 20


def placements(bench: Bench) -> Figures:
    parts: dict[str, Callable[[Bench], Figures]] = {"waist": _waist, "wrist": _wrist}
    return {name: parts[name](bench) for name in bench.chosen(list(parts))}


def _waist(bench: Bench) -> Figures:
    """The shipped model on HAPT's published test people; with `--tuning`, on as many of the others."""
    model, clips = Model.load(), hapt.load(bench.data, hapt.OUR_LABELS)
    clips = [clip for clip in clips if (clip.fold in hapt.TEST_PEOPLE) != bench.tuning][:: 3 if bench.tuning else 1]
    score = Score.total(_score(clip, model) for clip in clips).among(("walk", "sit_down", "stand_up"))
    return {"f1": score.f1, "classes": score.summary()["classes"]}


def _score(clip: Clip, model: Model) -> Score:
    """HAPT leaves out the walking between its spans, and marks one walk as several."""
    events, spans = felt(clip, model), list[Span]()
    for span in clip.spans:
        if spans and spans[-1].label == span.label == "walk" and span.start_s - spans[-1].end_s < hapt.SAME_WALK_S:
            span = replace(span, start_s=spans.pop().start_s)
        spans.append(span)
    events = [
        event
        for event in events
        if event.label != "walk" or any(one.start_s < (event.start_s + event.end_s) / 2 < one.end_s for one in spans)
    ]
    return score_events(events, spans, clip.duration_s)


def _wrist(bench: Bench) -> Figures:
    """UTD-MHAD's 21 wrist actions, leaving one subject out."""
    folds = list(bench.each(_one_subject, sorted({clip.fold for clip in bench.clips(utd_mhad.NAME)})).values())
    return {name: Score.total(fold[name] for fold in folds).f1 for name in folds[0]}


def _one_subject(bench: Bench, fold: str) -> dict[str, Score]:
    model, rng = bench.model_without(utd_mhad.NAME, [fold]), np.random.default_rng(int(fold))
    own = (clip for clip in bench.clips(utd_mhad.NAME) if clip.fold == fold and clip.label in utd_mhad.WRIST_LABELS)
    clips = [clip for clip in own if clip.name.endswith(f"t{int(fold) % 4 + 1}")]  # one trial of each action

    def changed(change: Callable[[Clip], Clip], every: float = 1) -> Score:
        stream = stream_of(list(map(change, clips)), Staging(camera=False))
        kept = [stream.inputs[int(index)] for index in np.arange(0, len(stream.inputs), every)]
        return replace(stream, inputs=kept).score(model)

    def turned(clip: Clip) -> Clip:
        return replace(
            clip, imu=np.asarray(clip.imu) @ np.kron(np.eye(2), Rotation.random(random_state=rng).as_matrix())
        )

    stream = stream_of(clips, Staging(camera=False))
    bare = [
        replace(one, reading=one.reading * (1, 1, 1, 0, 0, 0)) for one in stream.inputs if isinstance(one, ImuSample)
    ]
    return {
        "right_wrist": stream.score(model),
        "turned_at_random": changed(turned),
        f"at_{SLOW_HZ}_hz": changed(lambda clip: clip, 50 / SLOW_HZ),
        "without_a_gyroscope": replace(stream, inputs=[*bare]).score(model),
    }
