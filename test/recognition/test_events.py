import itertools
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from har_ros.recognition.events import EventDetector, Rules
from har_ros.settings import RecognizerSettings


def detected(model, script, kind="action", **settings):
    """Events for a script of ({label: probability}, seconds). Idle has what is left, as an expert would say."""
    rules = Rules.of(model, kind, RecognizerSettings(**{"enabled_labels": ("all",), **settings}))
    detector, ticks, events = EventDetector(rules, itertools.count(1)), itertools.count(), []
    for said, seconds in [({}, 1), *script, ({}, 2)]:
        probabilities = np.array([said.get(label, 0.0) for label in rules.labels])
        probabilities[0] = max(1 - probabilities.sum(), 0)
        for _ in range(round(seconds * 10)):
            events += detector.update(probabilities, next(ticks) / 10)
    return events


def phases(events):
    return [f"{event.phase} {event.label}" for event in events]


def test_one_activity_is_one_early_event_despite_a_flicker(model):
    events = detected(model, [({"wave": 0.95}, 1.5), ({"knock": 0.8}, 0.1), ({}, 0.1), ({"wave": 0.95}, 1.3)])
    assert phases(events) == ["started wave", "ended wave"]
    assert events[0].first_seen_s < 1.6 and events[1].stamp_s < 4.8 and events[1].start_s == pytest.approx(1, abs=0.4)


def test_a_brief_gesture_is_published_while_it_lasts(model):
    assert detected(model, [({"stop": 0.95}, 0.7)])[0].first_seen_s < 1.7


def test_a_wrong_start_is_withdrawn_and_the_right_label_inherits_its_time(model):
    events = detected(model, [({"draw_x": 0.95}, 0.7), ({"draw_triangle": 0.95}, 1.8)])
    assert phases(events) == ["started draw_x", "withdrawn draw_x", "started draw_triangle", "ended draw_triangle"]
    assert events[-1].start_s == events[0].start_s


def test_a_long_walk_is_one_event_and_back_to_back_ones_separate(model):
    walk = ({"walk": 0.95}, 30)
    events = detected(model, [walk, ({"walk": 0.35}, 2), walk, ({"sit_down": 0.95}, 1.8)])
    assert phases(events) == ["started walk", "ended walk", "started sit_down", "ended sit_down"]


def test_a_gesture_a_movement_and_an_activity_are_open_together(model):
    walking = {"walk": 0.95, "phone": 0.95}
    events = detected(model, [({"walk": 0.95}, 1), (walking, 1), (walking | {"wave": 0.95}, 2), (walking, 1)])
    assert phases(events)[:4] == ["started walk", "started phone", "started wave", "ended wave"] and len(events) == 6


def test_lasting_motion_of_no_class_is_unknown_but_the_start_of_a_gesture_is_not(model):
    assert phases(detected(model, [({"unknown": 0.9}, 3)])) == ["started unknown", "ended unknown"]
    assert phases(detected(model, [({"unknown": 0.9}, 0.7), ({"wave": 0.9}, 2)])) == ["started wave", "ended wave"]


def test_fights_need_more_evidence(model):
    even = replace(model, detectors={kind: replace(fit, odds={}) for kind, fit in model.detectors.items()})
    assert detected(even, [({"handshake": 0.78}, 2)], "interaction")
    assert not detected(even, [({"punch": 0.78}, 2)], "interaction")
    assert detected(even, [({"punch": 0.78}, 2)], "interaction", fight_belief=0.7)


@pytest.mark.parametrize("label", ["punch", "handshake"])
def test_a_moment_of_doubt_is_no_event_and_nothing_passes_a_belief_of_one(model, label):
    assert not detected(model, [({label: 0.51}, 0.4)], "interaction")
    assert not detected(model, [({label: 0.999}, 3)], "interaction", fight_belief=1.0, start_belief=1.0)


def test_confidence_grows_with_the_belief(model):
    weak, strong = (detected(model, [({"wave": one}, 2)], start_belief=0.4)[-1].confidence for one in (0.55, 0.97))
    assert weak < 0.65 and 0.75 < strong < 1


def test_a_label_that_is_switched_off_is_not_passed_to_a_rival(model):
    assert detected(model, [({"knock": 0.9, "wave": 0.1}, 3)], enabled_labels=("wave", "unknown")) == []


@pytest.mark.parametrize("seed", range(20))
def test_every_start_gets_exactly_one_end(model, seed):
    rng = np.random.default_rng(seed)
    names = ["idle", "unknown", "wave", "knock", "walk"]
    events = detected(model, [({rng.choice(names): rng.uniform(0.3, 1)}, rng.uniform(0.1, 3)) for _ in range(25)])
    assert events and set(Counter((event.id, event.phase == "started") for event in events).values()) == {1}
    assert len(events) == 2 * len({event.id for event in events})
    assert all(event.start_s <= event.end_s <= event.stamp_s and 0 <= event.confidence <= 1 for event in events)
