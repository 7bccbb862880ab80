"""The five nodes as separate processes, over real DDS. They run on from test to test, as on a robot."""

import array
import time
from dataclasses import replace

import cv2
import live
import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from live import CAMERA, SENSORS, messages
from nav_msgs.msg import Odometry
from pictures import COLOUR, DEPTH_MM, colour_variants, depth_variants
from rclpy.qos import qos_profile_sensor_data
from rclpy.serialization import serialize_message
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, Imu, PointCloud2
from staging import EPOCH_S, WEARABLE, bag_of, changed, frame, person
from visualization_msgs.msg import MarkerArray

from har_ros import msg
from har_ros.bringup import graph, starter
from har_ros.doctor.graph import check_graph
from har_ros.lab.benchmarks.groups import standing_at
from har_ros.lab.benchmarks.streams import Staging, beside, stream_of
from har_ros.lab.datasets import sbu
from har_ros.nodes import convert
from har_ros.nodes.inputs import LATCHED
from har_ros.observations import ImuSample
from har_ros.playback.playlists import MESSAGES
from har_ros.recognition.recognizer import Recognizer
from har_ros.recordings.recording import Reading, open_recording
from har_ros.recordings.video import Video
from har_ros.sensors.stamps import seconds
from har_ros.settings import RecognizerSettings

IMAGES = {CAMERA.colour: Image, CAMERA.depth: Image}


@pytest.fixture(scope="module")
def nodes(environment, pose_model):
    with starter.running(graph.stages(CAMERA, "/odom", {}), environment) as processes:
        yield processes
    assert [process.returncode for process in processes.values()] == [0] * 5  # Ctrl-C is a clean exit


@pytest.fixture(autouse=True)
def alive(nodes, probe):
    probe.wait_for_links()
    yield
    assert all(process.poll() is None for process in nodes.values())


def shots(count, depth_s=lambda time_s: time_s, stamped=True):
    """Cues at 15 Hz. `depth_s` gives when each depth image is sent and stamped, or None."""
    now_s, cues = time.time(), []
    for time_s in np.arange(count) / 15:
        cues.append(
            (time_s, CAMERA.colour, MESSAGES.image(COLOUR, "bgr8", MESSAGES.header((now_s + time_s) * stamped)))
        )
        if (then_s := depth_s(time_s)) is not None:
            cues.append((then_s, CAMERA.depth, MESSAGES.image(DEPTH_MM, "16UC1", MESSAGES.header(now_s + then_s))))
    return sorted(cues, key=lambda cue: cue[0])


def until_last(probe, heard, sent):
    """Wait for what came of the last colour image."""
    stamp = [message for _, topic, message in sent if topic.startswith(CAMERA.colour)][-1].header.stamp
    probe.until(lambda: heard and messages(heard)[-1].header.stamp == stamp, "the last frame")


def test_a_bag_from_2020_gives_the_same_events_offline_and_live(probe, clips, utd, model, tmp_path):
    pushing = next(clip for clip in clips(sbu) if clip.label == "push")
    stream = stream_of([pushing, utd("wave")], Staging())
    with open_recording(bag_of(stream, tmp_path / "bag"), Reading()) as recording:
        offline = [
            event for _, closed in recording.recognise(Recognizer(RecognizerSettings(), model)) for event in closed
        ]
    events, people = probe.hear(msg.ActivityEvent, "/har/events"), probe.hear(msg.People, "/har/people")
    probe.offer(SENSORS)
    live.play(probe, stream.inputs, EPOCH_S)
    probe.until(lambda: len(live.ended(events)) >= 2 and not messages(people)[-1].people, "both events")

    assert [event.label for event in offline] == ["push", "wave"] == [event.label for event in live.ended(events)]
    for expected, event in zip(offline, live.ended(events), strict=True):
        times_s = [seconds(one) - EPOCH_S for one in (event.start, event.end, event.first_seen)]
        assert times_s == pytest.approx([expected.start_s, expected.end_s, expected.first_seen_s], abs=0.2)
        assert tuple(event.sensors) == expected.sensors and event.header.frame_id == "camera_optical_frame"
    counts = "".join(str(len(one.people)) for one in messages(people))
    assert counts.startswith("0") and "200" in counts and "011" in counts and counts.endswith("00")


