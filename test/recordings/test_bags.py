import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from itertools import islice, pairwise
from pathlib import Path

import cv2
import numpy as np
import pytest
import zstandard
from mcap.writer import Writer as McapWriter
from pictures import COLOUR, DEPTH_MM, compressed
from rosbags.rosbag2 import StoragePlugin
from rosbags.typesys import Stores, get_typestore
from staging import EPOCH_S, MARKERS_ONLY, WEARABLE, person

from har_ros.api import replay
from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.lab.benchmarks.bags import MESSAGES, STORE, write_bag
from har_ros.observations import Frame
from har_ros.recognition.recognizer import Recognizer
from har_ros.recordings.bag_files import Channel
from har_ros.recordings.marker_layout import MarkerReader
from har_ros.recordings.recording import Reading, open_bag, open_recording
from har_ros.recordings.topics import MARKERS_TYPE, Topics
from har_ros.sensors.drivers import DRIVERS
from har_ros.sensors.markers import MarkerTable
from har_ros.settings import RecognizerSettings, Settings
from har_ros.simulation import rig
from har_ros.simulation.scene import scene_of


@pytest.fixture(scope="module")
def cues(model):
    return list(MESSAGES.of_scene(scene_of(model, ("kick", "wave")), MARKERS_ONLY, WEARABLE, EPOCH_S))


@pytest.fixture(scope="module")
def bag(cues, tmp_path_factory):
    path = tmp_path_factory.mktemp("bags") / "whole"
    write_bag(path, cues, EPOCH_S)
    return path


@pytest.fixture(scope="module")
def run(model):
    def run(path):
        with open_recording(path, Reading()) as recording:
            events = [
                event for _, closed in recording.recognise(Recognizer(RecognizerSettings(), model)) for event in closed
            ]
            return [(event.label, event.start_s) for event in events], " ".join(recording.warnings())

    return run


@pytest.fixture(scope="module")
def expected(run, bag):
    events, warnings = run(bag)
    assert [label for label, _ in events] == ["kick", "wave"] and not warnings
    return [(label, pytest.approx(start_s, abs=0.11)) for label, start_s in events], ""


@pytest.fixture(scope="module")
def parts(cues, tmp_path_factory):
    """The bag as three sqlite3 files: a kick, a wave, and the last half second."""
    folder, last_s = tmp_path_factory.mktemp("parts"), cues[-1][0]
    for number, (start_s, end_s) in enumerate(pairwise([0, last_s / 2, last_s - 0.5, last_s + 1])):
        part = [cue for cue in cues if start_s <= cue[0] < end_s]
        write_bag(folder / f"visit_{number}", part, EPOCH_S, StoragePlugin.SQLITE3)
    return sorted(folder.glob("*/*.db3"))


@pytest.fixture
def split(parts, tmp_path):
    folder = tmp_path / os.fsdecode(b"caf\xe9 #1?")  # which is no URI, and not UTF-8
    folder.mkdir()
    return [Path(shutil.copy(part, folder)) for part in parts]


def compress(path):
    path.with_name(f"{path.name}.zstd").write_bytes(zstandard.compress(path.read_bytes()))
    path.unlink()


def assert_plays_as(path, original):
    def markers(one):
        with open_bag(one, Faults()) as bag:
            played = islice(bag.serialised([MARKERS_ONLY.markers]), 30)
            tables = [MarkerTable.of(STORE.deserialize_cdr(data, MARKERS_TYPE)) for _, _, data in played]
        return [vars(table) for table in tables]

    assert any(len(table["ids"]) for table in markers(original))
    np.testing.assert_equal(markers(path), markers(original))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("ros1.bag", []),
        ("zstd", ["--compress", "zstd", "--compress-mode", "file"]),
        ("each", ["--compress", "zstd", "--compress-mode", "message"]),
    ],
)
def test_converted_bags_give_the_same_events(run, bag, expected, tmp_path, name, options):
    subprocess.run(
        [sys.executable, "-m", "rosbags.convert", "--src", bag, "--dst", tmp_path / name, *options], check=True
    )
    assert run(tmp_path / name) == expected
    if (tmp_path / name).is_dir():
        (tmp_path / name / "metadata.yaml").unlink()
        assert run(tmp_path / name) == expected
    else:
        assert_plays_as(tmp_path / name, bag)


def test_a_killed_recorders_files_are_all_read_compressed_or_not(run, split, expected):
    compress(split[0])
    split[1].with_name(f"{split[1].name}.zstd").write_bytes(zstandard.compress(split[1].read_bytes())[:999])
    (split[0].parent / "metadata.yaml").touch()
    before = sorted(split[0].parent.iterdir())
    assert run(split[0].parent) == expected and sorted(split[0].parent.iterdir()) == before


