"""Falls with the shipped model. It has learned from the real ones here, so accuracy is for `har benchmark falls`."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from staging import ended, frame, labels, person

from har_ros.features.geometry import neck, placed
from har_ros.lab.benchmarks.camera.orientation import CAMERA, MOUNTINGS, mounted
from har_ros.lab.benchmarks.falls import felt
from har_ros.lab.datasets import umafall
from har_ros.lab.training.falls import impact_tick
from har_ros.lab.training.synthesis.jolts import handled
from har_ros.lab.training.synthesis.lowering import lowering, spill
from har_ros.lab.training.synthesis.ragdoll import falls
from har_ros.observations import ImuSample
from har_ros.pipeline import events_in
from har_ros.recordings.video import Video
from har_ros.settings import Settings
from har_ros.skeleton import unlevel
from har_ros.teaching.synthesis.motions import POSE_AT_EASE as POSE

LYING = person(z=0) @ Rotation.from_euler("yz", [90, 90], degrees=True).as_matrix().T


def filmed(poses, after_s=5, **body):
    """Synthetic motion, after 2 s of its first pose. The camera is 1 m above the floor."""
    joints = unlevel(placed(poses, (3, 0, 0.4), 2.0)["joints"])
    held = np.clip(np.arange(-20, len(joints) + 10 * after_s), 0, len(joints) - 1)
    return [frame(n / 10, *people, **body) for n, people in enumerate(joints[held])]


def standing_falls(seed, count=1):
    return [
        one for one in falls(np.array([POSE] * 8 * count), np.random.default_rng(seed)) if (one[:2, 0] == POSE).all()
    ][:count]


def alarms(events):
    return [event for event in events if event.label in ("fall", "on_floor")]


@pytest.mark.parametrize("has_depth", [True, False])
def test_a_fall_is_reported_in_time_and_on_floor_lasts(model, has_depth):
    for poses in standing_falls(100, 4):
        frames = filmed(poses, has_depth=has_depth)
        events = events_in(frames, model)
        fall, on_floor = alarms(events)
        assert (fall.label, on_floor.label, fall.people, on_floor.people) == ("fall", "on_floor", (1,), (1,))
        assert fall.first_seen_s < 2 + impact_tick(poses) / 10 + 1.5 and on_floor.end_s > frames[-1].stamp_s - 0.2
        assert "sit_down" not in labels(events)


def test_on_floor_outlasts_a_skeleton_that_comes_and_goes_and_ends_when_they_get_up(model):
    [poses] = standing_falls(101)
    frames = filmed(np.concatenate([poses, poses[[-1] * 200], np.repeat(poses[::-1], 2, axis=0)]))
    flickering = [replace(one, bodies=[]) if 7 < one.stamp_s < 22 and one.stamp_s % 5 > 1 else one for one in frames]
    _, on_floor = alarms(events_in(flickering, model))
    assert 25 < on_floor.end_s < frames[-1].stamp_s - 4


@pytest.mark.parametrize(
    ("height_m", "has_tf", "expected"), [(0.12, True, ["on_floor"]), (0.62, True, []), (0.12, False, [])]
)
def test_someone_found_lying_is_on_the_floor_only_if_that_is_known(model, height_m, has_tf, expected):
    frames = [replace(frame(n / 10, LYING + (0, 1 - height_m, 3)), frame_id=CAMERA) for n in range(50)]
    assert labels(events_in(frames, model, transforms=mounted(MOUNTINGS["level"]) if has_tf else None)) == expected


def test_getting_down_on_purpose_is_neither(model, utd):
    rng = np.random.default_rng(100)
    made = [filmed(lowering(POSE, rng), after_s=3) for _ in range(18)]
    real = [utd(label).frames for label in ("squat", "sit_down", "pickup_throw", "lunge", "bowling")]
    assert not [event for frames in made + real for event in alarms(events_in(frames, model))]


@pytest.mark.parametrize(("seat_m", "expected"), [(0.45, []), (0, ["fall"])])
def test_dropping_onto_a_sofa_is_no_fall_though_the_same_drop_to_the_floor_is(model, seat_m, expected):
    for poses in standing_falls(103, 3):
        sunk_m = neck(poses[:1])[0, 0, 2] - neck(poses)[:, 0, 2]
        poses["joints"][..., 2] += (seat_m * sunk_m / sunk_m.max())[:, None, None]
        assert labels(alarms(events_in(filmed(poses), model)))[:1] == expected


@pytest.mark.parametrize("has_depth", [True, False])
def test_landing_on_ones_seat_is_a_fall(model, has_depth):
    rng = np.random.default_rng(100)
    for _ in range(4):
        assert labels(alarms(events_in(filmed(spill(POSE, rng), has_depth=has_depth), model)))[:1] == ["fall"]


def test_someone_who_is_pushed_and_falls_gives_both_events(model):
    push = placed(model.arrays("motions.npz")["pair/push"], (3, 0, 0.4), -np.pi / 2)
    struck = next(one for one in standing_falls(102, 8) if one["joints"][-1, 0, 0, 0] < -0.8)
    falling = placed(struck, push["joints"][-1, 1, 1:3].mean(axis=0), np.pi / 2)
    poses = np.concatenate([push[[0] * 15], push, np.concatenate([push[[-1] * len(falling), :1], falling], axis=1)])
    events = ended([frame(n / 10, *people) for n, people in enumerate(unlevel(poses["joints"]))], model)
    assert {("push", (1, 2)), ("fall", (2,))} <= {(event.label, event.people) for event in events}


def test_a_real_video_gives_its_fall_under_one_id(model, data, pose_model):
    fall, on_floor = alarms(ended(Video(data / "gmdcsa24" / "Subject 2" / "Fall" / "13.mp4"), model))
    assert fall.people == on_floor.people == (1,) and 2.5 < fall.first_seen_s < 5.5


@pytest.fixture(scope="module")
def trial(clips):
    return lambda label, placement: next(c for c in clips(umafall) if (c.label, c.placement) == (label, placement))


@pytest.mark.parametrize("placement", ["right_wrist", "left_wrist", "waist", "chest", "left_thigh"])
def test_a_wearable_alone_names_its_fallen_wearer(model, trial, placement):
    clip = trial("forwardfall", {"left_wrist": "right_wrist", "left_thigh": "waist"}.get(placement, placement))
    bare = clip.imu @ np.kron(np.diag([1, 0]), Rotation.random(random_state=0).as_matrix())  # and no gyroscope
    fall, *rest = alarms(felt(replace(clip, imu=bare, placement=placement), model))
    assert (fall.label, fall.people, fall.wearers, fall.sensors) == ("fall", (), ("wearer",), (placement,))
    assert labels(rest) == ([] if "wrist" in placement else ["on_floor"])


@pytest.mark.parametrize("placement", ["right_wrist", "waist"])
def test_taking_a_wearable_off_or_swinging_it_is_seldom_a_fall(model, trial, placement):
    clip, rng = trial("forwardfall", placement), np.random.default_rng(100)
    made = [replace(clip, imu=handled(clip.imu[:5], rng).reshape(-1, 6)) for _ in range(40)]
    assert sum(bool(alarms(felt(one, model))) for one in made) <= 2  # the softest falls feel much the same


def test_a_jolt_is_no_fall_while_the_camera_sees_the_wearer_upright(model, trial):
    imu = trial("forwardfall", "waist").imu
    inputs = [ImuSample(n / 50, n / 50, "ann", "waist", one) for n, one in enumerate(imu)]
    inputs = sorted(inputs + [frame(n / 10, person()) for n in range(len(imu) // 5)], key=lambda one: one.stamp_s)
    assert not alarms(events_in(inputs, model, Settings().changed("recognizer", {"worn_by": ["ann=1"]})))