def test_a_loop_gives_the_same_events_again_and_a_stray_stamp_resets_nothing(probe, utd):
    inputs = [one for one in stream_of([utd("clap")], Staging()).inputs if 1.2 < one.stamp_s < 6]
    inputs = [replace(one, received_s=one.received_s - 1.2) for one in inputs]
    stray = next(n for n, one in enumerate(inputs) if one.stamp_s > 3.5 and not isinstance(one, ImuSample))
    events = probe.hear(msg.ActivityEvent, "/har/events")
    probe.offer(SENSORS)
    live.play(probe, inputs, EPOCH_S - 500)
    live.play(probe, [*inputs[:stray], replace(inputs[stray], stamp_s=9e4), *inputs[stray + 1 :]], EPOCH_S - 500)
    probe.until(lambda: len(events) >= 4, "two events")
    first, second = live.ended(events)
    assert first.label == second.label == "clap" and seconds(first.start) == pytest.approx(
        seconds(second.start), abs=0.2
    )
    assert first.people != second.people and len(events) == 4


def test_one_waves_while_another_sits_down_and_the_wearable_stops_and_returns(probe, utd):
    both = beside(stream_of([utd("wave")], Staging()), stream_of([utd("sit_down", 2)], Staging(wearable=False)))
    inputs = changed(
        [one for one in both.inputs if one.stamp_s < 6.5], ImuSample, lambda one: None if 3.5 < one.stamp_s < 5 else one
    )
    events, people = probe.hear(msg.ActivityEvent, "/har/events"), probe.hear(msg.People, "/har/people")
    activities = probe.hear(msg.Activities, "/har/activities")
    probe.offer(SENSORS)
    live.play_out(probe, inputs, start_s := time.time())
    left, right = sorted(messages(people)[-1].people, key=lambda one: one.position.x)
    probe.until(lambda: len(live.ended(events)) >= 2 and not messages(activities)[-1].activities, "both events")
    assert {event.label: list(event.people) for event in live.ended(events)} == {
        "wave": [left.id],
        "sit_down": [right.id],
    }
    assert (left.posture, right.posture) == ("standing", "sitting")
    stamps_s = [seconds(one.header.stamp) - start_s for one in messages(activities) if one.activities]
    assert any(4 < stamp_s < 5 for stamp_s in stamps_s)  # while the wearable was silent
    assert not messages(activities)[-1].activities and any(one.open_events for one in messages(activities))


@pytest.mark.parametrize("qos", [qos_profile_sensor_data, 10], ids=["best effort", "reliable"])
def test_publishers_of_either_reliability_may_start_late_and_restart(probe, qos):
    people = probe.hear(msg.People, "/har/people")
    for _ in range(2):
        probe.offer({CAMERA.markers: MarkerArray}, qos)
        people.clear()
        live.play(probe, live.standing(0.8))
        probe.until(lambda: len(people) >= 8 and messages(people)[-1].people, "someone")
        assert len(messages(people)[-1].people) == 1
        probe.node.destroy_publisher(probe.publishers[CAMERA.markers])


def test_two_cameras_on_one_topic_give_nobody_and_are_named(probe):
    says, people = live.diagnostics(probe), probe.hear(msg.People, "/har/people")
    probe.offer({CAMERA.markers: MarkerArray})
    probe.publishers["second"] = probe.publishers[CAMERA.markers]
    probe.offer({CAMERA.markers: MarkerArray})
    now_s = time.time()
    probe.play(
        (
            n / 30,
            (CAMERA.markers, "second")[n % 2],
            MESSAGES.markers({1: person(n % 2)}, MESSAGES.header(now_s + n / 30)),
        )
        for n in range(30)
    )
    says("body", f"several publishers send on {CAMERA.markers}")
    assert not any(one.people for one in messages(people))
    probe.until(lambda: live.play(probe, live.standing(0.5)) or any(one.people for one in messages(people)), "recovery")


