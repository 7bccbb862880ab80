"""All that only stored models need: formats 1 and 2 are upgraded as they load, and their networks run here.

A stored model keeps its own networks, so its results never change. When the default method's features change, its
experts get a new `type`. The old type becomes a class in this file that computes the old features, as `Format1Default`
does. Tests hold the probabilities that each release's fixture gave, so they fail if this is forgotten.
"""

from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import softmax

from har_ros.features.imu import scaled_samples
from har_ros.features.inputs import summarise
from har_ros.features.poses import poses_with
from har_ros.features.sequences import windows_at
from har_ros.features.skeleton import joined, pair_features, person_features
from har_ros.labels import label_of
from har_ros.models.experts import ARRAYS, TREES, EmbeddingExpert, Expert, Memory, ResamplingExpert
from har_ros.observations import IDLE, UNKNOWN
from har_ros.skeleton import JOINT_COUNT, Array, length
from har_ros.sources.skeletons import PAIR, PERSON

DILATIONS, TAPS, RECEPTIVE_FIELD_TICKS = (1, 2, 4, 8, 8), 3, 47
PERSON_FEATURES, FORMAT_2_FEATURES = 107, {PERSON: 145, PAIR: 331}  # today's begin with these
FEATURES = {PERSON: lambda windows: person_features(windows)[..., :PERSON_FEATURES], PAIR: pair_features}


def _imu_features(windows: Array) -> Array:
    """(N, T, features): statistics of each tick, along the wearable's axes."""
    samples = scaled_samples(windows)
    acceleration, angular_velocity = samples[..., :3], samples[..., 3:]
    slope = samples[:, :, 3:].mean(axis=2) - samples[:, :, :2].mean(axis=2)
    sizes = [length(acceleration), length(angular_velocity), (acceleration * angular_velocity).sum(axis=-1)]
    return joined([samples.mean(axis=2), samples.std(axis=2), slope, *(size.mean(axis=2) for size in sizes)])


class Format1Default(Expert):
    type = "format1-default"
    context_ticks = RECEPTIVE_FIELD_TICKS + 3
    pool_weights = (1.0, 0.2)

    def _classify(self, windows: Array) -> Array:
        features, weights = FEATURES.get(self.source, _imu_features)(windows), self._arrays
        inputs = np.nan_to_num((features[:, -RECEPTIVE_FIELD_TICKS:] - weights["mean"]) * weights["scale"]).clip(-6, 6)
        hidden = np.maximum(inputs @ weights["in"] + weights["in_bias"], 0)
        for index, (dilation, next_dilation) in enumerate(pairwise((*DILATIONS, DILATIONS[-1]))):
            count, step = hidden.shape[1], next_dilation // dilation
            taps = [hidden[:, TAPS - 1 - delay : count - delay : step] for delay in range(TAPS)]
            total = np.concatenate(taps, axis=-1) @ np.concatenate(weights[f"block{index}"])
            hidden = taps[0] + np.maximum(total + weights[f"block{index}_bias"], 0)
        probabilities = softmax(hidden[:, -1] @ weights["out"] + weights["out_bias"], axis=-1)
        return self._with_trees(probabilities, lambda busy: [summarise(features[busy])])


class Format2Default(EmbeddingExpert):
    """Its network takes a whole receptive field at each tick, and knows neither scores nor guessed depths."""

    type = "embedding"

    @property
    def update_ticks(self) -> int:
        return self.context_ticks

    def predict_next(self, windows: Array, memories: Sequence[Memory]) -> Array:
        features = self._features(windows)
        return self._probabilities(self._embed(features), lambda busy: features[:, busy])

    def embed_ticks(self, sequence: Array) -> Array:
        ticks, orders = np.arange(len(sequence)), self._features(sequence[None])[:, 0]
        return self._embed(np.array([windows_at(one, ticks, RECEPTIVE_FIELD_TICKS) for one in orders]))

    def _features(self, windows: Array) -> Array:
        return super()._features(windows)[..., : FORMAT_2_FEATURES.get(self.source)]

    def _embed(self, features: Array) -> Array:
        return np.mean([self._network(one[:, -RECEPTIVE_FIELD_TICKS:]) for one in features], axis=0)


class Format1Fuad(ResamplingExpert):
    type = "format1-fuad2018"

    def _logits(self, features: Array) -> Array:
        first, second = self._arrays["first"], self._arrays["second"]  # each with its bias as the last row
        hidden = np.tanh((features - self._arrays["mean"]) / self._arrays["scale"] @ first[:-1] + first[-1])
        return hidden @ second[:-1] + second[-1]


EXPERTS = (Format1Default, Format1Fuad, Format2Default)
# By method. A deep method's arrays mean nothing without its network's definition, so `har convert` exports them.
TYPES = {
    "default": Format1Default.type,
    "fuad2018": Format1Fuad.type,
    "bukht2024": "distances",
    "appearance": "appearance",
}


def upgraded(manifest: dict[str, Any]) -> dict[str, Any]:
    """A manifest of format 1 or 2, with today's keys. What it does not say of a label is taken from the table."""
    manifest = _from_format_1(manifest) if manifest["format"] == 1 else manifest
    labels = {}
    for name, entry in manifest["labels"].items():
        labels[name] = {key: entry.get(key, value) for key, value in asdict(label_of(name, entry["kind"])).items()}
    return manifest | {"labels": labels}


def upgraded_sequence(stored: Array) -> Array:
    """Poses with today's fields. Formats 1 and 2 held (15, 3) numbers: the joints, the camera, then two flags."""
    if stored.dtype.names:
        return poses_with(**{name: stored[name] for name in stored.dtype.names})
    if stored.shape[-2:] != (JOINT_COUNT + 2, 3):
        return stored
    joints, camera, flags = stored[..., :JOINT_COUNT, :], stored[..., -2, :], stored[..., -1, :]
    return poses_with(joints, camera=camera, no_depth=flags[..., 0], hidden=flags[..., 1])


def _from_format_1(manifest: dict[str, Any]) -> dict[str, Any]:
    """An expert of a deep method has that method's name as its type."""
    labels = {}
    for name, entry in sorted(manifest["labels"].items()):
        label = label_of(name, entry["kind"])
        needs = label.needs if label.is_fight else ""
        labels[name] = replace(label, on_by_default=True, needs=needs)

    def expert(entry: dict[str, Any]) -> dict[str, Any]:
        # The order of these keys was the order of the classes, but a tool that sorts JSON loses it.
        names = sorted(entry["prior"], key=lambda name: (name != IDLE, name != UNKNOWN, name))
        files = [name for suffix in (ARRAYS, TREES) if (name := entry["files"] + suffix) in manifest["sha256"]]
        return {
            "source": entry["source"],
            "type": TYPES.get(entry["method"], entry["method"]),
            "labels": names,
            "prior": [entry["prior"][name] for name in names],
            "files": files,
        }

    return manifest | {
        "labels": {name: asdict(label) for name, label in labels.items()},
        "experts": [expert(entry) for entry in manifest["experts"]],
        "heads": [expert(entry) for entry in manifest["heads"]],
        "belief_memory_s": 0.1,
    }
