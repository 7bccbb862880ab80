"""What real cameras and wearables do to a clean stream."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from har_ros.skeleton import ANKLES, KNEES, level

SPEED_M_S, CIRCLE_M, TF_RATE_HZ, TF_LATE_S = 0.5, 0.5, 50, 0.1
BURST_S = 0.2
FAULTS = {
    "worn_properly": lambda one: one,
    "other_way_round": lambda one: replace(one, reading=one.reading * (-1, -1, 1, -1, -1, 1)),
    # A clock that is an hour off and gains 0.1%, and samples that arrive in bursts which share a stamp.
    "own_clock_and_bursts": lambda one: replace(
        one, received_s=(sent_s := BURST_S * np.ceil(one.stamp_s / BURST_S)), stamp_s=3600 + 1.001 * sent_s
    ),
}


def driving(frames, transforms):
    """Fixed frames as a robot would see them while circling and looking about. Its poses go to `transforms`, late."""

    def pose_at(time_s):
        angle = SPEED_M_S / CIRCLE_M * time_s
        optical_axes = Rotation.from_matrix(level(np.eye(3)).T)
        looking = Rotation.from_euler("z", 0.4 * np.sin(1.3 * time_s))
        return CIRCLE_M * np.array([np.cos(angle) - 1, np.sin(angle), 0]), looking * optical_axes

    sent = -TF_RATE_HZ
    for frame in frames:
        while sent / TF_RATE_HZ + TF_LATE_S <= frame.received_s:
            position, turn = pose_at(sent / TF_RATE_HZ)
            transforms.add("odom", "camera", sent / TF_RATE_HZ, np.concatenate([position, turn.as_quat()]))
            sent += 1
        position, turn = pose_at(frame.stamp_s)
        bodies = [replace(body, joints=(level(body.joints) - position) @ turn.as_matrix()) for body in frame.bodies]
        yield replace(frame, bodies=bodies, frame_id="camera")


def turned(joints, rng):
    """The camera stands at any bearing around the people."""
    middle = np.nanmean(joints, axis=(0, 1, 2))
    return (joints - middle) @ Rotation.from_euler("y", rng.uniform(0, 2 * np.pi)).as_matrix() + middle + (0, 0, 0.5)


def tilted(joints, rng):
    """The camera looks 20 degrees up or down, and nobody is told."""
    return joints @ Rotation.from_euler("x", rng.choice([-20, 20]), degrees=True).as_matrix()


def swapped(joints, _):
    return joints[:, ::-1]


def legless(joints, _):
    joints = joints.copy()
    joints[:, :, KNEES + ANKLES] = np.nan
    return joints
