"""Who stands or sits together. In an F-formation, people turn towards a space that they share."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from har_ros.features.geometry import unit
from har_ros.skeleton import Array, length

STRIDE_M, WIDENING_M = 0.6, 0.05  # from each of two to the middle of that space; and for each further member
GROUP_COST_M2 = 0.45  # what one more group must save in squared distances to be worth it
TURNED_AWAY = math.cos(math.radians(105))  # from the others, as is the first in a queue
FORMING_S, JOINED, PARTED = 1.5, 0.7, 0.3
MIN_RADIUS_M = 0.3


@dataclass(frozen=True)
class Group:
    id: int
    members: tuple[int, ...]
    centre: Array
    radius_m: float  # out to the members


def formations(
    places: Array, headings: Array, may_join: Callable[[list[int]], bool] = lambda _: True
) -> list[list[int]]:
    """Indices into (N, 3) level places and headings, for one moment. Those alone are in lists of one."""
    found = [[index] for index in range(len(places))]
    while len(found) > 1:
        members = np.array([np.bincount(one, minlength=len(places)) for one in found], bool)
        scatters = _scatter_m2(places, headings, members[:, None] | members)
        costs = scatters - scatters.diagonal() - scatters.diagonal()[:, None]
        pairs = sorted((costs[a, b], a, b) for a, b in np.argwhere(np.triu(costs < GROUP_COST_M2, 1)).tolist())
        facing = ((a, b) for _, a, b in pairs if _face_each_other(places, headings, found[a] + found[b]))
        best = next(((a, b) for a, b in facing if may_join(found[a] + found[b])), None)
        if best is None:
            break
        found[best[0]] += found.pop(best[1])
    return found


def _scatter_m2(places: Array, headings: Array, members: Array) -> Array:
    """How far apart the spots are that people turn to, for (..., N) booleans that each pick a group."""
    sizes = members.sum(axis=-1, keepdims=True)
    foci = (places + (STRIDE_M + WIDENING_M * (sizes[..., None] - 2)) * headings) * members[..., None]
    return (foci**2).sum(axis=(-2, -1)) - length(foci.sum(axis=-2)) ** 2 / sizes[..., 0]


def _face_each_other(places: Array, headings: Array, members: list[int]) -> bool:
    inward = unit(places[members].mean(axis=0) - places[members])
    return bool(((inward * headings[members]).sum(axis=1) > TURNED_AWAY).all())


class GroupTracker:
    def __init__(self) -> None:
        self._ids = itertools.count(1)
        self._together: dict[tuple[int, int], float] = {}  # the share of the last moments
        self._linked: set[tuple[int, int]] = set()
        self._groups: list[Group] = []

    def update(
        self, places: dict[int, Array], headings: dict[int, Array], step_s: float, may_join: Callable[[list[int]], bool]
    ) -> list[Group]:
        """`headings` has only those who stay where they are. Centres are level, like the places."""
        ids = sorted(headings)
        spots, ways = (np.array([values[one] for one in ids]) for values in (places, headings))
        found = formations(spots, ways, lambda indices: may_join([ids[index] for index in indices]))
        now = {pair for one in found for pair in itertools.combinations(sorted(ids[index] for index in one), 2)}
        kept = math.exp(-step_s / FORMING_S)
        shares = {
            pair: kept * self._together.get(pair, 0) + (1 - kept) * (pair in now) for pair in now | {*self._together}
        }
        self._together = {pair: share for pair, share in shares.items() if share > 0.01 and {*pair} <= places.keys()}
        self._linked = {
            pair for pair, share in self._together.items() if share > (PARTED if pair in self._linked else JOINED)
        }
        sets = DisjointSet(itertools.chain(*self._linked))
        for pair in self._linked:
            sets.merge(*pair)
        earlier, self._groups = self._groups, []
        for members in sorted(sets.subsets(), key=lambda one: (-len(one), min(one))):
            # A group keeps its id for as long as two of its members stay.
            before = max(earlier, key=lambda one: len(members & {*one.members}), default=None)
            number = before.id if before and len(members & {*before.members}) > 1 else next(self._ids)
            earlier = [one for one in earlier if one.id != number]
            own = np.array([places[one] for one in members])
            radius_m = max(float(length(own - own.mean(axis=0)).max()), MIN_RADIUS_M)
            self._groups.append(Group(number, tuple(sorted(members)), own.mean(axis=0), radius_m))
        return self._groups
