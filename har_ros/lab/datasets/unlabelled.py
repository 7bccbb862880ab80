"""A user's wearable recordings without labels."""

from collections import defaultdict
from pathlib import Path

from har_ros.errors import HarError
from har_ros.observations import Evidence, ImuSample
from har_ros.recordings.recording import Reading, open_recording
from har_ros.skeleton import Array
from har_ros.teaching.tracklets import tracklets_of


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
            tracked = tracklets_of(windows)
            for placement, wearable in tracked.wearables.items():
                found[placement].append(wearable.sequence)
    return dict(found)
