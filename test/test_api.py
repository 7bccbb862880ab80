import json
import re
import shutil
import subprocess
import sys
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import pytest
from staging import bag_of, person
from typer.testing import CliRunner

from har_ros.api import HarError, Pipeline, recognise
from har_ros.cli.main import app
from har_ros.lab.benchmarks.streams import Staging, stream_of
from har_ros.observations import Bodies, ImuSample
from har_ros.recordings.video import Video
from har_ros.simulation import rig

PAGE = Path(__file__).parents[1] / "docs" / "python.md"
BODY, IMAGE = rig.azure_joints(person())[None], np.zeros((48, 64, 3), np.uint8)


@pytest.fixture(scope="module")
def stream(utd):
    return stream_of([utd("wave")], Staging())


@pytest.fixture(scope="module")
def bag(stream, tmp_path_factory):
    return bag_of(stream, tmp_path_factory.mktemp("api") / "visit")


def test_the_pages_examples_run_without_ros(bag, stream, data, pose_model, tmp_path):
    shutil.copy(next(bag.glob("*.mcap")), tmp_path / "visit.mcap")
    shutil.copy(data / "ut_interaction" / "segmented_set1" / "45_8_5.avi", tmp_path / "hall.avi")
    frames = [one for one in stream.inputs if isinstance(one, Bodies) and one.bodies]
    joints = [[rig.azure_joints(one.bodies[0].joints)] for one in frames]
    np.savez(tmp_path / "skeletons.npz", times=[one.stamp_s for one in frames], joints=joints)
    samples = [[one.stamp_s, *one.reading] for one in stream.inputs if isinstance(one, ImuSample)]
    np.savetxt(tmp_path / "watch.csv", samples, delimiter=",", header="time,ax,ay,az,gx,gy,gz", comments="")

    examples = re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)
    program = "\nprint('---')\n".join(["import sys", *examples]) + "assert not {'rclpy', 'torch'} & sys.modules.keys()"
    result = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    expected = ["wave ", "started wave [1]", "push [1, 2]", "wave ['wearable']", "wave"]
    assert [text in printed for text, printed in zip(expected, result.stdout.split("---")[1:], strict=True)] == [
        True
    ] * 5


def test_recognise_gives_what_the_events_file_holds(bag, tmp_path):
    CliRunner().invoke(app, ["run", str(bag), "--events", str(tmp_path / "events")])
    [written], [event] = map(json.loads, (tmp_path / "events").read_text().splitlines()), recognise(str(bag))
    assert {key: getattr(event, key) for key in written} == written


def test_a_pipeline_finds_the_same_event_and_finish_ends_an_open_one(stream, bag):
    pipeline, events = Pipeline(), []
    for one in stream.inputs:
        if isinstance(one, ImuSample):
            out = pipeline.add_imu(one.stamp_s, one.reading[:3], one.reading[3:], one.placement)
            assert not out.people
        else:
            out = pipeline.add_skeletons(one.stamp_s, [body.joints for body in one.bodies], layout="har13")
            for seen in out.people:
                seen.position[:] = seen.body.joints[:] = 0  # which is the caller's to do
        if events := out.events:
            break
    [started], [ended], [recorded] = events, pipeline.finish().events, recognise(bag)
    assert (started.phase, started.outcome, started.closed) == ("started", None, None)
    assert (started.label, started.sensors, started.id) == ("wave", recorded.sensors, ended.id)
    assert started.first_seen == pytest.approx(recorded.first_seen, abs=0.11) and ended.outcome
    with pytest.raises(HarError, match="finished"):
        pipeline.add_skeletons(99, [])


def test_depth_and_intrinsics_place_a_person_in_metres(data, pose_model):
    pipeline, capture = Pipeline(), Video(data / "ut_interaction" / "segmented_set1" / "45_8_5.avi")
    for frame in islice(capture, 8):
        image = cv2.resize(frame.colour, (320, 240))
        out = pipeline.add_image(
            frame.stamp_s, image, np.full((120, 160), 2.6), [[300, 0, 160], [0, 300, 120], [0, 0, 1]]
        )
    assert [(one.body.has_depth, round(one.position[2], 1)) for one in out.people] == [(True, 2.7)] * 2


@pytest.fixture(scope="module")
def pipeline():
    pipeline = Pipeline()
    pipeline.add_skeletons(10, BODY)
    return pipeline


@pytest.mark.parametrize(
    ("method", "arguments", "cause"),
    [
        ("add_skeletons", (11, BODY[0]), r"\(people, 32, 3\), not \(32, 3\)"),
        ("add_skeletons", (11, BODY, "coco17"), r"\(people, 17, 3\)"),
        ("add_skeletons", (11, BODY, "zed"), "no layout 'zed'; choose from azure32"),
        ("add_skeletons", (11, BODY * 1000), "millimetres"),
        ("add_skeletons", (11, BODY.repeat(51, 0)), "limit is 50"),
        ("add_skeletons", (11, None), "array of numbers"),
        ("add_skeletons", (9, BODY), "went back"),
        ("add_skeletons", (np.nan, BODY), "number of seconds"),
        ("add_skeletons", (1.7e12, BODY), "number of seconds"),
        ("add_image", (11, IMAGE / 255), "uint8"),
        ("add_image", (11, IMAGE[:0]), "1 to 8192"),
        ("add_image", (11, IMAGE, np.ones((48, 64), np.uint16)), "must be metres"),
        ("add_image", (11, IMAGE, np.ones((64, 64))), "register"),
        ("add_image", (11, IMAGE, None, (500, 500, 320, 240)), "this 64x48 image"),
        ("add_imu", (11, [0, 9.8], [0, 0, 0]), "acceleration must be the x, y and z"),
        ("add_imu", (11, [0, 0, 9.8], [0, 0, np.nan]), "angular_velocity must be a finite"),
        ("add_imu", (11, [0, 0, 9.8], [0, 0, 0], "hat"), "no placement 'hat'"),
        ("add_imu", (2, [0, 0, 9.8], [0, 0, 0]), "8 s behind"),
    ],
)
def test_bad_input_is_refused_by_cause_and_changes_nothing(pipeline, method, arguments, cause):
    with pytest.raises(HarError, match=cause):
        getattr(pipeline, method)(*arguments)
    assert not pipeline.add_skeletons(10, BODY).events


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"model": "/no/model"}, "not a model folder"),
        ({"params": "/no/params.yaml"}, "does not exist"),
        ({"params": {"lost_s": 1}}, "by stage"),
        ({"params": {"tracker": {"lost_s": -1}}}, "lost_s must be between"),
    ],
)
def test_a_bad_model_or_setting_is_refused(options, cause):
    with pytest.raises(HarError, match=cause):
        Pipeline(**options)


def test_times_in_milliseconds_are_warned_of_once(caplog):
    pipeline = Pipeline()
    for number in range(20):
        pipeline.add_skeletons(number * 33, BODY)
    assert caplog.text.count("is time_s in seconds") == 1


@pytest.mark.parametrize("stray_s", [1.7e9, 30])
@pytest.mark.parametrize("at", [0, 12])
def test_one_stamp_from_the_future_costs_only_its_own_frame(stream, at, stray_s, caplog):
    pipeline, events = Pipeline(), []
    for number, one in enumerate(one for one in stream.inputs if not isinstance(one, ImuSample)):
        joints = [body.joints for body in one.bodies]
        events += pipeline.add_skeletons(stray_s if number == at else one.stamp_s, joints, "har13").events
    assert [one.label for one in events + pipeline.finish().events if one.outcome] == [
        "wave"
    ] and "stray" in caplog.text
