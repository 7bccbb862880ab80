"""A real fall at the waist arrives, however its samples do."""

import numpy as np
import pytest
from scipy.constants import g
from staging import frame, labels, person

from har_ros.api import Pipeline
from har_ros.lab.datasets import umafall
from har_ros.observations import ImuSample
from har_ros.pipeline import events_in
from har_ros.settings import Settings


@pytest.fixture(scope="module")
def trial(clips):
    return lambda label: next(c.imu for c in clips(umafall) if (c.label, c.placement) == (label, "waist"))


@pytest.fixture(scope="module")
def fall(trial):
    """After 8 s of rest, and followed by lying still up to 40 s."""
    imu = trial("forwardfall")
    return imu[np.clip(np.arange(2000) - 400, 0, len(imu) - 1)]


def alarms(model, readings, stamp=lambda t: t, arrival=lambda t: t, people=None, settings=None):
    """A sample whose stamp is None is lost. With `people` there is a camera."""
    timed = ((n / 50, one) for n, one in enumerate(readings))
    inputs = [ImuSample(stamp(t), arrival(t), "ann", "waist", one) for t, one in timed if stamp(t) is not None]
    inputs += [frame(n / 10, *people) for n in range(len(readings) // 5) if people is not None]
    events = events_in(sorted(inputs, key=lambda one: one.received_s), model, settings)
    return [event for event in events if event.label in ("fall", "on_floor")]


@pytest.mark.parametrize("people", [None, []], ids=["alone", "beside a camera"])
@pytest.mark.parametrize("on_arrival", [False, True], ids=["right stamps", "stamped on arrival"])
@pytest.mark.parametrize("batch_s", [0.7, 2, 10])
def test_in_batches(model, fall, batch_s, on_arrival, people):
    def arrival(time_s):
        return (time_s // batch_s + 1) * batch_s

    found = alarms(model, fall, arrival if on_arrival else lambda t: t, arrival, people)
    assert labels(found) == ["fall", "on_floor"] and found[1].end_s > 39
    assert found[0].start_s == pytest.approx(alarms(model, fall)[0].start_s, abs=0.5)


@pytest.mark.parametrize("late_s", [1.2, 4])
def test_late_beside_a_camera_in_a_script(fall, late_s):
    pipeline, events = Pipeline(), []
    for n, reading in enumerate(fall[:1200]):
        events += pipeline.add_skeletons(n / 50 + late_s, []).events if n % 5 == 0 else []
        events += pipeline.add_imu(n / 50, reading[:3], reading[3:], "waist").events
    assert [one.label for one in events if one.phase == "started"][-2:] == ["fall", "on_floor"]


@pytest.mark.parametrize("people", [None, []], ids=["alone", "beside a camera"])
@pytest.mark.parametrize("gap_s", [0.5, 2, 18])
def test_on_floor_outlasts_a_dropout(model, fall, gap_s, people):
    _, on_floor = alarms(model, fall, lambda t: None if 20 < t < 20 + gap_s else t, people=people)
    assert on_floor.end_s > 39


def test_on_floor_ends_when_they_walk(model, fall, trial):
    _, on_floor = alarms(model, np.concatenate([fall[:1250], trial("walking")]))
    assert 25 < on_floor.end_s < 28


@pytest.mark.parametrize("factor", [57.3, np.nan])
def test_with_a_faulty_gyroscope(model, fall, factor):
    assert labels(alarms(model, fall * np.repeat([1, factor], 3))) == ["fall", "on_floor"]


def test_a_bystander_who_is_nearest_neither_hides_the_fall_nor_gets_it(model, fall):
    found = alarms(
        model, fall, people=[person()], settings=Settings().changed("recognizer", {"worn_by": ["ann=nearest"]})
    )
    assert [(one.label, one.people, one.wearers) for one in found] == [
        ("fall", (), ("ann",)),
        ("on_floor", (), ("ann",)),
    ]
    assert found[1].end_s > 39


@pytest.mark.parametrize("height_m", [0.75, 1.0, 1.6])
def test_a_dropped_device_is_no_fall(model, trial, height_m):
    """Synthetic, after real walking."""
    weightless = np.tile([0, 1.0, 0, 2, 3, 0], (round(50 * np.sqrt(2 * height_m / g)), 1))
    landing = [[30, 55, 20, 3, 2, 1]] * 2 + [[0, 0, g, 0, 0, 0]] * 400
    assert not alarms(model, np.concatenate([trial("walking")[:300], weightless, landing]))
