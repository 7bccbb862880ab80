"""Hands, heads and close range, through the whole camera path, on real footage."""

import logging

import numpy as np
import pytest
from command import har
from hands import filmed, footage, shrunk
from staging import person

from har_ros.api import Pipeline
from har_ros.doctor.distance import why_nobody
from har_ros.faults import Faults
from har_ros.lab.benchmarks.bench import Bench
from har_ros.lab.benchmarks.camera.footage import watch
from har_ros.lab.benchmarks.camera.hands import hands
from har_ros.lab.datasets import check_videos
from har_ros.observations import Frame
from har_ros.recordings.video import Video
from har_ros.settings import BodySettings, CameraSettings
from har_ros.vision.body import BodyFinder
from har_ros.vision.hand_network import HandNetwork


def last_person(images, **params):
    pipeline = Pipeline(params=params)
    [one] = [pipeline.add_image(number / 10, image) for number, image in enumerate(images)][-1].people
    return one


def test_floors(data, pose_model, tmp_path):
    figures = hands(Bench(data, tmp_path, only_folds=("video", "signing", "yaw")))
    video, signing = figures["video"], figures["signing"]
    assert min(video["five_shapes_right"]["share"], video["other_shapes_right"]["share"]) >= 0.9
    assert video["events"].split()[:2] == ["point", "stop"] and figures["yaw"]["median_error_deg"] < 12
    assert signing.pop("wave")["events"] == "wave" and signing["sorry"]["looking_at_the_robot"]["share"] > 0.95
    assert not {"offer", "drink", "phone"} & {label for one in signing.values() for label in one["events"].split()}
    assert signing["conversation"]["looking_at_the_robot"]["count"] == signing["conversation"]["engaged"]["count"] == 0


@pytest.mark.parametrize(("number", "shape"), [(2, ""), (14, "fist"), (26, "index"), (38, "open")])
def test_the_api_names_each_hand_and_the_head(data, pose_model, number, shape):
    one, mirrored = (
        last_person([image] * 10) for image in (footage(data)[number], footage(data)[number][:, ::-1].copy())
    )
    assert (one.left_hand, one.right_hand) == (mirrored.right_hand, mirrored.left_hand) == ("", shape)
    assert (
        one.looking_at_robot and one.head_direction[2] < -0.9 and np.linalg.norm(one.head_direction) == pytest.approx(1)
    )


def test_a_hand_is_cut_from_the_full_image_and_left_alone_when_too_small(data, pose_model):
    assert last_person([shrunk(footage(data)[38], 0.4)] * 15).right_hand == "open"
    assert last_person([shrunk(footage(data)[38], 0.4)[::3, ::3].copy()] * 15).right_hand == ""


def test_a_camera_on_its_side_sees_the_same_hand(data, pose_model):
    upright, turned = footage(data)[26], np.rot90(footage(data)[26]).copy()
    fingers = []
    for image, up in ((upright, (0, -1, 0)), (turned, (-1, 0, 0))):
        finder = BodyFinder(BodySettings(), Faults())
        finder.set_up(np.array(up))
        hand = (
            [finder.find(Frame(n / 10, n / 10, image), CameraSettings(), False) for n in range(3)][-1]
            .bodies.bodies[0]
            .hands[1]
        )
        fingers.append((hand.shape, bool((hand.points[8] - hand.points[0]) @ up > 0.1)))
    assert fingers == [("index", True)] * 2


def test_without_images_there_are_no_hands_and_the_head_follows_the_trunk():
    pipeline, joints = Pipeline(), np.full((1, 17, 3), np.nan)
    joints[0, [0, *range(5, 17)]] = person()
    [one] = [pipeline.add_skeletons(number / 10, joints, "coco17") for number in range(6)][-1].people
    assert (one.left_hand, one.right_hand, one.looking_at_robot) == ("", "", True)
    np.testing.assert_allclose(one.head_direction, one.heading)


def test_without_the_hand_model_all_else_works_and_one_warning_says_so(data, pose_model, caplog):
    with caplog.at_level(logging.WARNING, "har_ros"):
        one = last_person([footage(data)[38]] * 10, body={"hand_model": "/no/such.tflite"})
    assert one.right_hand == "" and one.looking_at_robot
    assert ["/no/such.tflite does not exist" in record.message for record in caplog.records] == [True]


@pytest.mark.parametrize("looks_hz", [0, 5])
def test_the_hand_network_keeps_to_its_budget(data, pose_model, monkeypatch, looks_hz):
    calls, detect = [], HandNetwork.detect
    monkeypatch.setattr(HandNetwork, "detect", lambda *arguments: calls.append(1) or detect(*arguments))
    last_person(footage(data)[20:60], body={"hand_looks_hz": looks_hz})
    assert 3 * looks_hz <= len(calls) <= 5 * looks_hz


@pytest.mark.parametrize(
    ("video", "number", "window"),
    [("hand_shapes.mp4", 38, np.s_[30:200, 100:380]), ("signing/sorry.mp4", 0, np.s_[135:414, 200:570])],
    ids=["head", "trunk"],
)
def test_a_head_and_a_hand_are_a_person_and_so_is_a_trunk(data, pose_model, video, number, window):
    scenes, _ = watch(filmed([list(Video(data / video))[number].colour[window].copy()] * 30))
    assert len(scenes[-1].people.people) == 1 and scenes[-1].cues[0].distance_m < 1.5


def test_the_doctor_tells_too_near_from_too_small(data, pose_model):
    image = footage(data)[2]
    near, far = (
        why_nobody([one], BodySettings()).text for one in (image[185:360, 150:440].copy(), shrunk(image, 0.07))
    )
    assert "too near" in near and "too small" in far
    assert "seems" not in why_nobody([next(iter(Video(check_videos.visitors(data)))).colour], BodySettings()).text


def test_the_people_file_and_the_video_have_hands(data, pose_model, tmp_path):
    har("run", data / "hand_shapes.mp4", "--people", tmp_path / "people.jsonl", "--video", tmp_path / "seen.mp4")
    assert '"left_hand": "", "right_hand": "open", "head_direction": [' in (tmp_path / "people.jsonl").read_text()
