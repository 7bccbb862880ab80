"""Make a sensor's stamps trustworthy."""

from enum import Enum, auto
from typing import Any

from har_ros.faults import Faults

STEP_S = 1.0  # stamps this close belong to one run of the clock
EARLY_S = 0.5  # a stamp that gains this much on the arrival time is doubted


def seconds(time: Any) -> float:
    """A builtin_interfaces/Time as a number."""
    return float(time.sec + time.nanosec * 1e-9)


class StampFiller:
    """Gives a message without a stamp its arrival time, on the clock of the messages that had one."""

    def __init__(self, faults: Faults) -> None:
        self._faults = faults
        self._ahead_s = 0.0

    def stamp_s(self, header: Any, received_s: float, source: str) -> float:
        """`header` is None for a message that cannot have one, such as an empty marker array."""
        if header is not None and (stamp_s := seconds(header.stamp)):
            self._ahead_s = stamp_s - received_s
            return stamp_s
        if header is not None:
            self._faults.note(f"{source}: stamps are zero, so arrival time is used")
        return received_s + self._ahead_s


class Step(Enum):
    ONWARD = auto()
    STRAY = auto()  # drop the message
    JUMP = auto()  # the clock restarted, as when a bag loops: reset, then use the message


class StampGuard:
    """Tells one stray stamp from a clock that has really jumped: only a jump is confirmed by the next stamp."""

    def __init__(self) -> None:
        self._last: tuple[float, float] | None = None
        self._suspect_s: float | None = None

    def check(self, stamp_s: float, received_s: float) -> Step:
        step = Step.ONWARD
        if self._last is not None:
            passed_s, waited_s = stamp_s - self._last[0], received_s - self._last[1]
            if -STEP_S < passed_s < 0:
                return Step.STRAY
            if not 0 <= passed_s < EARLY_S + max(waited_s, 0):
                suspect_s, self._suspect_s = self._suspect_s, stamp_s
                if suspect_s is None or not 0 < stamp_s - suspect_s < STEP_S:
                    return Step.STRAY
                step = Step.ONWARD if 0 <= passed_s < 2 * STEP_S + waited_s else Step.JUMP
        self._last, self._suspect_s = (stamp_s, received_s), None
        return step