def test_an_invalid_transition_is_refused_and_a_new_setting_keeps_ids(probe):
    people = probe.hear(msg.People, "/har/people")
    probe.offer({CAMERA.markers: MarkerArray})
    for step in (Transition.TRANSITION_CONFIGURE, Transition.TRANSITION_CLEANUP, 99):
        assert not live.call(probe, ChangeState, "/har/tracker/change_state", transition=Transition(id=step)).success
    start_s = time.time()
    for number, gate in enumerate((6, 5)):
        live.play(probe, live.standing(0.6, 0.6 * number), start_s, rate=2)
        assert live.set_parameter(probe, "/har/tracker", "gate", gate).successful
    probe.until(lambda: len(people) == 18, "every frame")
    assert len({one.id for frame in messages(people) for one in frame.people}) == 1


def test_bad_markers_and_samples_are_dropped_and_counted(probe):
    says, people = live.diagnostics(probe), probe.hear(msg.People, "/har/people")
    probe.offer(SENSORS)
    holed = person()
    holed[5], holed[9] = np.nan, np.inf
    live.play(probe, [frame(number / 15, holed, source_id=0) for number in range(12)])
    probe.publishers[CAMERA.markers].publish(
        MESSAGES.markers({body: person() for body in range(60)}, MESSAGES.header(time.time()))
    )
    probe.publishers[WEARABLE].publish(MESSAGES.imu(np.full(6, np.nan), MESSAGES.header(time.time())))
    for node, words in [("body", "NaN, infinite"), ("body", "more than 50 bodies"), ("imu", "NaN or infinite sample")]:
        says(node, words)
    joints = messages(people)[-1].people[0].body.joints
    assert np.isnan(joints[msg.Body.LEFT_WRIST].x) and joints[msg.Body.HEAD].z == pytest.approx(3, abs=0.1)


def test_a_wearable_in_the_wrong_units_gives_no_label(probe, utd):
    says, events = live.diagnostics(probe), probe.hear(msg.ActivityEvent, "/har/events")
    probe.offer({WEARABLE: Imu})
    samples = [one for one in stream_of([utd("clap")], Staging(camera=False, joined=True)).inputs if one.stamp_s < 3]
    # Beside a gyroscope in deg/s the accelerometer is still used, so that one is kept at rest.
    for scale, rest, placement, words in [
        (np.repeat([1 / 9.8, 1], 3), 0, "right_wrist", "acceleration_unit"),
        (np.repeat([0, 57.3], 3), np.array([9.8, 0, 0, 0, 0, 0]), "right_thigh", "rotation_unit"),
    ]:
        wrong = [replace(one, reading=one.reading * scale + rest, placement=placement) for one in samples]
        live.play(probe, wrong, rate=2)
        says("imu", words)
    assert not events


def test_a_wearable_with_bursts_and_a_clock_from_zero_is_put_on_the_cameras_clock(probe, utd):
    says, events = live.diagnostics(probe), probe.hear(msg.ActivityEvent, "/har/events")
    probe.offer(SENSORS)
    now_s = time.time()

    def bursting(one):
        sent_s = np.ceil(one.stamp_s * 5 + 1e-6) / 5
        return replace(one, received_s=sent_s, stamp_s=sent_s - now_s)

    inputs = [one for one in stream_of([utd("wave")], Staging()).inputs if one.stamp_s < 6.5]
    live.play(probe, changed(inputs, ImuSample, bursting), now_s)
    says("imu", "bursts")
    says("recognizer", "clock offset -1")
    probe.until(lambda: live.ended(events), "the event")
    assert [(event.label, event.sensors) for event in live.ended(events)] == [("wave", ["camera", "right_wrist"])]


def test_depth_is_paired_and_may_stop_and_return(probe):
    frames = probe.hear(msg.Frame, "/har/frame")
    probe.offer(IMAGES)
    probe.play(sent := shots(45, lambda time_s: None if 1 < time_s < 2 else time_s + 0.015))
    until_last(probe, frames, sent)
    with_depth = [one.depth.width > 0 for one in messages(frames)]
    assert len(with_depth) >= 40 and all(with_depth[3:12]) and not any(with_depth[19:25]) and all(with_depth[-8:])


def test_late_depth_and_zero_stamps_leave_colour_running_and_are_explained(probe):
    says, frames = live.diagnostics(probe), probe.hear(msg.Frame, "/har/frame")
    probe.offer(IMAGES)
    late = [(time_s + 0.5 * (topic == CAMERA.depth), topic, message) for time_s, topic, message in shots(25)]
    probe.play(sorted(late, key=lambda cue: cue[0]))
    says("camera", "0.5 s out of step")
    until_last(probe, frames, late)
    assert len(frames) >= 22 and not any(one.depth.width for one in messages(frames))
    probe.play(shots(10, lambda _: None, stamped=False))
    says("camera", "arrival time is used")
    assert seconds(messages(frames)[-1].header.stamp) == pytest.approx(time.time(), abs=5)


