"""Write simulated driver messages to a bag, without ROS."""

import array
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from har_ros.simulation.messages import RigMessages, TimedMessage

STORE = get_typestore(Stores.ROS2_JAZZY)


def _make(name: str, **fields: Any) -> Any:
    kind = name.replace("/", "/msg/")
    given = {key: np.asarray(value) if isinstance(value, array.array) else value for key, value in fields.items()}
    return STORE.types[kind](**_zeros(kind) | given)


@cache
def _zeros(kind: str) -> dict[str, Any]:
    zeros: dict[str, Any] = {}
    fields: Any = STORE.fielddefs[kind][1]
    for name, (node, details) in fields:
        if node == Nodetype.NAME:
            zeros[name] = STORE.types[details](**_zeros(details))
        elif node == Nodetype.BASE:
            zeros[name] = "" if details[0] == "string" else 0
        else:
            (inner, element), count = details
            numeric = inner == Nodetype.BASE and element[0] != "string"
            zeros[name] = np.zeros(count * (node == Nodetype.ARRAY), element[0]) if numeric else []
    return zeros


MESSAGES = RigMessages(_make)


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
