"""Who of two people is the actor. No public set says, so this is geometry, not learning."""

import numpy as np

from har_ros.recognition.channels import GROUND, same_distance, unit
from har_ros.skeleton import ANKLES, SHOULDERS, WRISTS, Array, centre, length

DIRECTED = ("approach", "depart", "kick", "punch", "push")


def actor_of(label: str, rows: Array) -> int | None:
    """0 or 1 for (T, 2, 15, 3) rows that span the interaction; None if the label is mutual."""
    if label not in DIRECTED:
        return None
    people = same_distance(rows[:, 0], rows[:, 1])
    necks = [centre(joints, SHOULDERS) for joints in people]
    between = (necks[1] - necks[0]) * GROUND
    axis = unit(between[length(between).argmax()])
    return int(_initiative(label, people[1], -axis) > _initiative(label, people[0], axis))


def _initiative(label: str, joints: Array, toward: Array) -> float:
    neck = centre(joints, SHOULDERS)
    advance_m = (neck - neck[0]) @ toward
    if label in ("approach", "depart"):
        return abs(float(advance_m[-1]))
    if label == "kick":  # the foot that is raised and thrust furthest from the other
        stride = joints[:, ANKLES[0]] - joints[:, ANKLES[1]]
        reach_m = np.fmax.reduce((joints[:, ANKLES] - neck[:, None]) @ toward, axis=1) + np.abs(stride[:, 2])
        return float(np.fmax.reduce(reach_m, initial=0))
    # The one who strikes reaches out and moves in; the one who is struck gives way.
    reach_m = np.fmax.reduce(((joints[:, WRISTS] - neck[:, None]) @ toward).ravel(), initial=0)
    return float(reach_m + advance_m.max() + advance_m.min())
