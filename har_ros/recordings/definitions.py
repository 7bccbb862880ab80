"""The message types of a bag's channels. Only those that are read get parsed, so other topics can do no harm."""

import re
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

import numpy as np
from rosbags.typesys import Stores, get_types_from_idl, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from har_ros.recordings.bag_files import Channel
from har_ros.recordings.field_lists import PACKAGES
from har_ros.sensors.markers import MARKERS_TYPE

IDL_HEADING = re.compile(r"^=+\nIDL: .*\n", re.MULTILINE)
built_in = cache(get_typestore)


def typestore_for(channel: Channel, data: bytes) -> Typestore:
    """Humble and earlier keep no definitions in sqlite3, and Humble added fields to Marker."""
    if store := _defined(channel.type, channel.definition):
        return store
    if (package := channel.type.partition("/")[0]) in PACKAGES:
        return listed(package)
    if channel.type == MARKERS_TYPE:
        with suppress(Exception):  # rosbags raises whatever its parser runs into
            built_in(Stores.ROS2_JAZZY).deserialize_cdr(data, MARKERS_TYPE)
            return built_in(Stores.ROS2_JAZZY)
        return built_in(Stores.ROS2_FOXY)
    return built_in(Stores.ROS2_JAZZY)


@cache
def listed(package: str) -> Typestore:
    """The standard types, and those of one of `PACKAGES`."""
    store = get_typestore(Stores.ROS2_JAZZY)
    for name, fields in PACKAGES[package].items():
        store.register(get_types_from_msg(fields.replace(", ", "\n"), f"{package}/msg/{name}"))
    return store


def deserialise(channel: Channel, data: bytes) -> Any:
    store = typestore_for(channel, data)
    return (store.deserialize_ros1 if channel.is_ros1 else store.deserialize_cdr)(data, channel.type)


def as_current_cdr(channel: Channel, data: bytes) -> bytes:
    """The message as Humble and later send it."""
    store = built_in(Stores.ROS2_JAZZY)
    if channel.type != MARKERS_TYPE:
        return bytes(store.ros1_to_cdr(data, channel.type) if channel.is_ros1 else data)
    message, nothing = deserialise(channel, data), np.empty(0, np.uint8)
    if all(hasattr(marker, "texture") for marker in message.markers) and not channel.is_ros1:
        return bytes(data)
    for marker in message.markers:
        marker.texture_resource, marker.uv_coordinates = "", []
        marker.texture = store.types["sensor_msgs/msg/CompressedImage"](marker.header, "", nothing)
        marker.mesh_file = store.types["visualization_msgs/msg/MeshFile"]("", nothing)
    return bytes(store.serialize_cdr(message, MARKERS_TYPE))


@lru_cache(maxsize=64)
def _defined(name: str, definition: str) -> Typestore | None:
    if not definition.strip():
        return None
    store = get_typestore(Stores.EMPTY)
    with suppress(Exception):  # as above
        if re.search(r"^\s*module \w+\s*\{", definition, re.MULTILINE):
            for part in filter(str.strip, IDL_HEADING.split(definition)):
                store.register(get_types_from_idl(part))
        else:
            store.register(get_types_from_msg(definition, name))
        store.get_msgdef(name)  # fails if a part of it is not defined
        return store
    return None
