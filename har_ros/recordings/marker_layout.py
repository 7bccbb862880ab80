"""Read body markers straight from their bytes. Building 32 objects a body costs more than recognising them."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from rosbags.typesys.store import Typestore

from har_ros.recordings.bag_files import Channel
from har_ros.recordings.definitions import deserialise, typestore_for
from har_ros.sensors.markers import MARKERS_TYPE, MarkerTable
from har_ros.skeleton import Array

PREAMBLE_BYTES = 4  # CDR aligns fields counting from after these
HEADER_AT = 8


@dataclass(frozen=True)
class Offsets:
    ids: Array  # where each marker's id is, in 4-byte words; its action is two words on
    positions: Array  # likewise, in 8-byte words


class MarkerReader:
    """A body tracker's messages of one size all have the same offsets, so rosbags decodes only the first of each."""

    def __init__(self) -> None:
        self._data = b""
        self._offsets = lru_cache(maxsize=256)(self._learn)

    def read(self, channel: Channel, data: bytes) -> MarkerTable:
        if channel.is_ros1:
            return MarkerTable.of(deserialise(channel, data))
        self._data = data
        store, offsets = self._offsets(channel, len(data), bytes(data[:HEADER_AT]))
        order = "<" if data[1] else ">"
        words, doubles = (
            np.frombuffer(data, order + kind, (len(data) - PREAMBLE_BYTES) // int(kind[1]), PREAMBLE_BYTES)
            for kind in ("i4", "f8")
        )
        header = _header(store, data, int(words[3])) if len(offsets.ids) else None
        return MarkerTable(
            header, words[offsets.ids], words[offsets.ids + 2], doubles[offsets.positions[:, None] + np.arange(3)]
        )

    def _learn(self, channel: Channel, _size: int, _start: bytes) -> tuple[Typestore, Offsets]:
        store = typestore_for(channel, self._data)
        message: Any = store.deserialize_cdr(self._data, MARKERS_TYPE)
        end_of: Any = store.get_msgdef("visualization_msgs/msg/Marker").getsize_cdr
        ids, at = [], HEADER_AT - PREAMBLE_BYTES
        for marker in message.markers:
            at = _aligned(at, 4)
            names = sum(_aligned(5 + len(name.encode()), 4) for name in (marker.header.frame_id, marker.ns))
            ids.append(at + 8 + names)
            at = end_of(at, marker, store)
        return store, Offsets(np.array(ids, int) // 4, np.array([_aligned(one + 12, 8) for one in ids], int) // 8)


def _header(store: Typestore, data: bytes, name_bytes: int) -> Any:
    own = bytes(data[:PREAMBLE_BYTES]) + bytes(data[HEADER_AT : HEADER_AT + 12 + name_bytes])
    return store.deserialize_cdr(own, "std_msgs/msg/Header")


def _aligned(offset: int, size: int) -> int:
    return offset + -offset % size
