"""Export a deep method's network from the plain arrays that a model of format 1 holds."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn

from har_ros.features.poses import poses_with
from har_ros.features.sequences import SAMPLES_PER_TICK, last_ticks
from har_ros.lab.training.method import load_method
from har_ros.lab.training.methods.parts.deep import DeepMethod
from har_ros.lab.training.methods.parts.fitting import export, tensor
from har_ros.models.experts import ARRAYS, NETWORK, DeepExpert, Expert
from har_ros.models.runtime import unpack_arrays
from har_ros.skeleton import JOINT_COUNT, Array
from har_ros.sources.catalogue import SEQUENCE_SOURCES


def convert(name: str, source: str, labels: list[str], prior: Array, files: dict[str, bytes]) -> Expert:
    """The arrays are numbered in the order of the network's layers."""
    method, arrays = load_method(name), unpack_arrays(files[ARRAYS])
    assert isinstance(method, DeepMethod)
    evidence = SEQUENCE_SOURCES[source]
    inputs = evidence.raw_inputs(
        last_ticks(_any_sequence(evidence.modality, evidence.orders), DeepExpert.context_ticks)[None]
    )
    network = method.network(source, len(labels), inputs)
    numbered = sorted(arrays, key=lambda key: int(key.partition("_")[0]))
    with torch.no_grad():
        for place, key in zip(_places(network), numbered, strict=True):
            place.copy_(tensor(arrays[key]))
    return DeepExpert(source, labels, prior, {NETWORK: export(network, inputs)})


def _any_sequence(modality: str, people: int) -> Array:
    """Only its shape matters."""
    joints = np.random.default_rng(0).random((1, people, JOINT_COUNT, 3))
    return {"skeletons": poses_with(joints), "wearables": np.ones((1, SAMPLES_PER_TICK, 6), np.float32)}[modality]


def _places(network: nn.Module) -> Iterator[Tensor]:
    for layer in network.modules():
        if isinstance(layer, nn.Linear):
            yield from (layer.weight.T, layer.bias)
        elif isinstance(layer, nn.BatchNorm1d):
            yield from (layer.running_mean, layer.running_var, layer.weight, layer.bias)
        elif isinstance(layer, nn.LSTM):
            yield from (layer.weight_ih_l0.T, layer.bias_ih_l0, layer.weight_hh_l0.T, layer.bias_hh_l0)
        else:
            yield from (one for one in layer.parameters(recurse=False) if one.requires_grad)
