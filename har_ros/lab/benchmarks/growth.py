"""How the cost grows: with ten times the usual described labels, areas and switches, and over a day."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from time import process_time

import numpy as np

from har_ros.lab.benchmarks.bench import Bench, Figures
from har_ros.lab.benchmarks.streams import Staging, stream_of
from har_ros.lab.datasets import kasteren, sbu
from har_ros.labels import Label
from har_ros.models.model import Model
from har_ros.observations import CROP_STATES, IDLE, Bodies, Crop, Crops, Switching
from har_ros.pipeline import Input, Perception, Stages
from har_ros.recognition.recognizer import Recognizer
from har_ros.recordings.labels import Span
from har_ros.sensors.transforms import Transforms
from har_ros.settings import Settings
from har_ros.skeleton import SHOULDERS, centre
from har_ros.social.observer import Observer
from har_ros.sources.crops import DESCRIBED
from har_ros.teaching.describe import described_expert
from har_ros.teaching.room import RoomLog, with_room

USUAL_LABELS, USUAL_AREAS, CLIPS = 7, 5, 12
DAY_S, VISIT_EVERY_S = 86400, 900


def growth(bench: Bench) -> Figures:
    """The labels are the bank's phrases, crops and areas are synthetic, and the switches copy Kasteren's."""
    frames = [
        one
        for one in stream_of(sbu.load(bench.data)[::20][:CLIPS], Staging(joined=True)).inputs
        if isinstance(one, Bodies)
    ]
    frames = [replace(one, frame_id="camera") for one in frames]

    def against_usual(seconds: Callable[[int], float]) -> float:
        return seconds(10) / seconds(1)

    return {
        "ten_times_the_described_labels": against_usual(lambda times: _described_s(frames, times * USUAL_LABELS)),
        "ten_times_the_areas": against_usual(lambda times: _areas_s(frames, times * USUAL_AREAS)),
        "ten_times_the_switches": against_usual(lambda times: _switches_s(bench, times)),
        "last_hour_of_a_day_against_its_first": _day(frames),
    }


def _seconds(stages: Stages, inputs: Iterable[Input | Crops]) -> float:
    began_s = process_time()
    for one in inputs:
        if isinstance(one, Crops):
            stages.recognizer.update(one, one.received_s)
        else:
            for scene in stages.update(one).scenes:
                list(map(scene.people.area_names, scene.people.people))
    return process_time() - began_s


def _stages(settings: Settings, model: Model | None = None) -> Stages:
    transforms = Transforms()
    transforms.add("odom", "camera", 0, np.array([0, 0, 1, -0.5, 0.5, -0.5, 0.5]), static=True)
    return Stages(Perception(settings, transforms), Recognizer(settings.recognizer, model), Observer())


def _described_s(frames: list[Bodies], count: int) -> float:
    model = Model.load()
    expert = described_expert(model)
    phrases = {f"label_{number}": phrase for number, phrase in enumerate(expert.bank[:count])}
    model.labels |= dict.fromkeys(phrases, Label.described("a phrase"))
    model.experts[DESCRIBED] = expert.with_phrases(phrases)

    def crops(frame: Bodies) -> Crops:
        necks, state = (centre(body.joints, SHOULDERS)[None] for body in frame.bodies), np.eye(len(CROP_STATES))[0]
        return Crops(
            frame.stamp_s, frame.received_s, [Crop("body", neck, 1.0, expert.everyday[0], state) for neck in necks]
        )

    return _seconds(_stages(Settings(), model), [one for frame in frames for one in (crops(frame), frame)])  # type: ignore[misc]


def _areas_s(frames: list[Bodies], count: int) -> float:
    areas = [f"area_{n}: {n % 7} {n // 7 - 3}, {n % 7 + 2} {n // 7 - 3}, {n % 7 + 2} {n // 7}" for n in range(count)]
    return _seconds(_stages(Settings().changed("tracker", {"areas": areas})), frames)


def _switches_s(bench: Bench, copies: int) -> float:
    """For each switching."""
    rows = kasteren.load(bench.data)[:300]
    switchings = [
        Switching(row.switching.stamp_s + n / 100, f"{row.switching.name}{n}", True)
        for row in rows
        for n in range(copies)
    ]
    switchings.sort(key=lambda one: one.stamp_s)
    spans = [Span(row.switching.stamp_s, row.switching.stamp_s + 1, row.label) for row in rows if row.label != IDLE]
    model = with_room(Model.load(), [RoomLog(switchings, spans, switchings[-1].stamp_s)])
    return _seconds(_stages(Settings(), model), switchings) / len(switchings)


def _day(frames: list[Bodies]) -> float:
    """Two people come for some seconds every quarter of an hour. The camera sends nothing in between."""
    stages, hours_s, visit = _stages(Settings()), [], [one for one in frames if one.stamp_s < 6]
    for start_s in range(0, DAY_S, VISIT_EVERY_S):
        inputs = [replace(one, stamp_s=start_s + one.stamp_s, received_s=start_s + one.stamp_s) for one in visit]
        inputs += [Bodies(time_s, time_s, [], frame_id="camera") for time_s in range(start_s + 7, start_s + 20)]
        hours_s.append(_seconds(stages, inputs))
    quarters = 3600 // VISIT_EVERY_S
    return sum(hours_s[-quarters:]) / sum(hours_s[:quarters])