def test_every_encoding_gives_the_same_scene(probe):
    frames = probe.hear(msg.Frame, "/har/frame")
    probe.offer(IMAGES)
    probe.play(sent := shots(6))
    until_last(probe, frames, sent)
    for number in range(8):
        probe.wait(0.06)  # or the frame is dropped, as one of more than 20 a second
        header = MESSAGES.header(time.time())
        _, colour, expected = colour_variants(MESSAGES, header)[number]
        _, depth, metres = depth_variants(MESSAGES, header)[number % 4]
        probe.play([(0, CAMERA.depth, depth), (0.02, CAMERA.colour, colour)])
        probe.until(lambda stamp=header.stamp: messages(frames)[-1].header.stamp == stamp, "the frame")
        found = convert.frame_from(messages(frames)[-1])
        assert np.abs(found.colour.astype(int) - expected).mean() < 3
        np.testing.assert_allclose(found.depth_m, metres, rtol=1e-6)


def test_bad_images_and_zero_camera_info_are_dropped_and_counted(probe):
    says = live.diagnostics(probe)
    probe.offer({CAMERA.colour: Image, CAMERA.info: CameraInfo})
    bad = [
        Image(header=MESSAGES.header(time.time() + n), width=side, height=side, step=3 * side, encoding="bgr8")
        for n, side in enumerate((64, 99999) * 3)
    ]
    probe.play([(0, CAMERA.info, CameraInfo()), *((0.2 * n, CAMERA.colour, bad[n]) for n in range(6))])
    for words in ("too short", "8192", "camera info is zero"):
        says("camera", words)


def test_compressed_video_is_found_by_itself_and_gives_people_markers_and_a_debug_image(probe, data):
    says, people = live.diagnostics(probe), probe.hear(msg.People, "/har/people")
    shown = [
        probe.hear(kind, f"/har/{name}", 1)
        for kind, name in ((MarkerArray, "markers"), (Image, "debug_image"), (Image, "silhouettes"))
    ]
    probe.offer({"/colour/compressed": CompressedImage})
    says("body", "no body markers")  # those of earlier tests count as gone
    jpegs = [
        cv2.imencode(".jpg", one.colour)[1].tobytes()
        for one in Video(data / "ut_interaction" / "segmented_set1" / "8_2_0.avi")
    ]
    now_s, jpegs = time.time(), [b"corrupt", *jpegs[:90:3]]
    images = [
        CompressedImage(header=MESSAGES.header(now_s + n / 10), format="jpeg", data=array.array("B", one))
        for n, one in enumerate(jpegs)
    ]
    probe.play(sent := [(n / 10, "/colour/compressed", one) for n, one in enumerate(images)])
    until_last(probe, people, sent)
    probe.until(lambda: all(shown), "the displays")
    says("camera", "corrupt")
    markers, debug, silhouettes = (messages(heard)[-1] for heard in shown)
    kinds = [one.ns for one in markers.markers]
    assert len(messages(people)[-1].people) == kinds.count("skeletons") == kinds.count("labels") == 2
    assert "rays" in kinds  # of their gaze
    assert debug.width == 640 and set(silhouettes.data) == {0, 1, 2}


def test_large_frames_faster_than_the_pose_network_do_not_queue_up(probe):
    heard, reports = probe.hear(msg.People, "/har/people"), probe.hear(DiagnosticArray, "/diagnostics")
    probe.offer({CAMERA.colour: Image}, 2)
    large, small = (
        MESSAGES.image(np.zeros((*size, 4), np.uint8), "bgra8", MESSAGES.header(0))
        for size in ((1536, 2048), (240, 320))
    )
    probe.play((n / 100, CAMERA.colour, serialize_message(large if n % 20 == 0 else small)) for n in range(300))
    sent = len(heard)
    live.diagnostics(probe)("tracker", "has stopped")
    values = [
        {pair.key: pair.value for pair in one.status[0].values}
        for one in messages(reports)
        if one.status[0].name == "/har/body"
    ]
    assert 0 < len(heard) < 250 and len(heard) - sent <= 8  # nothing was left waiting in a queue
    assert int(values[-1]["frames dropped for newer ones"]) > 0


