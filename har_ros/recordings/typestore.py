"""Make and serialise messages without ROS: the standard ones, and our own."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

PACKAGE = Path(__file__).resolve().parents[1]
DEFINITIONS = (PACKAGE / "definitions", PACKAGE.parent / "msg")  # once installed; in a checkout


@cache
def typestore() -> Typestore:
    store, types = get_typestore(Stores.ROS2_JAZZY), dict[str, Any]()
    for path in next(folder for folder in DEFINITIONS if folder.is_dir()).glob("*.msg"):
        types |= get_types_from_msg(path.read_text(encoding="utf-8"), f"har_ros/msg/{path.stem}")
    store.register(types)
    return store


def make(name: str, /, **fields: Any) -> Any:
    """As `Messages` wants it."""
    kind = name.replace("/", "/msg/")
    zeros = _zeros(kind)
    given = {
        key: np.asarray(value, zeros[key].dtype) if isinstance(zeros[key], np.ndarray) else value
        for key, value in fields.items()
    }
    return typestore().types[kind](**zeros | given)


def serialised(message: Any) -> bytes:
    return bytes(typestore().serialize_cdr(message, message.__msgtype__))


@cache
def _zeros(kind: str) -> dict[str, Any]:
    zeros: dict[str, Any] = {}
    fields: Any = typestore().fielddefs[kind][1]
    for name, (node, details) in fields:
        if node == Nodetype.NAME:
            zeros[name] = typestore().types[details](**_zeros(details))
        elif node == Nodetype.BASE:
            zeros[name] = "" if details[0] == "string" else 0
        else:
            (inner, element), count = details
            numeric = inner == Nodetype.BASE and element[0] != "string"
            zeros[name] = np.zeros(count * (node == Nodetype.ARRAY), element[0]) if numeric else []
    return zeros | ({"w": 1.0} if kind == "geometry_msgs/msg/Quaternion" else {})
