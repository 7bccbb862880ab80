import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from staging import frame, person

from har_ros.lab.benchmarks.bench import Bench
from har_ros.lab.benchmarks.camera.footage import watch
from har_ros.lab.benchmarks.groups import RATE_HZ, groups, groups_in, standing_at
from har_ros.lab.benchmarks.streams import Staging, stream_of
from har_ros.lab.datasets import sbu, utkinect
from har_ros.labels import LABELS, Roles
from har_ros.observations import Activity, Event
from har_ros.pipeline import Perception
from har_ros.recordings.people_file import records_of
from har_ros.settings import Settings
from har_ros.skeleton import ANKLES, KNEES
from har_ros.social.engagement import Level
from har_ros.social.groups import formations
from har_ros.social.observer import Observer


def turned(joints, degrees):
    neck = joints[1:3].mean(axis=0)
    return (joints - neck) @ Rotation.from_euler("y", degrees, degrees=True).as_matrix() + neck


def with_arm(upper, lower=None, **place):
    joints = person(**place)
    joints[4] = joints[2] + 0.28 * np.array(upper)
    joints[6] = joints[4] + 0.25 * np.array(lower or upper)
    return joints


def observed(frames, activities=None, events=()):
    """Each frame's scene, and the observer."""
    perception, observer, scenes = Perception(Settings()), Observer(), []
    observer.set_roles(Roles.of(LABELS))
    for people in (one for sensed in frames for one in perception.update(sensed)):
        scenes.append(observer.scene(people))
        observer.hear(activities, events)
    return scenes, observer


def still(*people, seconds=1.0, **heard):
    return observed((frame(n / 10, *people) for n in range(round(seconds * 10))), **heard)[0][-1]


def test_cues_of_someone_who_stands_and_approaches():
    [near] = observed(frame(n / 10, person(z=1.7 - 0.06 * n)) for n in range(12))[0][-1].cues
    assert (near.zone, near.posture, near.facing_robot, near.approaching_robot) == ("personal", "standing", True, True)
    assert not (near.hand_raised or near.reaching_to_robot or near.pointing)
    [away] = still(turned(person(z=4), 180)).cues
    assert (away.zone, away.facing_robot, away.distance_m) == ("public", False, pytest.approx(4))


def during(label, *people):
    events = [Event(7, "started", "action", label, 0.9, 0, 0, 0, 0, (1,))]
    return still(*people, activities=[Activity("action", (1,), "", {label: 1.0}, 7)], events=events)


def test_cues_of_arms_follow_the_events():
    assert still(with_arm((0, -1, 0))).cues[0].hand_raised
    cup = during("offer", with_arm((0, 0.95, -0.3), (0, 0, -1)))
    assert cup.cues[0].reaching_to_robot and not cup.cues[0].pointing
    np.testing.assert_allclose(cup.attention[0].offered_hand, cup.people.people[0].joints[6])
    assert not during("offer", turned(with_arm((0, 0, -1)), 90)).cues[0].reaching_to_robot
    [sideways] = during("point", with_arm((-1, 0, 0))).cues
    np.testing.assert_allclose(sideways.pointing[1], (-1, 0, 0), atol=1e-6)
    assert not sideways.reaching_to_robot and not during("wave", with_arm((-1, 0, 0))).cues[0].pointing


def test_an_arm_that_points_for_long_gives_its_cue_throughout(model):
    lifting = np.linspace(person(), with_arm((-0.95, 0, -0.3)), 8)[np.arange(-10, 110).clip(0, 7)]
    scenes, _ = watch([frame(n / 10, pose) for n, pose in enumerate(lifting)], model)
    assert all(scene.cues[0].pointing for scene in scenes[30:])


def test_someone_who_has_just_fallen_is_lying_whatever_their_skeleton_looks_like():
    fall = Event(7, "started", "action", "fall", 0.9, 0, 0, 0, 0, (1,))
    assert still(person(), events=[fall]).cues[0].posture == "lying"


def test_a_pointing_ray_meets_the_floor_that_their_feet_showed():
    scene = during("point", with_arm((-0.92, 0.39, 0)))
    floor_y = scene.people.people[0].joints[ANKLES, 1].mean() + 0.08
    assert (
        scene.attention[0].pointed_at[1] == pytest.approx(floor_y, abs=0.05) and scene.attention[0].pointed_at[0] < -3
    )


