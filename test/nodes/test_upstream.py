"""What needs parts of ROS 2 that its wheels lack. Each test skips where its part is missing."""

import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager

import live
import numpy as np
import pytest
from geometry_msgs.msg import Quaternion, TransformStamped
from live import CAMERA, messages
from pictures import colour_variants, depth_variants
from rosbags.highlevel import AnyReader
from sensor_msgs.msg import Imu
from staging import bag_of, cues_of
from visualization_msgs.msg import MarkerArray

from har_ros import msg
from har_ros.bringup import graph, starter
from har_ros.lab.benchmarks.streams import Staging, stream_of
from har_ros.nodes import convert, installed
from har_ros.nodes.inputs import LATCHED
from har_ros.observations import Bodies
from har_ros.playback.playlists import MESSAGES
from har_ros.sensors import images
from har_ros.sensors.drivers import DRIVERS
from har_ros.sensors.rgbd import Shot, StampMatcher
from har_ros.simulation import rig

needs_launch = pytest.mark.skipif(
    not (shutil.which("ros2") and installed.optional("launch_ros")), reason="ros2 launch is not installed"
)


@pytest.mark.parametrize("seed", range(5))
def test_message_filters_pairs_as_the_stamp_matcher_does(seed):
    pytest.importorskip("message_filters")
    rng = np.random.default_rng(seed)
    stamps_s = [
        (100 + n / 30 + rng.normal(0, 0.006), is_depth)
        for n in range(200)
        for is_depth in (False, True)
        if rng.random() < 0.85
    ]
    shots = [(Shot(stamp_s, 0, None), is_depth) for stamp_s, is_depth in stamps_s]
    ours, theirs = (
        [matcher.add(*shot) for shot in shots] for matcher in (StampMatcher(0.02), installed.FiltersMatcher(0.02))
    )
    assert ours == theirs and sum(map(bool, ours)) > 100


def test_cv_bridge_decodes_as_the_built_in_decoder_does():
    name, unpack = installed.unpacker()
    if name != "cv_bridge":
        pytest.skip("no working cv_bridge is installed")
    for _, message, _ in colour_variants(MESSAGES, MESSAGES.header(1)) + depth_variants(MESSAGES, MESSAGES.header(1)):
        np.testing.assert_array_equal(unpack(message), images.unpack(message))


def test_tf_is_used_and_people_get_frames_and_ros4hri_topics(environment, probe):
    tf, hri = pytest.importorskip("tf2_msgs.msg"), pytest.importorskip("hri_msgs.msg")
    with starter.running([spec for spec in graph.stages(CAMERA, "", {}) if spec.name == "tracker"], environment):
        frames, tracked = probe.hear(tf.TFMessage, "/tf"), probe.hear(hri.IdsList, "/humans/bodies/tracked")
        mount = TransformStamped(header=MESSAGES.header(0, "odom"), child_frame_id="camera")
        mount.transform.translation.z = 1.0
        (
            mount.transform.rotation.x,
            mount.transform.rotation.y,
            mount.transform.rotation.z,
            mount.transform.rotation.w,
        ) = -0.5, 0.5, -0.5, 0.5
        probe.node.create_publisher(tf.TFMessage, "/tf_static", LATCHED).publish(tf.TFMessage(transforms=[mount]))
        probe.offer({"/har/bodies": msg.Bodies})

        def show(start_s):
            found = [Bodies(one.stamp_s, one.stamp_s, one.bodies, rig.LENS) for one in live.standing(1.5, start_s)]
            probe.play(
                (
                    one.stamp_s - start_s,
                    "/har/bodies",
                    convert.bodies_message(one, MESSAGES.header(one.stamp_s, "camera")),
                )
                for one in found
            )

        show(10)
        [name] = messages(tracked)[-1].ids
        skeletons = probe.hear(hri.Skeleton2D, f"/humans/bodies/{name}/skeleton2d")
        show(11.5)
    body, person = messages(frames)[-1].transforms
    assert person.child_frame_id == f"person_{name}" and 1.5 < person.transform.translation.z < 1.8
    assert (body.header.frame_id, body.child_frame_id) == ("odom", f"body_{name}")
    assert (
        body.transform.translation.x,
        body.transform.translation.z,
        abs(body.transform.rotation.z),
    ) == pytest.approx((3, 0.9, 1), abs=0.02)
    assert messages(skeletons)[-1].skeleton[hri.Skeleton2D.NOSE].x == pytest.approx(0.5, abs=0.01)


