"""Get the halves of the image-text model, SigLIP 2, from its maker's page on Hugging Face, and prepare them."""

import os
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pooch

from har_ros.cache import cache_folder
from har_ros.errors import HarError
from har_ros.output import whole_file, whole_folder
from har_ros.progress import progress
from har_ros.skeleton import Array

NAME, REVISION = "google/siglip2-base-patch16-224", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
VARIABLE, HUB = "HAR_IMAGE_MODEL", "https://huggingface.co"
IMAGE_FILE, TEXT_FOLDER = "siglip2_image.onnx", "siglip2_text"
TEXT_NETWORK, TOKENIZER, TOKEN_TABLE = "text.onnx", "tokenizer.model", "tokens.npy"


@dataclass(frozen=True)
class Part:
    """Some bytes of a file on the hub. One file holds both halves, so a robot is spared three quarters of it."""

    title: str
    file_name: str
    start: int
    end: int
    sha256: str

    def fetch(self, folder: Path) -> Path:
        pooch.get_logger().setLevel("WARNING")
        url = f"{os.environ.get('HF_ENDPOINT', HUB).rstrip('/')}/{NAME}/resolve/{REVISION}/{self.file_name}"
        headers, size = {"Range": f"bytes={self.start}-{self.end - 1}"}, self.end - self.start
        try:
            with progress(f"downloading {self.title}, {size / 1e6:.0f} MB") as advance:
                download = pooch.HTTPDownloader(ProgressBar(advance, size), 2**20, headers=headers, timeout=30)
                return Path(pooch.retrieve(url, f"sha256:{self.sha256}", self.sha256, folder, downloader=download))
        except (OSError, ValueError) as error:
            cause = "it fails its SHA-256 check" if "SHA256" in str(error) else f"{type(error).__name__}: {error}"
            raise HarError(
                f"cannot download {self.title} of {NAME} ({cause}). Name a mirror in HF_ENDPOINT, "
                f"or run this on another machine and copy {cache_folder()} from there"
            ) from error


@dataclass
class ProgressBar:
    """Ours, with the methods that pooch calls."""

    advance: Callable[[float], None]
    total: int
    done: int = 0

    def update(self, count: int) -> None:
        self.done += count
        self.advance(min(self.done / max(self.total, 1), 1))

    def reset(self) -> None:
        self.done = 0

    close = reset


WEIGHTS = "model.safetensors"
HEADER = Part("the index", WEIGHTS, 0, 49_024, "167617e55db5fb474d2078c2644c8cf53bc326a7a79b738054dd1f6acdd00777")
TEXT_HALF = Part(
    "the text half", WEIGHTS, 49_032, 1_129_264_008, "3603bc231e76de98d0788015815ef63dc1e893dea80c742c1b8e5e7565a5ff5a"
)
IMAGE_HALF = Part(
    "the image half",
    WEIGHTS,
    1_129_264_008,
    1_500_800_904,
    "18961e504f32bb65c0c1bb0ae3d0b23b7b2d587c733644d3df1be655b4a52fb5",
)
VOCABULARY = Part(
    "the vocabulary", TOKENIZER, 0, 4_241_003, "61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2"
)


def locate_image_half(named: str = "") -> Path:
    """It is large, so it is never downloaded unasked."""
    named = named or os.environ.get(VARIABLE, "")
    path = Path(named).expanduser() if named else cache_folder() / IMAGE_FILE
    if not path.is_file():
        raise HarError(
            f"the image model {path} does not exist" if named else "`har fetch-model --image` gets its model"
        )
    return path


def fetch_image_half() -> Path:
    """In 8 bits, unless there is a GPU to run it on."""
    from har_ros.vision import encoders, siglip  # onnx is slow to load, and a running robot has no use for it

    if not (path := cache_folder() / IMAGE_FILE).is_file():
        with _downloaded(IMAGE_HALF, "vision_model.") as weights, whole_file(path) as draft:
            draft.write_bytes(siglip.image_half(weights, is_quantised=encoders.GPU not in encoders.providers()))
    return path


def fetch_text_half() -> Path:
    """A folder."""
    from har_ros.vision import siglip

    if not (folder := cache_folder() / TEXT_FOLDER).is_dir():
        with _downloaded(TEXT_HALF, "text_model.") as weights, whole_folder(folder) as draft:
            VOCABULARY.fetch(draft).rename(draft / TOKENIZER)
            (draft / TEXT_NETWORK).write_bytes(siglip.text_half(weights))
            np.save(draft / TOKEN_TABLE, weights["embeddings.token_embedding.weight"].astype(np.float16))
    return folder


@contextmanager
def _downloaded(half: Part, prefix: str) -> Iterator[Mapping[str, Array]]:
    from har_ros.vision.siglip import read_weights

    cache_folder().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache_folder()) as scratch:
        yield read_weights(HEADER.fetch(Path(scratch)), half.fetch(Path(scratch)), half.start, prefix)
