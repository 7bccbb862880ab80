"""The clock of a script's own inputs, which have stamps but no arrival times."""

import math
from dataclasses import dataclass, replace

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.observations import Bodies, Frame, ImuSample
from har_ros.sensors.stamps import STEP_S

Sensed = Frame | Bodies | ImuSample
SPARSE_INPUTS = 5
MAX_BEHIND_S = 6.0  # a sensor that is further behind the others is taken to be on another clock
LEAP_STEPS = 3  # a stamp that is this many of its sensor's steps ahead has leapt


@dataclass
class Sensor:
    latest_s: float = -math.inf
    step_s: float = 0.0
    sparse: int = 0  # inputs in a row that were far apart
    leap: Sensed | None = None


class Timeline:
    """An input arrives at the latest stamp so far. One that leaps ahead waits until its sensor's next confirms it."""

    def __init__(self, faults: Faults, sparse_s: float) -> None:
        self._faults, self._sparse_s = faults, sparse_s
        self._sensors: dict[str, Sensor] = {}
        self._now_s, self._count = -math.inf, 0

    def check(self, name: str, stamp_s: float) -> None:
        """Refuse a stamp that is out of order."""
        if self._began_with_a_stray(name, stamp_s):
            return
        if stamp_s < (latest_s := self._sensors.get(name, Sensor()).latest_s):
            raise HarError(f"time_s went back from {latest_s} to {stamp_s}; a new recording needs a new pipeline")
        if (behind_s := self._now_s - stamp_s) > MAX_BEHIND_S:
            raise HarError(
                f"time_s is {behind_s:g} s behind another sensor's; add inputs in order of time, on one clock"
            )

    def add(self, name: str, sensed: Sensed) -> list[Sensed]:
        """The inputs that can now be used, with their arrival times."""
        if self._began_with_a_stray(name, sensed.stamp_s):
            self._faults.note(f"{name}: time_s went back after the first input, which was taken for a stray one")
            self._sensors, self._now_s = {}, -math.inf
        sensor = self._sensors.setdefault(name, Sensor())
        leap, sensor.leap = sensor.leap, None
        if leap and sensed.stamp_s >= leap.stamp_s:
            return [self._accept(name, leap), *self.add(name, sensed)]
        if leap:
            self._faults.note(f"{name}: an input with a stray time_s was dropped")
        if max(STEP_S, LEAP_STEPS * sensor.step_s) < sensed.stamp_s - self._now_s < math.inf:
            sensor.leap = replace(sensed, colour=sensed.colour.copy()) if isinstance(sensed, Frame) else sensed
            return []
        return [self._accept(name, sensed)]

    def _began_with_a_stray(self, name: str, stamp_s: float) -> bool:
        """Nothing came before the very first input to doubt it by."""
        return self._count == 1 and name in self._sensors and self._now_s - stamp_s > MAX_BEHIND_S

    def _accept(self, name: str, sensed: Sensed) -> Sensed:
        sensor = self._sensors[name]
        sensor.step_s = sensed.stamp_s - sensor.latest_s if sensor.latest_s > -math.inf else 0.0
        sensor.sparse = sensor.sparse + 1 if sensor.step_s > self._sparse_s else 0
        if sensor.sparse == SPARSE_INPUTS:
            self._faults.note(f"{name}: inputs are too far apart to follow anyone; is time_s in seconds?")
        sensor.latest_s, self._now_s, self._count = sensed.stamp_s, max(self._now_s, sensed.stamp_s), self._count + 1
        return replace(sensed, received_s=self._now_s)
