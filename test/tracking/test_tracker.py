from dataclasses import replace

import numpy as np
import pytest
from mishaps import driving
from staging import frame, person

from har_ros.lab.benchmarks.bags import MESSAGES
from har_ros.lab.benchmarks.camera.tracking import keeps_ids, on_tud
from har_ros.lab.datasets import ut_interaction
from har_ros.lab.datasets.clip import Clip
from har_ros.lab.datasets.video_poses import video_bodies
from har_ros.pipeline import Perception
from har_ros.sensors.transforms import Transforms
from har_ros.settings import Settings, TrackerSettings
from har_ros.skeleton import MIRRORED, Joint, length
from har_ros.tracking.tracker import Tracker


def tracked(frames):
    return list(map(Tracker(TrackerSettings()).update, frames))


def ids(people):
    return [one.id for one in sorted(people.people, key=lambda one: one.position[0])]


@pytest.mark.parametrize("seed", range(8))
def test_people_who_cross_keep_their_ids(seed):
    rng = np.random.default_rng(seed)
    speed, rate_hz, frames = rng.uniform(0.6, 1.4), rng.choice([10, 15, 30]), []
    for time_s in np.arange(0, 3 / speed, 1 / rate_hz):
        x = speed * time_s - 1.5
        people = [person(x, 3), *[person(-x, 4)] * int(abs(x) > 0.2)]  # the further one is hidden as they pass
        frames.append(
            frame(
                time_s,
                *(people[n] + rng.normal(0, 0.01, (13, 3)) for n in rng.permutation(len(people))),
                has_depth=bool(seed % 2),
            )
        )
    people = tracked(frames)
    assert ids(people[-1]) == ids(people[5])[::-1] and set(ids(people[-1])) == {1, 2}


def test_a_flicker_is_nobody_and_a_lost_id_is_not_used_again():
    shown = [1, 0, 0, 0] + [1] * 5 + [0] * 10 + [1] * 5
    people = tracked(frame(number / 10, *[person()] * there) for number, there in enumerate(shown))
    assert [ids(people[number]) for number in (0, 3, 8, 12, 18, 23)] == [[], [], [1], [1], [], [2]]
    assert not people[12].people[0].visible


def test_new_settings_apply_to_those_in_view_who_keep_their_ids():
    tracker = Tracker(TrackerSettings(smoothing_s=1))
    before = [tracker.update(frame(number / 15, person())) for number in range(10)][-1]
    tracker.settings, raised = TrackerSettings(smoothing_s=0), person()
    raised[Joint.LEFT_WRIST, 1] -= 0.5
    after = tracker.update(frame(10 / 15, raised))
    assert ids(after) == ids(before) == [1]
    np.testing.assert_allclose(after.people[0].joints, raised, atol=1e-3)


def test_of_two_cameras_on_one_topic_only_the_first_is_tracked_until_it_stops():
    both = [
        replace(frame(number / 30, person(x=number % 2), source_id=1), frame_id=f"camera_{number % 2}")
        for number in range(120)
        if number % 2 or number < 30
    ]
    seen = [one.people[0] for one in tracked(both) if one and one.people]
    assert {(one.id, round(one.position[0], 2)) for one in seen} == {(1, 0), (2, 1)}


def test_without_depth_it_carries_on_less_certain():
    people = tracked(frame(number / 15, person(), has_depth=number < 15) for number in range(60))
    before, after = people[14].people[0], people[-1].people[0]
    assert before.id == after.id and after.covariance[2, 2] > 5 * before.covariance[2, 2]


def test_a_robot_that_drives_and_turns_makes_nobody_move():
    transforms = Transforms()
    perception = Perception(Settings(), transforms)
    frames = driving([frame(number / 15, person()) for number in range(90)], transforms)
    people = [one for sensed in frames for one in perception.update(sensed)]
    assert len(people) > 85 and max(length(one.people[0].velocity) for one in people[5:]) < 0.05


def test_tf_wins_over_odometry_and_a_body_frame_is_turned_optical():
    transforms, make = Transforms(), MESSAGES.make
    upright = make("geometry_msgs/Quaternion", w=1)
    placed = {"header": MESSAGES.header(1, "odom"), "child_frame_id": "camera_link"}
    far = make("geometry_msgs/Pose", position=MESSAGES.xyz((9, 0, 0), "Point"), orientation=upright)
    odometry = make("nav_msgs/Odometry", pose=make("geometry_msgs/PoseWithCovariance", pose=far), **placed)
    link = make("geometry_msgs/TransformStamped", transform=make("geometry_msgs/Transform", rotation=upright), **placed)
    transforms.add_odometry(odometry)
    transforms.add_tf(make("tf2_msgs/TFMessage", transforms=[link]), static=True)
    transforms.add_odometry(odometry)
    perception = Perception(Settings(), transforms)
    people = [perception.update(replace(frame(n / 10, person()), frame_id="camera_link"))[0] for n in range(4)][-1]
    np.testing.assert_allclose(people.people[0].position, (3, 0, 0.4), atol=0.01)


