"""`har train` on a user's own recordings, with neither ROS nor PyTorch."""

import json
import shutil
from dataclasses import replace

import pytest
from command import har
from staging import bag_of, ended, labels

from har_ros.api import Pipeline
from har_ros.lab.benchmarks.streams import Staging, stream_of
from har_ros.models.model import EXAMPLES, Model
from har_ros.pipeline import Perception, events_in
from har_ros.recordings.labels import Span
from har_ros.settings import Settings
from har_ros.skeleton import MIRRORED
from har_ros.teaching.config import TrainingConfig
from har_ros.teaching.labelled_recording import LabelledRecording
from har_ros.teaching.teach import teach


def backwards(joints, _):
    """Played backwards with the other hand, a sport is nothing that the model knows."""
    return (joints * (-1, 1, 1))[::-1, :, MIRRORED]


@pytest.fixture(scope="module")
def recording(utd, tmp_path_factory):
    def record(action, label, subjects):
        stream = stream_of([utd(action, subject) for subject in subjects], Staging(wearable=False, views=(backwards,)))
        stream.truth = [replace(span, label=label) for span in stream.truth]
        return bag_of(stream, tmp_path_factory.mktemp("teaching") / "bag")

    return record


@pytest.fixture(scope="module")
def taught(recording, tmp_path_factory):
    folder = tmp_path_factory.mktemp("teaching") / "model"
    return folder, har("train", recording("bowling", "Deep Bow", range(1, 6)), "--out", folder)


def test_a_new_class_is_taught_from_five_examples(taught, recording, model):
    folder, printed = taught
    assert "Cross-validated" in printed and "deep_bow" in printed and "Cost to the other classes" in printed
    assert set(Model.load(folder).labels) == {*model.labels, "deep_bow"}
    exam = recording("bowling", "Deep Bow", (6, 7, 8))
    assert json.loads(har("evaluate", exam, "--model", folder, "--json"))["f1"] >= 0.8


def test_the_other_classes_do_not_suffer_though_no_negative_was_shown(taught, utd, model):
    others = ["wave", "clap", "sit_down", "stand_up", "jog", "walk"]
    stream = stream_of([utd(label, 2) for label in others], Staging(wearable=False))
    before = labels(ended(stream.inputs, model))
    assert len(before) >= 5 and labels(ended(stream.inputs, Model.load(taught[0]))) == before


def test_a_second_lesson_never_drops_the_first(taught, recording, tmp_path):
    folder, bag = shutil.copytree(taught[0], tmp_path / "model"), recording("tennis_serve", "salute", (1, 2))
    assert f"--base {folder}" in har("train", bag, "--out", folder, ok=False)
    har("train", bag, "--out", folder, "--base", folder, "--effort", 0.2)
    model = Model.load(folder)
    kept = [key.split("/")[1] for key in model.arrays(EXAMPLES)]
    assert {"deep_bow", "salute"} <= model.labels.keys() and (kept.count("deep_bow"), kept.count("salute")) == (5, 2)
    assert len(model.heads) == 1


def test_a_recording_that_is_taught_again_counts_once(taught, recording, tmp_path):
    bag = recording("bowling", "Deep Bow", range(1, 6))
    har("train", bag, "--base", taught[0], "--out", tmp_path / "model", "--effort", 0.1)
    assert Model.load(tmp_path / "model").arrays(EXAMPLES).keys() == Model.load(taught[0]).arrays(EXAMPLES).keys()


def test_a_long_example_teaches_a_class_that_lasts(utd, model):
    def curling(subject):
        stream = stream_of([utd("basketball_shoot", subject)] * 8, Staging(joined=True, wearable=False))
        return stream, [Span(0.4, stream.duration_s - 0.4, "curling", "action")]

    (shown, spans), perception = curling(1), Perception(Settings())
    evidence = [one for sensed in shown.inputs for one in perception.update(sensed)]
    more = teach(model, [LabelledRecording("", shown.duration_s, spans, evidence)], TrainingConfig())
    tested = curling(2)[0]
    events = [event for event in events_in(tested.inputs, more) if event.label == "curling"]
    assert {event.phase for event in events} == {"ended"}
    assert sum(event.end_s - event.start_s for event in events) > 0.4 * tested.duration_s
    assert all(any(one.start_s < bout.end_s and one.end_s > bout.start_s for one in events) for bout in tested.truth)


@pytest.mark.parametrize(("kind", "is_wanted"), [("Signal", True), ("halt", False)])
def test_a_taught_signal_calls_the_robot_and_a_taught_halt_keeps_it_away(utd, tmp_path, kind, is_wanted):
    bag = bag_of(stream_of([utd("squat", n) for n in (1, 2)], Staging(wearable=False)), tmp_path / "bag")
    (tmp_path / "bag.csv").write_text((tmp_path / "bag.csv").read_text().replace("squat,action", f"mine,{kind}"))
    har("train", bag, "--out", tmp_path / "model", "--effort", 0.3)
    pipeline, people = Pipeline(model=tmp_path / "model"), []
    for one in stream_of([utd("squat")], Staging(wearable=False)).inputs:
        people += pipeline.add_skeletons(one.stamp_s, [body.joints for body in one.bodies], "har13").people
    signalling = [one for one in people if one.gesture_at_robot == "mine"]
    assert signalling and {(one.engagement == 3, one.has_approach) for one in signalling} == {(is_wanted, is_wanted)}


def squats_labelled(utd, tmp_path, *rows):
    bag = bag_of(stream_of([utd("squat", n) for n in (1, 2)], Staging(wearable=False)), tmp_path / "bag")
    text = (tmp_path / "bag.csv").read_text()
    for row in rows:
        text = text.replace("squat,action", row, 1)
    (tmp_path / "bag.csv").write_text(text)
    return bag


@pytest.mark.parametrize(
    ("rows", "cause"), [(("mine,halt", "mine,signal"), "only one of them"), (("fall,signal",), "cannot be a signal")]
)
def test_a_role_that_cannot_be_meant_is_refused(utd, tmp_path, rows, cause):
    assert cause in har("train", squats_labelled(utd, tmp_path, *rows), "--out", tmp_path / "model", ok=False)


def test_stop_still_halts_when_a_labels_file_calls_it_a_signal(utd, tmp_path):
    har("train", squats_labelled(utd, tmp_path, "stop,signal"), "--out", tmp_path / "model", "--effort", 0.1)
    assert Model.load(tmp_path / "model").labels["stop"].halts