def test_a_robots_own_tf_wins_and_is_recorded_latched(environment, probe, tmp_path):
    tf = pytest.importorskip("tf2_msgs.msg")

    def mounted(child, parent, height_m):
        mount = TransformStamped(header=MESSAGES.header(0, parent), child_frame_id=child)
        mount.transform.translation.z = height_m
        mount.transform.rotation = Quaternion(x=-0.5, y=0.5, z=-0.5, w=0.5) if child == "camera" else Quaternion(w=1.0)
        return tf.TFMessage(transforms=[mount])

    for topic, message in [
        ("/robot/tf_static", mounted("base", "odom", 0.5)),
        ("/tf_static", mounted("base", "odom", 9.0)),  # another robot's
        ("/tf_static", mounted("camera", "base", 0.5)),  # the driver's
    ]:
        probe.node.create_publisher(tf.TFMessage, topic, LATCHED).publish(message)
    in_robot = {"__ns": "/robot/har"}
    specs = [graph.NodeSpec("tracker", {}, in_robot), graph.NodeSpec("recorder", {"folder": str(tmp_path)}, in_robot)]
    with starter.running(specs, environment):
        frames = probe.hear(tf.TFMessage, "/robot/tf")
        probe.offer({"/robot/har/bodies": msg.Bodies})

        def placed():
            now_s = time.time()
            for one in live.standing(0.3, now_s):
                message = convert.bodies_message(one, MESSAGES.header(one.stamp_s, "camera"))
                probe.play([(1 / 15, "/robot/har/bodies", message)])
            return frames and messages(frames)[-1].transforms[0].header.frame_id == "odom"

        probe.until(placed, "a person in odom")
        probe.until(lambda: any(path.stat().st_size > 500 for path in tmp_path.glob("*/*.mcap")), "the recorder")
    assert messages(frames)[-1].transforms[0].transform.translation.z == pytest.approx(0.9, abs=0.02)
    with AnyReader(list(tmp_path.iterdir())) as bag:
        [connection] = bag.connections
        last = bag.deserialize(list(bag.messages())[-1][2], connection.msgtype)
    assert connection.ext.offered_qos_profiles[0].durability.name == "TRANSIENT_LOCAL"
    assert [one.transform.translation.z for one in last.transforms] == [0.5, 0.5]


@contextmanager
def launched(environment, tmp_path, *arguments):
    with (tmp_path / "launch.log").open("w") as log:
        process = subprocess.Popen(
            ["ros2", "launch", "har_ros", *arguments],
            env=os.environ | environment,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        try:
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGINT)  # as Ctrl-C does
            process.wait(30)
    text = (tmp_path / "launch.log").read_text()
    assert "Traceback" not in text and "process has died" not in text, text


@needs_launch
@pytest.mark.parametrize("preset", [name for name, driver in DRIVERS.items() if driver.package])
def test_each_presets_driver_becomes_launch_actions(preset):
    from har_ros.bringup import launching

    driver, *frames = launching.start_driver(DRIVERS[preset], launching.Arguments(namespace="robot"))
    assert driver.node_package == DRIVERS[preset].package and len(frames) == (preset == "openni2")
    assert (driver.node_executable == "node") == preset.startswith("azure_kinect")


@needs_launch
def test_demo_launch_shows_events_on_ros2_topic_echo(environment, tmp_path):
    with launched(environment, tmp_path, "demo.launch.py"):
        echo = ["ros2", "topic", "echo", "--no-daemon", "--once", "/har/events", "har_ros/msg/ActivityEvent"]
        assert (
            "label: "
            in subprocess.run(
                echo, env=os.environ | environment, capture_output=True, text=True, timeout=90, check=True
            ).stdout
        )


@needs_launch
def test_replay_launch_plays_a_bag_and_stops(environment, utd, tmp_path):
    bag = bag_of(stream_of([utd("wave")], Staging()), tmp_path / "bag")
    with launched(environment, tmp_path, "replay.launch.py", f"bag:={bag}", "single_process:=false") as process:
        assert process.wait(90) == 0
    assert "ended action wave" in (text := (tmp_path / "launch.log").read_text()) and "right_wrist" in text
    assert "has stopped" not in text


@needs_launch
def test_har_launch_in_a_namespace_hears_its_preset_and_records(environment, probe, utd, tmp_path):
    (params := tmp_path / "params.yaml").write_text(
        "/**: {ros__parameters: {topics: [/bo/imu]}}\n/imu: {ros__parameters: {topics: [/cy/imu], wearers: [anna]}}"
    )
    arguments = [
        f"params_file:={params}",
        "camera:=azure_kinect_body",
        "namespace:=robot",
        "imu_topic:=/ann/imu",
        "imu_placement:=right_wrist",
        f"record:={tmp_path / 'bags'}",
    ]
    with launched(environment, tmp_path, "har.launch.py", *arguments):
        events = probe.hear(msg.ActivityEvent, "/robot/har/events")
        probe.wait_for_links("/robot/har")
        markers = f"/robot{DRIVERS['azure_kinect_body'].markers}"
        probe.offer({markers: MarkerArray, "/robot/ann/imu": Imu})
        cues = cues_of(stream_of([utd("wave")], Staging()).inputs, MESSAGES)
        probe.play(
            (time_s, markers if isinstance(one, MarkerArray) else "/robot/ann/imu", one) for time_s, _, one in cues
        )
    assert [(event.label, event.wearers) for event in live.ended(events)] == [("wave", ["anna"])]
    assert len(list(tmp_path.glob("bags/*/metadata.yaml"))) == 1
