"""Dropped input is counted by cause, so that an operator can be told why."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from har_ros.errors import HarError

MAX_CAUSES = 100
# How the causes end that are made good with nothing lost. Some drivers always have them, so they are no problem.
HARMLESS = (
    "so arrival time is used",
    "were spread out evenly",
    "as a body frame, not an optical one",
    "was inferred from gravity",
    "is used alone",
)


def is_harmless(cause: str) -> bool:
    return cause.endswith(HARMLESS)


class Faults:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._recent: dict[str, None] = {}

    def note(self, cause: str) -> None:
        if cause not in self.counts and len(self.counts) >= MAX_CAUSES:
            forgotten = next(iter(self.counts))
            del self.counts[forgotten]
            self._recent.pop(forgotten, None)
        self.counts[cause] += 1
        self._recent[cause] = None

    @contextmanager
    def noting(self, source: str) -> Iterator[None]:
        """Count a `HarError` of the block, and carry on."""
        try:
            yield
        except HarError as error:
            self.note(f"{source}: {error}")

    def warnings(self, source: object) -> list[str]:
        return [f"warning: {source}: {cause}" + (f" ({n} times)" if n > 1 else "") for cause, n in self.counts.items()]

    def take_recent(self) -> list[str]:
        """The causes noted since the last call."""
        recent, self._recent = self._recent, {}
        return list(recent)
