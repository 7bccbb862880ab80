"""What the expert on hands makes of a hand, beside the shipped skeleton network."""

from dataclasses import replace

import numpy as np
import pytest
from hands import outlines, showing, tilted, typical
from staging import ended, labels

from har_ros.lab.benchmarks.camera.footage import watch
from har_ros.models.model import Model
from har_ros.pipeline import Perception, events_in
from har_ros.recordings.labels import Span
from har_ros.settings import Settings
from har_ros.teaching.config import TrainingConfig
from har_ros.teaching.labelled_recording import LabelledRecording
from har_ros.teaching.teach import teach


@pytest.mark.parametrize(
    ("name", "expected"),
    [("palm", ["stop"]), ("one", ["point"]), ("like", ["thumbs_up"]), ("dislike", ["thumbs_down"]), ("fist", [])],
)
def test_one_arm_means_what_its_hand_shows(data, model, name, expected):
    events = events_in(showing([typical(data, name)] * 60), model)
    assert [label for label in labels(events) if label != "unknown"] == expected
    assert all(event.first_seen_s < 3 and event.end_s > 7.3 for event in events if event.label in expected)


def test_the_back_of_an_open_hand_is_no_stop(data, model):
    assert "stop" not in labels(events_in(showing([typical(data, "palm")] * 30, palm=(0, 0, 1)), model))


@pytest.mark.parametrize("rate_hz", [1.2, 2, 3])
def test_an_open_hand_that_swings_on_a_still_forearm_is_a_wave_and_never_a_stop(data, model, rate_hz):
    angles_rad = 0.4 * np.sin(2 * np.pi * rate_hz * np.arange(40) / 10 + 0.3)
    assert labels(events_in(showing([tilted(typical(data, "palm"), one) for one in angles_rad]), model)) == ["wave"]


@pytest.mark.parametrize(
    ("palm", "expected"), [((0, 0, 1), "beckon"), ((0, -0.9, 0.4), "beckon"), ((0, 0, -1), "wave")]
)
def test_fingers_that_curl_again_and_again_beckon_unless_the_palm_faces_the_robot(data, model, palm, expected):
    opened, closed = typical(data, "stop"), 0.55 * typical(data, "fist")
    shares = 0.5 + 0.5 * np.cos(2 * np.pi * 1.5 * np.arange(40) / 10)
    assert labels(ended(showing([closed + one * (opened - closed) for one in shares], palm), model)) == [expected]


def test_a_poster_of_a_thumb_is_no_answer(data, model):
    frames = showing([typical(data, "like")] * 80)[16:]
    assert events_in(frames, model) == []


def test_a_thumb_answers_the_robot_and_does_not_call_it(data, model):
    def farther(one):
        hand = one.bodies[0].hands[1]
        hands = (None, hand and hand.transformed(np.eye(3), (0, 0, 3)))
        return replace(one, bodies=[replace(one.bodies[0], joints=one.bodies[0].joints + (0, 0, 3), hands=hands)])

    [last] = watch(map(farther, showing([typical(data, "like")] * 30)), model)[0][-1].attention
    assert (last.gesture_at_robot, last.engagement) == ("thumbs_up", 1)


def test_a_class_that_differs_only_in_the_hand_can_be_taught(data, model, tmp_path):
    """The arm stays up throughout, and each example is another person's hand."""
    names = ["ok", "no_gesture", "rock", "three"] * 5
    shown = [outlines(data, name)[number] for number, name in enumerate(names) for _ in range(20)]
    spans = [Span(1.6 + 2 * n, 3.6 + 2 * n, name, "action") for n, name in enumerate(names) if name in ("ok", "rock")]
    perception = Perception(Settings())
    evidence = [one for sensed in showing(shown) for one in perception.update(sensed)]
    teach(model, [LabelledRecording("signs", 42, spans, evidence)], TrainingConfig(effort=0.1)).save(tmp_path / "model")
    taught = Model.load(tmp_path / "model")
    for name, expected in {"ok": ["ok"], "rock": ["rock"], "palm": ["stop"], "fist": []}.items():
        found = labels(events_in(showing([typical(data, name)] * 30), taught))
        assert [label for label in found if label != "unknown"] == expected
