"""Footage unlike the training data: UT-Interaction filmed anew, from the waist up, hand-held, and with cuts."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from har_ros.benchmarks.bench import Bench, Figures, by_fold
from har_ros.datasets import sbu
from har_ros.datasets import ut_interaction as ut
from har_ros.datasets.clip import Clip
from har_ros.datasets.video_poses import video_frames
from har_ros.faults import Faults
from har_ros.features.sequences import APPEARANCE, PAIR
from har_ros.labels import FIGHTS
from har_ros.models.model import Model
from har_ros.observations import IDLE, Event, Frame
from har_ros.pipeline import Input, events_in
from har_ros.settings import Settings
from har_ros.skeleton import HIPS, Joint
from har_ros.training import public
from har_ros.training.synthesis.motions import wander
from har_ros.vision.body import BodyFinder

GREETINGS = ("handshake", "hug")
SIZE_PX = (480, 270)
HEIGHTS = (2.0, 2.4)  # of a shot, in lengths from head to hips
SWAY = 0.05  # as a share of a shot's height


@dataclass(frozen=True)
class Outcome:
    truth: str
    has_cut: bool
    events: list[Event]
    without_appearance: list[Event]

    def is_found(self) -> bool:
        return any(event.label == self.truth and event.phase == "ended" for event in self.events)

    def shows(self, labels: tuple[str, ...]) -> bool:
        """Even if it was withdrawn: a planner has acted on it by then."""
        return any(event.label in labels for event in self.events)


def close_ups(bench: Bench) -> Figures:
    """Greetings found, and fights invented, by a model that was trained on SBU and the other set of videos."""
    folds = bench.folds(ut.NAME)
    bench.each(_model, ["1", "2"])
    return by_fold(ut.NAME, bench.each(_one_sequence, folds), _summary)


def refilmed(clip: Clip) -> Iterator[Frame]:
    """One shot or, in even sequences, a cut to another distance and framing."""
    assert clip.video is not None
    rng = np.random.default_rng(int(clip.name.replace("_", "")))
    pixels = np.array([frame.lens.project(body.joints) for frame in clip.frames if frame.lens for body in frame.bodies])
    head = np.nanmedian(pixels[:, Joint.HEAD, 1])
    trunk, middle = np.nanmedian(pixels[:, HIPS, 1]) - head, np.nanquantile(pixels[..., 0], [0.1, 0.9]).mean()
    count = len(clip.frames)
    shot = (np.arange(count) > rng.uniform(0.2, 0.8) * count) * int(_has_cut(clip))
    heights = trunk * rng.permutation(HEIGHTS)[shot]
    centres = np.column_stack([middle + rng.choice([-0.15, 0.15]) * trunk * (2 * shot - 1), head + 0.15 * heights])
    centres += SWAY * heights[:, None] * wander(rng, count, (2,), 1.5)
    for frame, centre, height in zip(video_frames(clip.video, ut.RATE_HZ), centres, heights, strict=True):
        zoom = SIZE_PX[1] / height
        view = np.column_stack([zoom * np.eye(2), np.divide(SIZE_PX, 2) - zoom * centre])
        colour = cv2.warpAffine(frame.colour, view, SIZE_PX, borderMode=cv2.BORDER_REPLICATE)
        yield replace(frame, colour=colour)


def _has_cut(clip: Clip) -> bool:
    return int(clip.fold) % 2 == 0


def _model(bench: Bench, tested_set: str) -> Model:
    videos = [one for one in bench.tracked(ut.NAME) if ut.set_of(one.clip) != int(tested_set)]
    return bench.model(
        f"sbu-and-ut-without-set-{tested_set}",
        lambda: public.build(bench.tracked(sbu.NAME) + videos, bench.config, [PAIR, APPEARANCE]),
    )


def _one_sequence(bench: Bench, fold: str) -> list[Outcome]:
    clips = [clip for clip in bench.clips(ut.NAME) if clip.fold == fold and clip.label in (*GREETINGS, IDLE)]
    clips = [clip for clip in clips if any(frame.bodies for frame in clip.frames)]
    model = _model(bench, str(ut.set_of(clips[0])))
    seen = bench.cached(f"close-ups-{fold}", lambda: list(map(_seen, clips)))
    return [
        Outcome(clip.label, _has_cut(clip), events_in(inputs, model), events_in(inputs, replace(model, weights={})))
        for clip, inputs in zip(clips, seen, strict=True)
    ]


def _seen(clip: Clip) -> list[Input]:
    settings = Settings()
    finder = BodyFinder(settings.body, Faults())
    found = [finder.find(frame, settings.camera, with_appearance=True) for frame in refilmed(clip)]
    return [part for one in found for part in (one.appearance, one.bodies) if part]


def _summary(folds: list[list[Outcome]]) -> Figures:
    videos = [video for fold in folds for video in fold]
    groups: dict[str, list[bool]] = {}
    for video in videos:
        if video.truth != IDLE:
            name = f"{video.truth}s_{'with' if video.has_cut else 'without'}_a_cut"
            groups.setdefault(name, []).append(video.is_found())
    return {
        "found": {name: float(np.mean(groups[name])) for name in sorted(groups)},
        "videos": len(videos),
        "negatives_with_a_greeting": sum(video.truth == IDLE and video.shows(GREETINGS) for video in videos),
        **_counts(videos),
        "without_appearance": _counts([replace(video, events=video.without_appearance) for video in videos]),
    }


def _counts(videos: list[Outcome]) -> Figures:
    return {
        "greetings_found": sum(video.is_found() for video in videos),
        "videos_with_a_fight": sum(video.shows(FIGHTS) for video in videos),
    }
