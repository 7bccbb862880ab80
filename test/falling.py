"""A synthetic fall."""

import numpy as np
from scipy.spatial.transform import Rotation
from staging import frame, person

from har_ros.skeleton import ANKLES, KNEES

FEET = np.array([0.6, 0.92, 3])


def tipped(degrees):
    """Sideways about their feet, to the left in the image."""
    return (person(x=0.6) - FEET) @ Rotation.from_euler("z", -degrees, degrees=True).as_matrix().T + FEET


def faller(time_s):
    return tipped(90 * np.clip((time_s - 3) / 0.8, 0, 1) ** 2)


def sitting_on_the_floor():
    joints = person(x=-0.2) + (0, 0.8, 0)
    joints[KNEES + ANKLES] = tipped(90)[KNEES + ANKLES]
    return joints


def watched(people_at, seconds, **body):
    """`people_at` gives None while the camera stalls."""
    shown = ((n / 10, people_at(n / 10)) for n in range(10 * seconds))
    return [frame(time_s, *people, **body) for time_s, people in shown if people is not None]
