"""A simulated Azure Kinect: colour, depth and body markers of people made of capsules."""

from functools import cache

import cv2
import numpy as np

from har_ros.lens import Lens
from har_ros.simulation.scene import CAMERA_HEIGHT_M
from har_ros.skeleton import BONES, HIPS, SHOULDERS, TORSO, Array, Joint

LENS = Lens(640, 480, 500, 500, 320, 240)
WALL_M = 5.0
SHIRTS = [(70, 90, 190), (160, 110, 60)]
SKIN, TROUSERS = (130, 160, 200), (80, 65, 55)
RADII_M = np.array([0.06, 0.07, 0.07, 0.048, 0.048, 0.038, 0.038, 0.075, 0.075, 0.055, 0.055])  # of BONES
# Each of Azure's 32 joints, as the mean of these of ours.
AZURE_FROM = (
    [HIPS, TORSO + HIPS, TORSO + SHOULDERS, SHOULDERS]
    + [[1, 1, 2], [1], [3], [5], [5], [5], [5], [1, 2, 2], [2], [4], [6], [6], [6], [6]]
    + [[7], [9], [11], [11], [8], [10], [12], [12]]
    + [[0]] * 6
)


def azure_joints(joints: Array) -> Array:
    """(13, 3) to (32, 3)."""
    return np.array([joints[sources].mean(axis=0) for sources in AZURE_FROM])


def film(people: list[Array]) -> tuple[Array, Array]:
    """BGR colour and 16-bit depth in millimetres, of (13, 3) optical joints for each person."""
    colour, depth_mm = (image.copy() for image in _room())
    parts: list[tuple[Array, float, tuple[int, int, int]]] = []
    for index, joints in enumerate(people):
        shirt, neck = SHIRTS[index % 2], joints[SHOULDERS].mean(axis=0)
        tints = [shirt] * 5 + [SKIN] * 2 + [TROUSERS] * 4
        parts += list(zip(joints[BONES], RADII_M, tints, strict=True))
        parts += [(np.array([neck + (0, 0.08, 0), joints[HIPS].mean(axis=0)]), 0.13, shirt)]
        parts += [(np.array([neck, joints[Joint.HEAD]]), 0.045, SKIN), (joints[[Joint.HEAD] * 2], 0.1, SKIN)]
    for ends, radius_m, tint in sorted(parts, key=lambda part: -part[0][:, 2].mean()):
        middle_m = ends[:, 2].mean()
        start, end = LENS.project(ends).astype(int).tolist()
        width_px = round(2 * radius_m * LENS.fx / middle_m)
        cv2.line(colour, start, end, tint, width_px, cv2.LINE_AA)
        cv2.line(depth_mm, start, end, round(1000 * (middle_m - radius_m)), width_px)
    return colour, depth_mm


@cache
def _room() -> tuple[Array, Array]:
    slope = (np.arange(LENS.height) + 0.5 - LENS.cy) / LENS.fy
    depth_m = np.minimum(CAMERA_HEIGHT_M / np.maximum(slope, 1e-6), WALL_M)
    shade = np.where(depth_m < WALL_M, 205 - 12 * depth_m, 225 + 30 * slope)[:, None] * (0.94, 0.98, 1)
    return np.repeat(shade[:, None], LENS.width, 1).astype(np.uint8), np.repeat(
        1000 * depth_m[:, None], LENS.width, 1
    ).astype(np.uint16)