def test_real_walks_squats_waves_and_handshakes_seldom_give_a_cue_of_the_hands(model, clips, utd):
    def has_cue(inputs):
        return any(one.pointing or one.reaching_to_robot for scene in watch(inputs, model)[0] for one in scene.cues)

    def staged(clip):
        return stream_of([clip], Staging(wearable=False)).inputs

    walk = [one for one in clips(utkinect)[0].frames if one.stamp_s < 3.5]
    assert not any(map(has_cue, [walk, staged(utd("squat")), staged(utd("wave"))]))
    handshakes = [clip for clip in clips(sbu) if clip.label == "handshake"][:8]
    assert sum(has_cue(staged(clip)) for clip in handshakes) <= 1


def test_postures(utd):
    sitting_down, legless = utd("sit_down").frames, person()
    legless[KNEES + ANKLES] = np.nan
    lying = (person(z=0) @ Rotation.from_euler("z", 90, degrees=True).as_matrix()) + (0, 0.8, 3)
    poses = [sitting_down[0].bodies[0].joints, sitting_down[-1].bodies[0].joints, lying, legless]
    assert [still(joints).cues[0].posture for joints in poses] == ["standing", "sitting", "lying", "unknown"]
    assert "lying" not in {one.posture for scene in observed(utd("pickup_throw").frames)[0] for one in scene.cues}


def test_engagement_rises_as_someone_comes_and_waits_and_fades_when_they_turn_away():
    poses = [person(z=z) for z in np.linspace(5, 1.6, 35)] + [person(z=1.6)] * 30 + [turned(person(z=1.6), 150)] * 50
    scenes, _ = observed(frame(n / 10, pose) for n, pose in enumerate(poses))
    own = [scene.attention[0] for scene in scenes if scene.attention]
    levels = [one.engagement for n, one in enumerate(own) if not n or one.engagement != own[n - 1].engagement]
    assert levels == [Level.DISENGAGED, Level.ENGAGING, Level.ENGAGED, Level.DISENGAGING, Level.DISENGAGED]
    assert max(one.engaged_s for one in own) > 3 and own[-1].engaged_s == 0


@pytest.mark.parametrize(("friend", "at_robot"), [(person(x=-2, z=6), True), (turned(person(x=1.0, z=3), 150), False)])
def test_a_wave_at_the_robot_is_told_from_one_at_someone_else(friend, at_robot):
    waver = person(z=5)
    towards_friend = waver if at_robot else max((turned(waver, a) for a in (27, -27)), key=lambda one: one[1, 2])
    wave = Event(7, "started", "action", "wave", 0.9, 0, 0, 0, 0, (1,))
    heard = [Activity("action", (1,), "", {"wave": 1.0}, 7)]
    scenes, observer = observed((frame(n / 10, towards_friend, friend) for n in range(10)), heard, [wave])
    attention, [placed] = scenes[-1].attention[0], observer.events()
    assert (
        (attention.gesture_at_robot == "wave") == (attention.engagement == Level.ENGAGED) == placed.at_robot == at_robot
    )
    np.testing.assert_allclose(placed.position, scenes[-1].people.people[0].position)


def circle(count, x=3.0, y=3.0, radius_m=0.7):
    angles = np.arange(count) * math.tau / count
    return np.column_stack([x + radius_m * np.cos(angles), y + radius_m * np.sin(angles), angles + math.pi])


def test_groups_form_within_three_seconds_and_keep_their_id_when_one_leaves():
    crowd = np.concatenate([circle(3, x, y) for x in (2, 5, 8) for y in (1, 4)])
    timed = list(groups_in(standing_at([crowd] * 3 * RATE_HZ)))
    assert not timed[RATE_HZ][1] and sorted(map(sorted, timed[-1][1])) == np.arange(1, 19).reshape(6, 3).tolist()
    leaving = [circle(4) + np.outer([n / RATE_HZ, 0, 0, 0], (1, 0, 0)) for n in range(4 * RATE_HZ)]
    scenes, _ = observed(standing_at([circle(4)] * 3 * RATE_HZ + leaving))
    assert [(one.id, one.members) for n in (3 * RATE_HZ, -1) for one in scenes[n].groups] == [
        (1, (1, 2, 3, 4)),
        (1, (2, 3, 4)),
    ]


