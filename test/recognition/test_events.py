import itertools
from collections import Counter

import numpy as np
import pytest

from har_ros.recognition.events import EventDetector, Rules
from har_ros.settings import RecognizerSettings


def detected(model, script, kind="action", **settings):
    """Events for a script of (label, probability, seconds). What is left of each probability is spread out."""
    rules = Rules.of(model, kind, RecognizerSettings(**{"enabled_labels": ("all",), **settings}))
    detector, ticks, events = EventDetector(rules, itertools.count(1)), itertools.count(), []
    for label, probability, seconds in [("idle", 0.99, 1), *script, ("idle", 0.99, 1)]:
        probabilities = np.where(
            np.array(rules.labels) == label, probability, (1 - probability) / (len(rules.labels) - 1)
        )
        for _ in range(round(seconds * 10)):
            events += detector.update(probabilities, next(ticks) / 10)
    return events


def phases(events):
    return [f"{event.phase} {event.label}" for event in events]


def test_one_activity_is_one_early_event_despite_a_flicker(model):
    events = detected(model, [("wave", 0.95, 1.5), ("knock", 0.8, 0.1), ("idle", 0.8, 0.1), ("wave", 0.95, 1.3)])
    assert phases(events) == ["started wave", "ended wave"]
    assert events[0].first_seen_s < 2.2 and events[1].stamp_s < 4.5 and events[1].start_s == pytest.approx(1, abs=0.4)


def test_a_wrong_start_is_withdrawn_and_the_right_label_inherits_its_time(model):
    events = detected(model, [("draw_x", 0.9, 1.3), ("draw_triangle", 0.95, 1.8)])
    assert phases(events) == ["started draw_x", "withdrawn draw_x", "started draw_triangle", "ended draw_triangle"]
    assert events[-1].start_s == events[0].start_s


def test_a_long_walk_is_one_event_and_back_to_back_ones_separate(model):
    events = detected(model, [("walk", 0.95, 30), ("idle", 0.9, 0.4), ("walk", 0.95, 30), ("sit_down", 0.95, 1.8)])
    assert phases(events) == ["started walk", "ended walk", "started sit_down", "ended sit_down"]


def test_motion_that_no_class_claims_is_unknown(model):
    assert phases(detected(model, [("clap", 0.2, 3)])) == ["started unknown", "ended unknown"]


def test_fights_need_more_evidence(model):
    assert detected(model, [("handshake", 0.78, 2)], "interaction")[0].first_seen_s < 2.5
    assert detected(model, [("punch", 0.78, 2)], "interaction")[0].first_seen_s >= 3  # only once it is over
    assert "punch" not in " ".join(phases(detected(model, [("punch", 0.55, 2)], "interaction")))


def test_a_label_that_is_switched_off_is_not_passed_to_a_rival(model):
    assert detected(model, [("knock", 0.9, 3)], enabled_labels=("wave", "unknown")) == []


@pytest.mark.parametrize("seed", range(20))
def test_every_start_gets_exactly_one_end(model, seed):
    rng = np.random.default_rng(seed)
    names = ["idle", "unknown", "wave", "knock", "walk"]
    events = detected(model, [(rng.choice(names), rng.uniform(0.3, 1), rng.uniform(0.1, 3)) for _ in range(25)])
    assert events and set(Counter(event.id for event in events).values()) == {2}
    assert all(
        first.phase == "started" != second.phase for first, second in zip(events[::2], events[1::2], strict=True)
    )
    assert all(event.start_s <= event.end_s <= event.stamp_s and 0 <= event.confidence <= 1 for event in events)
