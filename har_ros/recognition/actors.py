"""Who of two people is the actor. No public set says, so this is geometry, not learning."""

import numpy as np

from har_ros.features.geometry import GROUND, neck, same_distance, unit
from har_ros.labels import Label
from har_ros.skeleton import ANKLES, WRISTS, Array, length


def actor_of(label: Label, sequence: Array) -> int | None:
    """0 or 1 for a (T, 2) sequence that spans the interaction; None if the label is mutual."""
    if not label.actor:
        return None
    people = same_distance(sequence[:, 0], sequence[:, 1])
    between = (neck(people[1]) - neck(people[0])) * GROUND
    axis = unit(between[length(between).argmax()])
    return int(_initiative(label, people[1], -axis) > _initiative(label, people[0], axis))


def _initiative(label: Label, joints: Array, toward: Array) -> float:
    origin = neck(joints)
    advance_m = (origin - origin[0]) @ toward
    if label.actor == "mover":
        return abs(float(advance_m[-1]))
    if label.actor == "legs":  # the foot that is raised and thrust furthest from the other
        stride = joints[:, ANKLES[0]] - joints[:, ANKLES[1]]
        reach_m = np.fmax.reduce((joints[:, ANKLES] - origin[:, None]) @ toward, axis=1) + np.abs(stride[:, 2])
        return float(np.fmax.reduce(reach_m, initial=0))
    # The one who strikes reaches out and moves in; the one who is struck gives way.
    reach_m = np.fmax.reduce(((joints[:, WRISTS] - origin[:, None]) @ toward).ravel(), initial=0)
    return float(reach_m + advance_m.max() + advance_m.min())
