"""HaGRID (Kapitanov et al.): the points of hands to learn shapes from, and photos that are only for checks."""

import json
from pathlib import Path

import numpy as np

from har_ros.hand import POINT_COUNT
from har_ros.lab.datasets.files import find, reading
from har_ros.skeleton import Array

NAME = "hagrid"
RELAXED = "no_gesture"
# Its other classes are `other`. In an outline, the back of an open hand is the palm of the other hand.
SHAPES = {"palm": "open", "stop": "open", "stop_inverted": "open", "fist": "fist", "one": "index"}
SHAPES |= {"like": "thumb_up", "dislike": "thumb_down"}


def landmarks(data: Path) -> tuple[Array, Array, Array]:
    """(N, 21, 2) shares of images whose size is not given, each hand's class, and its person."""
    hands = []
    for path in find(data, NAME, "*.json"):
        with reading(path):
            for photo in json.loads(path.read_bytes()).values():
                own = zip(photo["landmarks"], photo["labels"], strict=True)
                hands += [(points, name, photo["user_id"]) for points, name in own if len(points) == POINT_COUNT]
    points, names, people = map(np.array, zip(*hands, strict=True))
    return points, names, people


def photos(data: Path) -> dict[Path, str]:
    """With the shape of the hand in the middle of each."""
    return {path: SHAPES.get(path.parent.name, "other") for path in find(data, NAME, "*.jpg")}
