"""Behaviour of the whole pipeline with the shipped model. It has seen these people, so accuracy is tested elsewhere."""

from dataclasses import replace

import numpy as np
import pytest
from mishaps import FAULTS, legless, swapped, tilted, turned
from staging import changed, ended, frame, labels, later, person, with_all_labels

from har_ros.errors import HarError
from har_ros.features.geometry import placed
from har_ros.features.sequences import at_ticks
from har_ros.lab.benchmarks.streams import Staging, beside, joints_of, stream_of
from har_ros.lab.datasets import sbu, utkinect
from har_ros.observations import Bodies, ImuSample, ImuWindow, People, Person
from har_ros.pipeline import Perception, events_in
from har_ros.recognition.recognizer import Recognizer
from har_ros.recordings.video import Video
from har_ros.settings import Settings
from har_ros.simulation.scene import SCRIPT, scene_of
from har_ros.skeleton import MIRRORED, unlevel
from har_ros.sources.catalogue import Histories
from har_ros.teaching.synthesis.motions import POSE_AT_EASE, stroll


def mirrored(joints, _):
    return (joints * (-1, 1, 1))[:, :, MIRRORED]


def child_sized(joints, _):
    return joints * 0.65


@pytest.fixture(scope="module")
def interaction(clips):
    return lambda label: next(clip for clip in clips(sbu) if clip.label == label and clip.fold == "2")


def test_the_demo_scene_gives_its_script(model):
    scene = scene_of(model)
    frames = [frame(time_s, *scene.people_at(time_s).values()) for time_s in np.arange(0, scene.duration_s, 1 / 15)]
    assert labels(ended(frames, model)) == [*SCRIPT, "on_floor"]


@pytest.mark.parametrize("label", ["kick", "push", "punch", "hug", "handshake", "exchange"])
def test_an_interaction_is_all_that_is_reported_from_any_view(model, interaction, label):
    stream = stream_of([interaction(label)], Staging(rates_hz=(10, 30), views=(turned, tilted, swapped)))
    assert labels(ended(stream.inputs, model)) == [label]


@pytest.mark.parametrize("views", [(), (swapped,)])
def test_the_actor_is_the_one_who_kicks(model, interaction, views):
    clip = interaction("kick")
    ankles_up = -joints_of(clip)[:, :, 11:, 1]
    kicker = np.ptp(ankles_up, axis=0).max(axis=1).argmax()
    [event] = ended(stream_of([clip], Staging(views=views)).inputs, model)
    assert (event.people, event.actor) == ((1, 2), 2 - kicker if views else 1 + kicker)


