"""Tracked people as plain records, with the fields of their messages, and as JSON lines."""

import json
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from har_ros.recordings.json_lines import has_keys
from har_ros.recordings.outputs import NO_SOURCE_ID
from har_ros.sensors.messages import quaternion_of
from har_ros.skeleton import Array
from har_ros.social.cues import Cues
from har_ros.social.scene import Attention, Scene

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


class _LazyRecord(PersonRecord):
    """It takes each part from its scene when one of that part's fields is first read.

    The arrays are copies, so that a caller cannot disturb the tracker.
    """

    def __getattr__(self, name: str) -> Any:
        if name not in PART_OF:
            raise AttributeError(name)
        vars(self).update(PART_OF[name](*vars(self)["_source"]))
        return vars(self)[name]

    def __reduce__(self) -> tuple[Any, ...]:
        return PersonRecord, tuple(getattr(self, one.name) for one in fields(self))


def records_of(scene: Scene) -> list[PersonRecord]:
    records = [object.__new__(_LazyRecord) for _ in scene.people.people]
    for index, (record, person) in enumerate(zip(records, scene.people.people, strict=True)):
        vars(record).update(
            _source=(scene, index),
            id=person.id,
            visible=bool(person.visible),
            position=person.position.copy(),
            distance_m=scene.distances_m[index],
            engagement=int(scene.statuses[person.id].engagement),
        )
    return [*records]


def _body(scene: Scene, index: int) -> dict[str, Any]:
    person = scene.people.people[index]
    body = BodyRecord(person.joints.copy(), person.confidence.copy(), bool(person.has_depth), NO_SOURCE_ID, np.empty(0))
    left, right = (hand.shape if hand else "" for hand in person.hands)
    state = {"velocity": person.velocity.copy(), "covariance": person.covariance.flatten(), "body": body}
    return state | {"left_hand": left, "right_hand": right, "areas": scene.people.area_names(person)}


def _cues(scene: Scene, index: int) -> dict[str, Any]:
    cues = scene.cues[index]
    origin, direction = np.array(cues.pointing or np.zeros((2, 3)))
    return vars(cues) | {
        "pointing": cues.pointing is not None,
        "pointing_origin": origin,
        "pointing_direction": direction,
    }


def _attention(scene: Scene, index: int) -> dict[str, Any]:
    values, head = dict(vars(scene.attention[index])), scene.heads[index]
    for name in ("offered_hand", "pointed_at"):
        values |= {
            f"has_{name}": values[name] is not None,
            name: np.zeros(3) if values[name] is None else values[name].copy(),
        }
    return values | {"head_direction": head.direction, "looking_at_robot": head.looking_at_robot}


def _approach(scene: Scene, index: int) -> dict[str, Any]:
    pose = scene.approaches[index]
    own = Pose(np.zeros(3), np.eye(4)[3]) if pose is None else Pose(pose[:3, 3], np.array(quaternion_of(pose)))
    return {"has_approach": pose is not None, "approach": own}


PART_OF = {
    **dict.fromkeys(("velocity", "covariance", "body", "left_hand", "right_hand", "areas"), _body),
    **dict.fromkeys((*(one.name for one in fields(Cues)), "pointing_origin", "pointing_direction"), _cues),
    **dict.fromkeys((*(one.name for one in fields(Attention)), "has_offered_hand", "has_pointed_at"), _attention),
    **dict.fromkeys(("head_direction", "looking_at_robot"), _attention),
    **dict.fromkeys(("has_approach", "approach"), _approach),
}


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
        return {one.name: getattr(value, one.name) for one in fields(value)}
    return np.where(np.isfinite(value), value.astype(float).round(DECIMALS).astype(object), np.array(None)).tolist()
