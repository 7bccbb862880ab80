"""Describe an appearance window by bags of BRISK and SIFT words, silhouette shape and motion."""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np
from scipy.ndimage import grey_opening

from har_ros.features.appearance import WINDOW_S, AppearanceWindow
from har_ros.observations import Appearance
from har_ros.skeleton import Array

DESCRIPTORS = ("brisk", "sift")
PARTS = (*DESCRIPTORS, "shape", "motion")
WORDS = 24
MAP_SIZE, GRID = (18, 30), (3, 5)  # columns and rows over the box
LIMB_ROWS = 6
AGE_EDGES_S = (0, 0.5, 1.3, WINDOW_S)


@dataclass(frozen=True)
class Vocabulary:
    centres: dict[str, Array]  # for each of DESCRIPTORS: (WORDS, descriptor size)

    def describe(self, window: AppearanceWindow, mirror: bool = False) -> dict[str, Array]:
        """A vector for each of `PARTS`. Motion is measured in heights of the box, so distance drops out."""
        appearances, box = window.appearances, window.box
        height, width = appearances[0].silhouettes.shape
        left, top = np.minimum((box[:2] * (width, height)).astype(int), (width - 1, height - 1))
        right, bottom = np.maximum(np.ceil(box[2:] * (width, height)).astype(int), (left + 1, top + 1))
        crops = [np.dstack([one.silhouettes, one.flow])[top:bottom, left:right] for one in appearances]
        maps: Array = np.array([cv2.resize(crop, MAP_SIZE, interpolation=cv2.INTER_AREA) for crop in crops])
        maps *= np.array([1 / 255, *[height / (bottom - top)] * 2], np.float32)
        if mirror:
            maps = maps[:, :, ::-1] * np.array([1, -1, 1], np.float32)
        ages_s = appearances[-1].stamp_s - np.array([one.stamp_s for one in appearances])
        spans = np.array([(ages_s >= young_s) & (ages_s < old_s) for young_s, old_s in pairwise(AGE_EDGES_S)])

        masks, flow = maps[..., 0], maps[..., 1:]
        limbs = masks - grey_opening(masks, (1, LIMB_ROWS, 1))  # what is thin and level: an arm or leg held out
        # Rightward, downward, leftward and upward motion, each on its own, so that they do not cancel.
        directions = np.maximum(np.concatenate([flow, -flow], axis=-1), 0)
        shape = [
            np.array([(right - left) / (bottom - top), ages_s[0]]),
            _summary(np.stack([masks, limbs], axis=-1), spans),
        ]
        motion = [_summary(directions, spans), _summary(directions * limbs[..., None], spans)]
        recent = [one for one, age_s in zip(appearances, ages_s, strict=True) if age_s < AGE_EDGES_S[2]]
        bags = {name: self._bag(name, recent, box) for name in DESCRIPTORS}
        return bags | {"shape": np.concatenate(shape), "motion": np.concatenate(motion)}

    def _bag(self, name: str, appearances: list[Appearance], box: Array) -> Array:
        at, descriptors = (
            np.concatenate([getattr(one, field) for one in appearances]) for field in (f"{name}_at", name)
        )
        vectors = descriptor_vectors(name, descriptors[((at >= box[:2]) & (at <= box[2:])).all(axis=1)])
        centres = self.centres[name]
        words = ((centres**2).sum(axis=1) - 2 * vectors @ centres.T).argmin(axis=1)
        return np.bincount(words, minlength=WORDS) / max(len(words), 1)


def _summary(maps: Array, spans: Array) -> Array:
    """(T, rows, columns, channels) over each of the (spans, T) masks: means in a grid, and each band's peak."""
    columns, rows = GRID
    cells = maps.reshape(len(maps), rows, MAP_SIZE[1] // rows, columns, -1, maps.shape[-1]).mean(axis=(2, 4))
    bands = cells.mean(axis=2)
    means = (spans / np.maximum(spans.sum(axis=1, keepdims=True), 1)) @ cells.reshape(len(maps), -1)
    peaks = (spans[..., None] * bands.reshape(len(maps), -1)).max(axis=1)
    return np.sqrt(
        np.concatenate([means.ravel(), peaks.ravel(), bands.max(axis=0).ravel(), bands.mean(axis=0).ravel()])
    )


def descriptor_vectors(name: str, descriptors: Array) -> Array:
    """Such that Euclidean distance is Hamming's for BRISK, and Hellinger's for SIFT."""
    return (
        np.unpackbits(descriptors, axis=1).astype(np.float32)
        if name == "brisk"
        else np.sqrt(descriptors, dtype=np.float32)
    )
