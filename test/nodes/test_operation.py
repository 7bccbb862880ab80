"""Starting, stopping, crashing and recording, over real DDS."""

import os
import resource
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE

import live
import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from live import CAMERA, SENSORS, messages
from pictures import COLOUR
from rclpy.serialization import serialize_message
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image, Imu
from staging import EPOCH_S, WEARABLE, cues_of
from visualization_msgs.msg import MarkerArray

from har_ros import msg
from har_ros.bringup import graph, starter
from har_ros.bringup.environment import PREFIX
from har_ros.errors import HarError
from har_ros.evaluation.recordings import evaluate_recording
from har_ros.lab.benchmarks.streams import Staging, stream_of
from har_ros.nodes import convert
from har_ros.nodes.inputs import LATCHED
from har_ros.observations import Event, Frame
from har_ros.playback.playlists import MESSAGES
from har_ros.recordings.recording import Reading, open_recording
from har_ros.recordings.topics import EVENT_TYPE, Topics
from har_ros.sensors.drivers import DRIVERS
from har_ros.sensors.stamps import seconds
from har_ros.simulation.scene import SCRIPT, scene_of

ROOT = Path(__file__).parents[2]


def test_the_demo_prints_its_scenes_events_and_exits_cleanly(tmp_path):
    bare = {name: value for name, value in os.environ.items() if not name.startswith("HAR_")} | {
        "XDG_CACHE_HOME": str(tmp_path)
    }
    run = subprocess.run(
        [sys.executable, "-m", "har_ros.bringup.starter"],
        env=bare,
        capture_output=True,
        text=True,
        timeout=120,
        check=True,
    )
    lines = run.stdout.splitlines()
    assert "synthetic" in lines[0] and "Traceback" not in run.stderr and not list(tmp_path.iterdir())
    assert "WARN" not in run.stderr
    assert [line.split()[2] for line in lines if line.startswith("ended")] == [*SCRIPT, "on_floor"]
    for job in ("keeping out of group", "who wants the robot", "holds out", "who needs help", "Can I help you?"):
        assert job in run.stderr


def test_closing_the_demos_terminal_ends_its_events_and_leaves_nothing_behind(tmp_path):
    command, pipes = [sys.executable, "-m", "har_ros.bringup.starter"], {"stdout": PIPE, "stderr": PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(tmp_path)}, start_new_session=True, **pipes) as demo:
        next(line for line in demo.stdout if line.startswith("started"))
        for _ in range(2):  # from the kernel and from the shell
            os.killpg(demo.pid, signal.SIGHUP)
        rest, log = demo.stdout.read(), demo.stderr.read()  # these end only when every node has
    assert rest.startswith(("ended", "withdrawn")) and "Traceback" not in log and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["-p", "topics:=[/my-wrist/imu]"], "'/my-wrist/imu'"), (["-r", "imu_windows:=/my-windows"], "my-windows")],
)
def test_a_node_that_cannot_start_says_why_and_exits(environment, arguments, cause):
    command = [sys.executable, PREFIX / "lib" / "har_ros" / "imu", "--ros-args", *arguments]
    run = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, timeout=60)
    assert run.returncode == 1 and cause in run.stderr.splitlines()[-1] and "Traceback" not in run.stderr


@pytest.mark.parametrize("preset", ["realsense", "kinect_ros2"])
def test_missing_depth_is_a_problem_but_a_drivers_empty_headers_are_not(environment, probe, preset):
    camera = DRIVERS[preset]
    with starter.running(graph.stages(camera, "", {})[:1], environment):
        reports, frames = probe.hear(DiagnosticArray, "/diagnostics"), probe.hear(msg.Frame, "/har/frame")
        probe.offer({camera.colour: Image, camera.info: CameraInfo})
        info = CameraInfo(header=MESSAGES.header(0, "kinect_rgb"))
        image = MESSAGES.image(COLOUR, "bgr8", MESSAGES.header(0, ""))

        def reported():
            probe.play([(0, camera.info, info), (0.1, camera.colour, image)])
            words = "distances are guessed" if camera.depth else "arrival time is used"
            return len(frames) > 2 and reports and words in messages(reports)[-1].status[0].message

        probe.until(reported, "the report")
    assert (messages(reports)[-1].status[0].level == DiagnosticStatus.OK) == (not camera.depth)
    assert messages(frames)[-1].header.frame_id == "kinect_rgb"


