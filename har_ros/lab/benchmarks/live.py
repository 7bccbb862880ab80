"""Speed of the five nodes as `har.launch.py` starts them, over DDS. The probe that feeds them shares their cores."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import cycle, islice
from pathlib import Path
from time import monotonic
from typing import Any

import numpy as np
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CameraInfo, Image, PointCloud2

import har_ros.msg as msg
from har_ros.bringup import graph, starter
from har_ros.lab.benchmarks.bench import Figures
from har_ros.lab.benchmarks.probe import Probe
from har_ros.observations import Frame
from har_ros.playback.playlists import MESSAGES
from har_ros.sensors.drivers import Driver, driver
from har_ros.sensors.stamps import seconds

RATE_HZ, EPOCH_S = 30, 1.6e9
WARM_UP_S, MEASURED_S, NEWCOMER_S = 3, 10, 2
FOR_A_PLANNER = {"/har/attention": msg.Attentions, "/har/groups": msg.Groups, "/har/space": PointCloud2}


def live_images(
    frames: Sequence[Frame], newcomer: Sequence[Frame] = (), for_a_planner: bool = False, off: Sequence[str] = ()
) -> Figures:
    """`frames` are played in a loop, and then `newcomer`. CPU time is in seconds a second. `off` names networks."""
    camera = driver("realsense")
    with _graph(camera, {"body": {f"{network}_looks_hz": 0.0 for network in off}}) as (probe, pid):
        heard = probe.hear(msg.People, "/har/people", raw=True)
        for topic, kind in FOR_A_PLANNER.items() if for_a_planner else ():
            probe.hear(kind, topic, raw=True)
        probe.offer({camera.colour: Image, camera.depth: Image, camera.info: CameraInfo})
        looped, sent_s, marks = cycle(frames), list[float](), []
        for part, duration_s in ((looped, WARM_UP_S), (looped, MEASURED_S), (iter(newcomer), NEWCOMER_S)):
            played = probe.play(
                MESSAGES.of_frames(islice(part, duration_s * RATE_HZ), camera, EPOCH_S + len(sent_s) / RATE_HZ)
            )
            sent_s += [time_s for time_s, topic in played if topic == camera.colour]
            marks.append((len(sent_s), monotonic(), _cpu_s(pid)))
        memory_mb = _proportional_mb(pid)
    (first, began_s, cpu_before_s), (last, ended_s, cpu_after_s), _ = marks
    answers = list(_by_frame(heard))
    measured = [(time_s - sent_s[frame], count) for frame, time_s, count in answers if first <= frame < last]
    noticed_s = [time_s - sent_s[last] for frame, time_s, count in answers if frame >= last and count]
    return {
        "cpu": (cpu_after_s - cpu_before_s) / (ended_s - began_s),
        "people_hz": len(measured) / MEASURED_S,
        "people_in_view": float(np.mean([count for _, count in measured])),
        "delay_95th_percentile_ms": 1000 * float(np.quantile([delay_s for delay_s, _ in measured], 0.95)),
        "memory_mb": memory_mb,
    } | ({"newcomer_tracked_after_s": min(noticed_s, default=None)} if newcomer else {})


def _by_frame(heard: list[tuple[float, Any]]) -> Iterator[tuple[int, float, int]]:
    """Each message's frame number, time of arrival, and number of people."""
    for time_s, data in heard:
        message = deserialize_message(data, msg.People)
        yield round((seconds(message.header.stamp) - EPOCH_S) * RATE_HZ), time_s, len(message.people)


def _cpu_s(pid: int) -> float:
    """Of all its threads. Linux only, as is the memory."""
    user, system = Path(f"/proc/{pid}/stat").read_text(encoding="utf-8").rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def _proportional_mb(pid: int) -> float:
    words = Path(f"/proc/{pid}/smaps_rollup").read_text(encoding="utf-8").split()
    return int(words[words.index("Pss:") + 1]) / 1000


@contextmanager
def _graph(camera: Driver, parameters: dict[str, dict[str, Any]]) -> Iterator[tuple[Probe, int]]:
    with tempfile.TemporaryDirectory() as home:
        environment = starter.private_environment(Path(home))
        specs = graph.in_one_process(graph.stages(camera, "", parameters))
        with starter.running(specs, environment) as processes, closing(Probe(environment)) as probe:
            probe.wait_for_links()
            yield probe, processes[specs[0].name].pid
