"""A stage's reports on /diagnostics, and its warnings in the log."""

from time import monotonic

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from har_ros.faults import Faults, is_harmless

LOG_AGAIN_S = 60.0
START_UP_S = 10.0  # the other nodes and the driver may take this long, which is not worth a line in the log
LASTING_S = 5.0  # nor is the silence between the end of a recording and the end of its launch


class Reporter:
    def __init__(self, node: Node, faults: Faults) -> None:
        self._node, self._faults = node, faults
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._counts: dict[str, int] = {}
        self._since_s: dict[str, float] = {}
        self._logged_s: dict[str, float] = {}
        self._reported_s = self._born_s = monotonic()

    def rates(self, counts: dict[str, int]) -> dict[str, str]:
        """How fast each count has grown since the last call."""
        now_s, before, self._counts = monotonic(), self._counts, counts
        period_s, self._reported_s = now_s - self._reported_s, now_s
        return {
            f"{name} rate (Hz)": f"{max(count - before.get(name, 0), 0) / period_s:.1f}"
            for name, count in counts.items()
        }

    def report(self, state: str, errors: list[str], warnings: list[str], values: dict[str, str]) -> None:
        """`errors` and `warnings` are conditions that hold now. `state` is the message when nothing is wrong."""
        faults = self._faults.take_recent()
        self._log([*errors, *warnings], faults)
        causes = dict.fromkeys([*errors, *warnings, *faults])
        level = DiagnosticStatus.OK if all(map(is_harmless, causes)) else DiagnosticStatus.WARN
        counts = {"faults": self._faults.counts.total(), **self._faults.counts}
        status = DiagnosticStatus(
            level=DiagnosticStatus.ERROR if errors else level,
            name=self._node.get_fully_qualified_name(),
            message="; ".join(causes) or state,
            hardware_id="har_ros",
            values=[KeyValue(key=key, value=str(value)) for key, value in (values | counts).items()],
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(report)

    def _log(self, conditions: list[str], faults: list[str]) -> None:
        now_s = monotonic()
        self._since_s = {cause: self._since_s.get(cause, now_s) for cause in conditions}
        self._logged_s = {cause: then_s for cause, then_s in self._logged_s.items() if now_s - then_s < LOG_AGAIN_S}
        lasting = [cause for cause, since_s in self._since_s.items() if now_s - since_s > LASTING_S]
        for cause in [*lasting, *faults] if now_s - self._born_s > START_UP_S else ():
            if cause not in self._logged_s:
                self._logged_s[cause] = now_s
                self._node.get_logger().warning(cause)
