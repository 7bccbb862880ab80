"""What the `camera` and `body` stages make of a video, cached because it is the slow part of training."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import joblib

from har_ros.faults import Faults
from har_ros.observations import Appearance, Bodies, Frame
from har_ros.recordings.video import Video
from har_ros.settings import BodySettings, CameraSettings
from har_ros.skeleton import Array
from har_ros.vision import pose_model
from har_ros.vision.body import BodyFinder
from har_ros.vision.camera import prepare
from har_ros.vision.lifting import Lifter
from har_ros.vision.pose import PoseNetwork
from har_ros.vision.zoom import Zoom

EVERY_NTH_FRAME = 2  # 15 Hz, about what a two-core robot manages
CACHE_VERSION = 2  # raise it when the `camera` or `body` stage changes its results


def video_bodies(path: Path, rate_hz: float) -> list[Bodies]:
    """Under the default settings."""
    detections = _memory().cache(_detections, ignore=["path"])(_key(path), path, rate_hz)
    lifter, frames = Lifter(BodySettings().min_joint_score, Faults()), []
    for frame, found in zip(video_frames(path, rate_hz), detections, strict=True):
        seen = prepare(frame, CameraSettings())
        assert seen.lens is not None
        frames.append(Bodies(seen.stamp_s, seen.stamp_s, lifter.lift(found, seen.lens, None, seen.colour), seen.lens))
    return frames


def video_appearances(path: Path, rate_hz: float, frames: list[Bodies], channel: str) -> tuple[Appearance, ...]:
    """`appearances_of` a video, given its `video_bodies`."""
    skeletons = [(frame.stamp_s, [body.joints.round(3).tolist() for body in frame.bodies]) for frame in frames]
    cached = _memory().cache(_appearances, ignore=["images", "frames"])
    appearances: tuple[Appearance, ...] = cached(_key(path, skeletons), video_frames(path, rate_hz), frames, channel)
    return appearances


def video_frames(path: Path, rate_hz: float) -> Iterator[Frame]:
    """The frames that are used, stamped by `rate_hz`, since the public videos misstate theirs."""
    for number, frame in enumerate(islice(Video(path), 0, None, EVERY_NTH_FRAME)):
        stamp_s = number * EVERY_NTH_FRAME / rate_hz
        yield replace(frame, stamp_s=stamp_s, received_s=stamp_s)


def appearances_of(images: Iterable[Frame], frames: list[Bodies], channel: str) -> tuple[Appearance, ...]:
    """How the people of `frames` look, and how the images look to a robot with no pose model."""
    camera, found = CameraSettings(channel=channel), []
    posed, unposed = (BodyFinder(BodySettings(pose=pose), Faults()) for pose in ("markers", "none"))
    for image, skeletons in zip(images, frames, strict=True):
        frame = prepare(image, camera)
        found.append(posed.update(frame, skeletons.bodies, with_silhouettes=False).appearance)
        found.append(unposed.update(frame).appearance)
    return tuple(filter(None, found))


def _appearances(key: str, images: Iterable[Frame], frames: list[Bodies], channel: str) -> tuple[Appearance, ...]:
    return appearances_of(images, frames, channel)


def _detections(key: str, path: Path, rate_hz: float) -> list[Array]:
    zoom = Zoom(PoseNetwork(BodySettings()).detect)
    return [zoom.update(prepare(frame, CameraSettings())) for frame in video_frames(path, rate_hz)]


def _memory() -> joblib.Memory:
    return joblib.Memory(pose_model.cache_folder() / "videos", verbose=0)


def _key(path: Path, *more: object) -> str:
    """Stands for the file's content and everything else that a cached result depends on."""
    recipe = repr((CACHE_VERSION, CameraSettings(), BodySettings(), more))
    return hashlib.sha256(path.read_bytes() + recipe.encode()).hexdigest()
