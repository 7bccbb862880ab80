"""Progress on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing import parent_process
from time import monotonic

from rich.console import Console
from rich.markup import escape
from rich.progress import Progress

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