def test_a_killed_node_respawns_with_new_ids_and_a_closed_terminal_ends_open_events(environment, probe, utd):
    specs = {spec.name: spec for spec in graph.stages(CAMERA, "", {})}
    with starter.running(list(specs.values()), environment) as nodes:
        people, events = probe.hear(msg.People, "/har/people"), probe.hear(msg.ActivityEvent, "/har/events")
        probe.wait_for_links()
        probe.offer(SENSORS)
        live.play(probe, live.standing(1))
        probe.until(lambda: len(people) == 15, "every frame, from the first")
        before = messages(people)[-1].people[0].id
        nodes["tracker"].kill()
        nodes["tracker"].wait()
        nodes["tracker"] = starter.start(specs["tracker"], environment)
        people.clear()
        probe.until(lambda: live.play(probe, live.standing(1)) or (people and messages(people)[-1].people), "recovery")
        assert messages(people)[-1].people[0].id > before
        live.play(probe, [one for one in stream_of([utd("clap")], Staging(wearable=False)).inputs if one.stamp_s < 4])
        probe.until(lambda: events, "the start")
        assert [event.phase for event in messages(events)] == ["started"]
        nodes["recognizer"].send_signal(signal.SIGHUP)
        assert nodes["recognizer"].wait(30) == 0
    probe.until(lambda: live.ended(events), "the end")


def test_two_instances_in_one_process_each_keep_to_their_namespace_lifecycle_and_clock(environment, probe, utd):
    def instance(name, *arguments):
        command = [
            sys.executable,
            PREFIX / "lib" / "har_ros" / "stages",
            "--ros-args",
            "-r",
            f"__ns:=/{name}/har",
        ]
        return subprocess.Popen(
            [*command, "-r", f"body_markers:=/{name}/markers", *arguments], env=os.environ | environment
        )

    processes = [instance("left", "-p", "use_sim_time:=true"), instance("right", "-p", "autostart:=false")]
    try:
        left, right = (probe.hear(msg.ActivityEvent, f"/{name}/har/events") for name in ("left", "right"))
        probe.wait_for_links("/left/har")
        for stage in graph.STAGES:
            for step in (Transition.TRANSITION_CONFIGURE, Transition.TRANSITION_ACTIVATE):
                assert live.call(
                    probe, ChangeState, f"/right/har/{stage}/change_state", transition=Transition(id=step)
                ).success
        probe.wait_for_links("/right/har")
        probe.publishers["/clock"] = probe.node.create_publisher(Clock, "/clock", 10)
        probe.offer({"/left/markers": MarkerArray, "/right/markers": MarkerArray})
        cues = []
        for name, label in (("left", "clap"), ("right", "sit_down")):
            inputs = stream_of([utd(label)], Staging(wearable=False)).inputs
            cues += [(time_s, f"/{name}/markers", message) for time_s, _, message in cues_of(inputs, MESSAGES)]
        cues += [(time_s, "/clock", Clock(clock=convert.time(EPOCH_S + time_s))) for time_s in np.arange(0, 9, 0.05)]
        probe.play(sorted(cues, key=lambda cue: cue[0]))
        probe.until(lambda: live.ended(left) and live.ended(right), "both events")
        assert [[event.label for event in live.ended(heard)] for heard in (left, right)] == [["clap"], ["sit_down"]]
        assert seconds(live.ended(left)[0].start) == pytest.approx(EPOCH_S + 2.5, abs=1)
    finally:
        for process in processes:
            process.terminate()
        assert [process.wait(20) for process in processes] == [0, 0]


