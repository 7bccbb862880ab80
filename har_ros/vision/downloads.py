"""Find the files of others' networks: named by the user, cached, or downloaded once from their makers."""

import os
from dataclasses import dataclass
from pathlib import Path

import pooch

from har_ros.cache import cache_folder
from har_ros.errors import HarError


@dataclass(frozen=True)
class Download:
    name: str  # `pose` stands for the setting pose_model and the variable HAR_POSE_MODEL
    file_name: str
    url: str
    sha256: str

    @property
    def variable(self) -> str:
        return f"HAR_{self.name.upper()}_MODEL"

    def fetch(self, url: str = "") -> Path:
        """The cached file, downloaded first if it is missing or fails its hash."""
        pooch.get_logger().setLevel("WARNING")
        try:
            digest, download = f"sha256:{self.sha256}", pooch.HTTPDownloader(timeout=20)
            return Path(pooch.retrieve(url or self.url, digest, self.file_name, cache_folder(), downloader=download))
        except (OSError, ValueError) as error:
            cause = "the file fails its SHA-256 check" if "SHA256" in str(error) else type(error).__name__
            raise HarError(
                f"cannot download the {self.name} model ({cause}). Get {self.url} on another machine, "
                f"then name the file in {self.variable} or in the {self.name}_model setting"
            ) from error

    def locate(self, named: str = "") -> Path:
        named = named or os.environ.get(self.variable, "")
        if not named:
            return self.fetch()
        path = Path(named).expanduser()
        if not path.is_file():
            raise HarError(
                f"the {self.name} model {path} does not exist. Correct the name, or drop it to download the model"
            )
        return path


POSE_MODEL = Download(
    "pose",
    "movenet_multipose_lightning.tflite",
    "https://tfhub.dev/google/lite-model/movenet/multipose/lightning/tflite/float16/1?lite-format=tflite",
    "d4489f89e6bd6777a8b9a1a16189832131f84ff90d82fae729e670b84d7948dd",
)
HAND_MODEL = Download(
    "hand",
    "hand_landmark_lite.tflite",
    "https://storage.googleapis.com/mediapipe-assets/hand_landmark_lite.tflite?generation=1661875766398729",
    "048edd3645c9bf7397d19a9f6e3a42957d6e414c9bea6598030a2e9b624156e6",
)
