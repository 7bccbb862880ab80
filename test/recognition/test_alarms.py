"""An alarm ends when they are seen up, when their wearable walks, or when it is acknowledged. Never else."""

from dataclasses import replace

import numpy as np
import pytest
from falling import faller, sitting_on_the_floor, tipped, watched
from staging import person

from har_ros.lab.datasets import umafall
from har_ros.observations import ImuSample
from har_ros.pipeline import Perception, Stages
from har_ros.recognition.recognizer import Recognizer
from har_ros.settings import Settings

SOON_FORGOTTEN = Settings().changed("recognizer", {"on_floor_timeout_s": 3})


def stages_of(model, settings=SOON_FORGOTTEN):
    return Stages(Perception(settings), Recognizer(settings.recognizer, model))


def alarms_after(inputs, stages):
    for one in inputs:
        stages.update(one)
    return stages.recognizer.alarms.open


def worn(readings, start_s=0.0):
    return [ImuSample(start_s + n / 50, start_s + n / 50, "ann", "waist", one) for n, one in enumerate(readings)]


@pytest.mark.parametrize(
    ("after", "is_observed"),
    [
        (lambda t: [], False),
        (lambda t: [sitting_on_the_floor()], True),
        (lambda t: [person(x=2.5, z=2)] * (t > 14), False),
    ],
    ids=["lost", "sits up", "lost, and someone else comes"],
)
def test_an_alarm_outlasts_its_events(model, after, is_observed):
    [alarm] = alarms_after(watched(lambda t: [faller(t)] if t < 8 else after(t), 20), stages_of(model))
    assert (alarm.person, alarm.label, alarm.observed) == (1, "on_floor", is_observed) and 2 < alarm.since_s < 4
    assert np.allclose(alarm.position[::2], (-0.5, 3), atol=0.4)


def test_it_ends_when_they_are_seen_to_get_up(model):
    frames = watched(lambda t: [faller(t) if t < 8 else tipped(90 * max(1 - (t - 8) / 2, 0))], 14)
    stages = stages_of(model)
    assert alarms_after(frames[:80], stages) and not alarms_after(frames[80:], stages)


def test_an_acknowledged_fall_raises_no_second_alarm_but_the_next_fall_does(model):
    def at(time_s):
        return [tipped(90 * max(1 - (time_s - 8) / 2, 0)) if 8 < time_s < 14 else faller(time_s % 14)]

    frames, stages = watched(at, 20), stages_of(model)
    [first] = alarms_after(frames[:48], stages)
    assert first.label == "fall" and stages.recognizer.alarms.acknowledge(first.id)
    assert not any(alarms_after([one], stages) for one in frames[48:160])
    assert [one.id > first.id for one in alarms_after(frames[160:], stages)] == [True]


def test_a_wearers_alarm_outlasts_a_dead_wearable_and_ends_when_it_walks(model, clips):
    fall, walk = (
        next(one.imu for one in clips(umafall) if (one.label, one.placement) == (label, "waist"))
        for label in ("forwardfall", "walking")
    )
    stages = stages_of(model)
    assert [(one.wearers, one.observed) for one in alarms_after(worn(fall), stages)] == [(("ann",), True)]
    stages.recognizer.update(None, 60)
    assert [one.observed for one in stages.recognizer.alarms.open] == [False]
    assert stages.recognizer.silent_wearables(60) == ["ann/waist"]
    assert alarms_after(worn([walk[:100].mean(axis=0)] * 300, 60), stages), "upright again, but perhaps on the floor"
    assert not alarms_after(worn(walk, 66), stages) and not stages.recognizer.silent_wearables(66 + len(walk) / 50)


def test_after_a_restart_someone_who_still_lies_there_keeps_their_alarm(model):
    before, after = stages_of(model), stages_of(model)
    after.recognizer.alarms.restore(
        [replace(one, person=77) for one in alarms_after(watched(lambda t: [faller(t)], 8), before)]
    )
    [kept] = after.recognizer.alarms.open
    carer = person(x=2, z=2.5)
    assert alarms_after(watched(lambda t: [faller(9), carer], 8), after) == [kept] and kept.observed
