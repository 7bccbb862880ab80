"""UT-Interaction (Ryoo and Aggarwal 2010): 120 videos, and, if present, clips of no interaction."""

from pathlib import Path

from har_ros.datasets.clip import Clip
from har_ros.datasets.files import find, reading
from har_ros.datasets.video_poses import video_appearances, video_bodies
from har_ros.observations import IDLE
from har_ros.parallel import in_parallel
from har_ros.recordings.labels import Span
from har_ros.settings import CameraSettings

NAME = "ut_interaction"
CREDIT = "UT-Interaction (Ryoo and Aggarwal 2010)"
LABELS = ("handshake", "hug", "kick", "point", "punch", "push", IDLE)
RATE_HZ = 30  # the negatives say 20, but were cut from the same footage
SEQUENCES_PER_SET = 10


def videos(data: Path) -> list[Path]:
    return find(data, NAME, "*_*_?.avi")


def load(data: Path, jobs: int = 1, channel: str = CameraSettings().channel) -> list[Clip]:
    return in_parallel("reading UT-Interaction", clip, [(path, channel) for path in videos(data)], jobs)


def clip(path: Path, channel: str = CameraSettings().channel) -> Clip:
    with reading(path):
        _, sequence, category = path.stem.split("_")
        label = LABELS[int(category)]
    frames = video_bodies(path, RATE_HZ)
    span = Span(0, frames[-1].stamp_s, label, "action" if label == "point" else "interaction")
    looks = video_appearances(path, RATE_HZ, frames, channel)
    return Clip(NAME, path.stem, sequence, span.end_s, [span], frames, appearances=looks, video=path)


def set_of(video: Clip) -> int:
    return 1 if int(video.fold) <= SEQUENCES_PER_SET else 2
