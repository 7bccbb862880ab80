"""Falls found and false alarms: by camera on left-out data sets, and by a wearable on left-out people."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from har_ros.features.sequences import SAMPLES_PER_TICK, TICK_S
from har_ros.lab.benchmarks.bench import Bench, Figures, share
from har_ros.lab.benchmarks.strangers.protocol import LABS, stream_for
from har_ros.lab.benchmarks.streams import Staging, stream_of
from har_ros.lab.datasets import check_videos, cmu, hapt, md4fd, umafall, utd_mhad, weda_fall
from har_ros.lab.datasets.catalogue import DATASETS, dataset_of
from har_ros.lab.datasets.clip import Clip
from har_ros.lab.datasets.fall_videos import ENDS_ON_A_BED, EVERYDAY
from har_ros.lab.datasets.video_poses import video_bodies
from har_ros.lab.training import public
from har_ros.lab.training.falls import jolt_tick
from har_ros.labels import FALL, ON_FLOOR
from har_ros.models.model import Model
from har_ros.observations import IMU_RATE_HZ, Event, Frame, ImuWindow
from har_ros.pipeline import Input, events_in
from har_ros.recognition.recognizer import Recognizer
from har_ros.recordings.video import Video
from har_ros.settings import RecognizerSettings
from har_ros.sources.catalogue import FALLS, falls_of
from har_ros.sources.skeletons import PERSON
from har_ros.sources.wearables import part_of

# Each of these is left out together with a group of labs. MD4FD may show the same falls as UR Fall.
FALL_SETS = {"1": ("gmdcsa24",), "2": ("home_falls",), "3": ("ur_fall", md4fd.NAME)}
LYING_SUBJECTS = {"1": ("111",), "2": ("113", "114"), "3": ("140",)}  # of CMU; left out likewise
WEARABLE_FOLDS = ("0", "1", "2")  # a person's number, modulo 3; the tuning people are those of fold 1
WORN_FALLS = (umafall.NAME, weda_fall.NAME)
HELD_S = 40
Outcome = tuple[Clip, list[Event]]


def falls(bench: Bench) -> Figures:
    parts = {"camera": _by_camera, "on-floor": _on_floor, "sofa": _on_a_sofa, "wearables": _by_wearables}
    bench.training_clips()
    return {name: parts[name](bench) for name in bench.chosen(list(parts))}


def _by_camera(bench: Bench) -> Figures:
    outcomes = [one for run in bench.each(_left_out_sets, list(LABS)).values() for one in run]
    fallen = [(clip, events) for clip, events in outcomes if clip.spans and clip.label == FALL]
    videos = [events for clip, events in fallen if clip.video]
    others = [(clip, events) for clip, events in outcomes if not clip.spans or clip.label not in (FALL, md4fd.UNCLEAR)]
    windows = [(clip, events) for clip, events in others if clip.dataset == md4fd.NAME]
    return {
        "videos_with_their_fall": share([_shows(events, FALL) for events in videos]),
        "md4fd_descents_found": share([_shows(events, FALL) for clip, events in fallen if not clip.video]),
        "md4fd_other_windows_with_a_fall": share([_shows(events, FALL) for _, events in windows]),
        "false_events": _false([one for one in others if one[0].dataset != md4fd.NAME]),
    }


def _on_floor(bench: Bench) -> Figures:
    """Most videos end soon after the impact, so each one's last image is held."""
    lasting = {name: lasts for run in bench.each(_held_videos, list(LABS)).values() for name, lasts in run.items()}
    missed = [name for name, lasts in lasting.items() if not lasts]
    return {f"videos_in_which_it_lasts_{HELD_S}_s": share(list(lasting.values())), "missed": ", ".join(missed)}


def _held_videos(bench: Bench, run: str) -> dict[str, bool]:
    model, lasting = camera_model(bench, run), {}
    for clip in (clip for name in FALL_SETS[run] for clip in bench.clips(name)):
        if clip.video and clip.label == FALL and clip.name not in ENDS_ON_A_BED:
            events = [event for event in events_in(held(Video(clip.video), HELD_S), model) if event.label == ON_FLOOR]
            lasting[clip.name] = len(events) == 1 and events[0].end_s > clip.duration_s + HELD_S - 1
    return lasting


def _on_a_sofa(bench: Bench) -> Figures:
    """CMU's people lie down, with 3 cm of noise, as a body tracker's joints have on someone who lies."""
    fell = [one for run in bench.each(_lying_down, list(LABS)).values() for one in run]
    return {"lying_down_called_a_fall": share(fell)}


def _lying_down(bench: Bench, run: str) -> list[bool]:
    model, clips = camera_model(bench, run), bench.clips(cmu.NAME)
    clips = [clip for clip in clips if clip.label == cmu.LYING_DOWN and clip.fold in LYING_SUBJECTS[run]]
    staging = Staging(views=(lambda joints, rng: joints + rng.normal(0, 0.03, joints.shape),))
    return [_shows(events_in(stream_of([clip], staging).inputs, model), FALL) for clip in clips]


def held(frames: Iterable[Frame], seconds: int) -> Iterator[Frame]:
    """The frames, and then the last one again and again."""
    for last in frames:
        yield last
    for stamp_s in (last.stamp_s + np.arange(1, 10 * seconds) / 10).tolist():
        yield replace(last, stamp_s=stamp_s, received_s=stamp_s)


