"""Open a bag's files, also when its metadata is missing or its recording was cut off."""

import os
import shutil
import struct
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from har_ros.errors import HarError
from har_ros.faults import Faults

SUFFIXES = (".mcap", ".db3", ".bag")
MCAP_MAGIC = b"\x89MCAP0\r\n"
MCAP_RECORD = struct.Struct("<BQ")  # an opcode, and the length of what follows
MCAP_DATA_END = 0x0F
# The end of the data, then a footer which says that there is no index.
MCAP_ENDING = MCAP_RECORD.pack(MCAP_DATA_END, 4) + bytes(4) + MCAP_RECORD.pack(0x02, 20) + bytes(20) + MCAP_MAGIC
CUT_OFF = "the bag is cut off, so only its whole part was read"


def is_bag(path: Path) -> bool:
    return path.is_dir() or path.suffix in SUFFIXES


@contextmanager
def opened(path: Path, faults: Faults) -> Iterator[AnyReader]:
    files = sorted(one for one in path.iterdir() if one.suffix in SUFFIXES) if path.is_dir() else [path]
    described = (path / "metadata.yaml").is_file()
    if not files and not described:
        raise HarError(f"{path} is not a bag: it holds no metadata.yaml and no .mcap, .db3 or .bag file")
    with ExitStack() as stack:
        cut = [one for one in files if one.suffix == ".mcap" and _is_cut_off(one)]
        if cut:
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            files = [_mended(one, scratch) if one in cut else one for one in files]
            faults.note(CUT_OFF)
        try:
            reader = AnyReader(
                [path] if described and not cut else files, default_typestore=get_typestore(Stores.ROS2_JAZZY)
            )
            stack.enter_context(reader)
        except Exception as error:  # rosbags passes on what its storage and parsers raise
            cause = " ".join(str(error).split())[:200]
            raise HarError(
                f"{path} cannot be read as a bag; it may be cut off or another kind of file ({cause})"
            ) from error
        if not reader.message_count:
            raise HarError(f"{path} holds no messages" + ("; it is cut off before the first" if cut else ""))
        yield reader


def _is_cut_off(path: Path) -> bool:
    with path.open("rb") as file:
        begins = file.read(len(MCAP_MAGIC)) == MCAP_MAGIC
        file.seek(max(path.stat().st_size - len(MCAP_MAGIC), 1))
        return begins and file.read() != MCAP_MAGIC


def _mended(path: Path, scratch: Path) -> Path:
    """A copy that ends properly after the last whole record."""
    copy, size, end = scratch / path.name, path.stat().st_size, len(MCAP_MAGIC)
    shutil.copyfile(path, copy)
    with copy.open("r+b") as file:
        while len(head := os.pread(file.fileno(), MCAP_RECORD.size, end)) == MCAP_RECORD.size:
            opcode, length = MCAP_RECORD.unpack(head)
            if opcode in (0, MCAP_DATA_END) or end + len(head) + length > size:
                break
            end += len(head) + length
        file.truncate(end)
        file.seek(end)
        file.write(MCAP_ENDING)
    return copy
