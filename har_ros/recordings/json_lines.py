"""Tell a file of JSON lines that har_ros wrote from any other."""

import json
from collections.abc import Collection
from functools import partial
from pathlib import Path

MAX_LINE_BYTES = 1_000_000


def has_keys(path: Path, keys: Collection[str]) -> bool:
    """Whether every line is an object with just these keys. A line or a key that someone added is their work."""
    with path.open("rb") as file:
        try:
            lines = iter(partial(file.readline, MAX_LINE_BYTES), b"")
            return all(json.loads(line).keys() == set(keys) for line in lines)
        except (ValueError, AttributeError, RecursionError):
            return False
