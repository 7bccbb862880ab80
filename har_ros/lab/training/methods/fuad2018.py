"""Fuad and Unel 2018: small networks on the resampled skeleton and on IMU statistics, trained by conjugate gradient."""

from itertools import count

import numpy as np
import torch
from scipy.optimize import minimize
from torch import nn
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from har_ros.features.sequences import windows_at
from har_ros.lab.training.method import Method, Progress
from har_ros.lab.training.methods.parts.fitting import DEVICE, export, tensor, to_array
from har_ros.models.experts import ARRAYS, NETWORK, Expert, ResamplingExpert
from har_ros.models.runtime import pack_arrays
from har_ros.settings import PLACEMENTS
from har_ros.skeleton import Array
from har_ros.sources.skeletons import SKELETON_SOURCES
from har_ros.teaching.samples.training_set import TrainingSet

UNITS = {"skeletons": 86, "wearables": 90}
LEAST_TICKS = 8
ITERATIONS = 200
DECAY = 1e-3  # without it both networks are so sure of themselves that pooling gains little
SAMPLE_RATE, BATCH, WINDOWS_PER_SAMPLE = 1, 64, 2


class Fuad(Method):
    sources = (*SKELETON_SOURCES, *PLACEMENTS)
    is_small = True

    def fit(self, data: TrainingSet, progress: Progress) -> Expert:
        """On the paper's trimmed clips and, so that it can also follow a stream, on windows of untrimmed samples."""
        torch.manual_seed(data.config.seed)
        whole = (one for one in data.examples if one.label in data.classes and not data.config.steady)
        clips = [(one.trimmed(), data.labels.index(one.label)) for one in whole]
        ticks = max(min((len(one) for one, _ in clips), default=ResamplingExpert.context_ticks), LEAST_TICKS)
        sequences, classes = zip(*clips, *_windows(data), strict=True)
        features = np.array([data.evidence.resampled(one, ticks) for one in sequences])
        shares = np.where(np.arange(len(features)) < len(clips), 0.5 / max(len(clips), 1), 0.5 / len(features))
        mean, scale = features.mean(axis=0), features.std(axis=0) + 0.3 * features.std(axis=0).mean()

        units = UNITS[data.evidence.modality]
        network = nn.Sequential(nn.Linear(len(mean), units), nn.Tanh(), nn.Linear(units, len(data.labels))).to(DEVICE)
        _conjugate_gradient(network, (features - mean) / scale, np.array(classes), shares, progress)
        with torch.no_grad():  # from now on its inputs are not standardised
            network[0].weight /= tensor(scale)
            network[0].bias -= network[0].weight @ tensor(mean)
        files = {NETWORK: export(network, features), ARRAYS: pack_arrays({"ticks": np.array(ticks)})}
        prior = np.bincount(classes, shares, len(data.labels)) / shares.sum()
        return ResamplingExpert(data.source, data.labels, prior, files)


def _windows(data: TrainingSet) -> list[tuple[Array, int]]:
    found: list[tuple[Array, int]] = []
    for _ in range(data.samples(SAMPLE_RATE) // BATCH + 1):
        batch = data.batch(BATCH)
        for sequence, targets in zip(batch.sequences, batch.targets(batch.choose()), strict=True):
            ends = data.rng.permutation(np.flatnonzero(targets.sum(axis=1) == 1))[:WINDOWS_PER_SAMPLE]
            windows = windows_at(sequence, ends, ResamplingExpert.context_ticks)
            found += zip(windows, targets[ends].argmax(axis=1), strict=True)
    return found


def _conjugate_gradient(network: nn.Module, features: Array, classes: Array, shares: Array, progress: Progress) -> None:
    """scipy's is Polak and Ribiere's."""
    inputs, targets, weights = tensor(features), tensor(classes).long(), tensor(shares)
    parameters, done = list(network.parameters()), count(1)

    def loss_and_slope(flat: Array) -> tuple[float, Array]:
        vector_to_parameters(tensor(flat), parameters)
        loss = nn.functional.cross_entropy(network(inputs), targets, reduction="none") @ weights
        slope = to_array(parameters_to_vector(torch.autograd.grad(loss, parameters)))
        return loss.item() + DECAY / 2 * flat @ flat, slope + DECAY * flat

    found = minimize(
        loss_and_slope,
        to_array(parameters_to_vector(parameters)).astype(float),
        jac=True,
        method="CG",
        options={"maxiter": ITERATIONS},
        callback=lambda _: progress(next(done) / ITERATIONS),
    )
    vector_to_parameters(tensor(found.x), parameters)


METHOD = Fuad
