"""Real colour and depth for timing, as a 30 Hz camera with a little noise would send it."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from har_ros.lab.datasets import rgbd
from har_ros.observations import Frame
from har_ros.skeleton import Array

NOISE_LEVELS, NOISES = 3.0, 7


def two_people(data: Path) -> list[Frame]:
    return _at_30_hz(rgbd.realsense(data))


def empty_room(data: Path) -> tuple[list[Frame], list[Frame]]:
    """And the same room with someone in it."""
    frames = rgbd.lisbon(data, "filinha")
    return _at_30_hz(frames[14:18]), _at_30_hz(frames[33:34] * 10)


def six_people(data: Path) -> list[Frame]:
    """The two, three times side by side in a wide image."""

    def tiled(image: Array) -> Array:
        return np.tile(image[:, 170:600], (1, 3, 1)[: image.ndim])[::2, ::2]

    frames = [
        replace(one, colour=tiled(one.colour), depth_m=tiled(np.asarray(one.depth_m))) for one in rgbd.realsense(data)
    ]
    return _at_30_hz(
        [replace(one, lens=replace(one.lens.resized(320, 240), width=645, cx=322)) for one in frames if one.lens]
    )


def full_hd(data: Path) -> list[Frame]:
    def enlarged(image: Array) -> Array:
        return np.pad(
            cv2.resize(image, (1440, 1080), interpolation=cv2.INTER_NEAREST), [(0, 0), (240, 240), (0, 0)][: image.ndim]
        )

    frames = [
        replace(one, colour=enlarged(one.colour), depth_m=enlarged(np.asarray(one.depth_m)))
        for one in rgbd.realsense(data)[:12]
    ]
    return _at_30_hz(
        [replace(one, lens=replace(one.lens.resized(1440, 1080), width=1920, cx=960)) for one in frames if one.lens]
    )


def panning(data: Path) -> list[Frame]:
    frames = two_people(data)
    shifts_px = np.rint(40 * np.sin(np.linspace(0, 4 * np.pi, len(frames)))).astype(int)
    return [
        replace(one, colour=np.roll(one.colour, shift, 1), depth_m=np.roll(np.asarray(one.depth_m), shift, 1))
        for one, shift in zip(frames, shifts_px, strict=True)
    ]


def _at_30_hz(frames: list[Frame]) -> list[Frame]:
    """Each is shown three times, forwards and then backwards, so that they can be looped."""
    noises = np.random.default_rng(0).normal(0, NOISE_LEVELS, (NOISES, *frames[0].colour.shape)).astype(np.int16)
    repeated = [frame for frame in frames + frames[::-1] for _ in range(3)]
    return [
        replace(frame, colour=(frame.colour + noises[number % NOISES]).clip(0, 255).astype(np.uint8))
        for number, frame in enumerate(repeated)
    ]