@pytest.mark.parametrize(("suffix", "share"), [(".db3", 0), (".db3", 0.7), (".mcap", 0), (".db3.zstd", 0.5)])
def test_an_empty_or_cut_last_file_costs_only_itself(run, split, expected, suffix, share):
    whole = zstandard.compress(split[2].read_bytes()) if "zstd" in suffix else split[2].read_bytes()
    split[2].unlink()
    split[2].with_suffix(suffix).write_bytes(whole[: int(len(whole) * share)])
    events, warnings = run(split[0].parent)
    assert events == expected[0] and "cut off" in warnings and f"visit_2{suffix}" in warnings


def test_metadata_says_which_series_is_the_bags_and_what_is_missing(run, split, expected):
    folder, listing = split[0].parent, "rosbag2_bagfile_information: {relative_file_paths: [visit_0.db3, visit_2.db3]}"
    (folder / "metadata.yaml").write_text(listing)
    shutil.copy(split[0], folder / "backup.db3")
    split[2].unlink()
    events, warnings = run(folder)
    assert events == expected[0] and warnings.endswith("visit_2.db3 is missing") and warnings.count("warning") == 1


def test_messages_that_are_still_in_the_write_ahead_log_are_read(run, split, expected, tmp_path):
    with closing(sqlite3.connect(shutil.move(split[1], tmp_path))) as recorder:
        rows = recorder.execute("SELECT * FROM messages").fetchall()
        recorder.executescript("DELETE FROM messages; PRAGMA journal_mode=WAL; PRAGMA wal_autocheckpoint=0")
        recorder.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", rows)
        recorder.commit()
        for name in ("visit_1.db3", "visit_1.db3-wal"):
            shutil.copy(tmp_path / name, split[0].parent)
    assert run(split[0].parent) == expected


@pytest.mark.parametrize("options", [{}, {"use_chunking": False}])
def test_topics_that_are_of_no_use_cannot_spoil_an_mcap_file(run, cues, expected, tmp_path, options):
    others = [("a/srv/B_Event", "ros2msg", b"bool on\n---\nbool done"), ("a/action/C_FeedbackMessage", "unknown", b"")]
    with (tmp_path / "all.mcap").open("wb") as file:
        writer, channels = McapWriter(file, **options), {}
        writer.start("ros2")
        for name, encoding, definition in [*others, (MARKERS_TYPE, "unknown", b""), ("Log", "jsonschema", b"{}")]:
            other = writer.register_channel(f"/other/{name}", "cdr", writer.register_schema(name, encoding, definition))
            writer.add_message(other, round(EPOCH_S * 1e9), b"\0\1\0\0\7", 0)
        for time_s, topic, message in cues:
            if topic not in channels:
                schema = writer.register_schema(message.__msgtype__, "unknown", b"")
                channels[topic] = writer.register_channel(topic, "cdr", schema)
            data = bytes(STORE.serialize_cdr(message, message.__msgtype__))
            writer.add_message(channels[topic], round((EPOCH_S + time_s) * 1e9), data, 0)
        writer.finish()
    assert run(tmp_path / "all.mcap") == expected


def test_foxys_markers_are_read_and_played_beside_a_topic_without_a_definition(run, bag, split, expected):
    foxy = get_typestore(Stores.ROS2_FOXY)
    for path in split:
        with closing(sqlite3.connect(path)) as database, database:
            query = "SELECT messages.id, data FROM messages JOIN topics ON topic_id = topics.id WHERE type = ?"
            for number, data in database.execute(query, [MARKERS_TYPE]).fetchall():
                older = foxy.serialize_cdr(STORE.deserialize_cdr(data, MARKERS_TYPE), MARKERS_TYPE)
                database.execute("UPDATE messages SET data = ? WHERE id = ?", [older, number])
            database.execute("UPDATE message_definitions SET encoding = 'unknown', encoded_message_definition = ''")
    assert run(split[0].parent) == expected
    assert_plays_as(split[0].parent, bag)


def test_only_this_robots_namespaced_tf_places_the_camera(cues, tmp_path):
    def mount(x_m):
        turn = MESSAGES.make("geometry_msgs/Quaternion", x=-0.5, y=0.5, z=-0.5, w=0.5)
        pose = MESSAGES.make("geometry_msgs/Transform", translation=MESSAGES.xyz([x_m, 0, 1]), rotation=turn)
        link = {"header": MESSAGES.header(EPOCH_S, "odom"), "child_frame_id": "camera_optical_frame", "transform": pose}
        return MESSAGES.make("tf2_msgs/TFMessage", transforms=[MESSAGES.make("geometry_msgs/TransformStamped", **link)])

    mounts = [(0, "/left/tf_static", mount(10)), (0.001, "/right/tf_static", mount(-10))]
    write_bag(tmp_path / "bag", mounts + [(t + 0.01, f"/left{topic}", one) for t, topic, one in cues[:100]], EPOCH_S)
    with open_recording(tmp_path / "bag", Reading()) as recording:
        frame = [
            frame
            for step in replay(recording, Recognizer(Settings().recognizer), with_frames=True)
            for frame in step.frames
        ][-1]
        assert "/left/wearable/imu is not taken for a wearable" in recording.warnings()[0]
    assert frame.frame_id == "odom" and frame.people and all(one.position[0] > 11 for one in frame.people)


