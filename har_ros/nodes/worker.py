"""A thread for slow work on frames, so that it holds up no other sensor in the same process."""

from collections.abc import Callable
from threading import Condition, Thread


class Worker:
    """It runs one job at a time. Of those that are handed in meanwhile, the newest wins."""

    def __init__(self) -> None:
        self._changed, self._is_stopped = Condition(), False
        self._job: Callable[[], None] | None = None
        self._thread = Thread(target=self._run, daemon=True)
        self._thread.start()

    def submit(self, job: Callable[[], None]) -> None:
        with self._changed:
            self._job = job
            self._changed.notify()

    def stop(self) -> None:
        """Waits for the job that is running."""
        with self._changed:
            self._is_stopped = True
            self._changed.notify()
        self._thread.join()

    def _run(self) -> None:
        while job := self._next():
            job()

    def _next(self) -> Callable[[], None] | None:
        with self._changed:
            self._changed.wait_for(lambda: self._job or self._is_stopped)
            job, self._job = self._job, None
        return None if self._is_stopped else job
