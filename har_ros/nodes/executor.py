"""Spend little on each message.

rclpy's executor builds a wait set of every service, timer and QoS event handler for each message. Five lifecycle nodes
have over a hundred, and that cost more than the pose network.
"""

import math
from contextlib import ExitStack, suppress
from itertools import compress
from time import monotonic, sleep
from typing import Any

from rclpy.exceptions import InvalidHandle
from rclpy.executors import Executor, TimeoutException
from rclpy.impl.implementation_singleton import rclpy_implementation

from har_ros.nodes.installed import Numbered

SERVING_PERIOD_S = 0.125


def spin_data_first(executor: Executor) -> None:
    """Let rclpy serve all that is ready. Then, for SERVING_PERIOD_S, wait only for the `urgent_subscriptions`."""
    with suppress(TimeoutException):
        for handler, _, _ in executor._wait_for_ready_callbacks(timeout_sec=0):
            handler()
            if error := handler.exception():
                raise error
    urgent = [one for node in executor.get_nodes() for one in node.urgent_subscriptions()]
    if urgent:
        _receive(urgent, executor.context.handle, monotonic() + SERVING_PERIOD_S)
    else:
        sleep(SERVING_PERIOD_S)


def _receive(subscriptions: list[Any], context: Any, until_s: float) -> None:
    handles = [one.handle for one in subscriptions]
    pointers = [one.pointer for one in handles]
    with ExitStack() as in_use:
        for handle in (*handles, context):
            in_use.enter_context(handle)
        waiting = rclpy_implementation.WaitSet(len(handles), 0, 0, 0, 0, 0, context)
        while (left_s := until_s - monotonic()) > 0:
            waiting.clear_entities()
            for handle in handles:
                waiting.add_subscription(handle)
            waiting.wait(math.ceil(left_s * 1e9))
            ready = set(waiting.get_ready_entities("subscription"))
            for subscription in compress(subscriptions, map(ready.__contains__, pointers)):
                _deliver(subscription)


def _deliver(subscription: Any) -> None:
    try:
        with subscription.handle:
            taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
    except InvalidHandle:  # an earlier callback has closed it
        return
    if taken:
        subscription.callback(*taken[: 2 if isinstance(subscription.callback, Numbered) else 1])