def test_markers_of_an_unknown_layout_are_refused_and_other_markers_do_not_hide_the_camera(tmp_path):
    markers = MESSAGES.markers({0: person()}, MESSAGES.header(EPOCH_S))
    markers.markers = markers.markers[:18]
    image = (0, "/image_raw", MESSAGES.image(COLOUR, "bgr8", MESSAGES.header(EPOCH_S)))
    for name in ("body_tracking_data", "waypoints"):
        write_bag(tmp_path / name, [image, (0, f"/{name}", markers)], EPOCH_S)
    with pytest.raises(HarError, match=r"18 markers fit none.*--markers-topic none"):
        topics_of(tmp_path / "body_tracking_data")
    assert topics_of(tmp_path / "waypoints") == Topics("/image_raw")


def topics_of(path):
    with open_bag(path, Faults()) as bag:
        return bag.topics(Settings(), Topics())


def test_of_all_that_a_driver_offers_registered_depth_in_a_lossless_transport_is_chosen(tmp_path):
    png, info = cv2.imencode(".png", DEPTH_MM)[1].tobytes(), MESSAGES.info(rig.LENS, MESSAGES.header(1))
    offered = {
        "/eye/color/image/compressed": compressed("jpg", cv2.imencode(".jpg", COLOUR)[1].tobytes()),
        "/eye/color/image/compressedDepth": compressed("", b""),
        "/eye/color/info/camera_info": info,
        "/eye/depth/info/camera_info": info,
        "/eye/depth/image/compressed": compressed("png", png),
        "/eye/aligned_depth_to_color/image/compressed": compressed("png", png),
        "/eye/aligned_depth_to_color/image/compressedDepth": compressed("16UC1; compressedDepth", bytes(12) + png),
    }
    write_bag(tmp_path / "bag", [(0, topic, message) for topic, message in offered.items()], EPOCH_S)
    assert topics_of(tmp_path / "bag") == Topics(*(list(offered)[index] for index in (0, -1, 2)))


def test_times_count_from_the_first_message_whatever_the_sensors_clock(run, cues, expected, tmp_path):
    write_bag(tmp_path / "bag", cues, EPOCH_S + 10**8)
    assert run(next(tmp_path.glob("bag/*.mcap"))) == expected


@pytest.mark.parametrize("seed", range(12))
def test_markers_read_from_bytes_are_those_that_rosbags_decodes(seed):
    rng = np.random.default_rng(seed)
    store, frame_id, namespace = STORE, "f" * rng.integers(9), "n" * rng.integers(6)
    reader = MarkerReader()
    for count in (2, 0, 2, 1, 2):
        people = {int(body): rng.normal(size=(13, 3)) for body in rng.permutation(900)[:count]}
        message = MESSAGES.markers(people, MESSAGES.header(rng.uniform(0, 1e9), frame_id))
        message.markers = [replace(marker, ns=namespace, action=int(rng.integers(3))) for marker in message.markers]
        read = reader.read(
            Channel("", MARKERS_TYPE, ""),
            bytes(store.serialize_cdr(message, MARKERS_TYPE, little_endian=bool(seed % 3))),
        )
        np.testing.assert_equal(vars(read), vars(MarkerTable.of(message)))


def test_a_recorder_that_stalls_shifts_no_times(run, cues, expected, tmp_path):
    write_bag(tmp_path / "bag", [(2.9 if 1 < time_s < 2.9 else time_s, *rest) for time_s, *rest in cues], EPOCH_S)
    assert run(tmp_path / "bag")[0][-1] == expected[0][-1]


def test_a_bag_cut_off_by_power_loss_is_read_as_far_as_it_is_whole(run, bag, expected, tmp_path):
    whole = next(bag.glob("*.mcap")).read_bytes()
    (tmp_path / "cut.mcap").write_bytes(whole[: len(whole) * 7 // 10])
    events, warnings = run(tmp_path)
    assert events[:1] == expected[0][:1] and "cut off" in warnings


def test_camera_topics_are_found_by_type_or_their_candidates_named(model, tmp_path):
    front = replace(
        DRIVERS["openni2"], colour="/front/image", depth="/front/depth", info="/front/camera_info", markers=""
    )
    cues = [cue for cue in MESSAGES.of_scene(scene_of(model, ("wave",)), front, "", EPOCH_S, rate_hz=1) if cue[0] < 2]
    write_bag(tmp_path / "bag", [*cues, (3, "/back/image", cues[1][2])], EPOCH_S)
    with (
        pytest.raises(HarError, match=r"/front/image, /back/image.*--colour-topic"),
        open_recording(tmp_path / "bag", Reading()),
    ):
        pass
    with open_recording(tmp_path / "bag", Reading(topics=Topics(colour="/front/image"))) as recording:
        frames = list(recording.inputs())
    assert len(frames) == 2 and all(
        isinstance(one, Frame) and one.depth_m is not None and one.lens.fx == 500 for one in frames
    )
