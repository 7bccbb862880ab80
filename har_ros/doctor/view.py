"""What a live camera shows while `har doctor` listens. Its images stay in memory."""

from typing import Any

import har_ros.msg as msg
from har_ros.doctor.diagnostics import Diagnostic
from har_ros.doctor.distance import someone_missed
from har_ros.errors import HarError
from har_ros.sensors.images import unpack
from har_ros.settings import BodySettings


class LiveView:
    def __init__(self, namespace: str) -> None:
        self._namespace = namespace
        self._frame: msg.Frame | None = None
        self._has_people = False

    def listen(self, node: Any) -> None:
        node.create_subscription(msg.Frame, f"{self._namespace}/frame", self._on_frame, 1)
        node.create_subscription(msg.People, f"{self._namespace}/people", self._on_people, 10)

    def diagnostics(self) -> list[Diagnostic]:
        """An empty room is no fault."""
        if self._has_people or self._frame is None:
            return []
        try:
            return list(filter(None, [someone_missed([unpack(self._frame.colour)], BodySettings())]))
        except HarError:  # the body node reports a missing pose model
            return []

    def _on_frame(self, message: msg.Frame) -> None:
        self._frame = message if message.colour.width else self._frame

    def _on_people(self, message: msg.People) -> None:
        self._has_people |= bool(message.people)
