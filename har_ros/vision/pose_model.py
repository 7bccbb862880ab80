"""Find the pose network's file: named by the user, cached, or downloaded once."""

import os
from pathlib import Path

import pooch

from har_ros.cache import cache_folder
from har_ros.errors import HarError

URL = "https://tfhub.dev/google/lite-model/movenet/multipose/lightning/tflite/float16/1?lite-format=tflite"
SHA256 = "d4489f89e6bd6777a8b9a1a16189832131f84ff90d82fae729e670b84d7948dd"
FILE_NAME = "movenet_multipose_lightning.tflite"


def fetch(url: str = URL) -> Path:
    """The cached file, downloaded first if it is missing or fails its hash."""
    pooch.get_logger().setLevel("WARNING")
    try:
        download = pooch.HTTPDownloader(timeout=20)
        return Path(pooch.retrieve(url, f"sha256:{SHA256}", FILE_NAME, cache_folder(), downloader=download))
    except (OSError, ValueError) as error:
        cause = "the file fails its SHA-256 check" if "SHA256" in str(error) else type(error).__name__
        raise HarError(
            f"cannot download the pose model ({cause}). Get {URL} on another machine, "
            "then name the file in HAR_POSE_MODEL or in the pose_model setting"
        ) from error


def locate(named: str = "") -> Path:
    named = named or os.environ.get("HAR_POSE_MODEL", "")
    if not named:
        return fetch()
    path = Path(named).expanduser()
    if not path.is_file():
        raise HarError(f"the pose model {path} does not exist. Correct the name, or drop it to download the model")
    return path
