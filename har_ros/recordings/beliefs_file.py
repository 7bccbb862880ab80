"""Each subject's probabilities over time, as plain records and as JSON lines."""

import json
from dataclasses import dataclass, fields
from pathlib import Path

from har_ros.observations import Belief, Kind
from har_ros.recordings.json_lines import has_keys


@dataclass(frozen=True)
class BeliefRecord:
    """`observations.Belief` comments the fields."""

    time: float
    kind: Kind
    people: list[int]
    wearer: str
    belief: dict[str, float]
    experts: dict[str, dict[str, float]]
    ruled_out: list[str]
    joints_seen: list[str]

    @classmethod
    def of(cls, one: Belief, time_s: float) -> "BeliefRecord":
        return cls(
            time_s,
            one.kind,
            list(one.people),
            one.wearer,
            one.pooled,
            one.experts,
            list(one.ruled_out),
            list(one.joints_seen),
        )


def belief_line(record: BeliefRecord) -> str:
    return json.dumps(vars(record)) + "\n"


def is_beliefs_file(path: Path) -> bool:
    return has_keys(path, [one.name for one in fields(BeliefRecord)])
