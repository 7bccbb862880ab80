"""How the published deep methods are trained: on windows of raw joints or samples."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from har_ros.features.sequences import windows_at
from har_ros.lab.training.method import Method, Progress
from har_ros.lab.training.methods.parts.fitting import DEVICE, any_of_loss, export, optimise, tensor
from har_ros.lab.training.methods.parts.pretraining import pretrain
from har_ros.models.experts import NETWORK, DeepExpert, Expert
from har_ros.skeleton import Array
from har_ros.teaching.samples.training_set import TrainingSet

SAMPLES, WINDOWS = 8, 64  # in a batch
SHUFFLED_WINDOWS = 4000  # one sample's windows are much alike, so a batch is drawn from this many recent ones
LEARNING_RATE, SMOOTHING = 4e-3, 0.03
# Most ticks are idle or could be either of two classes. They teach little, so they are drawn less often.
IDLE_ODDS, DOUBTFUL_ODDS = 0.25, 0.1
PRETRAINING_WINDOWS = 6000


class DeepMethod(Method):
    sample_rate: ClassVar[float] = 12

    @abstractmethod
    def backbone(self, source: str) -> nn.Module:
        """From (N, T, joints, 3) joints or (N, samples, channels) readings, to (N, features) for the read-out."""

    def network(self, source: str, class_count: int, inputs: Array) -> nn.Module:
        network = nn.Sequential(self.backbone(source), nn.Dropout(0.2), nn.LazyLinear(class_count)).to(DEVICE)
        network.eval()(tensor(inputs))  # which settles the widths
        return network

    def fit(self, data: TrainingSet, progress: Progress) -> Expert:
        torch.manual_seed(data.config.seed)
        some_inputs, counts = _windows(data)[0], np.ones(len(data.labels))
        network = self.network(data.source, len(data.labels), some_inputs)
        if data.config.pretraining and data.evidence.modality == "wearables":
            stem = next(one for one in network.modules() if isinstance(one, nn.Linear))
            pretrain(data.config.pretraining, stem, _unlabelled_windows(data))

        recent: list[tuple[Array, Array]] = []

        def loss() -> Tensor:
            recent[:] = [*recent[-SHUFFLED_WINDOWS:], *zip(*_windows(data), strict=True)]
            drawn = (recent[index] for index in data.rng.integers(len(recent), size=WINDOWS))
            inputs, targets = map(np.array, zip(*drawn, strict=True))
            counts[:] += (targets / targets.sum(axis=1, keepdims=True)).sum(axis=0)
            return any_of_loss(network(tensor(inputs)), targets, SMOOTHING)

        steps = max(data.samples(self.sample_rate) // SAMPLES, 20)
        optimise(network, (loss() for _ in range(steps)), steps, LEARNING_RATE, progress)
        return DeepExpert(data.source, data.labels, counts / counts.sum(), {NETWORK: export(network, some_inputs)})


def _windows(data: TrainingSet) -> tuple[Array, Array]:
    """A batch of inputs, and the labels that are right at the end of each."""
    batch = data.batch(SAMPLES)
    targets = batch.targets(batch.choose())
    odds = np.where(targets.sum(axis=-1) > 1, DOUBTFUL_ODDS, np.where(targets[..., 0], IDLE_ODDS, 1))
    samples, ends = np.divmod(data.rng.choice(odds.size, WINDOWS, p=odds.ravel() / odds.sum()), odds.shape[1])
    ticks = windows_at(np.arange(odds.shape[1]), ends, DeepExpert.context_ticks)
    return data.evidence.raw_inputs(batch.sequences[samples[:, None], ticks]), targets[samples, ends]


def _unlabelled_windows(data: TrainingSet) -> Array:
    samples = np.concatenate(data.config.unlabelled.get(data.source) or [one.sequence for one in data.examples])
    ends = data.rng.integers(len(samples), size=PRETRAINING_WINDOWS)
    return data.evidence.raw_inputs(windows_at(samples, ends, DeepExpert.context_ticks))
