"""Find a bag's files and read them as one, also as a recorder that was killed leaves them."""

import heapq
import re
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import yaml
import zstandard

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.recordings.bag_files import FORMATS, BagFile, Stored, write_ahead_log

METADATA = "metadata.yaml"
COMPRESSED = ".zstd"
CUT_OFF = "the bag is cut off, so only its whole part was read"


class Storage:
    def __init__(self, files: list[BagFile], faults: Faults) -> None:
        self._files, self._faults = sorted(files, key=lambda file: file.start_ns), faults
        self.channels = list(dict.fromkeys(channel for file in self._files for channel in file.channels.values()))
        self.start_ns, self.end_ns = self._files[0].start_ns, max(file.end_ns for file in files)

    def messages(self, topics: Collection[str]) -> Iterator[Stored]:
        """In the order in which they were logged."""
        files = [file for file in self._files if any(one.topic in topics for one in file.channels.values())]
        for _, stored in heapq.merge(*(self._timed(file, topics) for file in files), key=lambda one: one[0]):
            if stored:
                yield stored

    def _timed(self, file: BagFile, topics: Collection[str]) -> Iterator[tuple[int, Stored | None]]:
        yield file.start_ns, None  # so that the merge opens a file only when its turn has come
        decompressor = zstandard.ZstdDecompressor()
        try:
            for channel, logged_ns, data in file.messages(topics):
                if not channel.is_ros1 and data[:4] == zstandard.FRAME_HEADER:  # CDR begins with a zero
                    data = decompressor.decompressobj().decompress(data)
                yield logged_ns, (channel, logged_ns, data)
        except Exception:  # noqa: BLE001  storage libraries raise whatever they run into
            self._faults.note(f"{CUT_OFF}: {file.path.name} is damaged")


def is_bag(path: Path) -> bool:
    return path.is_dir() or _decompressed(path).suffix in FORMATS


def is_part_of_bag(path: Path) -> bool:
    return path.name == METADATA or path.suffix == ".db3-wal" or _decompressed(path).suffix in FORMATS


@contextmanager
def opened(path: Path, faults: Faults) -> Iterator[Storage]:
    """A file that cannot be read is left out with a warning, unless nothing else is left."""
    files, cause = [], ""
    with ExitStack() as stack:
        for one in _files_in(path, faults) if path.is_dir() else [path]:
            try:
                files.append(file := _open(one, stack))
            except HarError:
                raise
            except Exception as error:  # noqa: BLE001  as above
                cause = " ".join(str(error).split())[:200] or "it ends early"
                faults.note(f"{CUT_OFF}: {one.name} cannot be read ({cause})")
            else:
                if file.is_cut_off:
                    faults.note(f"{CUT_OFF}: {one.name} ends early")
        if not (usable := [file for file in files if file.channels]):
            if cause:
                raise HarError(f"{path} cannot be read as a bag; it may be cut off or another kind of file ({cause})")
            is_cut_off = any(file.is_cut_off for file in files)
            raise HarError(f"{path} holds no messages" + ("; it is cut off before the first" if is_cut_off else ""))
        yield Storage(usable, faults)


def _files_in(folder: Path, faults: Faults) -> list[Path]:
    """The metadata is written last, so it is believed only about which series of files is the bag's."""
    found: dict[str, Path] = {}
    for path in sorted(folder.iterdir()):  # a file comes before its compressed copy, which may be unfinished
        if path.is_file() and is_bag(path) and not path.name.startswith("._"):  # macOS leaves those on memory sticks
            found.setdefault(_decompressed(path).name, path)
    listed = _listed(folder / METADATA)
    series = {_series(name) for name in listed}
    if own := {name: path for name, path in found.items() if _series(name) in series}:
        found = own
        for name in sorted(listed - own.keys()):
            faults.note(f"{CUT_OFF}: {name} is missing")
    if not found:
        raise HarError(f"{folder} is not a bag: it holds no .mcap, .db3 or .bag file")
    return list(found.values())


def _listed(metadata: Path) -> set[str]:
    try:
        names = yaml.safe_load(metadata.read_bytes())["rosbag2_bagfile_information"]["relative_file_paths"]
        return {_decompressed(Path(name)).name for name in names}
    except (OSError, yaml.YAMLError, LookupError, TypeError):
        return set()


def _series(name: str) -> str:
    return re.sub(r"_\d+(?=\.\w+$)", "", name)


def _decompressed(path: Path) -> Path:
    return path.with_suffix("") if path.suffix == COMPRESSED else path


def _open(path: Path, stack: ExitStack) -> BagFile:
    """What has to be unpacked or recovered is copied first, so that the bag itself is never written to."""
    log = write_ahead_log(path)
    if not log and path.suffix != COMPRESSED:
        return FORMATS[path.suffix](path)
    try:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        copy = scratch / _decompressed(path).name
        if log:
            shutil.copyfile(path, copy)
            shutil.copyfile(log, scratch / log.name)
        else:
            with path.open("rb") as packed, copy.open("wb") as unpacked:
                zstandard.ZstdDecompressor().copy_stream(packed, unpacked)
    except OSError as error:
        raise HarError(
            f"cannot unpack {path} into the temporary folder, which TMPDIR sets: {error.strerror}"
        ) from error
    return FORMATS[copy.suffix](copy)
