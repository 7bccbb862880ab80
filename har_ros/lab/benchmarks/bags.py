"""Write simulated driver messages to a bag, without ROS."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rosbags.rosbag2 import StoragePlugin, Writer

from har_ros.recordings.typestore import make, typestore
from har_ros.simulation.messages import RigMessages, TimedMessage

STORE, MESSAGES = typestore(), RigMessages(make)


def write_bag(
    path: Path, messages: Iterable[TimedMessage], start_s: float, storage: StoragePlugin = StoragePlugin.MCAP
) -> None:
    connections: dict[str, Any] = {}
    with Writer(path, version=8, storage_plugin=storage) as bag:
        for time_s, topic, message in messages:
            if topic not in connections:
                connections[topic] = bag.add_connection(topic, message.__msgtype__, typestore=STORE)
            logged_ns = round(start_s * 1e6 + time_s * 1e6) * 1000
            bag.write(connections[topic], logged_ns, STORE.serialize_cdr(message, message.__msgtype__))
