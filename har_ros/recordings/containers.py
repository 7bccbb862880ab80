"""What OpenCV does not tell of a video's container: whether all of it is there, and whether har_ros wrote it."""

import os
import struct
from pathlib import Path

SIGNATURE = b"annotated by har_ros"
# The signature as a record that players skip, for each container that is written.
SIGNED_ENDINGS = {
    ".mp4": struct.pack(">I4s", 8 + len(SIGNATURE), b"free") + SIGNATURE,
    ".mov": struct.pack(">I4s", 8 + len(SIGNATURE), b"free") + SIGNATURE,
    ".mkv": bytes([0xEC, 0x80 | len(SIGNATURE)]) + SIGNATURE,
    ".avi": struct.pack("<4sI", b"JUNK", len(SIGNATURE)) + SIGNATURE,
}
MATROSKA_MAGIC, MATROSKA_SEGMENT = b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67"
MP4_FIRST_BOXES = (b"ftyp", b"moov", b"mdat", b"wide", b"free")
HEAD_BYTES, TAIL_BYTES = 256, 4096


def sign(path: Path) -> None:
    ending = SIGNED_ENDINGS[path.suffix.lower()]
    with path.open("r+b") as file:
        at, width, length = _matroska_segment(file.read(HEAD_BYTES))
        file.seek(0, os.SEEK_END)
        file.write(ending)
        if length is not None:  # nothing may lie outside the segment
            file.seek(at)
            file.write((1 << 7 * width | length + len(ending)).to_bytes(width, "big"))


def is_signed(path: Path) -> bool:
    return _tail(path).endswith(SIGNATURE)


def is_whole(path: Path) -> bool | None:
    """Whether the file is as long as its container says. None for a container that does not say."""
    size = path.stat().st_size
    if not any(_tail(path)):  # a download that set its length aside, and then stopped
        return False
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
        if head[:4] == b"RIFF":
            return 8 + int.from_bytes(head[4:8], "little") <= size
        at, width, length = _matroska_segment(head)
        if length is not None:
            return at + width + length <= size
        if head[4:8] not in MP4_FIRST_BOXES:
            return None
        at = 0
        while len(box := os.pread(file.fileno(), 16, min(at, size))) >= 8 and box[4:8].isalnum():
            length = int.from_bytes(box[:4], "big")
            length = int.from_bytes(box[8:], "big") if length == 1 else length
            if length < 8:  # it runs to the end, wherever that is
                return None
            at += length
        return at <= size


def _matroska_segment(head: bytes) -> tuple[int, int, int | None]:
    """Where its length is written, in how many bytes, and that length. None in another container, or if unknown."""
    at = head.find(MATROSKA_SEGMENT, 0, len(head) - 8) + len(MATROSKA_SEGMENT)
    if not head.startswith(MATROSKA_MAGIC) or at < len(MATROSKA_SEGMENT):
        return 0, 0, None
    width = 9 - head[at].bit_length()  # leading zeros count the bytes, and all ones is "unknown"
    unknown = (1 << 7 * width) - 1
    length = int.from_bytes(head[at : at + width], "big") & unknown
    return at, width, None if length == unknown else length


def _tail(path: Path) -> bytes:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - TAIL_BYTES, 0))
        return file.read()
