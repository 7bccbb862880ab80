from dataclasses import replace

import cv2
import numpy as np
import pytest
from mishaps import driving
from scipy.spatial.transform import Rotation
from staging import ended, frame, labels, person

from har_ros.lab.benchmarks.camera.orientation import CAMERA, MOUNTINGS, mounted, seen_by
from har_ros.lab.benchmarks.streams import Staging, stream_of
from har_ros.lab.datasets import rgbd, sbu, utkinect
from har_ros.observations import LEVEL_UP, View
from har_ros.pipeline import Perception, events_in
from har_ros.recordings.video import Video
from har_ros.sensors.transforms import Transforms
from har_ros.settings import CameraSettings, Settings
from har_ros.vision.camera import prepare
from har_ros.vision.floor import floor_in
from har_ros.vision.verticals import edge_angle_rad


def last_people(frames):
    perception = Perception(Settings())
    return [one for sensed in frames for one in perception.update(sensed)][-1]


@pytest.mark.parametrize("has_tf", [False, True])
@pytest.mark.parametrize("mounting", MOUNTINGS)
def test_skeletons_from_a_turned_camera_give_the_same_events(model, clips, utd, mounting, has_tf):
    hug = next(clip for clip in clips(sbu) if clip.label == "hug" and clip.fold == "2")
    # Without TF, one person who stays in place might be lying.
    for clip in [hug] if "rolled" in mounting and not has_tf else [utd("wave"), hug]:
        inputs = seen_by(stream_of([clip], Staging(wearable=False)).inputs, MOUNTINGS[mounting])
        events = events_in(inputs, model, transforms=mounted(MOUNTINGS[mounting]) if has_tf else None)
        # They do take a step towards each other, which the hug then explains.
        assert [one.label for one in events if (one.label, one.phase) != ("walk", "withdrawn")] == [clip.label]


@pytest.mark.parametrize(
    ("mounting", "turns", "has_tf"), [("rolled_180", 2, True), ("rolled_180", 2, False), ("rolled_90", 1, False)]
)
def test_images_from_a_turned_camera_are_turned_upright(model, data, pose_model, mounting, turns, has_tf):
    video = Video(data / "ut_interaction" / "segmented_set1" / "8_2_0.avi")
    frames = (replace(one, colour=np.rot90(one.colour, turns).copy(), frame_id=CAMERA) for one in video)
    assert "handshake" in labels(events_in(frames, model, transforms=mounted(MOUNTINGS[mounting]) if has_tf else None))


@pytest.mark.parametrize("was_standing", [False, True])
@pytest.mark.parametrize("facing_deg", [0, 90])
def test_someone_who_lies_is_not_turned_upright(was_standing, facing_deg):
    lying = person(z=0) @ Rotation.from_euler("yz", [facing_deg, 90], degrees=True).as_matrix().T + (0, 0.9, 3)
    stirring = [lying + np.outer(np.arange(13) == 6, (0, -0.03 * n, 0)) for n in range(15)]
    people = last_people(frame(n / 10, pose) for n, pose in enumerate([person()] * 10 * was_standing + stirring))
    np.testing.assert_array_equal(people.ground.up, LEVEL_UP)


@pytest.mark.parametrize("has_depth", [False, True])
@pytest.mark.parametrize("roll_deg", [40, 90, 180])
def test_only_walking_shows_that_one_person_is_seen_by_a_rolled_camera(clips, roll_deg, has_depth):
    roll = Rotation.from_euler("z", roll_deg, degrees=True).as_matrix()
    walk = [one.bodies[0].joints for one in clips(utkinect)[0].frames if one.stamp_s < 6]
    staying, walking = (
        last_people(frame(n / 14, pose @ roll.T, has_depth=has_depth) for n, pose in enumerate(poses)).ground.up
        for poses in ([person()] * 40, walk)
    )
    assert staying @ LEVEL_UP == 1 and walking @ roll @ LEVEL_UP > 0.95


@pytest.mark.parametrize(("edges_deg", "up_deg"), [(38, 38), (0, 0), (None, 0)])
def test_the_rooms_edges_tell_a_rolled_camera_from_someone_who_leans(edges_deg, up_deg):
    pose = person() @ Rotation.from_euler("z", 42, degrees=True).as_matrix().T
    view = View(edge_angle_rad=edges_deg and np.radians(edges_deg))
    up = last_people(replace(frame(n / 10, pose, has_depth=False), view=view) for n in range(20)).ground.up
    assert np.degrees(np.arctan2(up[0], -up[1])) == pytest.approx(up_deg)


@pytest.mark.parametrize("clockwise_deg", [0, 25, -30])
def test_the_angle_of_a_real_rooms_edges_is_found(data, clockwise_deg):
    grey = prepare(next(iter(Video(data / "ur_fall" / "adl-01-cam0.mp4"))), CameraSettings()).channel
    turned = cv2.warpAffine(grey, cv2.getRotationMatrix2D((160, 120), -clockwise_deg, 1.5), (320, 240))
    assert np.degrees(edge_angle_rad(turned)) == pytest.approx(clockwise_deg, abs=3)


def test_the_floor_is_found_in_real_depth_but_a_sofa_is_none(data):
    classroom, sofa = (
        prepare(one[0], CameraSettings()) for one in (rgbd.lisbon(data, "imgseq1"), rgbd.realsense(data))
    )
    np.testing.assert_allclose(floor_in(classroom.depth_m, classroom.lens), (0.2, -0.87, -0.45, 2.35), atol=0.06)
    assert floor_in(sofa.depth_m, sofa.lens) is None
    assert floor_in(np.full_like(sofa.depth_m, 3), sofa.lens) is floor_in(sofa.depth_m * np.nan, sofa.lens) is None


def test_driving_without_tf_makes_nobody_who_stands_travel(model, utd):
    swaying = [one.bodies[0].joints for one in utd("swipe_left").frames]
    frames = [frame(n / 15, pose, person(x=1.3)) for n, pose in enumerate((swaying + swaying[::-1]) * 3)]
    assert not {"walk", "jog", "approach", "depart"} & set(labels(events_in(driving(frames, Transforms()), model)))


def test_a_camera_that_pans_is_noticed_in_the_background(model, data, pose_model):
    standing = [
        one for one in Video(data / "everyday_video" / "one-by-one-person-detection.mp4") if 27 < one.stamp_s < 33
    ]

    def panned(speed_px):
        return [
            replace(one, colour=one.colour[:, (left := speed_px * n) : left + 520]) for n, one in enumerate(standing)
        ]

    assert last_people(panned(4)).ground.camera_moves and not last_people(panned(0)).ground.camera_moves
    assert "walk" not in labels(ended(panned(4), model))
