"""Thin a camera's frames to a rate, by their stamps."""

import math

EARLY_S = 0.005
NEARLY = 0.85  # of a period


class Pacer:
    """It takes the first frame of each period, so a slower pacer's frames are among those of one twice as fast."""

    def __init__(self, rate_hz: float) -> None:
        self._rate_hz = rate_hz
        self._last_s: float | None = None

    def take(self, stamp_s: float) -> bool:
        """Whether this frame is wanted. If it is, it counts as taken."""
        if self._last_s is not None and abs(stamp_s - self._last_s) * self._rate_hz < NEARLY:
            now, before = (math.floor((one + EARLY_S) * self._rate_hz) for one in (stamp_s, self._last_s))
            if now == before:
                return False
        self._last_s = stamp_s
        return True
