"""Tracked people as plain records, with the fields of `Person.msg`, and as JSON lines."""

import json
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from har_ros.observations import Body, People, Person
from har_ros.recordings.json_lines import has_keys
from har_ros.skeleton import Array
from har_ros.social.cues import cues_of

KEYS = ("time", "frame_id", "people", "groups")
DECIMALS = 6
NO_SOURCE_ID = -1


@dataclass(frozen=True, eq=False)
class PersonRecord:
    """Points and directions are (3,) arrays in metres. `Person.msg` comments each field."""

    id: int
    visible: bool
    position: Array
    velocity: Array
    covariance: Array  # (36,), row by row
    body: Body
    distance_m: float
    zone: str
    facing_robot: bool
    approaching_robot: bool
    reaching_to_robot: bool
    posture: str
    hand_raised: bool
    pointing: bool
    pointing_origin: Array
    pointing_direction: Array

    @classmethod
    def of(cls, person: Person, people: People) -> "PersonRecord":
        """The arrays are copies, so that a caller cannot disturb the tracker."""
        cues = vars(cues_of(person, people)).copy()
        ray = cues.pop("pointing")
        origin, direction = np.array(ray or np.zeros((2, 3)))
        body = Body(person.joints.copy(), person.confidence.copy(), bool(person.has_depth), NO_SOURCE_ID, np.empty(0))
        state = (person.position.copy(), person.velocity.copy(), person.covariance.flatten())
        pointing = {"pointing": ray is not None, "pointing_origin": origin, "pointing_direction": direction}
        return cls(person.id, bool(person.visible), *state, body, **cues | pointing)


@dataclass(frozen=True)
class FrameRecord:
    """Everyone who is tracked in one camera frame."""

    time: float
    frame_id: str
    people: list[PersonRecord]
    groups: list[list[int]]


def people_line(frame: FrameRecord) -> str:
    return json.dumps(frame, default=_plain, allow_nan=False) + "\n"


def is_people_file(path: Path) -> bool:
    return has_keys(path, KEYS)


def _plain(value: Any) -> Any:
    """JSON has no NaN, so an unseen joint is three nulls."""
    if is_dataclass(value):
        return vars(value)
    return np.where(np.isfinite(value), value.astype(float).round(DECIMALS).astype(object), np.array(None)).tolist()