def test_motionless_pairs_cause_nothing_whatever_their_pose(model, interaction):
    for label in sbu.CLASSES:
        joints = joints_of(interaction(label))
        assert events_in([frame(n / 10, *joints[len(joints) // 2]) for n in range(30)], model) == []


def test_a_poster_starts_no_gesture(model, utd):
    rng, waving = np.random.default_rng(0), joints_of(utd("wave"))[:, 0]
    pose = waving[waving[:, 6, 1].argmin()]
    assert events_in([frame(n / 10, pose + rng.normal(0, 0.01, pose.shape)) for n in range(100)], model) == []


@pytest.mark.parametrize("placement", ["right_ankle", "right_wrist"])
def test_a_wearable_at_rest_does_not_bring_a_poster_to_life(model, utd, placement):
    pose = raised(utd)[-1]
    worn = [ImuSample(n / 50, n / 50, "ann", placement, np.array([9.8, 0, 0, 0, 0, 0.001])) for n in range(250)]
    inputs = sorted([*(frame(n / 10, pose) for n in range(50)), *worn], key=lambda one: one.stamp_s)
    assert events_in(inputs, model, Settings().changed("recognizer", {"worn_by": ["ann=1"]})) == []


def raised(utd):
    """Someone real, whose right arm goes straight up."""
    rest = joints_of(utd("wave"))[0, 0]
    up = rest.copy()
    up[[4, 6]] = rest[2] + np.outer([0.28, 0.53], (-0.15, -0.98, -0.1))
    return np.linspace(rest, up, 8)


def test_a_gesture_that_is_held_for_ten_seconds_is_one_event(model, utd):
    poses = raised(utd)[np.arange(-10, 108).clip(0, 7)] + np.random.default_rng(0).normal(0, 0.005, (118, 13, 3))
    [event] = events_in([frame(n / 10, pose) for n, pose in enumerate(poses)], model)
    assert event.label == "raise_hand" and event.first_seen_s < 1.8 + 1.5 and event.end_s > 11.5


def test_someone_who_waves_as_they_walk_has_both_events(model, utd):
    poses = stroll(POSE_AT_EASE, 3.5, 0.8, np.random.default_rng(0))
    joints, waving = unlevel(placed(poses, (6, 0, 0.3), np.pi)["joints"][:, 0]), joints_of(utd("wave", 2))[:, 0]
    arm = at_ticks(waving[:, [4, 6]] - waving[:, [2]], np.linspace(0, len(waving) - 1, len(joints) - 10))
    joints[10:, [4, 6]] = joints[10:, [2]] + arm
    events = {event.label: event for event in ended([frame(n / 10, one) for n, one in enumerate(joints)], model)}
    assert events.keys() == {"walk", "wave"}
    assert events["walk"].start_s < events["wave"].first_seen_s < events["walk"].end_s - 1


@pytest.mark.parametrize("placement", ["right_wrist", "right_thigh"])
def test_a_resting_wearable_with_a_noisy_gyroscope_starts_nothing(model, placement):
    readings = np.random.default_rng(0).normal((-9.8, 0, 0, 0, 0, 0), np.repeat([0.05, 0.3], 3), (300, 6))
    assert (
        events_in([ImuSample(n / 50, n / 50, "wearer", placement, one) for n, one in enumerate(readings)], model) == []
    )


def test_sports_classes_are_reported_only_when_asked_for(model, utd):
    inputs = stream_of([utd("bowling")], Staging()).inputs
    assert events_in(inputs, model) == [] and labels(ended(inputs, model, with_all_labels())) == ["bowling"]


@pytest.mark.parametrize("views", [(), (mirrored,), (legless,), (mirrored, child_sized)])
def test_a_wave_counts_with_either_hand_and_from_a_child(model, utd, views):
    assert labels(ended(stream_of([utd("wave", 2)], Staging(wearable=False, views=views)).inputs, model)) == ["wave"]


def fed(evidence):
    histories = Histories(timeout_s=1)
    for one in evidence:
        histories.clock.add(one, one.stamp_s)
        list(histories.clock.ticks(one.stamp_s))
    return histories


def test_one_missing_tick_does_not_erase_a_wearables_history():
    stamps_s = [number / 10 for number in range(1, 21) if number != 15]
    histories = fed(ImuWindow(stamp_s, stamp_s, "ann", "waist", np.ones((5, 6))) for stamp_s in stamps_s)
    assert len(histories.wearables["ann", "waist"]) == 19


def test_a_new_belief_memory_reaches_people_who_are_already_in_view(model, utd):
    def first_seen_s(memory_s):
        perception, recognizer, events = Perception(Settings()), Recognizer(Settings().recognizer, model), []
        for number, sensed in enumerate(stream_of([utd("clap")], Staging(wearable=False)).inputs):
            if number == 15:
                recognizer.configure(replace(Settings().recognizer, belief_memory_s=memory_s), model)
            events += [e for one in perception.update(sensed) for e in recognizer.update(one, one.received_s).events]
        return min((event.first_seen_s for event in events), default=np.inf)

    assert first_seen_s(1.5) > first_seen_s(0) + 0.3


def test_real_walking_is_walk(model, clips):
    clip = clips(utkinect)[0]
    assert labels(ended([one for one in clip.frames if one.stamp_s < 3.5], model)) == ["walk"]


def test_arm_gestures_need_no_legs(model, utd):
    stream = stream_of([utd("wave"), utd("clap")], Staging(wearable=False, views=(legless,)))
    assert labels(ended(stream.inputs, model)) == ["wave", "clap"]


def test_each_label_and_the_wearable_go_to_the_right_person(model, utd):
    waving, sitting = stream_of([utd("wave")], Staging()), stream_of([utd("sit_down", 2)], Staging(wearable=False))
    found = {
        event.label: (event.people, event.wearers, event.sensors)
        for event in ended(beside(waving, sitting).inputs, model)
    }
    assert found == {"wave": ((1,), ("wearer",), ("camera", "right_wrist")), "sit_down": ((2,), (), ("camera",))}


def test_a_wearable_that_is_back_after_a_gap_is_still_its_wearers(model, utd):
    both = beside(stream_of([utd("wave")], Staging()), stream_of([utd("sit_down", 2)], Staging(wearable=False)))
    inputs = changed(both.inputs, ImuSample, lambda one: None if 3.5 < one.stamp_s < 5 else one)
    events = sorted((event.label, event.people) for event in events_in(inputs, model))
    assert events == [("sit_down", (2,)), ("wave", (1,))]


def test_a_wearer_out_of_view_does_not_colour_a_stranger(model, utd):
    stranger = [frame(number / 15, person()) for number in range(120)]
    inputs = sorted(stranger + stream_of([utd("boxing")], Staging(camera=False)).inputs, key=lambda one: one.received_s)
    [event] = ended(inputs, model, with_all_labels())
    assert (event.label, event.people, event.wearers, event.sensors) == ("boxing", (), ("wearer",), ("right_wrist",))


def test_worn_by_fixes_the_wearer(model, utd):
    both = beside(stream_of([utd("wave")], Staging()), stream_of([utd("wave")], Staging(wearable=False)))
    events = ended(both.inputs, model, Settings().changed("recognizer", {"worn_by": ["wearer=2"]}))
    assert {event.people: event.wearers for event in events} == {(1,): (), (2,): ("wearer",)}


@pytest.mark.parametrize(
    ("label", "placement"), [("walk", "right_wrist"), ("wave", "left_wrist"), ("wave", "right_wrist")]
)
def test_a_still_wearable_vetoes_nothing(model, utd, label, placement):
    still = np.array([-9.8, 0, 0, 0, 0, 0.001])
    inputs = changed(
        stream_of([utd(label)], Staging()).inputs,
        ImuSample,
        lambda one: replace(one, reading=still, placement=placement),
    )
    assert labels(ended(inputs, model, Settings().changed("recognizer", {"worn_by": ["wearer=nearest"]}))) == [label]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_wearable_still_speaks_when_turned_round_or_on_its_own_clock(model, utd, fault):
    inputs = changed(stream_of([utd("basketball_shoot")], Staging()).inputs, ImuSample, FAULTS[fault])
    assert [(event.label, event.sensors) for event in ended(inputs, model, with_all_labels())] == [
        ("basketball_shoot", ("camera", "right_wrist"))
    ]


@pytest.mark.parametrize("lost", [ImuSample, Bodies])
def test_an_event_carries_on_when_one_sensor_stops(model, utd, lost):
    stream = stream_of([utd("boxing")], Staging())
    [event] = events_in(
        changed(stream.inputs, lost, lambda one: one if one.stamp_s < 4 else None), model, with_all_labels()
    )
    assert (event.phase, event.label, event.people) == ("ended", "boxing", (1,)) and event.end_s > 4.4


def test_an_event_ends_when_its_person_vanishes(model, utd):
    inputs = changed(
        stream_of([utd("jog")], Staging(wearable=False)).inputs,
        Bodies,
        lambda one: one if one.stamp_s < 4.3 else replace(one, bodies=[]),
    )
    [event] = ended(inputs, model)
    assert event.label == "jog" and event.stamp_s < 5.3


def test_without_the_pose_model_an_event_ends_when_the_camera_stops(model, data):
    frames = list(Video(data / "ut_interaction" / "segmented_set1" / "8_2_0.avi"))
    [event] = ended(frames[: len(frames) * 2 // 3], model, Settings().changed("body", {"pose": "none"}))
    assert (event.label, event.people, event.sensors) == ("handshake", (), ("appearance",))


def test_a_looping_bag_gives_the_same_events_with_new_ids(model, utd):
    stream = stream_of([utd("clap")], Staging())
    once = later(stream.inputs, 100)
    again = [replace(one, received_s=one.received_s + stream.duration_s) for one in once]
    first, second = ended(once + again, model)
    assert (first.label, first.start_s, first.sensors) == (second.label, pytest.approx(second.start_s), second.sensors)
    assert first.id != second.id and first.people != second.people


def test_an_enabled_label_that_the_model_lacks_is_refused(model):
    with pytest.raises(HarError, match="wavee"):
        events_in([], model, Settings().changed("recognizer", {"enabled_labels": ["wavee"]}))


@pytest.mark.parametrize(("hidden", "pairs"), [(0, [(1, 2)]), (1, [])])
def test_a_newcomer_is_not_paired_with_the_last_known_place_of_someone_hidden(hidden, pairs):
    seen = Person(2, np.array([0, -0.4, 3]), np.zeros(3), np.eye(6), person(), np.ones(13), True, True)
    frames = (People(n / 10, n / 10, [replace(seen, id=1, visible=not hidden), seen]) for n in range(6))
    assert fed(frames).people.near_pairs(2.5, set()) == pairs
