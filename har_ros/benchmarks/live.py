"""Speed of the five nodes as separate processes, over DDS. The probe that feeds them shares their cores."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import Image, Imu
from visualization_msgs.msg import MarkerArray

import har_ros.msg as msg
from har_ros.benchmarks.bench import Figures
from har_ros.benchmarks.probe import Probe
from har_ros.bringup import graph, starter
from har_ros.models.model import Model
from har_ros.playback.playlists import MESSAGES
from har_ros.sensors.drivers import Driver
from har_ros.sensors.stamps import seconds
from har_ros.simulation.scene import scene_of
from har_ros.skeleton import Array

RATE_HZ, EPOCH_S = 30, 1.6e9
WARM_UP_S, IMAGES_S = 3, 15
WEARABLE = "/wearable/imu"


def live_markers() -> Figures:
    """The delay is from publishing a frame's markers to receiving its people."""
    camera = Driver("", "", "", "")
    messages = [
        (s, topic, serialize_message(one))
        for s, topic, one in MESSAGES.of_scene(scene_of(Model.load()), camera, WEARABLE, EPOCH_S, RATE_HZ)
    ]
    with _graph(camera) as probe:
        heard = probe.hear(msg.People, "/har/people", raw=True)
        probe.offer({camera.markers: MarkerArray, WEARABLE: Imu})
        probe.wait(WARM_UP_S)
        sent_s = [time_s for time_s, topic in probe.play(messages) if topic == camera.markers]
        probe.wait(1)
    frames = {
        round((seconds(deserialize_message(data, msg.People).header.stamp) - EPOCH_S) * RATE_HZ): s for s, data in heard
    }
    delays_s = np.array([time_s - sent_s[frame] for frame, time_s in frames.items() if frame < len(sent_s)])
    return {
        "marker_frames_tracked": len(heard) / len(sent_s),
        "within_two_frame_periods": float(np.mean(delays_s < 2 / RATE_HZ)),
    }


def live_images(images: list[tuple[Array, Array]]) -> float:
    """Frames tracked a second."""
    camera, messages = Driver("", "", "/colour", "", "/depth"), []
    for frame in range((WARM_UP_S + IMAGES_S) * RATE_HZ):
        header, (colour, depth_mm) = (
            MESSAGES.header(EPOCH_S + frame / RATE_HZ),
            (images + images[::-1])[frame % (2 * len(images))],
        )
        for topic, pixels, encoding in ((camera.colour, colour, "bgr8"), (camera.depth, depth_mm, "16UC1")):
            messages.append((frame / RATE_HZ, topic, serialize_message(MESSAGES.image(pixels, encoding, header))))
    with _graph(camera) as probe:
        heard = probe.hear(msg.People, "/har/people", raw=True)
        probe.offer({camera.colour: Image, camera.depth: Image})
        end_s = probe.play(messages)[-1][0]
    return sum(time_s > end_s - IMAGES_S for time_s, _ in heard) / IMAGES_S


@contextmanager
def _graph(camera: Driver) -> Iterator[Probe]:
    with tempfile.TemporaryDirectory() as home:
        environment = starter.private_environment(Path(home))
        with starter.running(graph.stages(camera, "", {}), environment), closing(Probe(environment)) as probe:
            probe.wait_for_links()
            yield probe
