"""What the `camera` and `body` stages make of a video, cached because it is the slow part of training."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import joblib

from har_ros.cache import cache_folder
from har_ros.faults import Faults
from har_ros.lab.datasets.clip import EVERY_NTH_FRAME
from har_ros.observations import Appearance, Bodies, Frame
from har_ros.recordings.video import Video
from har_ros.settings import BodySettings, CameraSettings
from har_ros.vision import depth_guess
from har_ros.vision.body import BodyFinder
from har_ros.vision.camera import prepare
from har_ros.vision.downloads import POSE_MODEL

CACHE_VERSION = 7  # raise it when the `camera` or `body` stage changes its results


def video_bodies(path: Path, rate_hz: float = 0) -> list[Bodies]:
    """Under the default settings. Without `rate_hz`, the video's own is believed."""
    frames: list[Bodies] = _memory().cache(_bodies, ignore=["path"])(_key(path, _pose_model_digest()), path, rate_hz)
    return frames


def video_appearances(path: Path, rate_hz: float, frames: list[Bodies], channel: str) -> tuple[Appearance, ...]:
    """`appearances_of` a video, given its `video_bodies`."""
    skeletons = [(frame.stamp_s, [body.joints.round(3).tolist() for body in frame.bodies]) for frame in frames]
    cached = _memory().cache(_appearances, ignore=["images", "frames"])
    appearances: tuple[Appearance, ...] = cached(_key(path, skeletons), video_frames(path, rate_hz), frames, channel)
    return appearances


def video_frames(path: Path, rate_hz: float, every_nth: int = EVERY_NTH_FRAME) -> Iterator[Frame]:
    """The frames that are used, stamped by `rate_hz`, since the public videos misstate theirs."""
    for number, frame in enumerate(islice(Video(path), 0, None, every_nth)):
        stamp_s = number * every_nth / rate_hz
        yield replace(frame, stamp_s=stamp_s, received_s=stamp_s)


def appearances_of(images: Iterable[Frame], frames: list[Bodies], channel: str) -> tuple[Appearance, ...]:
    """How the people of `frames` look, and how the images look to a robot with no pose model."""
    camera, found = CameraSettings(channel=channel), []
    posed, unposed = (BodyFinder(BodySettings(pose=pose), Faults()) for pose in ("markers", "none"))
    for image, skeletons in zip(images, frames, strict=True):
        frame = prepare(image, camera)
        if skeletons.view.was_searched:
            found.append(posed.update(frame, skeletons.bodies, with_silhouettes=False).appearance)
        found.append(unposed.update(frame).appearance)
    return tuple(filter(None, found))


def bodies_in(images: Iterable[Frame]) -> list[Bodies]:
    """For an upright camera, and without hands or the image model."""
    finder = BodyFinder(BodySettings(hand_looks_hz=0, image_looks_hz=0), Faults())
    return [finder.find(image, CameraSettings(), with_appearance=False).bodies for image in images]


def _appearances(key: str, images: Iterable[Frame], frames: list[Bodies], channel: str) -> tuple[Appearance, ...]:
    return appearances_of(images, frames, channel)


def _bodies(key: str, path: Path, rate_hz: float) -> list[Bodies]:
    return bodies_in(video_frames(path, rate_hz) if rate_hz else Video(path))


def _pose_model_digest() -> str:
    return hashlib.sha256(POSE_MODEL.locate().read_bytes() + depth_guess.SHIPPED.read_bytes()).hexdigest()


def _memory() -> joblib.Memory:
    return joblib.Memory(cache_folder() / "videos", verbose=0)


def _key(path: Path, *more: object) -> str:
    """Stands for the file's content and everything else that a cached result depends on."""
    recipe = repr((CACHE_VERSION, CameraSettings(), BodySettings(), more))
    return hashlib.sha256(path.read_bytes() + recipe.encode()).hexdigest()
