"""Ids that are not used again when a node is killed and respawns."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from rclpy.node import Node

from har_ros.errors import HarError
from har_ros.output import whole_file

LAST_ID = 2**32 - 1


def state_file(node: Node, suffix: str) -> Path:
    """Where this node, in this domain, keeps something between runs."""
    name = f"{os.environ.get('ROS_DOMAIN_ID', '0')}{node.get_fully_qualified_name().replace('/', '.')}.{suffix}"
    return Path(os.environ.get("ROS_HOME", "~/.ros")).expanduser() / "har_ros" / name


def lasting_ids(node: Node) -> Iterator[int]:
    """Counts from 1, and on from where this node's last run stopped. A read-only disk only costs that memory."""
    path, last = state_file(node, "last_id"), 0
    with suppress(OSError, ValueError):
        last = int(path.read_bytes())
    while True:
        last = last % LAST_ID + 1
        with suppress(OSError, HarError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with whole_file(path) as draft:
                draft.write_text(str(last), encoding="ascii")
        yield last
