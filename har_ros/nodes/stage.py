"""What the five nodes share: a lifecycle, parameters made from settings, guarded inputs and diagnostics."""

import traceback
from collections.abc import Callable
from dataclasses import fields
from time import monotonic
from typing import Any, Generic

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from rclpy.parameter import Parameter

from har_ros.bringup.graph import NAMESPACE
from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.nodes.inputs import Input
from har_ros.sensors.stamps import seconds
from har_ros.settings import S

FOLLOW_PERIOD_S = 0.25
REPORT_PERIOD_S = 1.0
LOG_AGAIN_S = 60.0
START_UP_S = 10.0  # the other nodes and the driver may take this long, which is not worth a line in the log


class StageNode(LifecycleNode, Generic[S]):  # type: ignore[misc]
    """A subclass makes its stage in `build` and its subscriptions in `connect`."""

    fixed_settings: tuple[str, ...] = ()  # those that cannot change while the node runs

    def __init__(self, name: str, defaults: S) -> None:
        super().__init__(name, namespace=NAMESPACE)
        self.faults = Faults()
        self.inputs: dict[str, Input] = {}
        self.failure = ""  # why the node could not be configured
        self._active = self._built = False
        self._needed: set[str] = set()
        self._counts: dict[str, int] = {}
        self._delay_s: float | None = None
        self._logged_s: dict[str, float] = {}
        self._reported_s = self._born_s = monotonic()
        self.settings: S = defaults.changed({one.name: self._declare(one) for one in fields(defaults)})
        self.declare_parameter("autostart", True, ParameterDescriptor(description="Configure and activate at once."))
        self.add_on_set_parameters_callback(self._change)
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self.every(FOLLOW_PERIOD_S, self._follow)
        self.every(REPORT_PERIOD_S, self._report)

    def build(self, settings: S) -> None:
        """Make or remake the stage. A `HarError` must leave the node as it was."""
        raise NotImplementedError

    def connect(self) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """Called as the node stops being active."""

    def troubles(self) -> list[str]:
        """Why the node cannot do its job, if it cannot."""
        return [cause for name in self._needed if (cause := self.inputs[name].trouble(needed=True))]

    def facts(self) -> dict[str, str]:
        """More for /diagnostics."""
        return {}

    def now_s(self) -> float:
        return float(self.get_clock().now().nanoseconds * 1e-9)

    def every(self, period_s: float, callback: Callable[[], None]) -> None:
        """A timer on the steady clock, which runs on when simulated time stands still."""
        self.create_timer(
            period_s, lambda: self.guarded(callback.__name__, callback), clock=Clock(clock_type=ClockType.STEADY_TIME)
        )

    def listen(self, kind: Any, topic: str, callback: Callable[[Any], None], depth: int, needed: bool = False) -> None:
        self.inputs[topic] = Input(
            self, kind, topic, lambda message: self.guarded(topic, lambda: callback(message)), depth
        )
        self._needed |= {topic} if needed else set()

    def guarded(self, source: str, work: Callable[[], None]) -> None:
        """No input may kill the node."""
        try:
            with self.faults.noting(source):
                work()
        except Exception as error:  # noqa: BLE001
            cause = f"{source}: unexpected {type(error).__name__}, so the input was dropped"
            if cause not in self.faults.counts:
                self.get_logger().error(traceback.format_exc())
            self.faults.note(cause)

    def send(self, publisher: Any, message: Any) -> None:
        """Publish the node's main output, whose rate and delay are reported."""
        publisher.publish(message)
        self._counts["output"] = self._counts.get("output", 0) + 1
        if hasattr(message, "received"):
            self._delay_s = self.now_s() - seconds(message.received)

    def on_configure(self, state: Any) -> TransitionCallbackReturn:
        try:
            self.build(self.settings)
        except HarError as error:
            self.failure = str(error)
            return TransitionCallbackReturn.FAILURE
        self.failure, self._built = "", True
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, state: Any) -> TransitionCallbackReturn:
        self.connect()
        self._active = True
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: Any) -> TransitionCallbackReturn:
        if self._active:
            self.finish()
        for one in self.inputs.values():
            one.close()
        self.inputs, self._needed, self._counts, self._active = {}, set(), {}, False
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, state: Any) -> TransitionCallbackReturn:
        self._built = False
        return TransitionCallbackReturn.SUCCESS

    def on_shutdown(self, state: Any) -> TransitionCallbackReturn:
        return self.on_deactivate(state)

    def _declare(self, declared: Any) -> Any:
        rule, default = declared.metadata, declared.default
        descriptor = ParameterDescriptor(
            description=rule["doc"],
            additional_constraints=f"{rule['low']} to {rule['high']}" if isinstance(default, int | float) else "",
            read_only=declared.name in self.fixed_settings,
            dynamic_typing=True,  # the settings check the type, and take 1 for 1.0
        )
        value = (list(default) or [""]) if isinstance(default, tuple) else default
        return self.declare_parameter(declared.name, value, descriptor).value

    def _change(self, parameters: list[Parameter]) -> SetParametersResult:
        values = {one.name: one.value for one in parameters if hasattr(self.settings, one.name)}
        try:
            settings = self.settings.changed(values)
            if self._built and values:  # also when nothing differs: a model may have been trained anew
                self.build(settings)
        except HarError as error:
            return SetParametersResult(successful=False, reason=str(error))
        self.settings = settings
        return SetParametersResult(successful=True)

    def _follow(self) -> None:
        for one in self.inputs.values():
            one.follow()

    def _report(self) -> None:
        errors = self.troubles() if self._active else list(filter(None, [self.failure]))
        optional = (one.trouble(needed=False) for name, one in self.inputs.items() if name not in self._needed)
        causes = list(dict.fromkeys([*errors, *filter(None, optional), *self.faults.take_recent()]))
        now_s = monotonic()
        self._logged_s = {cause: then_s for cause, then_s in self._logged_s.items() if now_s - then_s < LOG_AGAIN_S}
        for cause in causes if now_s - self._born_s > START_UP_S else ():
            if self._logged_s.setdefault(cause, now_s) == now_s:
                self.get_logger().warning(cause)

        period_s, self._reported_s = now_s - self._reported_s, now_s
        values = {
            f"{one.topic} rate (Hz)": f"{(one.count - self._counts.get(name, 0)) / period_s:.1f}"
            for name, one in self.inputs.items()
        }
        values["output rate (Hz)"] = f"{self._counts.get('output', 0) / period_s:.1f}"
        self._counts = {name: one.count for name, one in self.inputs.items()}
        if self._delay_s is not None:
            values["delay since arrival (s)"] = f"{self._delay_s:.3f}"
        values |= {"faults": str(self.faults.counts.total())} | {
            cause: str(n) for cause, n in self.faults.counts.items()
        }
        status = DiagnosticStatus(
            level=DiagnosticStatus.ERROR if errors else DiagnosticStatus.WARN if causes else DiagnosticStatus.OK,
            name=self.get_fully_qualified_name(),
            message="; ".join(causes) or ("ok" if self._active else "not active"),
            hardware_id="har_ros",
            values=[
                KeyValue(key=key, value=value)
                for key, value in (values | (self.facts() if self._active else {})).items()
            ],
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(report)
