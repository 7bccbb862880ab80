"""Hands for tests: HaGRID's real points on a synthetic body, and real footage with a synthetic motion."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
from staging import frame, person

from har_ros.hand import KNUCKLES, LENGTH_M, Hand, outline
from har_ros.lab.datasets import hagrid
from har_ros.observations import Frame
from har_ros.recordings.video import Video
from har_ros.vision.hand_shapes import ShapeNamer

NAME_SHAPE = ShapeNamer()


@cache
def outlines(data, name):
    """Of right hands, whose thumb is towards the image's right when the palm faces the camera."""
    points, names, _ = hagrid.landmarks(data)
    own = outline(points[names == name] * (0.75, 1))
    own[..., 0] *= np.sign(own[:, KNUCKLES[0], 0] - own[:, KNUCKLES[-1], 0] + 1e-9)[:, None]
    return own


def typical(data, name):
    return np.median(outlines(data, name), axis=0)


def showing(shapes, palm=(0, 0, -1), lifting_ticks=6):
    """Frames of someone who stands for a second, lifts their right forearm, and then shows one outline a tick."""
    rest, lifted, frames = person(z=1.5), person(z=1.5), []
    lifted[4], lifted[6] = rest[2] + (-0.08, 0.25, -0.05), rest[2] + (-0.1, 0.05, -0.2)
    for number, shape in enumerate([None] * (10 + lifting_ticks) + list(shapes)):
        joints = rest + (lifted - rest) * np.clip((number - 10) / lifting_ticks, 0, 1)
        frames.append(sensed := frame(number / 10, joints))
        if shape is not None:
            points = joints[6] + np.pad(shape, ((0, 0), (0, 1))) * LENGTH_M
            sensed.bodies[0] = replace(sensed.bodies[0], hands=(None, Hand(points, np.array(palm), *NAME_SHAPE(shape))))
    return frames


def tilted(shape, angle_rad):
    return shape @ np.array([[np.cos(angle_rad), np.sin(angle_rad)], [-np.sin(angle_rad), np.cos(angle_rad)]])


@cache
def footage(data):
    """Of someone who shows a fist (images 10 to 18), an index finger (21 to 30), an open hand (33 to 42) and more."""
    return [one.colour for one in Video(data / "hand_shapes.mp4")]


def filmed(images, rate_hz=15):
    return [Frame(number / rate_hz, number / rate_hz, image) for number, image in enumerate(images)]


def shrunk(image, factor):
    """In an image of the same size."""
    return cv2.warpAffine(
        image, cv2.getRotationMatrix2D((320, 300), 0, factor), (640, 360), borderMode=cv2.BORDER_REPLICATE
    )
