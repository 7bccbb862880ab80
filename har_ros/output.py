"""Write a file or folder whole, or not at all, and never over something that the user cannot get back."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from har_ros.errors import HarError

SCRATCH_PREFIX = ".har-"


@contextmanager
def whole_file(path: Path, may_replace: Callable[[Path], bool] = lambda _: True) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only if the block succeeds.

    `may_replace` is asked about a file that is already there, unless that is empty.
    """
    with _scratch_beside(path) as (draft, target):
        _check_replaceable(path, may_replace)
        yield draft
        _check_replaceable(path, may_replace)  # a run can take hours, and a file may have been saved meanwhile
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """Like `whole_file`, for a folder. The caller makes sure that what is there may go."""
    with _scratch_beside(path) as (draft, target):
        draft.mkdir()
        yield draft
        old = draft.with_name(f"{draft.name}.old")
        try:
            if target.exists():
                target.replace(old)
            draft.replace(target)
        finally:
            if old.exists() and not target.exists():  # stopped between the two
                old.replace(target)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Blame `path` for the block's failure to write a draft, as on a full disk."""
    try:
        yield
    except OSError as error:
        is_about_another = error.filename is not None and SCRATCH_PREFIX not in f"{error.filename} {error.filename2}"
        if is_about_another or isinstance(error, BrokenPipeError):
            raise
        raise HarError(f"cannot write {path}: {error.strerror or error}") from error


@contextmanager
def _scratch_beside(path: Path) -> Iterator[tuple[Path, Path]]:
    """The draft's path, and the one that it is to replace, past any links."""
    target = Path(os.path.realpath(path))
    with writing(path), tempfile.TemporaryDirectory(prefix=SCRATCH_PREFIX, dir=target.parent) as folder:
        yield Path(folder) / f"draft{path.suffix}", target


def _check_replaceable(path: Path, may_replace: Callable[[Path], bool]) -> None:
    if path.exists() and not path.is_file():
        raise HarError(f"cannot write {path}: it is not a regular file")
    if path.exists() and path.stat().st_size and not may_replace(path):
        raise HarError(
            f"{path} exists and may be your own work, so it is not replaced; choose another name, or add --overwrite"
        )
