"""The clock of events files and labels files."""

from dataclasses import replace

from har_ros.observations import Crops, Event, Evidence, ImuWindow, Switching, Thumbnail


class Clock:
    """Turns sensor stamps into seconds from the recording's first message."""

    OWN_CLOCK_S = 1.0  # stamps further than this from the log time come from another clock

    def __init__(self, start_s: float) -> None:
        self.origin_s = self._start_s = start_s
        self._last: tuple[float, float] | None = None
        self._has_camera = False
        self._wearer: str | None = None

    def follow(self, evidence: Evidence) -> None:
        """Keep up with the sensor that the recognizer takes its time from."""
        if isinstance(evidence, Thumbnail | Crops | Switching):  # its stamp has not been checked, or is not a sensor's
            return
        if isinstance(evidence, ImuWindow):
            self._wearer = self._wearer or evidence.wearer
            if self._has_camera or evidence.wearer != self._wearer:
                return
        elif not self._has_camera:
            self._has_camera, self._last = True, None
        self.set(evidence.stamp_s, evidence.received_s)

    def set(self, stamp_s: float, received_s: float) -> None:
        """The origin moves only when the stamps themselves jump, not when a recorder stalls."""
        last, self._last = self._last, (stamp_s, received_s)
        steady = last is not None and 0 <= stamp_s - last[0] <= max(received_s - last[1], 0) + self.OWN_CLOCK_S
        origin_s = self._start_s + stamp_s - received_s
        if not steady and abs(origin_s - self.origin_s) > self.OWN_CLOCK_S:
            self.origin_s = origin_s

    def seconds(self, stamp_s: float) -> float:
        return max(round(stamp_s - self.origin_s, 3), 0.0)

    def relative(self, event: Event) -> Event:
        start_s, end_s, seen_s, stamp_s = map(
            self.seconds, (event.start_s, event.end_s, event.first_seen_s, event.stamp_s)
        )
        return replace(event, start_s=start_s, end_s=end_s, first_seen_s=seen_s, stamp_s=stamp_s)
