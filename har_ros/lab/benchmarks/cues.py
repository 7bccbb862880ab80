"""How often each cue holds in the clips that show it, and in the others, on left-out labs."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from har_ros.lab.benchmarks.bench import Bench, Figures, share
from har_ros.lab.benchmarks.camera.footage import watch
from har_ros.lab.benchmarks.falls import FALL_SETS, camera_model
from har_ros.lab.benchmarks.strangers.protocol import LABS, model_of, stream_for, tested_clips
from har_ros.lab.benchmarks.strangers.scoring import meaning
from har_ros.lab.datasets.clip import Clip
from har_ros.labels import FALL
from har_ros.models.model import Model
from har_ros.social.cues import Cues
from har_ros.teaching.annotation import ANY

MAX_CLIP_S = 20  # a longer recording shows many things
# Each cue's label, and the data sets' own classes in which it rightly holds too, which count neither way.
CUES = {
    "pointing": ("point", ()),
    "reaching_to_robot": ("offer", ()),
    "hand_raised": (
        "raise_hand",
        ("wave", "throw", "catch", "serve", "shoot", "draw", "letter", "jump", "fly", "swim", "climb", "bowling"),
    ),
    "lying": (FALL, ()),
}
Outcome = tuple[Clip, set[str]]


def cues(bench: Bench) -> Figures:
    outcomes = [one for run in bench.each(_left_out, bench.chosen(list(LABS))).values() for one in run]
    figures = {}
    for cue, (label, excused) in CUES.items():
        shown, others, wrong = [], [], Counter[str]()
        for clip, held in outcomes:
            annotation = meaning(clip, clip.spans[0])
            if annotation.labels == (label,):
                shown.append(cue in held)
            elif not {label, ANY} & {*annotation.labels, *annotation.also} and not any(
                one in clip.label.lower() for one in excused
            ):
                others.append(cue in held)
                wrong[clip.label] += cue in held
        figures[cue] = {"shown": share(shown), "others": share(others), "mostly_in": dict((+wrong).most_common(4))}
    return figures


def _left_out(bench: Bench, run: str) -> list[Outcome]:
    model, falls = model_of(bench, run), camera_model(bench, run)
    model = replace(model, labels=model.labels | falls.labels, experts=model.experts | falls.experts)
    clips = [*tested_clips(bench, run), *(clip for name in FALL_SETS[run][:1] for clip in bench.clips(name))]
    clips = [clip for clip in clips if len(clip.spans) == 1 and clip.duration_s < MAX_CLIP_S]
    return [
        (Clip(clip.dataset, clip.name, clip.fold, clip.duration_s, clip.spans, []), _held(clip, model))
        for clip in clips
    ]


def _held(clip: Clip, model: Model) -> set[str]:
    return {name for scene in watch(stream_for(clip).inputs, model)[0] for one in scene.cues for name in _names(one)}


def _names(found: Cues) -> Iterator[str]:
    yield found.posture
    yield from (name for name in CUES if getattr(found, name, None))
