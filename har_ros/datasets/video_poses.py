"""What the `camera` and `body` stages make of a video, cached because it is the slow part of training."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import joblib
import numpy as np

from har_ros.faults import Faults
from har_ros.observations import Appearance, Bodies, Frame, Lens
from har_ros.output import whole_file
from har_ros.recordings.video import Video
from har_ros.settings import BodySettings, CameraSettings, Settings
from har_ros.skeleton import Array
from har_ros.vision import pose_model
from har_ros.vision.body import BodyFinder
from har_ros.vision.camera import prepare
from har_ros.vision.lifting import Lifter
from har_ros.vision.pose import PoseNetwork

EVERY_NTH_FRAME = 2  # 15 Hz, about what a two-core robot manages
CACHE_VERSION = 2  # raise it when the `camera` or `body` stage changes its results


def video_bodies(path: Path, rate_hz: float) -> list[Bodies]:
    """Under the default settings."""
    settings = Settings()
    lens, detections = _detections(path, settings)
    lifter = Lifter(settings.body.min_joint_score, Faults())
    frames = []
    for number, (frame, found) in enumerate(zip(_frames(path, settings.camera), detections, strict=True)):
        stamp_s = number * EVERY_NTH_FRAME / rate_hz
        frames.append(Bodies(stamp_s, stamp_s, lifter.lift(found, lens, None, frame.colour), lens))
    return frames


def video_appearances(path: Path, frames: list[Bodies], channel: str) -> tuple[Appearance, ...]:
    """How the people of `video_bodies` look, and how the video looks to a robot with no pose model."""
    memory = joblib.Memory(pose_model.cache_folder() / "appearances", verbose=0)
    skeletons = [(frame.stamp_s, [body.joints.round(3).tolist() for body in frame.bodies]) for frame in frames]
    key = hashlib.sha256(
        path.read_bytes() + repr((CACHE_VERSION, Settings().camera, channel, skeletons)).encode()
    ).hexdigest()
    appearances: tuple[Appearance, ...] = memory.cache(_appearances, ignore=["path", "frames"])(
        key, path, frames, channel
    )
    return appearances


def _appearances(key: str, path: Path, frames: list[Bodies], channel: str) -> tuple[Appearance, ...]:
    camera, found = CameraSettings(channel=channel), []
    posed, unposed = (BodyFinder(BodySettings(pose=pose), Faults()) for pose in ("markers", "none"))
    for image, skeletons in zip(_frames(path, camera), frames, strict=True):
        frame = replace(image, stamp_s=skeletons.stamp_s, received_s=skeletons.stamp_s)
        found.append(posed.update(frame, skeletons.bodies, with_silhouettes=False).appearance)
        found.append(unposed.update(frame).appearance)
    return tuple(filter(None, found))


def _frames(path: Path, camera: CameraSettings) -> Iterator[Frame]:
    return (prepare(frame, camera) for frame in islice(Video(path), 0, None, EVERY_NTH_FRAME))


def _detections(path: Path, settings: Settings) -> tuple[Lens, list[Array]]:
    camera, body = settings.camera, settings.body
    recipe = (CACHE_VERSION, camera.max_side_px, camera.blur_sigma_px, body.pose_side_px, body.min_person_score)
    key = hashlib.sha256(path.read_bytes() + repr(recipe).encode())
    cached = pose_model.cache_folder() / "poses" / f"{key.hexdigest()}.npz"
    if not cached.exists():
        network = PoseNetwork(settings.body)
        frames = list(_frames(path, camera))
        found = [network.detect(frame.colour) for frame in frames]
        cached.parent.mkdir(parents=True, exist_ok=True)
        with whole_file(cached) as draft:
            size = frames[0].colour.shape[1::-1]
            np.savez(draft, size=size, counts=[len(one) for one in found], joints=np.concatenate(found))
    with np.load(cached) as stored:
        found = np.split(stored["joints"], np.cumsum(stored["counts"])[:-1])
        return Lens.typical(*stored["size"].tolist()), found
