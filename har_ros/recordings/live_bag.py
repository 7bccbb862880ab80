"""Write a bag while it happens, so that a crash, a power cut or a full disk loses only its last moment."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from rosbags.interfaces import Qos, QosDurability, QosHistory, QosLiveliness, QosReliability, QosTime
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer, WriterError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from har_ros.errors import HarError

UNLIMITED = QosTime(0, 0)
VOLATILE = Qos(
    history=QosHistory.KEEP_LAST,
    depth=10,
    reliability=QosReliability.RELIABLE,
    durability=QosDurability.VOLATILE,
    deadline=UNLIMITED,
    lifespan=UNLIMITED,
    liveliness=QosLiveliness.AUTOMATIC,
    liveliness_lease_duration=UNLIMITED,
    avoid_ros_namespace_conventions=False,
)
LATCHED = VOLATILE._replace(durability=QosDurability.TRANSIENT_LOCAL)


class LiveBag:
    def __init__(self, path: Path, store: Typestore | None = None) -> None:
        self._path = path
        self._store = store or get_typestore(Stores.ROS2_JAZZY)
        self._connections: dict[str, Any] = {}
        self._storage: Any = None  # None once it is closed, or has failed
        with self._writing():
            self._writer = Writer(path, version=8, storage_plugin=StoragePlugin.MCAP)
            self._writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
            self._writer.open()
        self._storage = self._writer.storage

    def write(self, topic: str, kind: str, logged_ns: int, data: bytes, latched: bool = False) -> None:
        with self._writing():
            if topic not in self._connections:
                self._connections[topic] = self._writer.add_connection(
                    topic, kind, typestore=self._store, offered_qos_profiles=[LATCHED if latched else VOLATILE]
                )
            self._writer.write(self._connections[topic], logged_ns, data)

    def knows(self, kind: str) -> bool:
        return kind in self._store.types

    def define(self, kind: str, definition: str) -> None:
        """For a type that is not a standard one, from the text of its .msg file."""
        self._store.register(get_types_from_msg(definition, kind))

    def flush(self) -> None:
        """By itself rosbags writes whole megabytes, and a wearable takes a minute to fill one."""
        with self._writing():
            if self._storage.chunk.msgs:
                self._storage.close_chunk()
            self._storage.bio.flush()
            os.fsync(self._storage.bio.fileno())

    def close(self) -> None:
        if self._storage:
            with self._writing():
                self._writer.close()
            self._storage = None

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except (OSError, WriterError) as error:
            cause = f"cannot record to {self._path}: {getattr(error, 'strerror', error)}"
            if storage := self._storage:
                self._storage = None
                cause += ". What was written until now can be read" if self._connections else ""
                with suppress(OSError):
                    storage.bio.close()
                for partial in self._path.glob("metadata.yaml*"):
                    partial.unlink()
            raise HarError(cause) from error
