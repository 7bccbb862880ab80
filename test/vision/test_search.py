"""The camera path on real footage: people and only people, found cheaply, and known again."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from staging import frame, person

from har_ros.faults import Faults
from har_ros.features.geometry import facing, unit
from har_ros.lab.benchmarks.bench import Bench
from har_ros.lab.benchmarks.camera.footage import footage
from har_ros.lab.benchmarks.scenes import empty_room
from har_ros.lab.datasets import check_videos, rgbd
from har_ros.lab.datasets.video_poses import bodies_in
from har_ros.observations import People
from har_ros.pipeline import Perception
from har_ros.recordings.video import Video
from har_ros.settings import Settings, TrackerSettings
from har_ros.simulation import rig
from har_ros.skeleton import level
from har_ros.tracking.tracker import Tracker
from har_ros.vision.lifting import Lifter
from har_ros.vision.movenet import MoveNet


def at_30_hz(frames):
    return [replace(one, stamp_s=n / 30, received_s=n / 30) for n, one in enumerate(frames)]


def people_in(frames):
    perception = Perception(Settings())
    return [one for sensed in frames for one in perception.update(sensed) if isinstance(one, People)]


@pytest.fixture
def looks(monkeypatch, pose_model):
    calls, run = [], MoveNet.run
    monkeypatch.setattr(MoveNet, "run", lambda self, image: calls.append(1) or run(self, image))
    return calls


def test_bottles_are_nobody(data, pose_model):
    assert not any(one.people for one in people_in(islice(Video(check_videos.bottles(data)), 750)))


def test_a_figure_that_depth_shows_to_be_tiny_is_nobody():
    detection = np.column_stack([rig.LENS.project(person()), np.ones(13)])[None]
    depth_m = rig.film([person()])[1] * np.float32(0.001)
    assert [len(Lifter(0.2, Faults()).lift(detection, rig.LENS, depth_m * size)) for size in (1, 0.6, 0.2)] == [1, 1, 0]


def test_the_network_rests_in_an_empty_room_and_a_newcomer_is_tracked_within_half_a_second(data, looks):
    room, newcomer = empty_room(data)
    people = people_in(at_30_hz([*room[:3] * 80, *newcomer[:15]]))
    assert len(people) == 255 and not people[239].people and people[-1].people
    assert len(looks) < 30


def test_people_who_keep_still_stay_while_the_network_rests(data, looks):
    people = people_in(at_30_hz(rgbd.realsense(data)[:1] * 300))
    assert all([(one.id, one.visible) for one in frame.people] == [(1, True), (2, True)] for frame in people[10:])
    assert 10 <= len(looks) < 25


def test_a_seated_person_who_points_in_real_colour_and_depth(data, pose_model, tmp_path):
    figures = footage(Bench(data, tmp_path, only_folds=("rgbd",)))["rgbd"]
    assert figures["seated_person_is_sitting"]["share"] >= 0.9 and figures["seated_person_is_pointing"]["share"] > 0.3
    assert figures["imgseq1"]["gravity_from"] == "depth"


def test_without_depth_two_who_shake_hands_are_seen_to_face_each_other(data, pose_model):
    frames = bodies_in(Video(data / "ut_interaction" / "segmented_set1" / "8_2_0.avi"))
    pairs = np.array(
        [sorted((one.joints for one in f.bodies), key=lambda j: j[0, 0]) for f in frames if len(f.bodies) == 2]
    )
    rightward = -unit(facing(level(pairs)))[..., 1].mean(axis=0)
    assert rightward[0] > 0.5 and rightward[1] < -0.5


RED, BLUE = np.tile((0.1, 0.1, 0.7), (5, 1)), np.tile((0.7, 0.2, 0.1), (5, 1))
LEGLESS = np.array([1, np.nan, 1, 1, np.nan])[:, None]


@pytest.mark.parametrize(
    ("leavers", "away_s", "returner", "remember_s", "expected"),
    [
        ([RED], 20, RED * 1.05, 60, 1),
        ([RED], 20, BLUE, 60, 2),
        ([RED], 65, RED, 60, 2),
        ([RED], 2, RED, 0, 2),
        ([RED, RED], 5, RED, 60, 3),
        ([BLUE, RED], 5, RED, 60, 2),
        ([RED], 5, RED * 1.17, 60, 1),
        ([RED], 5, RED * 1.17 * LEGLESS, 60, 2),
        ([RED * 0.1], 5, BLUE * 0.1, 60, 2),
        ([RED * 0.3], 5, RED * 0.2, 60, 2),
        ([RED * 0.4], 5, RED * 0.42, 60, 1),
    ],
    ids=[
        "the same",
        "another",
        "forgotten",
        "switched off",
        "twins",
        "one of two",
        "brighter",
        "a like top",
        "dark",
        "dim",
        "dim and the same",
    ],
)
def test_who_gets_an_id_back(leavers, away_s, returner, remember_s, expected):
    tracker = Tracker(TrackerSettings(remember_s=remember_s))
    for n, worn in enumerate([leavers] * 10 + [[]] * 10 * away_s + [[returner]] * 15):
        bodies = [frame(0, person(x=1.5 * k), clothing=one).bodies[0] for k, one in enumerate(worn)]
        people = tracker.update(replace(frame(n / 10), bodies=bodies))
    assert [one.id for one in people.people] == [expected]


@pytest.mark.parametrize("turns", [1, 3])
def test_someone_far_from_a_camera_on_its_side_is_found(data, pose_model, turns):
    frames = Video(data / "ut_interaction" / "segmented_set1" / "8_2_0.avi")
    people = people_in(replace(one, colour=np.rot90(one.colour, turns).copy()) for one in frames)
    assert people[-1].people and people[-1].ground.up[0] * (turns - 2) > 0.9


def test_stamps_that_stand_still_are_named():
    tracker = Tracker(TrackerSettings(), faults := Faults())
    for _ in range(12):
        tracker.update(frame(1, person()))
    assert "do not advance" in "".join(faults.counts)