def camera_model(bench: Bench, run: str) -> Model:
    """Of falls alone."""
    clips = bench.training_clips(without=(*LABS[run], *FALL_SETS[run], *WORN_FALLS))
    clips = [one for one in clips if one.clip.dataset != cmu.NAME or one.clip.fold not in LYING_SUBJECTS[run]]
    return bench.model(f"falls-{run}", lambda: public.build(clips, bench.config, [falls_of(PERSON)]))


def _left_out_sets(bench: Bench, run: str) -> list[Outcome]:
    model = camera_model(bench, run)
    clips = [clip for name in (*LABS[run], *FALL_SETS[run]) for clip in bench.clips(name) if clip.spans]
    clips = [clip for clip in clips if (clip.performers <= DATASETS[clip.dataset].tuning_people) == bench.tuning]
    streams: list[tuple[Clip, Iterable[Input]]] = [(clip, stream_for(clip).inputs) for clip in clips]
    if run == "2":  # this model has seen the fewest videos. In real fights, people do fall
        paths = [one.path for one in check_videos.labelled(bench.data, bench.tuning) if one.label != check_videos.FIGHT]
        for path in [*paths, check_videos.visitors(bench.data), check_videos.bottles(bench.data)]:
            frames = video_bodies(path)
            streams.append((Clip(EVERYDAY, path.name, "", frames[-1].stamp_s, [], []), frames))
    return [(replace(clip, frames=[], appearances=()), events_in(inputs, model)) for clip, inputs in streams]


def _by_wearables(bench: Bench) -> Figures:
    folds = WEARABLE_FOLDS[1:2] if bench.tuning else WEARABLE_FOLDS[::2]
    outcomes = [one for fold in bench.each(_left_out_people, folds).values() for one in fold]
    figures: Figures = {}
    for placement in umafall.PLACEMENTS.values():
        own = [one for one in outcomes if (one[0].dataset, one[0].placement) == (umafall.NAME, placement)]
        figures[part_of(placement)] = _trials(own)
    figures[weda_fall.NAME] = _trials([one for one in outcomes if one[0].dataset == weda_fall.NAME])
    return figures | {"hapt_and_utd_mhad": _false([one for one in outcomes if one[0].dataset not in WORN_FALLS])}


def _trials(outcomes: list[Outcome]) -> Figures:
    fallen = [(clip, events) for clip, events in outcomes if dataset_of(clip).classes[clip.label].label == FALL]
    everyday = [events for clip, events in outcomes if dataset_of(clip).classes[clip.label].label != FALL]
    delays_s = [events[0].first_seen_s - _impact_s(clip) for clip, events in fallen if events]
    return {
        "falls_found": share([_shows(events, FALL) for _, events in fallen]),
        "within_1.5_s_of_the_impact": share([delay_s <= 1.5 for delay_s in delays_s]),
        "everyday_trials_called_a_fall": share([_shows(events, FALL) for events in everyday]),
    }


def _left_out_people(bench: Bench, fold: str) -> list[Outcome]:
    def is_tested(clip: Clip) -> bool:
        if clip.dataset == utd_mhad.NAME:
            is_tuning = clip.fold in utd_mhad.DATASET.tuning_people
            return fold == "1" if is_tuning else fold == "02"[int(clip.fold) > 4]
        return int(clip.fold) % 3 == int(fold)

    clips = [one for name in (*WORN_FALLS, utd_mhad.NAME) for one in bench.tracked(name) if not is_tested(one.clip)]
    sources = [falls_of(placement) for placement in umafall.PLACEMENTS.values()]
    model = bench.model(f"wearable{FALLS}-{fold}", lambda: public.build(clips, bench.config, sources))
    worn = [*(clip for name in WORN_FALLS for clip in bench.clips(name)), *hapt.load(bench.data)]
    outcomes = [(clip, felt(clip, model)) for clip in worn if is_tested(clip)]
    for clip in filter(is_tested, bench.clips(utd_mhad.NAME)):
        outcomes.append((replace(clip, frames=[]), events_in(stream_of([clip], Staging(camera=False)).inputs, model)))
    return outcomes


def felt(clip: Clip, model: Model) -> list[Event]:
    """The events of a long recording whose samples are already on the grid, so that it can skip the `imu` stage."""
    recognizer = Recognizer(RecognizerSettings(), model)
    found = [*(recognizer.update(window, window.stamp_s) for window in _windows(clip)), recognizer.reset()]
    return [event for one in found for event in one.events if event.phase != "started"]


def _windows(clip: Clip) -> Iterator[ImuWindow]:
    assert clip.imu is not None
    for end in range(SAMPLES_PER_TICK, len(clip.imu), SAMPLES_PER_TICK):
        samples = clip.imu[end - SAMPLES_PER_TICK + 1 : end + 1]
        yield ImuWindow(end / IMU_RATE_HZ, end / IMU_RATE_HZ, "wearer", clip.placement, samples)


def _impact_s(clip: Clip) -> float:
    return jolt_tick(np.array([window.samples for window in _windows(clip)])) * TICK_S


def _shows(events: list[Event], label: str) -> bool:
    return any(event.label == label for event in events)


def _false(outcomes: list[Outcome]) -> Figures:
    """Withdrawn ones included."""
    where = Counter(f"{event.label} in {clip.dataset} {clip.name}" for clip, events in outcomes for event in events)
    return {"events": where.total(), "hours": sum(clip.duration_s for clip, _ in outcomes) / 3600, "which": dict(where)}
