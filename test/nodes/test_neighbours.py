"""Other packages' messages, in their real definitions. Each test skips where its package is missing."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

import live
import numpy as np
import pytest
from ament_index_python.packages import get_package_share_directory
from geometry_msgs.msg import Point, Quaternion, TransformStamped
from live import CAMERA, messages
from rclpy.serialization import serialize_message
from sensor_msgs.msg import Image
from staging import ended, labels
from std_msgs.msg import Float32, String

from har_ros import msg
from har_ros.api import recognise
from har_ros.bringup import graph, starter
from har_ros.lab.benchmarks.streams import Staging, stream_of
from har_ros.lab.datasets import rgbd
from har_ros.nodes import convert, installed
from har_ros.nodes.inputs import LATCHED
from har_ros.playback.playlists import MESSAGES
from har_ros.recordings.live_bag import LiveBag
from har_ros.sensors.drivers import DRIVERS
from har_ros.simulation import rig
from har_ros.skeleton import level

# Where each of our joints is, by each package's own documentation.
OPENPOSE = [0, 5, 2, 6, 3, 7, 4, 11, 8, 12, 9, 13, 10]
ZED = [OPENPOSE, [26, 5, 12, 6, 13, 7, 14, 18, 22, 19, 23, 20, 24], [5, *range(12, 24)]]
YOLO_IDS = [1, *range(6, 18)]


def zed(body_format):
    def messages_of(bodies, header):
        package = pytest.importorskip("zed_msgs.msg")
        objects = [
            package.Object(label_id=one.source_id, skeleton_available=True, body_format=body_format, tracking_state=1)
            for one in bodies
        ]
        for sent, body in zip(objects, bodies, strict=True):
            for index, point in zip(ZED[body_format], level(body.joints), strict=True):
                sent.skeleton_3d.keypoints[index].kp = point.astype(np.float32)
        yield DRIVERS["zed"].markers, package.ObjectsStamped(header=header, objects=objects)

    return messages_of


def yolo(preset):
    def messages_of(bodies, header):
        package = pytest.importorskip("yolo_msgs.msg")
        detections = [package.Detection(class_name="person", id=str(one.source_id)) for one in bodies]
        for sent, body in zip(detections, bodies, strict=True):
            for number, (u, v), (x, y, z) in zip(
                YOLO_IDS, rig.LENS.project(body.joints), level(body.joints), strict=True
            ):
                sent.keypoints.data.append(package.KeyPoint2D(id=number, point=package.Point2D(x=u, y=v), score=0.9))
                if preset == "yolo_3d":
                    sent.keypoints3d.data.append(
                        package.KeyPoint3D(id=number, point=Point(x=x, y=y, z=z + 1.2), score=0.9)
                    )
                    sent.keypoints3d.frame_id = "base_link"
        if DRIVERS[preset].info:
            yield DRIVERS[preset].info, MESSAGES.info(rig.LENS, header)
        yield DRIVERS[preset].markers, package.DetectionArray(header=header, detections=detections)

    return messages_of


def ros4hri(bodies, header):
    package = pytest.importorskip("hri_msgs.msg")
    yield DRIVERS["ros4hri"].info, MESSAGES.info(rig.LENS, header)
    yield DRIVERS["ros4hri"].markers, package.IdsList(header=header, ids=["abcde"] * len(bodies))
    for body in bodies:
        skeleton = package.Skeleton2D(header=header)
        for index, (x, y) in zip(OPENPOSE, rig.LENS.project(body.joints) / (640, 480), strict=True):
            skeleton.skeleton[index] = package.NormalizedPointOfInterest2D(x=x, y=y, c=0.9)
        yield "/humans/bodies/abcde/skeleton2d", skeleton


SENDERS = [
    *(("zed", zed(n)) for n in range(3)),
    *((name, yolo(name)) for name in ("yolo", "yolo_3d")),
    ("ros4hri", ros4hri),
]


def sent_by(sender, inputs, start_s):
    return [
        (one.stamp_s, *sent)
        for one in inputs
        for sent in sender(one.bodies, MESSAGES.header(start_s + one.stamp_s, "eye"))
    ]


@pytest.mark.parametrize(("preset", "sender"), SENDERS)
def test_a_bag_of_another_packages_skeletons_gives_the_events_of_azures_markers(model, utd, tmp_path, preset, sender):
    inputs = stream_of([utd("wave"), utd("sit_down")], Staging(wearable=False)).inputs
    bag = LiveBag(tmp_path / "bag")
    for time_s, topic, message in sent_by(sender, inputs, 1.6e9):
        if not bag.knows(kind := installed.type_of(message)):
            for path in Path(get_package_share_directory(package := kind.partition("/")[0]), "msg").glob("*.msg"):
                bag.define(f"{package}/msg/{path.stem}", path.read_text())
        bag.write(topic, kind, round((1.6e9 + time_s) * 1e9), serialize_message(message))
    bag.close()
    assert labels(recognise(tmp_path / "bag")) == labels(ended(inputs, model)) == ["wave", "sit_down"]


@pytest.mark.parametrize(("preset", "sender"), SENDERS[2:])
def test_so_does_humbles_bag_which_has_no_definitions(utd, tmp_path, preset, sender):
    sent = sent_by(sender, stream_of([utd("wave")], Staging(wearable=False)).inputs, 1.6e9)
    topics = {topic: installed.type_of(message) for _, topic, message in sent}
    with closing(sqlite3.connect(tmp_path / "bag.db3")) as database, database:
        database.execute("CREATE TABLE topics(id, name, type)")
        database.execute("CREATE TABLE messages(topic_id, timestamp, data)")
        database.executemany("INSERT INTO topics VALUES (?, ?, ?)", [(n, *one) for n, one in enumerate(topics.items())])
        for time_s, topic, message in sent:
            row = list(topics).index(topic), round((1.6e9 + time_s) * 1e9), serialize_message(message)
            database.execute("INSERT INTO messages VALUES (?, ?, ?)", row)
    assert labels(recognise(tmp_path / "bag.db3")) == ["wave"]


@pytest.mark.parametrize(("preset", "sender"), SENDERS[2:])
def test_they_do_so_live_and_can_be_recorded(environment, probe, utd, tmp_path, preset, sender):
    sent = sent_by(sender, stream_of([utd("wave")], Staging(wearable=False)).inputs, time.time())
    parameters = {"body": {"pose": "markers"}, "tracker": {"ros4hri_root": "/har/humans"}}
    specs = [
        *graph.in_one_process(graph.stages(DRIVERS[preset], "", parameters)),
        graph.recorder(str(tmp_path), DRIVERS[preset], ""),
    ]
    with starter.running(specs, environment):
        events, people = probe.hear(msg.ActivityEvent, "/har/events"), probe.hear(msg.People, "/har/people")
        probe.wait_for_links()
        types = {topic: type(message) for _, topic, message in sent}
        probe.publishers |= {
            topic: probe.node.create_publisher(types.pop(topic), topic, 10) for topic in list(types) if "abcde" in topic
        }
        probe.offer(types)
        probe.play(sent)
        probe.until(lambda: live.ended(events), "the wave")
    assert labels(live.ended(events)) == labels(recognise(next(tmp_path.iterdir()))) == ["wave"]
    last = next(one for one in messages(people)[::-1] if one.people)
    assert last.header.frame_id == {"zed": "eye_as_optical", "yolo_3d": "base_link_as_optical"}.get(preset, "eye")
    assert 2 < last.people[0].position.z < 4.5


def test_ros4hri_and_nav2_get_their_topics(environment, probe, data, pose_model):
    hri, nav = pytest.importorskip("hri_msgs.msg"), pytest.importorskip("people_msgs.msg")
    frames = rgbd.realsense(data)
    with starter.running(graph.in_one_process(graph.stages(CAMERA, "", {})), environment):
        tracked, people = probe.hear(hri.IdsList, "/humans/bodies/tracked"), probe.hear(nav.People, "/people")
        probe.wait_for_links()
        probe.offer(
            {CAMERA.colour: Image, CAMERA.depth: Image, CAMERA.info: type(MESSAGES.info(rig.LENS, MESSAGES.header(0)))}
        )
        probe.play(MESSAGES.of_frames(frames[:1] * 60, CAMERA, start_s := time.time()))
        seated = min(messages(people)[-1].people, key=lambda one: one.position.x).name
        topics = {"bodies/{}/cropped": Image, "bodies/{}/posture": hri.BodyPosture, "bodies/{}/gesture": hri.Gesture}
        topics |= {"persons/{}/engagement_status": hri.EngagementLevel}
        heard = [probe.hear(kind, f"/humans/{topic.format(seated)}") for topic, kind in topics.items()]
        probe.play(MESSAGES.of_frames(frames[:1] * 120, CAMERA, start_s + 2))
    cropped, posture, gesture, engagement = (messages(one)[-1] for one in heard)
    assert seated in messages(tracked)[-1].ids and 40 < cropped.width < cropped.height < 240
    assert (
        posture.posture == posture.SITTING
        and gesture.gesture != gesture.WAVING
        and engagement.level != engagement.UNKNOWN
    )


def test_yolos_skeletons_are_placed_by_tf_live(environment, probe):
    tf = pytest.importorskip("tf2_msgs.msg")
    mount = TransformStamped(header=MESSAGES.header(0, "base_link"), child_frame_id="eye")
    mount.transform.translation.x, mount.transform.translation.z = 1.0, 1.2
    mount.transform.rotation = Quaternion(x=-0.5, y=0.5, z=-0.5, w=0.5)
    [(_, topic, message)] = sent_by(yolo("yolo_3d"), live.standing(0.1)[:1], time.time())
    specs = graph.stages(DRIVERS["yolo_3d"], "", {"body": {"pose": "markers"}})
    with starter.running([spec for spec in specs if spec.name == "body"], environment):
        bodies = probe.hear(msg.Bodies, "/har/bodies")
        probe.node.create_publisher(tf.TFMessage, "/tf_static", LATCHED).publish(tf.TFMessage(transforms=[mount]))
        probe.offer({topic: type(message)})

        def is_placed():
            probe.play([(0.1, topic, message)])
            return bodies and messages(bodies)[-1].header.frame_id == "eye"

        probe.until(is_placed, "a body in the camera's frame", 20)
    assert messages(bodies)[-1].bodies[0].joints[1].z == pytest.approx(2, abs=0.05)


def test_libhri_finds_persons_and_another_nodes_lists_are_left_to_it(environment, probe):
    hri = pytest.importorskip("hri_msgs.msg")
    frames = iter(live.standing(120, 10))

    def show_until(ready, what):
        def show():
            one = next(frames)
            probe.play([(1 / 15, "/har/bodies", convert.bodies_message(one, MESSAGES.header(one.stamp_s, "eye")))])
            return ready()

        probe.until(show, what)

    def is_listed(topic):
        heard = probe.hear(hri.IdsList, topic)
        show_until(lambda: heard and messages(heard)[-1].ids, topic)
        return messages(heard)[-1].ids[0]

    with starter.running([spec for spec in graph.stages(CAMERA, "", {}) if spec.name == "tracker"], environment):
        probe.offer({"/har/bodies": msg.Bodies})
        name = is_listed("/humans/persons/known")
        body_id = probe.hear(String, f"/humans/persons/{name}/body_id", LATCHED)
        confidence = probe.hear(Float32, f"/humans/persons/{name}/location_confidence")
        show_until(lambda: body_id and confidence, "the person's topics")
        assert (messages(body_id)[0].data, messages(confidence)[0].data) == (name, 1)

        manager = probe.node.create_publisher(hri.IdsList, "/humans/persons/tracked", 1)
        assert is_listed("/har/humans/persons/known") == is_listed("/humans/bodies/tracked") == name
        detector = probe.node.create_publisher(hri.IdsList, "/humans/bodies/tracked", 1)
        assert is_listed("/har/humans/bodies/tracked") == name
        lists = ["/humans/bodies/tracked", "/humans/persons/tracked", "/humans/persons/known"]
        show_until(lambda: list(map(probe.node.count_publishers, lists)) == [1, 1, 0], "ours to be withdrawn")
        for publisher in (manager, detector):
            probe.node.destroy_publisher(publisher)
        assert is_listed("/humans/persons/tracked") == name