@pytest.mark.parametrize(("count", "radius_m"), [(2, 0.5), (6, 1.0), (10, 1.2)])
def test_a_wider_circle_of_more_people_is_one_group(count, radius_m):
    angles = np.arange(count) * 2 * np.pi / count
    outward = np.column_stack([np.cos(angles), np.sin(angles), np.zeros(count)])
    assert len(formations(radius_m * outward, -outward)) == 1


def test_group_floors(data, tmp_path):
    figures = groups(Bench(data, tmp_path))
    assert figures["cocktail_party_f1"] > 0.85 and figures["uol_conversations_that_are_one_group"]["share"] > 0.7
    assert figures["synthetic_queue_with_a_group"]["count"] == figures["synthetic_passing_with_a_group"]["count"] == 0


def test_the_approach_pose_is_in_front_on_the_floor_and_faces_them():
    scene = still(person(x=1))
    pose = scene.approaches[0]
    np.testing.assert_allclose(pose[:3, 3], (1, 0.99, 1.8), atol=0.05)
    np.testing.assert_allclose(pose[:3, [0, 2]].T, [(0, 0, 1), (0, -1, 0)], atol=0.02)


def test_a_couple_who_both_face_the_robot_are_engaged_and_no_group():
    scene = still(turned(person(-0.3, 1.6), 10), turned(person(0.3, 1.6), -10), seconds=6)
    assert [one.engagement for one in scene.attention] == [Level.ENGAGED] * 2 and not scene.groups


@pytest.mark.parametrize(("above_m", "groups"), [(0, 1), (0.5, 1), (2.7, 0)])
def test_people_on_two_floors_are_no_group(above_m, groups):
    pair = turned(person(-0.55, 5), 90), turned(person(0.55, 5), -90) - (0, above_m, 0)
    assert len(still(*pair, seconds=4).groups) == groups


@pytest.mark.parametrize(
    ("then", "phase", "is_wanted"),
    [("clap", "ended", False), ("wave", "ended", True), ("fall", "ended", True), ("clap", "withdrawn", True)],
)
def test_after_a_stop_the_robot_stays_away_until_they_call_or_fall(then, phase, is_wanted):
    stop = Event(1, "started", "action", "stop", 0.9, 3, 3, 3, 3, (1,))
    said = {30: stop, 40: replace(stop, phase=phase, stamp_s=4), 300: replace(stop, id=2, label=then, stamp_s=30)}
    perception, observer, attention = Perception(Settings()), Observer(), []
    observer.set_roles(Roles.of(LABELS))
    for n in range(305):
        attention += records_of(observer.scene(*perception.update(frame(n / 10, person(z=2))))) or [None]
        observer.hear(None, [said[n]] if n in said else [])
    assert attention[29].engagement == Level.ENGAGED and attention[35].gesture_at_robot == "stop"
    halted = attention[32 : 40 if phase == "withdrawn" else 300]
    assert all(not one.has_approach and one.engagement == Level.DISENGAGED for one in halted)
    assert attention[-1].has_approach == is_wanted


@pytest.mark.parametrize(("gaze", "is_engaged"), [((0, 0, -1), True), ((0.87, 0, -0.5), False)])
def test_engagement_and_gestures_follow_the_head_and_not_the_trunk(gaze, is_engaged):
    wave = Event(7, "started", "action", "wave", 0.9, 0, 0, 0, 0, (1,))
    trunk = turned(person(z=1.6), 60) if is_engaged else person(z=1.6)
    frames = (frame(n / 10, trunk, gaze=np.array(gaze)) for n in range(30))
    scene = observed(frames, [Activity("action", (1,), "", {"wave": 1.0}, 7)], [wave])[0][-1]
    [cues], [head], [attention] = scene.cues, scene.heads, scene.attention
    assert (
        head.looking_at_robot
        == (attention.engagement == Level.ENGAGED)
        == bool(attention.gesture_at_robot)
        == is_engaged
    )
    assert cues.facing_robot != is_engaged
