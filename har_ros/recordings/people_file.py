"""Tracked people as plain records, with the fields of their messages, and as JSON lines."""

import json
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from har_ros.observations import Person
from har_ros.recordings.json_lines import has_keys
from har_ros.recordings.outputs import NO_SOURCE_ID
from har_ros.skeleton import Array
from har_ros.social.cues import Cues
from har_ros.social.heads import Head
from har_ros.social.observer import Attention, Scene

KEYS = ("time", "frame_id", "people", "groups")
DECIMALS = 6


@dataclass(frozen=True, eq=False)
class Pose:
    position: Array
    orientation: Array  # a quaternion: x, y, z, w


@dataclass(frozen=True, eq=False)
class BodyRecord:
    """The fields of `Body.msg`."""

    joints: Array
    confidence: Array
    has_depth: bool
    source_id: int
    clothing: Array


@dataclass(frozen=True, eq=False)
class PersonRecord:
    """Points and directions are (3,) arrays in metres. The messages Person, Attention, Hand and Head comment them."""

    id: int
    visible: bool
    position: Array
    velocity: Array
    covariance: Array  # (36,), row by row
    body: BodyRecord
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
    heading: Array
    heading_deviation_rad: float
    engagement: int
    engaged_s: float
    on_floor_s: float
    gesture_at_robot: str
    group_id: int
    has_offered_hand: bool
    offered_hand: Array
    has_pointed_at: bool
    pointed_at: Array
    has_approach: bool
    approach: Pose
    left_hand: str
    right_hand: str
    head_direction: Array
    looking_at_robot: bool
    areas: list[str]


def records_of(scene: Scene) -> list[PersonRecord]:
    areas = map(scene.people.area_names, scene.people.people)
    return list(map(_record, scene.people.people, scene.cues, scene.attention, scene.heads, areas))


def _record(person: Person, cues: Cues, attention: Attention, head: Head, areas: list[str]) -> PersonRecord:
    """The arrays are copies, so that a caller cannot disturb the tracker."""
    origin, direction = np.array(cues.pointing or np.zeros((2, 3)))
    body = BodyRecord(person.joints.copy(), person.confidence.copy(), bool(person.has_depth), NO_SOURCE_ID, np.empty(0))
    state = (person.position.copy(), person.velocity.copy(), person.covariance.flatten())
    values = vars(cues) | vars(attention)
    values |= {"pointing": cues.pointing is not None, "pointing_origin": origin, "pointing_direction": direction}
    values |= {f"has_{name}": values[name] is not None for name in ("offered_hand", "pointed_at", "approach")}
    values |= {
        name: np.zeros(3) if values[name] is None else values[name].copy() for name in ("offered_hand", "pointed_at")
    }
    values["left_hand"], values["right_hand"] = (hand.shape if hand else "" for hand in person.hands)
    values |= {"head_direction": head.direction, "looking_at_robot": head.looking_at_robot}
    pose = np.eye(4) if attention.approach is None else attention.approach
    values["approach"] = Pose(pose[:3, 3], Rotation.from_matrix(pose[:3, :3]).as_quat())
    return PersonRecord(person.id, bool(person.visible), *state, body, **values, areas=areas)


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
