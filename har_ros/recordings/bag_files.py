"""Read one file of a bag: MCAP, sqlite3 or ROS 1. No message or definition is parsed here."""

import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mcap.reader import NonSeekingReader, SeekingReader
from rosbags import rosbag1


@dataclass(frozen=True)
class Channel:
    topic: str
    type: str
    definition: str  # in .msg or IDL; empty where the recorder kept none
    is_ros1: bool = False


Stored = tuple[Channel, int, bytes]  # a message's channel, log time in nanoseconds, and content


class BagFile(ABC):
    """A file is open only while it is read, since a bag may have thousands. Errors are the storage library's."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.channels: dict[int, Channel] = {}  # those that have messages
        self.start_ns = self.end_ns = 0
        self.is_cut_off = False
        self._read_index()

    @abstractmethod
    def _read_index(self) -> None: ...

    @abstractmethod
    def messages(self, topics: Collection[str]) -> Iterator[Stored]:
        """In the order in which they were logged."""


class McapFile(BagFile):
    def _read_index(self) -> None:
        summary = None
        with self.path.open("rb") as file:
            reader = SeekingReader(file)
            with suppress(Exception):  # the index comes last, so a recorder that was killed left none
                summary = reader.get_summary()
        stats = summary.statistics if summary else None
        self._is_indexed = False
        if summary and stats and summary.schemas and stats.channel_message_counts and summary.chunk_indexes:
            self._is_indexed = all(chunk.message_index_offsets for chunk in summary.chunk_indexes)
            self.start_ns, self.end_ns = stats.message_start_time, stats.message_end_time
            for channel in summary.channels.values():
                if stats.channel_message_counts.get(channel.id):
                    self._add(summary.schemas.get(channel.schema_id), channel)
            return
        try:
            for schema, channel, message in self._records(None):
                self.start_ns = min(self.start_ns, message.log_time) if self.channels else message.log_time
                self.end_ns = max(self.end_ns, message.log_time)
                if channel.id not in self.channels:
                    self._add(schema, channel)
        except Exception:  # noqa: BLE001  the parser raises whatever it runs into
            self.is_cut_off = True

    def messages(self, topics: Collection[str]) -> Iterator[Stored]:
        with suppress(*([Exception] if self.is_cut_off else [])):
            for _, channel, message in self._records(topics):
                yield self.channels[channel.id], message.log_time, message.data

    def _add(self, schema: Any, channel: Any) -> None:
        name, definition = (schema.name, schema.data.decode(errors="replace")) if schema else ("", "")
        is_ros1 = channel.message_encoding == "ros1"
        self.channels[channel.id] = Channel(
            channel.topic, name.replace("/", "/msg/") if name.count("/") == 1 else name, definition, is_ros1
        )

    def _records(self, topics: Collection[str] | None) -> Iterator[tuple[Any, Any, Any]]:
        """Without an index they come as they were written: sorting would take the whole file into memory."""
        with self.path.open("rb") as file:
            reader = (SeekingReader if self._is_indexed else NonSeekingReader)(file, validate_crcs=True)
            yield from reader.iter_messages(topics, log_time_order=self._is_indexed)


class SqliteFile(BagFile):
    def _read_index(self) -> None:
        with closing(self._connect()) as database:
            definitions: dict[str, str] = {}
            if database.execute("PRAGMA table_info(message_definitions)").fetchall():  # Iron and later
                definitions |= database.execute(
                    "SELECT topic_type, encoded_message_definition FROM message_definitions"
                )
            used = "SELECT id, name, type FROM topics WHERE id IN (SELECT DISTINCT topic_id FROM messages)"
            for number, topic, kind in database.execute(used):
                self.channels[number] = Channel(topic, kind, definitions.get(kind, ""))
            self.start_ns, self.end_ns = (
                database.execute(f"SELECT {end}(timestamp) FROM messages").fetchone()[0] or 0 for end in ("MIN", "MAX")
            )

    def messages(self, topics: Collection[str]) -> Iterator[Stored]:
        numbers = ", ".join(str(int(number)) for number, channel in self.channels.items() if channel.topic in topics)
        query = f"SELECT topic_id, timestamp, data FROM messages WHERE topic_id IN ({numbers}) ORDER BY timestamp"
        with closing(self._connect()) as database:
            for number, logged_ns, data in database.execute(query):
                yield self.channels[number], logged_ns, data

    def _connect(self) -> sqlite3.Connection:
        """An immutable database gets no lock files beside it, but its write-ahead log would be ignored."""
        mode = "mode=ro" if write_ahead_log(self.path) else "immutable=1"
        return sqlite3.connect(f"{self.path.absolute().as_uri()}?{mode}", uri=True, check_same_thread=False)


class Ros1File(BagFile):
    def _read_index(self) -> None:
        with rosbag1.Reader(self.path) as reader:
            self.start_ns, self.end_ns = reader.start_time, reader.end_time
            for one in reader.connections:
                if one.msgcount:
                    self.channels[one.id] = Channel(one.topic, one.msgtype, one.msgdef.data, is_ros1=True)

    def messages(self, topics: Collection[str]) -> Iterator[Stored]:
        with rosbag1.Reader(self.path) as reader:
            for one, logged_ns, data in reader.messages([one for one in reader.connections if one.topic in topics]):
                yield self.channels[one.id], logged_ns, data


FORMATS: dict[str, type[BagFile]] = {".mcap": McapFile, ".db3": SqliteFile, ".bag": Ros1File}


def write_ahead_log(path: Path) -> Path | None:
    """Where a killed sqlite3 recorder's latest messages are."""
    log = path.with_name(f"{path.name}-wal")
    return log if log.is_file() and log.stat().st_size else None
