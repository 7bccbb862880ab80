import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from rosbags.rosbag2 import StoragePlugin
from staging import EPOCH_S, MARKERS_ONLY, WEARABLE

from har_ros.errors import HarError
from har_ros.observations import Frame
from har_ros.recognition.recognizer import Recognizer
from har_ros.recordings.marker_layout import MarkerReader
from har_ros.recordings.recording import Reading, open_recording
from har_ros.recordings.topics import Topics
from har_ros.sensors.drivers import DRIVERS
from har_ros.sensors.markers import MarkerTable
from har_ros.settings import RecognizerSettings
from har_ros.simulation.bags import MESSAGES, STORE, write_bag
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


def test_split_sqlite_files_without_metadata_give_the_same_events(run, cues, expected, tmp_path):
    (tmp_path / "split").mkdir()
    for number, part in enumerate((cues[:400], cues[400:])):
        write_bag(tmp_path / f"part_{number}", part, EPOCH_S, StoragePlugin.SQLITE3)
        shutil.move(next(tmp_path.glob(f"part_{number}/*.db3")), tmp_path / "split")
    assert run(tmp_path / "split") == expected


def test_times_count_from_the_first_message_whatever_the_sensors_clock(run, cues, expected, tmp_path):
    write_bag(tmp_path / "bag", cues, EPOCH_S + 10**8)
    assert run(next(tmp_path.glob("bag/*.mcap"))) == expected


@pytest.mark.parametrize("seed", range(12))
def test_markers_read_from_bytes_are_those_that_rosbags_decodes(seed):
    rng = np.random.default_rng(seed)
    store, frame_id, namespace = STORE, "f" * rng.integers(9), "n" * rng.integers(6)
    reader = MarkerReader(store)
    for count in (2, 0, 2, 1, 2):
        people = {int(body): rng.normal(size=(13, 3)) for body in rng.permutation(900)[:count]}
        message = MESSAGES.markers(people, MESSAGES.header(rng.uniform(0, 1e9), frame_id))
        message.markers = [replace(marker, ns=namespace, action=int(rng.integers(3))) for marker in message.markers]
        read = reader.read(store.serialize_cdr(message, message.__msgtype__, little_endian=bool(seed % 3)))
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
