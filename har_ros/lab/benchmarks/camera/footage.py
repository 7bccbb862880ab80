"""The shipped model on real footage from elsewhere, none of which it was trained on."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from har_ros.lab.benchmarks.bench import Bench, Figures, share
from har_ros.lab.datasets import check_videos, rgbd
from har_ros.lab.datasets.check_videos import FIGHT, VISITS_S, WALK_S
from har_ros.labels import FIGHTS
from har_ros.models.model import Model
from har_ros.observations import UNKNOWN, Event
from har_ros.pipeline import Input, Perception, recognise
from har_ros.recognition.recognizer import Recognizer
from har_ros.recordings.video import Video
from har_ros.settings import Settings
from har_ros.social.observer import Observer
from har_ros.social.scene import Scene

GREETINGS = ("handshake", "hug")


def footage(bench: Bench) -> Figures:
    parts = {"clips": _clips, "visitors": _visitors, "bottles": _bottles, "rgbd": _colour_and_depth}
    return {name: parts[name](bench) for name in bench.chosen(list(parts))}


def watch(inputs: Iterable[Input], model: Model | None = None) -> tuple[list[Scene], list[Event]]:
    """Each frame's people, and the events that ended or were withdrawn."""
    settings = Settings()
    people, events = [], []
    for output in recognise(inputs, Perception(settings), Recognizer(settings.recognizer, model), Observer()):
        people += output.scenes
        events += [event for event in output.events if event.phase != "started"]
    return people, events


def _clips(bench: Bench) -> Figures:
    model, videos = Model.load(), check_videos.labelled(bench.data, bench.tuning)
    found = [(video.label, watch(Video(video.path), model)[1]) for video in videos]

    def shows(events: list[Event], labels: Iterable[str], phases: tuple[str, ...] = ("ended",)) -> bool:
        return any(event.label in labels and event.phase in phases for event in events)

    return {
        **{f"{name}s_found": share([shows(e, [name]) for label, e in found if label == name]) for name in GREETINGS},
        "other_clips_with_a_greeting": share(
            [shows(e, GREETINGS, ("ended", "withdrawn")) for label, e in found if label in ("negative", "nofight")]
        ),
        "fights_found": share([shows(events, FIGHTS) for label, events in found if label == FIGHT]),
        "peaceful_clips_with_a_fight": share(
            [shows(events, FIGHTS, ("ended", "withdrawn")) for label, events in found if label != FIGHT]
        ),
    }


def _visitors(bench: Bench) -> Figures:
    people, events = watch(Video(check_videos.visitors(bench.data)))
    spans_s = [one for start, end in VISITS_S for one in ((start, start + WALK_S), (end - WALK_S, end))]
    walks = [
        [one for one in events if one.label == "walk" and one.start_s < end_s and one.end_s > start_s]
        for start_s, end_s in spans_s
    ]
    others = [one.label for one in events if one.label != UNKNOWN and not any(one in own for own in walks)]
    return {
        "walks_found": share([any(one.phase == "ended" for one in own) for own in walks]),
        "ids": len({person.id for frame in people for person in frame.people.people}),
        "other_events": dict(Counter(others)),
    }


def _bottles(bench: Bench) -> Figures:
    people, _ = watch(Video(check_videos.bottles(bench.data)))
    return {"frames_with_somebody": share([bool(frame.cues) for frame in people])}


def _colour_and_depth(bench: Bench) -> Figures:
    people, _ = watch(rgbd.realsense(bench.data))
    seated = [frame.cues[np.argmin([one.position[0] for one in frame.people.people])] for frame in people if frame.cues]
    figures = {
        "seated_person_is_sitting": share([cues.posture == "sitting" for cues in seated]),
        "seated_person_is_pointing": share([cues.pointing is not None for cues in seated]),
    }
    for sequence in ("imgseq1", "filinha"):
        frames = rgbd.lisbon(bench.data, sequence)
        people, events = watch(frames)
        seen = [person for frame in people for person in frame.people.people if person.visible]
        figures[sequence] = {
            "poses_with_depth": float(np.mean([person.has_depth for person in seen])),
            "gravity_from": people[-1].people.ground.source,
            "ids": len({person.id for person in seen}),
            "events": dict(Counter(event.label for event in events)),
        }
    return figures
