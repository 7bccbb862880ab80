"""Spread work over processes."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed, parallel_config

from har_ros.progress import progress

T = TypeVar("T")
DEFAULT_JOBS = min(cpu_count(), 4)


def in_parallel(title: str, work: Callable[..., T], tasks: Sequence[tuple[Any, ...]], jobs: int | None) -> list[T]:
    """`work(*task)` for each task, in order. Each process gets one thread, so that they do not fight."""
    results = []
    with parallel_config("loky", inner_max_num_threads=1), progress(title) as advance:
        pool = Parallel(max(min(jobs or DEFAULT_JOBS, len(tasks)), 1), return_as="generator", max_nbytes=None)
        for result in pool(delayed(work)(*task) for task in tasks):
            results.append(result)
            advance(len(results) / len(tasks))
    return results
