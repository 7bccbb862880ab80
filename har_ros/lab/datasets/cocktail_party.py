"""Cocktail Party (Zen et al. 2010; groups by Setti et al.): where six people stand, every 5 s. For benchmarks only."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from har_ros.lab.datasets.files import find, reading
from har_ros.skeleton import Array

NAME = "cocktail_party"


@dataclass(frozen=True)
class Moment:
    places: dict[int, Array]  # by id: x and y in metres, and a heading in radians
    groups: list[set[int]]  # of two or more


def load(data: Path) -> list[Moment]:
    [features], [names] = (find(data, NAME, name) for name in ("features.txt", "group_names.txt"))
    with reading(features):
        rows = zip(*(path.read_text(encoding="utf-8").splitlines() for path in (features, names)), strict=True)
        return [_moment(*row) for row in rows]


def _moment(features: str, names: str) -> Moment:
    people = np.reshape(features.replace("ID_", "").split()[1:], (-1, 4)).astype(float)
    groups = [set(map(int, re.findall(r"\d+", one))) for one in re.findall(r"<(.*?)>", names)]
    return Moment({int(one[0]): one[1:] for one in people}, [one for one in groups if len(one) > 1])
