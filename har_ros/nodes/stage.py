"""What the five nodes share: a lifecycle, parameters made from settings, guarded inputs and diagnostics."""

import traceback
from collections.abc import Callable
from dataclasses import fields
from functools import partial
from typing import Any, Generic

from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from rclpy.parameter import Parameter

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.nodes.diagnostics import Reporter
from har_ros.nodes.inputs import FOLLOW_PERIOD_S, Input, steady_timer
from har_ros.parameter_file import NAMESPACE
from har_ros.sensors.stamps import seconds
from har_ros.settings import S

REPORT_PERIOD_S = 1.0


class StageNode(LifecycleNode, Generic[S]):  # type: ignore[misc]
    """A subclass makes its stage in `build` and its subscriptions in `connect`."""

    fixed_settings: tuple[str, ...] = ()  # those that cannot change while the node runs
    unhurried_inputs = ("camera_info",)  # they come with every image, and say the same

    def __init__(self, name: str, defaults: S) -> None:
        super().__init__(name, namespace=NAMESPACE)
        self.faults = Faults()
        self.inputs: dict[str, Input] = {}
        self._failure = ""  # why the last transition failed
        self._active = self._built = False
        self._needed: set[str] = set()
        self._sent = 0
        self._delay_s: float | None = None
        self.settings: S = defaults.changed({one.name: self._declare(one) for one in fields(defaults)})
        self.declare_parameter("autostart", True, ParameterDescriptor(description="Configure and activate at once."))
        self.add_on_set_parameters_callback(self._change)
        change_state = next(service for service in self.services if service.srv_type is ChangeState)
        change_state.callback = partial(_refusing_invalid_transitions, change_state.callback)
        self._reporter = Reporter(self, self.faults)
        self.every(FOLLOW_PERIOD_S, self._follow)
        self.every(REPORT_PERIOD_S, self._report)

    def build(self, settings: S) -> None:
        """Make or remake the stage. A `HarError` must leave the node as it was."""
        raise NotImplementedError

    def connect(self) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """Called as the node stops being active."""

    def errors(self) -> list[str]:
        """Why the node cannot do its job, if it cannot."""
        return [cause for name in self._needed if (cause := self.inputs[name].why_silent(needed=True))]

    def warnings(self) -> list[str]:
        """Why it does its job less well than it could."""
        return [cause for one in self.inputs.values() if (cause := one.why_silent(needed=False))]

    def diagnostic_values(self) -> dict[str, str]:
        """More for /diagnostics."""
        return {}

    def urgent_subscriptions(self) -> list[Any]:
        """All but those of `unhurried_inputs` that have been heard once. See `spin_data_first`."""
        later = [one.subscription for name in self.unhurried_inputs if (one := self.inputs.get(name)) and one.count]
        return [one for one in self.subscriptions if one not in later]

    def now_s(self) -> float:
        return float(self.get_clock().now().nanoseconds * 1e-9)

    def every(self, period_s: float, callback: Callable[[], None]) -> None:
        steady_timer(self, period_s, lambda: self.guarded(callback.__name__, callback))

    def listen(
        self,
        kind: Any,
        topic: str,
        callback: Callable[[Any], None],
        depth: int,
        needed: bool = False,
        one_source: bool = True,
    ) -> None:
        self.inputs[topic] = Input(
            self, kind, topic, lambda message: self.guarded(topic, lambda: callback(message)), depth, one_source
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
        self._sent += 1
        if hasattr(message, "received"):
            self._delay_s = self.now_s() - seconds(message.received)

    def autostart(self) -> None:
        if self.get_parameter("autostart").value:
            for trigger in (self.trigger_configure, self.trigger_activate):
                if trigger() != TransitionCallbackReturn.SUCCESS:
                    raise HarError(self._failure)

    def destroy_node(self) -> None:
        self.on_shutdown(None)
        super().destroy_node()

    def on_configure(self, state: Any) -> TransitionCallbackReturn:
        self._failure = self._attempt(lambda: self.build(self.settings))
        self._built = not self._failure
        return TransitionCallbackReturn.FAILURE if self._failure else TransitionCallbackReturn.SUCCESS

    def on_activate(self, state: Any) -> TransitionCallbackReturn:
        self._failure = self._attempt(self.connect)
        if self._failure:
            self.on_deactivate(state)
            return TransitionCallbackReturn.FAILURE
        self._active = True
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: Any) -> TransitionCallbackReturn:
        if self._active:
            self.guarded("finish", self.finish)
        for one in self.inputs.values():
            one.close()
        self.inputs, self._needed, self._active = {}, set(), False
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

    def _attempt(self, work: Callable[[], None]) -> str:
        """Why `work` failed, if it did. rclpy swallows what a transition raises, and dies of a parameter callback's."""
        try:
            work()
        except HarError as error:
            return str(error)
        except Exception as error:  # noqa: BLE001
            self.get_logger().error(traceback.format_exc())
            return f"unexpected {type(error).__name__}: {error}"
        return ""

    def _change(self, parameters: list[Parameter]) -> SetParametersResult:
        values = {one.name: one.value for one in parameters if hasattr(self.settings, one.name)}

        def apply() -> None:
            settings = self.settings.changed(values)
            if self._built and values:  # also when nothing differs: a model may have been trained anew
                self.build(settings)
            self.settings = settings

        reason = self._attempt(apply)
        return SetParametersResult(successful=not reason, reason=reason)

    def _follow(self) -> None:
        for one in self.inputs.values():
            one.follow()

    def _report(self) -> None:
        values = self._reporter.rates({one.topic: one.count for one in self.inputs.values()} | {"output": self._sent})
        if self._delay_s is not None:
            values["delay since arrival (s)"] = f"{self._delay_s:.3f}"
        if self._active:
            mixed = [cause for one in self.inputs.values() if (cause := one.why_mixed())]
            self._reporter.report("ok", mixed + self.errors(), self.warnings(), values | self.diagnostic_values())
        else:
            self._reporter.report("not active", list(filter(None, [self._failure])), [], values)


def _refusing_invalid_transitions(change_state: Callable[[Any, Any], Any], request: Any, response: Any) -> Any:
    """rclpy raises on one, such as `configure` while active, and that would end the process."""
    try:
        return change_state(request, response)
    except RuntimeError:
        response.success = False
        return response
