"""How far someone is engaged with the robot, in ROS4HRI's levels."""

import math
from enum import IntEnum

NOTICING_M, TALKING_M, CALLING_M = 3.6, 2.2, 10.0
NOTICING_S, ENGAGING_S, CALL_LASTS_S, GLANCE_S, LEAVING_S = 0.5, 1.5, 10.0, 1.0, 3.0


class Level(IntEnum):
    UNKNOWN = 0
    DISENGAGED = 1
    ENGAGING = 2
    ENGAGED = 3
    DISENGAGING = 4


class Engagement:
    def __init__(self, level: Level = Level.UNKNOWN) -> None:
        self.level = level
        self.since_s = self._attending_s = self._waiting_s = math.inf  # when each of these began
        self._called_s = self._attended_s = -math.inf

    def update(
        self, now_s: float, distance_m: float, is_looking: bool, is_approaching: bool, is_waiting: bool, calls: bool
    ) -> None:
        """`is_waiting`: they stay where they are, in no group. `calls`: they aim a gesture at the robot."""
        self._called_s = now_s if calls and distance_m < CALLING_M else self._called_s
        has_called = now_s - self._called_s < CALL_LASTS_S
        attends = calls or (is_looking and (has_called or (distance_m < NOTICING_M and (is_waiting or is_approaching))))
        is_near = attends and is_waiting and distance_m < TALKING_M
        self._attending_s = min(self._attending_s, now_s) if attends else math.inf
        self._waiting_s = min(self._waiting_s, now_s) if is_near else math.inf
        self._attended_s = now_s if attends else self._attended_s
        away_s = now_s - self._attended_s

        was_engaged = self.level in (Level.ENGAGED, Level.DISENGAGING)
        if (attends and (has_called or was_engaged)) or now_s - self._waiting_s >= ENGAGING_S:
            self.level, self.since_s = Level.ENGAGED, min(self.since_s, now_s)
        elif was_engaged and away_s < LEAVING_S:
            self.level = Level.ENGAGED if away_s < GLANCE_S else Level.DISENGAGING
        else:
            is_engaging = now_s - self._attending_s >= NOTICING_S or (
                self.level is Level.ENGAGING and away_s < GLANCE_S
            )
            self.level, self.since_s = Level.ENGAGING if is_engaging else Level.DISENGAGED, math.inf
