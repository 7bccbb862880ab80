"""Progress on standard error, and work spread over processes."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from multiprocessing import parent_process
from time import monotonic
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed, parallel_config
from rich.console import Console
from rich.markup import escape
from rich.progress import Progress

T = TypeVar("T")
DEFAULT_JOBS = min(cpu_count(), 4)
PLAIN_STEPS = 10
PATIENCE_S = 2.0  # quicker work needs no progress lines


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


@contextmanager
def progress(title: str) -> Iterator[Callable[[float], None]]:
    """Yields a function that takes the share done. It draws a bar on a terminal, and a few lines elsewhere."""
    if sys.stderr.isatty() and parent_process() is None:
        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(escape(title), total=1)
            yield lambda share: bar.update(task, completed=share)
        return
    told, told_s = 0, monotonic()

    def tell(share: float) -> None:
        nonlocal told, told_s
        if int(share * PLAIN_STEPS) > told and monotonic() - told_s > PATIENCE_S:
            told, told_s = int(share * PLAIN_STEPS), monotonic()
            say(f"{title}: {min(share, 1):.0%}")

    yield tell


def in_parallel(title: str, work: Callable[..., T], tasks: Sequence[tuple[Any, ...]], jobs: int | None) -> list[T]:
    """`work(*task)` for each task, in order. Each process gets one thread, so that they do not fight."""
    results = []
    with parallel_config("loky", inner_max_num_threads=1), progress(title) as advance:
        pool = Parallel(max(min(jobs or DEFAULT_JOBS, len(tasks)), 1), return_as="generator", max_nbytes=None)
        for result in pool(delayed(work)(*task) for task in tasks):
            results.append(result)
            advance(len(results) / len(tasks))
    return results