def test_with_odometry_people_are_in_the_fixed_frame(probe):
    people = probe.hear(msg.People, "/har/people")
    probe.offer({CAMERA.markers: MarkerArray, "/odom": Odometry})
    now_s, cues = time.time(), []
    for time_s in np.arange(20) / 15:
        odometry = Odometry(header=MESSAGES.header(now_s + time_s, "odom"), child_frame_id="driven_camera")
        odometry.pose.pose = convert.pose(
            np.array([[0, 0, 1, 0.5 * time_s], [-1, 0, 0, 0], [0, -1, 0, 1], [0, 0, 0, 1]])
        )
        markers = MESSAGES.markers({1: person(z=3 - 0.5 * time_s)}, MESSAGES.header(now_s + time_s, "driven_camera"))
        cues += [(time_s, CAMERA.markers, markers), (time_s + 0.1, "/odom", odometry)]
    probe.play(sorted(cues, key=lambda cue: cue[0]))
    probe.until(lambda: people and messages(people)[-1].header.stamp == markers.markers[0].header.stamp, "every frame")
    last = messages(people)[-1]
    assert last.header.frame_id == "odom" and last.people[0].position.x == pytest.approx(3, abs=0.03)
    assert abs(last.people[0].velocity.x) < 0.05


def test_thresholds_and_the_model_change_at_run_time_and_bad_values_are_refused(probe, model, tmp_path):
    labels = probe.hear(msg.Labels, "/har/labels", LATCHED)
    probe.until(lambda: labels, "the latched labels")
    for name, value, cause in [
        ("start_belief", 7, "between"),
        ("model", "/no/where", "not a model"),
        ("enabled_labels", ["jig"], "jig"),
    ]:
        result = live.set_parameter(probe, "/har/recognizer", name, value)
        assert not result.successful and cause in result.reason
    replace(model, labels={"wave": model.labels["wave"]}).save(tmp_path / "model")
    for name, value in [
        ("start_belief", 0.75),
        ("model", str(tmp_path / "model")),
        ("model", ""),
        ("start_belief", 0.7),
    ]:
        assert live.set_parameter(probe, "/har/recognizer", name, value).successful
    probe.until(lambda: ["idle", "unknown", "wave"] in [one.actions for one in messages(labels)], "the small model")
    probe.until(lambda: "clap" in messages(labels)[-1].actions, "the shipped model again")


def test_the_doctor_names_the_preset_that_fits(probe):
    probe.node.create_publisher(Image, "/camera/camera/color/image_raw", 1)
    live.diagnostics(probe)("camera", "/colour")
    diagnostics = " ".join(diagnostic.text for diagnostic in check_graph("", 3) if diagnostic.is_problem)
    assert "camera:=realsense" in diagnostics and "/colour" in diagnostics


def test_a_planner_gets_attention_groups_and_space(probe):
    talking = standing_at([np.array([(0, 3.6, -np.pi / 2), (0, 2.4, np.pi / 2), (-1, 3, np.pi)])] * 20)
    attention, groups = probe.hear(msg.Attentions, "/har/attention"), probe.hear(msg.Groups, "/har/groups")
    clouds, people = probe.hear(PointCloud2, "/har/space"), probe.hear(msg.People, "/har/people")
    probe.offer(SENSORS)
    live.play(probe, talking)
    first, second, alone = messages(attention)[-1].people
    [group] = messages(groups)[-1].groups
    assert list(group.members) == [first.id, second.id] and (first.group_id, alone.group_id) == (group.id, 0)
    assert (first.engagement, alone.engagement) == (alone.DISENGAGED, alone.ENGAGED) and alone.has_approach
    assert (alone.heading.z, alone.approach.position.z) == pytest.approx((-1, 0.8), abs=0.05)
    assert messages(groups)[-1].header in [one.header for one in messages(people)]
    points = np.frombuffer(messages(clouds)[-1].data, np.float32).reshape(-1, 3)
    points = points[points[:, 2] < 2]  # further off, the group begins
    assert np.hypot(points[:, 0], points[:, 2] - 2).min() == pytest.approx(0.45, abs=0.02)