def test_the_recorder_writes_a_bag_that_reads_back(environment, probe, model, tmp_path):
    specs = [spec for spec in graph.stages(CAMERA, "", {}) if spec.name in ("camera", "imu")]
    with starter.running([*specs, graph.recorder(str(tmp_path), CAMERA, "")], environment):
        probe.offer(SENSORS | {CAMERA.colour: Image, CAMERA.depth: Image, CAMERA.info: CameraInfo})
        probe.until(lambda: probe.node.count_subscribers(WEARABLE) == 2, "the recorder")
        probe.wait(1)
        probe.play(cue for cue in MESSAGES.of_scene(scene_of(model, ("wave",)), CAMERA, WEARABLE, time.time(), 10))
    [bag] = tmp_path.iterdir()
    (tmp_path / "truth.csv").write_text("start,end,label\n2.2,5.5,wave\n")
    result = evaluate_recording(bag, tmp_path / "truth.csv", Reading(), recorded=False)
    assert result.score.f1 == 1 and result.events[0].sensors == ("camera", "right_wrist")
    with open_recording(bag, Reading(topics=Topics(markers="none"))) as recording:
        frames = [one for one in recording.inputs() if isinstance(one, Frame)]
    assert len(frames) > 60 and np.nanmax(frames[20].depth_m) == pytest.approx(5) and frames[20].lens.fx == 250
    assert sum(path.stat().st_size for path in bag.iterdir()) < 2e6


@pytest.mark.parametrize("mishap", ["killed", "disk full"])
def test_a_recording_of_only_a_wearable_survives(environment, probe, tmp_path, capfd, mishap):
    def samples():
        with suppress(HarError), open_recording(next(tmp_path.iterdir()), Reading()) as recording:
            return len(list(recording.inputs()))

    def send():
        probe.play((n / 50, WEARABLE, MESSAGES.imu(np.ones(6), MESSAGES.header(time.time()))) for n in range(10))

    probe.node.create_publisher(msg.Wearables, "/har/wearables", LATCHED).publish(msg.Wearables(topics=[WEARABLE]))
    # With simulated time that stands still, too.
    spec = graph.NodeSpec("recorder", {"folder": str(tmp_path), "use_sim_time": mishap == "killed"})
    with starter.running([spec], environment) as nodes:
        probe.offer({WEARABLE: Imu})
        probe.until(lambda: send() or samples(), "samples on the disk")
        recorder, written = nodes["recorder"], samples()
        if mishap == "killed":
            recorder.kill()
        else:
            [file] = tmp_path.glob("*/*.mcap")
            resource.prlimit(recorder.pid, resource.RLIMIT_FSIZE, (file.stat().st_size + 100,) * 2)
            probe.until(lambda: send() or recorder.poll() == 1, "the recorder to give up")
            assert "cannot record to" in (log := capfd.readouterr().err) and "Traceback" not in log
    assert samples() >= written


def event(number, phase, label, start_s=2.0):
    return convert.MESSAGES.event(
        Event(
            number,
            phase,
            "action",
            label,
            0.9,
            EPOCH_S + start_s,
            EPOCH_S + start_s + 2,
            EPOCH_S + start_s + 1,
            EPOCH_S + start_s + 2,
        ),
        "",
    )


def test_the_events_that_a_robot_recorded_are_scored(tmp_path):
    store = get_typestore(Stores.ROS2_JAZZY)
    store.register(get_types_from_msg((ROOT / "msg" / "ActivityEvent.msg").read_text(), EVENT_TYPE))
    with Writer(tmp_path / "bag", version=8, storage_plugin=StoragePlugin.MCAP) as bag:
        connection = bag.add_connection("/har/events", EVENT_TYPE, typestore=store)
        for message in [event(1, "started", "wave", -2), event(2, "ended", "wave"), event(3, "withdrawn", "clap", 9)]:
            bag.write(connection, round(seconds(message.header.stamp) * 1e9), serialize_message(message))
    (tmp_path / "bag.csv").write_text("start,end,label\n2,4,wave\n20,22,clap\n")
    summary = evaluate_recording(tmp_path / "bag", tmp_path / "bag.csv", Reading(), recorded=True).score.summary()
    assert (summary["right"], summary["missed"], summary["false_starts"], summary["delay_s"]) == (1, 1, 1, 1)
