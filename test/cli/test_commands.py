import json
import shutil
import subprocess
import sys
from dataclasses import replace

import cv2
import pytest
from staging import bag_of

from har_ros.datasets import sbu
from har_ros.evaluation.streams import Staging, stream_of
from har_ros.models.model import Model
from har_ros.recordings.labels import Span, write_labels

# With these blocked, the commands are shown to need neither ROS nor PyTorch.
HAR = """
import sys

class Blocker:
    def find_spec(self, name, *_):
        if name in ("rclpy", "torch"):
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, Blocker())
from har_ros.cli.main import main
main()
"""


def har(*arguments, ok=True):
    result = subprocess.run(
        [sys.executable, "-c", HAR, *map(str, arguments)], capture_output=True, text=True, check=False
    )
    assert (result.returncode == 0) == ok, result.stderr
    return result.stdout if ok else result.stderr


@pytest.fixture(scope="module")
def bag(clips, utd, tmp_path_factory):
    kick = next(clip for clip in clips(sbu) if clip.label == "kick")
    return bag_of(stream_of([kick, utd("wave")], Staging()), tmp_path_factory.mktemp("cli") / "walk.2")


@pytest.fixture(scope="module")
def video(data, pose_model):
    return data / "ut_interaction" / "segmented_set1" / "45_8_5.avi"


def test_run_writes_events_a_video_and_a_draft_that_evaluate_reads(bag, tmp_path):
    events, film, draft = (tmp_path / name for name in ("events.jsonl", "out.mp4", "draft.csv"))
    assert har("run", bag, "--events", events, "--video", film, "--labels", draft).startswith("ended interaction kick")
    kick, wave = map(json.loads, events.read_text().splitlines())
    assert (kick["outcome"], kick["people"], wave["label"], wave["sensors"]) == (
        "ended",
        [1, 2],
        "wave",
        ["camera", "right_wrist"],
    )
    assert 1.5 < kick["start"] < kick["first_seen"] < 3.5 and kick["actor"] in (1, 2)
    assert cv2.VideoCapture(str(film)).get(cv2.CAP_PROP_FRAME_COUNT) / 30 == pytest.approx(wave["end"] + 3.5, abs=1)
    assert json.loads(har("evaluate", bag, "--labels", draft, "--json"))["right"] == 2
    assert "not replaced" in har("run", bag, "--labels", draft, ok=False)


def test_evaluate_takes_many_recordings_and_writes_a_report(bag, tmp_path):
    shutil.copy(next(bag.glob("*.mcap")), tmp_path / "copy.mcap")
    shutil.copy(f"{bag}.csv", tmp_path / "copy.csv")
    table = har(
        "evaluate", bag, tmp_path / "copy.mcap", "--jobs", 2, "--max-rate", 10, "--report", tmp_path / "report.html"
    )
    assert "all 1.00 1.00 1.00 4 0 0" in " ".join(table.split())
    assert "copy.mcap" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("options", [[], ["--pose", "none"]])
def test_a_real_video_of_a_push_is_reported(video, options):
    assert "ended interaction push" in har("run", video, *options)


@pytest.mark.parametrize(
    "name",
    ["missing.mcap", "empty.mcap", "text.mcap", "text.db3", "text.mp4", "notes.txt", "cut.mcap", "cut.avi", "folder"],
)
def test_a_bad_file_gets_one_line_and_replaces_nothing(bag, video, tmp_path, name):
    path, events = tmp_path / name, tmp_path / "events.jsonl"
    contents = {
        "empty.mcap": b"",
        "cut.mcap": next(bag.glob("*.mcap")).read_bytes()[:3000],
        "cut.avi": video.read_bytes()[:60000],
    }
    if name == "folder":
        path.mkdir()
    elif name != "missing.mcap":
        path.write_bytes(contents.get(name, b"just some words\n" * 999))
    events.write_text("precious")
    [line] = har("run", path, "--events", events, "--video", tmp_path / "out.mp4", ok=False).splitlines()
    assert name in line and events.read_text() == "precious"
    assert {one.name for one in tmp_path.iterdir()} <= {name, events.name}


def test_a_missing_pose_model_or_bad_setting_says_what_to_do(video, tmp_path):
    params = tmp_path / "params.yaml"
    for text, cause in [
        ("body: {ros__parameters: {pose_model: /no/such.tflite}}", "/no/such.tflite does not exist"),
        ("/**/tracker: {ros__parameters: {lost_s: -1}}", "lost_s must be between"),
        ("tracker: {ros__parameters: {lost: 1}}", "no setting 'lost'"),
    ]:
        params.write_text(text)
        assert cause in har("run", video, "--params", params, ok=False)


def test_a_new_class_is_taught_from_five_examples(utd, model, tmp_path):
    def recording(name, subjects):
        # Played backwards with the other hand, a bowling throw is nothing that the model knows.
        def novel(joints, _):
            return (joints * (-1, 1, 1))[::-1, :, [0, 2, 1, 4, 3, 6, 5, 8, 7, 10, 9, 12, 11]]

        stream = stream_of([utd("bowling", subject) for subject in subjects], Staging(wearable=False, views=(novel,)))
        bag_of(stream, tmp_path / name)
        write_labels(
            tmp_path / f"{name}.csv", [Span(one.start_s, one.end_s, "Deep Bow", "action") for one in stream.truth]
        )
        return tmp_path / name

    scores = har("train", recording("lesson", range(1, 6)), "--out", tmp_path / "model")
    assert "Cross-validated" in scores and "deep_bow" in scores
    assert set(Model.load(tmp_path / "model").labels) == {*model.labels, "deep_bow"}
    assert (
        json.loads(har("evaluate", recording("exam", (6, 7, 8)), "--model", tmp_path / "model", "--json"))["f1"] >= 0.8
    )
    assert "ended action wave" in har(
        "run", bag_of(stream_of([utd("wave")], Staging()), tmp_path / "old"), "--model", tmp_path / "model"
    )


def test_benchmark_prints_json_and_a_deep_method_says_what_to_install(data, tmp_path):
    quick = ["benchmark", "sbu", "--data", data, "--folds", 2, "--effort", 0.1, "--cache", tmp_path, "--jobs", 1]
    assert 0.6 < json.loads(har(*quick, "--json"))["accuracy"] <= 1
    assert "pip install torch" in har(*quick, "--method", "ddnet", ok=False)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["benchmark", "lifting", "--method", "fuad2018"], "no use for --method"),
        (["benchmark", "sbu", "--method", "appearance"], "choose from bukht2024"),
        (["train", "--out", "model", "--unlabelled", "bag"], "goes with --pretrain"),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(tmp_path, arguments, cause):
    assert cause in har(*arguments, "--data", tmp_path, ok=False)


def test_a_model_that_never_saw_videos_refuses_to_run_without_the_pose_model(model, video, tmp_path):
    replace(model, experts={"pair": model.experts["pair"]}).save(tmp_path / "model")
    assert "not trained on videos" in har("run", video, "--pose", "none", "--model", tmp_path / "model", ok=False)


def test_doctor_passes_a_good_bag_and_names_the_cure_for_a_bad_one(bag, data):
    assert "PROBLEM" not in har("doctor", bag)
    result = subprocess.run(
        [sys.executable, "-c", HAR, "doctor", data / "rosbags" / "cras" / "raw.bag"],
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 1 and "--colour-topic" in result.stdout
