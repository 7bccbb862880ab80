"""Read body markers straight from their bytes. Building 32 objects a body costs more than recognising them."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from rosbags.typesys.store import Typestore

from har_ros.recordings.topics import MARKERS_TYPE
from har_ros.sensors.markers import MarkerTable
from har_ros.skeleton import Array

PREAMBLE_BYTES = 4  # CDR aligns fields counting from after these
HEADER_AT = 8


@dataclass(frozen=True)
class Layout:
    ids: Array  # where each marker's id is, in 4-byte words; its action is two words on
    positions: Array  # likewise, in 8-byte words


class MarkerReader:
    """A body tracker's messages of one size all have one layout, so rosbags decodes only the first of each."""

    def __init__(self, store: Typestore) -> None:
        self._store = store
        self._data = b""
        self._layout = lru_cache(maxsize=256)(self._learn)

    def read(self, data: bytes) -> MarkerTable:
        self._data = data
        layout = self._layout(len(data), bytes(data[:HEADER_AT]))
        order = "<" if data[1] else ">"
        words, doubles = (
            np.frombuffer(data, order + kind, (len(data) - PREAMBLE_BYTES) // int(kind[1]), PREAMBLE_BYTES)
            for kind in ("i4", "f8")
        )
        header = self._header(data, int(words[3])) if len(layout.ids) else None
        return MarkerTable(
            header, words[layout.ids], words[layout.ids + 2], doubles[layout.positions[:, None] + np.arange(3)]
        )

    def _header(self, data: bytes, name_bytes: int) -> Any:
        own = bytes(data[:PREAMBLE_BYTES]) + bytes(data[HEADER_AT : HEADER_AT + 12 + name_bytes])
        return self._store.deserialize_cdr(own, "std_msgs/msg/Header")

    def _learn(self, _size: int, _start: bytes) -> Layout:
        message: Any = self._store.deserialize_cdr(self._data, MARKERS_TYPE)
        end_of: Any = self._store.get_msgdef("visualization_msgs/msg/Marker").getsize_cdr
        ids, at = [], HEADER_AT - PREAMBLE_BYTES
        for marker in message.markers:
            at = _aligned(at, 4)
            names = sum(_aligned(5 + len(name.encode()), 4) for name in (marker.header.frame_id, marker.ns))
            ids.append(at + 8 + names)
            at = end_of(at, marker, self._store)
        return Layout(np.array(ids, int) // 4, np.array([_aligned(one + 12, 8) for one in ids], int) // 8)


def _aligned(offset: int, size: int) -> int:
    return offset + -offset % size
