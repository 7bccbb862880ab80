"""The latched topic `alarms`, the service `acknowledge`, and the file in which alarms outlast a restart."""

import json
import os
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import har_ros.msg as msg
from har_ros.errors import HarError
from har_ros.nodes import convert
from har_ros.nodes.ids import state_file
from har_ros.nodes.inputs import LATCHED
from har_ros.output import whole_file
from har_ros.recognition.alarms import Alarm, Alarms
from har_ros.srv import Acknowledge

FORMAT, NOWHERE = 1, "none"


class AlarmTopics:
    def __init__(self, node: Any, alarms: Alarms, named_file: str) -> None:
        self._node, self._alarms, self._publisher = node, alarms, node.create_publisher(msg.Alarms, "alarms", LATCHED)
        node.create_service(Acknowledge, "acknowledge", self._acknowledge)
        # Simulated time is a replay's, whose falls are not today's.
        is_kept = named_file != NOWHERE and (named_file or not node.get_parameter("use_sim_time").value)
        self._path = (
            (Path(named_file).expanduser() if named_file else state_file(node, "alarms.json")) if is_kept else None
        )
        self._frame_id, self._silent, self._sent, self._kept = "", list[str](), "", "[]"
        if self._path and self._path.is_file():
            self._restore(self._path)
        self.update("", [])

    def update(self, frame_id: str, silent_wearables: list[str]) -> None:
        self._frame_id, self._silent, listed = frame_id, silent_wearables, self._alarms.listed(frame_id)
        if (state := repr((listed, silent_wearables))) != self._sent:
            self._sent = state
            self._publisher.publish(
                convert.MESSAGES.alarms(listed, silent_wearables, convert.header(self._node.now_s(), frame_id))
            )
        records = [asdict(one) | {"observed": False} for one in self._alarms.known]
        if self._path and repr(records) != self._kept:
            self._kept = repr(records)
            self._keep(self._path, records)

    def _acknowledge(self, request: Any, response: Any) -> Any:
        ended = self._alarms.acknowledge(request.id or None)
        self.update(self._frame_id, self._silent)
        response.success = bool(ended) or not request.id
        response.message = f"ended {len(ended)}" if response.success else f"no alarm {request.id} is open"
        return response

    def _keep(self, path: Path, records: list[dict[str, Any]]) -> None:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with whole_file(path) as draft, draft.open("w", encoding="utf-8") as file:
                json.dump({"format": FORMAT, "alarms": records}, file)
                file.flush()
                os.fsync(file.fileno())  # it must outlast a power cut too
        except (OSError, HarError) as error:
            self._node.faults.note(f"alarms would not outlast a restart: {error}")

    def _restore(self, path: Path) -> None:
        try:
            records = json.loads(path.read_bytes())["alarms"]
            alarms = [
                Alarm(**one | {key: tuple(one[key]) for key in ("wearers", "position", "areas")}) for one in records
            ]
            convert.MESSAGES.alarms(alarms, [], convert.header(0))
        except (OSError, ValueError, KeyError, TypeError, AssertionError):
            self._node.faults.note(f"the alarms in {path} cannot be read; it is kept as {path.name}.damaged")
            with suppress(OSError):
                path.rename(f"{path}.damaged")
        else:
            self._alarms.restore(alarms)
            self._kept = repr([asdict(one) for one in alarms])
