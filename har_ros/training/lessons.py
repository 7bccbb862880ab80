"""Read a user's recording and its labels as a lesson."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from har_ros.errors import HarError
from har_ros.observations import Evidence, ImuSample, Kind, People
from har_ros.progress import say
from har_ros.recordings.clock import Clock
from har_ros.recordings.labels import read_labels
from har_ros.recordings.recording import Reading, open_recording
from har_ros.skeleton import Array
from har_ros.training.teaching import Lesson


def read_lesson(path: Path, labels: Path, reading: Reading, kinds: dict[str, Kind]) -> Lesson:
    with open_recording(path, reading) as recording:
        spans = read_labels(labels, recording.duration_s, kinds)
        clock, perception = Clock(recording.start_s), recording.perception
        evidence: list[Evidence] = []
        for one in (one for sensed in recording.inputs() for one in perception.update(sensed)):
            if isinstance(one, People):
                clock.follow(one)
                evidence.append(
                    replace(one, stamp_s=one.stamp_s - clock.origin_s, received_s=one.received_s - recording.start_s)
                )
    for warning in recording.warnings():
        say(warning)
    return Lesson(str(labels), recording.duration_s, spans, evidence)


def read_unlabelled(paths: list[Path], reading: Reading) -> dict[str, list[Array]]:
    """By placement: each wearer's (T, 5, 6) samples, to pre-train on."""
    found: dict[str, list[Array]] = defaultdict(list)
    for path in paths:
        by_wearer: dict[str, list[Evidence]] = defaultdict(list)
        with open_recording(path, reading) as recording:
            for sample in (sensed for sensed in recording.inputs() if isinstance(sensed, ImuSample)):
                by_wearer[sample.wearer] += recording.perception.update(sample)
        if not any(by_wearer.values()):
            raise HarError(f"{path} has no usable data on {' or '.join(reading.settings.imu.topics)}")
        for windows in by_wearer.values():
            for placement, band in Lesson(str(path), recording.duration_s, [], windows).tracked().bands.items():
                found[placement].append(band.rows)
    return dict(found)
