"""Dropped input is counted by cause, so that an operator can be told why."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from har_ros.errors import HarError

MAX_CAUSES = 100
LEAST_FRAMES_HZ, LEAST_SAMPLES_HZ = 8, 20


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
        return [f"warning: {source}: {cause}" + f" ({n} times)" * (n > 1) for cause, n in self.counts.items()]

    def take_recent(self) -> list[str]:
        """The causes noted since the last call."""
        recent, self._recent = self._recent, {}
        return list(recent)


@dataclass(frozen=True)
class Finding:
    """One line of `har doctor`. A problem's text also says how to mend it."""

    text: str
    is_problem: bool = True


def rate_finding(what: str, rate_hz: float, least_hz: float, remedy: str) -> Finding:
    slow = bool(rate_hz < least_hz)
    return Finding(
        f"{what}: {rate_hz:.0f} a second" + f", where {least_hz:.0f} or more are needed; {remedy}" * slow, slow
    )
