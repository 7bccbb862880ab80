import json
import re
import resource
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from command import HAR, har
from staging import bag_of, frame, person
from typer.testing import CliRunner

from har_ros.cli.main import app
from har_ros.lab.benchmarks.streams import Staging, stream_of
from har_ros.lab.datasets import sbu
from har_ros.observations import ImuSample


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


def test_a_rerun_replaces_its_own_outputs_and_the_people_file_has_every_frame(bag, tmp_path):
    outputs = ["--events", tmp_path / "e", "--people", tmp_path / "p", "--video", tmp_path / "v.mkv", "--max-rate", 5]
    for _ in range(2):
        result = CliRunner().invoke(app, ["run", *map(str, [bag, *outputs])])
        assert result.exit_code == 0, result.exception
    frames = [json.loads(line, parse_constant=pytest.fail) for line in (tmp_path / "p").read_text().splitlines()]
    assert frames[0] | {"frame_id": ""} == {"time": 0, "frame_id": "", "people": [], "groups": []}
    assert np.diff([frame["time"] for frame in frames[1:]]) == pytest.approx(0.2, abs=0.04)
    kick = json.loads((tmp_path / "e").read_text().splitlines()[0])
    during = next(frame for frame in frames if frame["time"] > kick["start"])
    assert [one["id"] for one in during["people"]] == kick["people"] and during["frame_id"] == "camera_optical_frame"
    fields = re.findall(r"^[\w/\[\]]+ ([a-z_]+)\b", (Path(__file__).parents[2] / "msg/Person.msg").read_text(), re.M)
    assert list(during["people"][0])[: len(fields)] == fields and "engagement" in during["people"][0]
    assert 1 < during["people"][0]["position"][2] < 5


EVENT_OF_0_1_0 = (
    '{"id": 1, "outcome": "ended", "kind": "action", "label": "wave", "start": 2.2, "end": 4.1, "first_seen": 2.9, '
    '"closed": 4.5, "confidence": 0.99, "people": [1], "actor": 1, "wearers": [], "sensors": ["camera"]}\n'
)
REPORT_OF_0_1_0 = (
    '<!doctype html>\n<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">\n'
    "<title>har_ros evaluation</title><style>"
)


@pytest.fixture(scope="module")
def short_bag(tmp_path_factory):
    inputs = [frame(number / 10, person(), source_id=0) for number in range(10)]
    inputs += [ImuSample(1 + number / 50, 1 + number / 50, "", "chest", np.eye(6)[2] * 9.8) for number in range(20)]
    return bag_of(SimpleNamespace(inputs=inputs, truth=[]), tmp_path_factory.mktemp("cli") / "short")


@pytest.mark.parametrize(
    ("option", "content", "is_ours"),
    [
        ("--events", EVENT_OF_0_1_0, True),
        ("--events", "", True),
        ("--events", EVENT_OF_0_1_0 + "checked by Ann\n", False),
        ("--events", "start,end,label\n", False),
        ("--events", '{"id": 1}\n', False),
        ("--people", EVENT_OF_0_1_0, False),
        ("--labels", "start,end,label,kind,person,partner\n", False),
        ("--video", "a recording", False),
        ("--report", REPORT_OF_0_1_0, True),
        ("--report", "<!doctype html>\n<title>My notes</title>", False),
    ],
    ids=range(10),
)
def test_only_an_earlier_output_of_its_kind_is_replaced_unasked(short_bag, tmp_path, option, content, is_ours):
    path = tmp_path / "theirs.mov"
    path.write_text(content)
    arguments = ["evaluate" if option == "--report" else "run", str(short_bag), option, str(path)]
    result = CliRunner().invoke(app, arguments)
    assert (result.exit_code == 0) == is_ours
    if not is_ours:
        assert "--overwrite" in str(result.exception) and path.read_text() == content
        assert CliRunner().invoke(app, [*arguments, "--overwrite"]).exit_code == 0
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("option", ["--events", "--labels"])
def test_not_even_overwrite_replaces_the_input(short_bag, option):
    result = CliRunner().invoke(app, ["run", str(short_bag), option, str(short_bag / "metadata.yaml"), "--overwrite"])
    assert "also an input" in str(result.exception)


@pytest.mark.parametrize("command", ["run", "evaluate"])
def test_a_wearable_that_no_expert_can_use_is_named(short_bag, model, tmp_path, command):
    replace(model, experts={"person": model.experts["person"]}).save(tmp_path / "model")
    result = CliRunner().invoke(app, [command, str(short_bag), "--model", str(tmp_path / "model")])
    assert result.output.count("no expert for chest") == 1


@pytest.mark.parametrize("output", [["--video", "v.mp4"], ["--video", "v.avi"], ["--people", "p.jsonl"]])
def test_a_full_disk_is_an_error_that_names_the_output(short_bag, tmp_path, output):
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (4000, 4000))
    error = har("run", short_bag, *output, "--events", "e.jsonl", ok=False, cwd=tmp_path, preexec_fn=limit)
    assert error.startswith(f"error: cannot write {output[1]}: ") and not list(tmp_path.iterdir())


def test_a_closed_terminal_leaves_nothing_behind(bag, tmp_path):
    command = [sys.executable, "-c", HAR, "run", bag, "--events", tmp_path / "e", "--video", tmp_path / "v.mp4"]
    hear_hangup = partial(signal.signal, signal.SIGHUP, signal.SIG_DFL)  # also when the tests run under nohup
    with subprocess.Popen(command, stdout=subprocess.PIPE, preexec_fn=hear_hangup) as process:
        process.stdout.readline()
        assert list(tmp_path.glob(".har-*"))
        process.send_signal(signal.SIGHUP)
    assert process.returncode and not list(tmp_path.iterdir())


def test_evaluate_switches_on_what_its_labels_name(utd, tmp_path):
    bag = bag_of(stream_of([utd("bowling")], Staging()), tmp_path / "bag")
    assert json.loads(CliRunner().invoke(app, ["evaluate", str(bag), "--json"]).stdout)["f1"] == 1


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
    [line] = har("run", path, "--overwrite", "--events", events, "--video", tmp_path / "out.mp4", ok=False).splitlines()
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


def test_benchmark_prints_json_and_training_says_what_to_install(data, tmp_path, torch):
    quick = ["benchmark", "sbu", "--data", data, "--folds", 2, "--effort", 0.1, "--cache", tmp_path, "--jobs", 1]
    assert 0.6 < json.loads(CliRunner().invoke(app, [*map(str, quick), "--json"]).stdout)["accuracy"] <= 1
    assert "pip install torch" in har(*quick, "--seed", 1, ok=False)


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
