"""All that a model folder of format 1 needs: its manifest is converted, and its networks are run from their arrays."""

from dataclasses import asdict, replace
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import softmax

from har_ros.features.imu import imu_features
from har_ros.features.inputs import summarise
from har_ros.features.sequences import PAIR, PERSON
from har_ros.features.skeleton import LOOK_BACK_TICKS, pair_features, person_features
from har_ros.labels import label_of
from har_ros.models.experts import ARRAYS, RECEPTIVE_FIELD_TICKS, TREES, Expert, ResamplingExpert
from har_ros.observations import IDLE, UNKNOWN
from har_ros.skeleton import Array

DILATIONS, TAPS = (1, 2, 4, 8, 8), 3


class Format1Default(Expert):
    type = "format1-default"
    context_ticks = RECEPTIVE_FIELD_TICKS + LOOK_BACK_TICKS
    pool_weights = (1.0, 0.2)

    def _classify(self, windows: Array) -> Array:
        if self.source == PERSON:
            features = person_features(windows, with_bones=False)
        else:
            features = pair_features(windows) if self.source == PAIR else imu_features(windows)
        weights = self._arrays
        inputs = np.nan_to_num((features[:, -RECEPTIVE_FIELD_TICKS:] - weights["mean"]) * weights["scale"]).clip(-6, 6)
        hidden = np.maximum(inputs @ weights["in"] + weights["in_bias"], 0)
        for index, (dilation, next_dilation) in enumerate(pairwise((*DILATIONS, DILATIONS[-1]))):
            count, step = hidden.shape[1], next_dilation // dilation
            taps = [hidden[:, TAPS - 1 - delay : count - delay : step] for delay in range(TAPS)]
            total = np.concatenate(taps, axis=-1) @ np.concatenate(weights[f"block{index}"])
            hidden = taps[0] + np.maximum(total + weights[f"block{index}_bias"], 0)
        probabilities = softmax(hidden[:, -1] @ weights["out"] + weights["out_bias"], axis=-1)
        return self._with_trees(probabilities, lambda busy: [summarise(features[busy])])


class Format1Fuad(ResamplingExpert):
    type = "format1-fuad2018"

    def _logits(self, features: Array) -> Array:
        first, second = self._arrays["first"], self._arrays["second"]  # each with its bias as the last row
        hidden = np.tanh((features - self._arrays["mean"]) / self._arrays["scale"] @ first[:-1] + first[-1])
        return hidden @ second[:-1] + second[-1]


# By method. A deep method's arrays mean nothing without its network's definition, so `har convert` exports them.
TYPES = {
    "default": Format1Default.type,
    "fuad2018": Format1Fuad.type,
    "bukht2024": "distances",
    "appearance": "appearance",
}


def upgraded(manifest: dict[str, Any]) -> dict[str, Any]:
    """The manifest in format 2. An expert of a deep method has that method's name as its type."""
    labels = {}
    for name, entry in sorted(manifest["labels"].items()):
        label = label_of(name, entry["kind"])
        needs = label.needs if label.is_fight else ""
        label = replace(label, on_by_default=True, extra_belief=0.0, needs=needs, rhythm="")
        labels[name] = replace(label, typical_s=entry["typical_s"])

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
        "calibration": [1.0, 0.0],
        "belief_memory_s": 0.1,
    }
