"""Find a data set's files, in its folder or in the archives that its authors publish."""

import fcntl
import hashlib
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from har_ros.cache import cache_folder
from har_ros.errors import HarError
from har_ros.output import whole_folder

ARCHIVES = (".zip", ".rar")


def find(data: Path, name: str, pattern: str) -> list[Path]:
    """The files that match `pattern`, anywhere in `data/name` or `data/name.zip`, archives within included."""
    found = [path for path in _walk(_root(data, name), pattern) if "__MACOSX" not in path.parts]
    if not found:
        raise HarError(f"{data / name} has no {pattern} files; docs/training.md says where to get them")
    return sorted(found)


def is_present(data: Path, name: str) -> bool:
    return bool(_roots(data, name))


def fingerprint(data: Path, name: str) -> str:
    """Changes when any of a data set's files does."""
    root = _root(data, name).resolve()
    files = [(path, path.stat()) for path in sorted([root, *root.rglob("*")]) if path.is_file()]
    return hashlib.sha256(repr([(path, one.st_size, one.st_mtime_ns) for path, one in files]).encode()).hexdigest()


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Name the file when the block cannot make sense of it."""
    try:
        yield
    except HarError:
        raise
    except Exception as error:  # scipy and numpy raise many kinds for a damaged file
        raise HarError(f"{path} is damaged, or not as its authors publish it ({error})") from error


def _roots(data: Path, name: str) -> list[Path]:
    return [path for path in (data / f"{name}{suffix}" for suffix in ("", *ARCHIVES)) if path.exists()]


def _root(data: Path, name: str) -> Path:
    if not is_present(data, name):
        raise HarError(f"there is no {name} folder or archive in {data}; --data names the folder that holds the sets")
    return _roots(data, name)[0]


def _walk(root: Path, pattern: str) -> list[Path]:
    folder = root if root.is_dir() else _unpacked(root)
    found = list(folder.rglob(pattern))
    archives = [path for path in folder.rglob("*") if path.suffix in ARCHIVES]
    if found:  # some parts are unpacked, so only their still packed siblings are missing
        unpacked = {part for path in found for part in path.relative_to(folder).parts[:-1]}
        archives = [
            path for path in archives if path.stem not in unpacked and _shape(path.stem) in map(_shape, unpacked)
        ]
    return found + [path for archive in archives for path in _walk(archive, pattern)]


def _shape(name: str) -> str:
    """The same for `s01s02` as for `s03s04`."""
    return re.sub(r"\d", "0", name)


def _unpacked(archive: Path) -> Path:
    status = archive.stat()
    key = hashlib.sha256(f"{archive.resolve()} {status.st_size} {status.st_mtime_ns}".encode()).hexdigest()[:16]
    folder = cache_folder() / "unpacked" / key / archive.stem
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.parent.with_suffix(".lock").open("wb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # or a second process would replace what the first is reading
        if folder.exists():
            return folder
        with whole_folder(folder) as draft, reading(archive):
            if archive.suffix == ".zip":
                shutil.unpack_archive(archive, draft)
            elif shutil.which("bsdtar"):
                subprocess.run(["bsdtar", "-xf", archive.resolve(), "-C", draft], check=True, capture_output=True)
            else:
                raise HarError(f"{archive} needs bsdtar (libarchive-tools) to unpack; install it, or unpack by hand")
    return folder
