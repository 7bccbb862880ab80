"""Falls through the single process, over real DDS."""

import time

import cv2
import live
import numpy as np
import pytest
from live import CAMERA, messages
from sensor_msgs.msg import CameraInfo, Image, Imu
from staging import WEARABLE, frame, person
from visualization_msgs.msg import MarkerArray

from har_ros import msg
from har_ros.bringup import graph, starter
from har_ros.lab.datasets import umafall
from har_ros.lens import Distortion, Lens
from har_ros.nodes.inputs import LATCHED
from har_ros.playback.playlists import MESSAGES
from har_ros.recordings.video import Video


@pytest.fixture(scope="module")
def nodes(environment, pose_model):
    slow = {"body": {"pose_side_px": 768}}
    with starter.running(graph.in_one_process(graph.stages(CAMERA, "", slow)), environment) as processes:
        yield processes


def started(events):
    return [one.label for one in messages(events) if one.phase == "started" and one.label in ("fall", "on_floor")]


def test_on_floor_outlasts_a_lost_skeleton_and_a_stall(nodes, probe):
    feet = np.array([0, 0.92, 3])
    angles = np.pi / 2 * np.clip((np.arange(60) / 10 - 2) / 0.8, 0, 1) ** 2
    poses = [(person() - feet) @ cv2.Rodrigues(np.array([0, 0, angle]))[0] + feet for angle in angles]
    frames = [frame(n / 10, pose, source_id=0) for n, pose in enumerate(poses)]
    frames += [frame(n / 10) for n in (*range(60, 100), *range(125, 135))]
    events, attention = probe.hear(msg.ActivityEvent, "/har/events"), probe.hear(msg.Attentions, "/har/attention")
    probe.wait_for_links()
    probe.offer({CAMERA.markers: MarkerArray})
    live.play(probe, frames)
    assert started(events) == ["fall", "on_floor"] and "on_floor" not in [one.label for one in live.ended(events)]
    assert [one.on_floor_s > 8 for one in messages(attention)[-1].people] == [True]


def test_a_slow_pose_network_holds_up_no_wearable(nodes, probe, clips, data):
    readings = next(one.imu for one in clips(umafall) if (one.label, one.placement) == ("forwardfall", "waist"))[:500]
    images = [cv2.resize(one.colour, (320, 240)) for one in Video(data / "ur_fall" / "adl-01-cam0.mp4")]
    lens = Lens(320, 240, 280, 280, 160, 120, Distortion("equidistant", (0, 0, 0, 0)))
    events, windows = probe.hear(msg.ActivityEvent, "/har/events"), probe.hear(msg.ImuWindow, "/har/imu_windows")
    distortions = probe.hear(msg.Distortion, "/har/distortion", LATCHED)
    probe.wait_for_links()
    probe.offer({CAMERA.colour: Image, CAMERA.info: CameraInfo, WEARABLE: Imu})
    now_s = time.time()
    sent = [(0, CAMERA.info, MESSAGES.info(lens, MESSAGES.header(now_s)))]
    for n, reading in enumerate(readings):
        sent.append((n / 50, WEARABLE, MESSAGES.imu(reading, MESSAGES.header(now_s + n / 50, "waist"))))
        if n % 3 == 1:
            sent.append(
                (n / 50, CAMERA.colour, MESSAGES.image(images[n // 8], "bgr8", MESSAGES.header(now_s + n / 50)))
            )
    probe.play(sent)
    probe.until(lambda: "fall" in started(events), "the fall")
    probe.until(lambda: sum(len(one.samples) for one in messages(windows)) > 6 * 485, "every sample")
    assert messages(distortions)[-1].model == "equidistant"