def test_depth_that_flickers_does_not_stop_people():
    people = tracked(frame(n / 30, person(z=4 - n / 30), has_depth=n % 2 == 0) for n in range(45))
    assert people[-1].people[0].velocity[2] == pytest.approx(-1, abs=0.1)


def test_real_hugs_end_with_the_ids_they_began_with(data, pose_model):
    paths = [path for path in ut_interaction.videos(data) if path.stem in ("2_1_1", "9_12_1")]
    assert [keeps_ids(Clip("", "", "", 0, [], video_bodies(path, 30))) for path in paths] == [True, True]


def test_a_good_match_is_not_given_up_so_that_everyone_gets_one():
    """The second person is hidden, and a newcomer appears on the far side of the first, out of the second's reach."""
    frames = [frame(n / 10, person(0), person(1.3)) for n in range(10)]
    frames += [frame(1 + n / 10, person(0)) for n in range(5)] + [frame(1.5, person(0), person(-0.3))]
    first = tracked(frames)[-1].people[0]
    assert first.id == 1 and first.position[0] == pytest.approx(0, abs=0.02)


def left_limbs_x(flipped, limbs=slice(1, None)):
    """Where the tracker has the left wrist and ankle, when the pose network flips `limbs` in some frames."""
    swapped = person()
    swapped[limbs] = person()[MIRRORED][limbs]
    people = tracked(frame(n / 15, swapped if n in flipped else person(), has_depth=False) for n in range(30))
    return np.array([one.people[0].joints[[Joint.LEFT_WRIST, Joint.LEFT_ANKLE], 0] for one in people[5:]])


@pytest.mark.parametrize("limbs", [slice(1, None), slice(1, 7), slice(7, None)], ids=["all", "arms", "legs"])
def test_a_brief_flip_of_left_and_right_is_undone(limbs):
    np.testing.assert_allclose(left_limbs_x([10, 11, 12, 20], limbs), left_limbs_x([]), atol=1e-6)


def test_a_network_that_insists_on_the_other_sides_is_believed():
    np.testing.assert_allclose(left_limbs_x(range(8))[-10:], left_limbs_x([])[-10:], atol=0.01)


@pytest.mark.parametrize("label", ["walk", "jog", "cross_arms", "tennis_swing"])
def test_real_limbs_that_pass_each_other_are_not_taken_for_a_flip(utd, label):
    frames = utd(label).frames
    unnamed = [replace(one, bodies=[replace(body, source_id=None) for body in one.bodies]) for one in frames]
    for theirs, ours in zip(tracked(frames)[5:], tracked(unnamed)[5:], strict=True):
        np.testing.assert_allclose(ours.people[0].joints, theirs.people[0].joints)


@pytest.mark.parametrize("has_depth", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_children_who_jump_side_by_side_keep_one_track_each(seed, has_depth):
    rng, times_s = np.random.default_rng(seed), np.arange(80) / 10
    take_off_m_s, phases_s = rng.uniform(2.2, 3.4, 3), rng.uniform(0, 1, 3)
    airborne_s = (times_s[:, None] + phases_s) % (take_off_m_s / 4.9 + 0.25)
    heights_m = np.maximum(take_off_m_s * airborne_s - 4.9 * airborne_s**2, 0) * (times_s[:, None] > 1)
    frames = [
        frame(time_s, *(0.62 * person(z=0) + (0.55 * k, 0.4 - own[k], 3) for k in range(3)), has_depth=has_depth)
        for time_s, own in zip(times_s, heights_m, strict=True)
    ]
    assert {tuple(ids(people)) for people in tracked(frames)[3:]} == {(1, 2, 3)}


def test_someone_who_is_lost_on_the_way_down_sinks_no_further():
    frames = [frame(n / 10, person() + (0, 0.2 * max(n - 10, 0), 0)) for n in range(15)]
    people = tracked(frames + [frame(n / 10) for n in range(15, 40)])
    assert people[-1].people[0].position[1] < people[14].people[0].position[1] + 0.25


def test_pedestrians_who_cross_keep_their_ids_although_anyone_may_jump(data):
    assert on_tud(data, "TUD-Stadtmitte")["id_switches"] <= 2
