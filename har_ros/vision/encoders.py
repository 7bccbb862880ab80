"""Run the halves of the image-text model. A crop and a phrase that fits it have embeddings with a large product."""

import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from har_ros.errors import HarError
from har_ros.skeleton import Array, length
from har_ros.vision.image_model import TEXT_NETWORK, TOKEN_TABLE, TOKENIZER, fetch_text_half

SIDE_PX, TOKENS = 224, 64
LOGIT_SCALE = 112.7  # of that product, as the model was trained
GPU, CPU = "CUDAExecutionProvider", "CPUExecutionProvider"  # the others send data away, or lack our operators


def providers() -> list[str]:
    return [one for one in (GPU, CPU) if one in _runtime().get_available_providers()]


def _runtime() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


class Encoder:
    """On a GPU if the installed onnxruntime has one, else on one thread."""

    def __init__(self, path: Path) -> None:
        options = _runtime().SessionOptions()
        options.intra_op_num_threads, options.enable_cpu_mem_arena, options.log_severity_level = 1, False, 4
        try:
            self._session = _runtime().InferenceSession(path, options, providers())
        except Exception as error:  # onnxruntime's errors share no other class
            raise HarError(
                f"{path} is damaged, or is not what `har fetch-model --image` prepared; delete it"
            ) from error

    def _embed(self, inputs: Array) -> Array:
        embedding = self._session.run(None, {"input": inputs[None].astype(np.float32)})[0][0, -1]
        return embedding / length(embedding)


class ImageEncoder(Encoder):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        if [one.shape for one in self._session.get_inputs()] != [[1, 3, SIDE_PX, SIDE_PX]]:
            raise HarError(f"{path} is not the image model that `har fetch-model --image` prepared")

    def __call__(self, bgr: Array) -> Array:
        """For an (H, W, 3) uint8 crop, which is squeezed into a square as the model's training images were."""
        how = cv2.INTER_AREA if min(bgr.shape[:2]) > SIDE_PX else cv2.INTER_CUBIC
        return self._embed(
            cv2.resize(bgr, (SIDE_PX, SIDE_PX), interpolation=how)[..., ::-1].transpose(2, 0, 1) / 127.5 - 1
        )


def image_encoder(path: Path) -> ImageEncoder:
    """All pipelines of a process share one, since it takes 200 MB."""
    return _loaded(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=1)
def _loaded(path: Path, _changed_ns: int) -> ImageEncoder:
    return ImageEncoder(path)


class TextEncoder(Encoder):
    """It downloads the text half, the first time."""

    def __init__(self) -> None:
        from sentencepiece import SentencePieceProcessor

        folder = fetch_text_half()
        super().__init__(folder / TEXT_NETWORK)
        self._tokenizer = SentencePieceProcessor(model_file=str(folder / TOKENIZER))
        self._table = np.load(folder / TOKEN_TABLE, mmap_mode="r")

    def __call__(self, phrases: Sequence[str]) -> Array:
        """(phrases, EMBEDDING_WIDTH)."""
        return np.array([self._embed(self._table[self._tokens(phrase)]) for phrase in phrases])

    def _tokens(self, phrase: str) -> Array:
        tokens = self._tokenizer.encode(phrase.lower(), add_eos=True)
        if len(tokens) > TOKENS:
            raise HarError(f"the phrase {phrase[:40]!r}... is too long; the image model reads about 40 words")
        return np.pad(tokens, (0, TOKENS - len(tokens)), constant_values=self._tokenizer.pad_id())
