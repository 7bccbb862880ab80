"""The default: one temporal network for single people and pairs, and one for each wearable, pooled with XGBoost."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from har_ros.lab.training.method import Fitted, Method, Progress
from har_ros.lab.training.methods.parts.fitting import (
    DEVICE,
    HAS_BFLOAT16,
    any_of_loss,
    drawn_ahead,
    export,
    optimise,
    tensor,
    to_array,
)
from har_ros.lab.training.methods.parts.temporal import TemporalNetwork
from har_ros.lab.training.methods.parts.trees import fit_trees, prior_of, sample_ticks
from har_ros.labels import is_named
from har_ros.models.experts import ARRAYS, NETWORK, TREES, EmbeddingExpert, Expert
from har_ros.models.runtime import pack_arrays
from har_ros.settings import PLACEMENTS
from har_ros.skeleton import Array
from har_ros.sources.appearance import IMAGE_SOURCES
from har_ros.sources.catalogue import SEQUENCE_SOURCES, SOURCES
from har_ros.sources.skeletons import PAIR, PERSON, SKELETON_SOURCES
from har_ros.sources.tiers import marginals_of
from har_ros.sources.wearables import part_of
from har_ros.teaching.example import Example
from har_ros.teaching.samples.batch import Batch
from har_ros.teaching.samples.training_set import TrainingSet

WIDTHS = {"skeletons": 160, "wearables": 64}
SAMPLE_RATES = {PERSON: 11, PAIR: 17, "wrist": 11}  # by part
OTHER_SAMPLE_RATE = 4
BATCH = 32  # over all sources
LEARNING_RATE, SMOOTHING = 4e-3, 0.02
SIDE_TASK, SIDE_WEIGHT = "own_classes", 0.1
MINING_SHARES = (0.4, 0.7)  # of the training, after which false events are looked for
TREE_ROUNDS, TREE_SAMPLES = 20, 2500
BANK_SAMPLES = {"skeletons": 800, "wearables": 300}
BANK_TICKS = 5  # of each sample


class Default(Method):
    sources = (*SKELETON_SOURCES, *PLACEMENTS, *IMAGE_SOURCES)
    belief_memory_s = 0.0  # its network has a memory of its own

    def fit(self, data: TrainingSet, progress: Progress) -> Expert:
        return self.fit_together([data], progress).experts[0]

    def fit_together(self, sets: list[TrainingSet], progress: Progress) -> Fitted:
        torch.manual_seed(sets[0].config.seed)
        learner = Learner(sets)
        counts = [data.samples(SAMPLE_RATES.get(part_of(data.source), OTHER_SAMPLE_RATE)) for data in sets]
        steps, sizes = max(sum(counts) // BATCH, 20), [max(round(BATCH * n / sum(counts)), 4) for n in counts]

        def draw(step: int) -> list[tuple[Batch, Array]]:
            return [_with_features(data, size, step) for data, size in zip(sets, sizes, strict=True)]

        def losses() -> Iterator[Tensor]:
            for start, end in pairwise(round(share * steps) for share in (0, *MINING_SHARES, 1)):
                for data in sets if start else ():
                    data.sampler.favour(learner.false_events(data))
                for drawn in drawn_ahead(draw, range(start, end), sets[0].config.workers):
                    yield torch.stack([learner.loss(data, *one) for data, one in zip(sets, drawn, strict=True)]).sum()

        optimise(learner.network, losses(), steps, LEARNING_RATE, progress)
        for data in sets:
            data.reseed(steps)
        trees = [learner.trees(data) for data in sets]
        bank = {name: one for data in sets for name, one in learner.bank(data).items()}
        experts = [learner.expert(data, *own) for data, own in zip(sets, trees, strict=True)]
        return Fitted(experts, bank)


class Learner:
    """The network, and what is asked of it during and after training."""

    def __init__(self, sets: list[TrainingSet]) -> None:
        # The data sets' own classes are a side task, each set's among themselves, for an embedding that knows more.
        own_classes = {one.annotation.own_class for data in sets for one in data.examples if one.annotation.share}
        self._side_classes = {key: number for number, key in enumerate(sorted(own_classes - {("", "")}))}
        self._side_datasets = np.array([dataset for dataset, _ in self._side_classes])
        self._features = {data.source: _features(data.source, data.batch(2 * BATCH).sequences) for data in sets}
        outputs = {data.source: len(data.labels) for data in sets} | {SIDE_TASK: max(len(self._side_classes), 1)}
        width = WIDTHS[sets[0].evidence.modality]
        self.network = TemporalNetwork(self._features, outputs, width).to(DEVICE)

    def loss(self, data: TrainingSet, batch: Batch, features: Array) -> Tensor:
        embeddings, logits = self._run(data.source, features)
        chosen = batch.choose(_probabilities(data, logits))
        targets = batch.targets_by_tier(chosen, data.tiers)
        losses = [
            any_of_loss(logits[..., own], targets[:, :, n, own], SMOOTHING)
            for n, own in enumerate(map(np.flatnonzero, data.tiers))
        ]
        loss = torch.stack(losses).sum()
        side = [
            (segment.sample, tick, number)
            for segment, ticks in zip(batch.segments, chosen, strict=True)
            if (number := self._side_classes.get(segment.own_class)) is not None
            for tick in np.sort(ticks)[len(ticks) // 2 :].tolist()
        ]
        if not side:
            return loss
        samples, ticks, numbers = np.array(side).T
        elsewhere = tensor(self._side_datasets[numbers, None] != self._side_datasets)
        side_logits = self.network.readouts[SIDE_TASK](embeddings[samples, ticks]) - 1e4 * elsewhere
        return loss + SIDE_WEIGHT * torch.nn.functional.cross_entropy(side_logits, tensor(numbers).long())

    def false_events(self, data: TrainingSet) -> set[Example]:
        """The recorded examples, as they are, in which the network believes a label that is wrong."""
        by_length: dict[int, list[Example]] = defaultdict(list)
        for example in data.examples:
            by_length[len(example.sequence)].append(example)
        self.network.eval()
        found = set()
        for own in (same[start : start + 64] for same in by_length.values() for start in range(0, len(same), 64)):
            sequences = np.array([one.sequence for one in own])
            allowed = data.annotated(sequences, [one.frame_labels for one in own]).allowed
            with torch.no_grad():
                _, logits = self._run(data.source, _features(data.source, sequences))
            wrong = _probabilities(data, logits) * (~allowed & is_named(data.labels))
            found |= {own[index] for index in np.flatnonzero((wrong.max(axis=2) > 0.5).sum(axis=1) > 1)}
        self.network.train()
        return found

    def trees(self, data: TrainingSet) -> tuple[bytes, Array]:
        """XGBoost, on the ticks that the network has chosen, and each label's share of them."""
        count = round(TREE_SAMPLES * min(data.config.effort, 1) * len(data.labels) ** 0.5 / 6)
        batches = ((features[: len(targets)], targets) for features, _, targets in self._annotated(data, count))
        features, classes = sample_ticks(batches, data.rng)
        trees = fit_trees(features, classes, len(data.labels), TREE_ROUNDS, data.config.seed)
        return trees, prior_of(classes, len(data.labels))

    def bank(self, data: TrainingSet) -> dict[str, Array]:
        """Embeddings of everyday motion and of each class, as 8-bit numbers, for a taught head to learn against."""
        rows, labels = [], []
        for _, embeddings, targets in self._annotated(
            data, round(BANK_SAMPLES[data.evidence.modality] * min(data.config.effort, 1))
        ):
            # Most ticks are rest, which is much alike.
            odds = np.where(targets.sum(axis=2) == 1, np.where(targets[..., 0], 0.3, 1), 0.1 * targets[..., 0]).ravel()
            picked = data.rng.choice(len(odds), BANK_TICKS * len(targets), replace=False, p=odds / odds.sum())
            rows.append(embeddings.reshape(len(odds), -1)[picked])
            labels.append(np.take(data.labels, targets.reshape(len(odds), -1)[picked].argmax(axis=1)))
        table = np.concatenate(rows)
        scale = np.abs(table).max(axis=0) / 127
        parts = {"embeddings": np.rint(table / scale).astype(np.int8), "scale": scale, "labels": np.concatenate(labels)}
        return {f"{data.source}/{name}": values for name, values in parts.items()}

    def expert(self, data: TrainingSet, trees: bytes, prior: Array) -> Expert:
        readout = {name: to_array(one) for name, one in self.network.readouts[data.source].named_parameters()}
        step = self.network.for_robot(data.source)
        network = export(step, np.zeros((1, sum(step.sizes))), halved=True)
        files = {NETWORK: network, ARRAYS: pack_arrays(readout | {"tiers": data.tiers.argmax(axis=0)}), TREES: trees}
        return EmbeddingExpert(data.source, data.labels, prior, files)

    def _annotated(self, data: TrainingSet, samples: int) -> Iterator[tuple[Array, Array, Array]]:
        """Batches of features, embeddings and targets."""
        for _ in range(samples // BATCH + 1):
            batch = data.batch(BATCH)
            with torch.no_grad():
                embeddings, logits = self._run(data.source, features := _features(data.source, batch.sequences))
            yield features, to_array(embeddings), batch.targets(batch.choose(_probabilities(data, logits)))

    def _run(self, source: str, features: Array) -> tuple[Tensor, Tensor]:
        """Embeddings and logits. A pair's embedding is the mean of both orders, as on the robot."""
        with torch.autocast(DEVICE, torch.bfloat16, enabled=HAS_BFLOAT16):
            embeddings = self.network(source, tensor(features))
        embeddings = embeddings.float().unflatten(0, (SOURCES[source].orders, -1)).mean(0)
        return embeddings, self.network.readouts[source](embeddings)


def _probabilities(data: TrainingSet, logits: Tensor) -> Array:
    """A softmax for each tier. They share the logit of idle."""
    return marginals_of(to_array((logits[..., None, :] - 1e4 * tensor(~data.tiers)).softmax(-1)))


def _with_features(data: TrainingSet, size: int, step: int) -> tuple[Batch, Array]:
    data.reseed(step)
    batch = data.batch(size)
    return batch, _features(data.source, batch.sequences)


def _features(source: str, sequences: Array) -> Array:
    return SEQUENCE_SOURCES[source].tick_features(SOURCES[source].in_each_order(sequences))


METHOD = Default
