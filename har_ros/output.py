"""Write a file or folder whole, or not at all."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from har_ros.errors import HarError


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only if the block succeeds."""
    if path.exists() and not path.is_file():
        raise HarError(f"cannot write {path}: it is not a regular file")
    with _scratch_beside(path.resolve()) as draft:
        yield draft
        draft.replace(path.resolve())


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """Like `whole_file`, for a folder. The caller makes sure that what is there may go."""
    path = path.resolve()
    with _scratch_beside(path) as draft:
        draft.mkdir()
        yield draft
        if path.exists():
            path.replace(draft.with_name(f"{draft.name}.old"))
        draft.replace(path)


@contextmanager
def _scratch_beside(path: Path) -> Iterator[Path]:
    try:
        scratch = tempfile.TemporaryDirectory(prefix=".har-", dir=path.parent)
    except OSError as error:
        raise HarError(f"cannot write {path}: {error.strerror}") from error
    with scratch as folder:
        yield Path(folder) / path.name
