"""Who is left out of which model, and what is played to it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from har_ros.features.geometry import GROUND, in_axes, neck, unit
from har_ros.features.sequences import TICK_S
from har_ros.lab.benchmarks.bench import Bench
from har_ros.lab.benchmarks.streams import Staging, Stream, stream_of
from har_ros.lab.datasets import (
    bandai_namco,
    cad60,
    florence,
    kard,
    kinder_gator,
    precog,
    sbu,
    uol_social,
    ut_interaction,
    utd_mhad,
    utkinect,
)
from har_ros.lab.datasets.catalogue import DATASETS
from har_ros.lab.datasets.clip import Clip, frames_of
from har_ros.lab.training import public
from har_ros.models.model import Model, shipped_detectors
from har_ros.observations import Event
from har_ros.pipeline import events_in
from har_ros.recordings.labels import Span
from har_ros.skeleton import unlevel
from har_ros.sources.hands import HANDS
from har_ros.sources.skeletons import SKELETON_SOURCES
from har_ros.teaching.config import DEFAULT_METHOD

# Each group is left out in turn. They are such that every label that two labs show is still taught.
LABS = {
    "1": (kinder_gator.NAME, sbu.NAME),
    "2": (kard.NAME, uol_social.NAME, precog.NAME),
    "3": (utd_mhad.NAME, utkinect.NAME, ut_interaction.NAME, cad60.NAME),
}
# For these labels people are left out instead, half at a time. One lab shows each, or one lab with depth.
ONE_LAB_LABELS = ("stop", "raise_hand", "beckon", "point", "approach", "depart", "exchange")
PEOPLE = {
    "people-1": {kinder_gator.NAME: {"565", "577", "934", "976", "103", "290", "595"}, sbu.NAME: {"s03", "s05"}},
    "people-2": {kinder_gator.NAME: {"888", "734", "970", "337", "106", "474", "644"}, sbu.NAME: {"s04", "s06"}},
}
RUNS = (*LABS, *PEOPLE)
# These are given a rest before and after. The others play as they are.
TRIMMED = (sbu.NAME, utd_mhad.NAME, kard.NAME, florence.NAME, bandai_namco.NAME)
LONG = (uol_social.NAME, cad60.NAME)  # minutes of one thing, in which only the false events are counted
OFFER = "offer"


@dataclass(frozen=True)
class Outcome:
    clip: Clip  # without its frames, and with its spans on the events' clock
    events: list[Event]  # ended and withdrawn
    known: frozenset[str]  # the labels that the model can tell from skeletons

    @classmethod
    def of(cls, clip: Clip, stream: Stream, events: list[Event], model: Model) -> "Outcome":
        known = {label for expert in model.experts.values() if expert.source != HANDS for label in expert.labels}
        return cls(
            replace(clip, frames=[], appearances=(), spans=stream.truth), events, frozenset(known & model.labels.keys())
        )


def is_left_out(run: str, clip: Clip) -> bool:
    return clip.dataset in LABS[run] if run in LABS else bool(clip.performers & PEOPLE[run].get(clip.dataset, set()))


def is_scored(bench: Bench, clip: Clip) -> bool:
    """A pair of one tuning person and one other counts for neither."""
    tuning = DATASETS[clip.dataset].tuning_people
    return clip.performers <= tuning if bench.tuning else not clip.performers & tuning


def model_of(bench: Bench, run: str) -> Model:
    """As `har train --data` would make it, less the experts for which the left-out clips have no input."""

    def make() -> Model:
        clips = [one for one in bench.training_clips() if not is_left_out(run, one.clip)]
        return public.build(clips, bench.config, SKELETON_SOURCES)

    model = bench.model(f"strangers-{run}", make)
    # The detector may have been fitted since the model was cached.
    return replace(model, detectors=shipped_detectors(with_odds=bench.config.method == DEFAULT_METHOD))


def outcomes_of(bench: Bench, run: str) -> list[Outcome]:
    model = model_of(bench, run)
    return [play(clip, model) for clip in tested_clips(bench, run)]


def play(clip: Clip, model: Model) -> Outcome:
    stream = stream_for(clip)
    return Outcome.of(clip, stream, events_in(stream.inputs, model), model)


def tested_clips(bench: Bench, run: str) -> Iterator[Clip]:
    for name in LABS.get(run) or PEOPLE[run]:
        for clip in (clip for clip in bench.clips(name) if is_scored(bench, clip) and clip.spans):
            if run in LABS or clip.performers <= PEOPLE[run][name]:
                yield clip
    if sbu.NAME in LABS.get(run, ()):
        yield from _offers(bench)


def stream_for(clip: Clip) -> Stream:
    if clip.dataset in TRIMMED:
        return stream_of([clip], Staging(wearable=False))
    return Stream(list(clip.frames), clip.spans, clip.duration_s)


def _offers(bench: Bench) -> Iterator[Clip]:
    """SBU's handshakes and exchanges, each person who reaches out, as a camera in the partner's place sees them."""
    for tracked in (one for one in bench.tracked(sbu.NAME) if is_scored(bench, one.clip)):
        for poses in (one.sequence for one in sbu.DATASET.examples(tracked) if one.label == OFFER):
            camera = poses["camera"][0, 0]
            joints = unlevel(in_axes(poses["joints"] - camera, unit((neck(poses[0, 0]) - camera) * GROUND)))
            frames = frames_of(joints, np.arange(len(joints)) * TICK_S)
            span = Span(0, frames[-1].stamp_s, OFFER, "action")
            yield replace(tracked.clip, duration_s=span.end_s, spans=[span], frames=frames)
