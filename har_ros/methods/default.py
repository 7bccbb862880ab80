"""The default: XGBoost and a small convolutional network, pooled, on the same geometry."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from har_ros.methods.parts.convolution import REACH_TICKS, Network
from har_ros.methods.parts.trees import Trees, sample_ticks, summarise
from har_ros.observations import IDLE
from har_ros.recognition.channels import LOOK_BACK_TICKS, PAIR, PERSON, channels_of
from har_ros.recognition.expert import Expert, Progress
from har_ros.recognition.pool import log_pool
from har_ros.settings import PLACEMENTS
from har_ros.skeleton import Array

if TYPE_CHECKING:
    from har_ros.training.course import Course

# The weights add up to more than 1, because augmentation is harsher than life and leaves both too modest.
NETWORK_WEIGHT, TREES_WEIGHT = 1.0, 0.2
SURELY_IDLE = 0.85
TREE_ROUNDS = 20
TREE_ROWS = 12_000
STEPS_PER_EPISODE = {PAIR: 0.7, PERSON: 0.75}
USUAL_STEPS_PER_EPISODE = 0.45


@dataclass
class DefaultExpert(Expert):
    network: Network
    trees: Trees

    method = "default"
    context_ticks = REACH_TICKS + LOOK_BACK_TICKS
    sources = (PERSON, PAIR, *PLACEMENTS)
    uses_appearance = True

    @classmethod
    def fit(cls, course: "Course", progress: Progress) -> "DefaultExpert":
        rng = np.random.default_rng(course.recipe.seed)
        channels, allowed = course.episodes(lambda rows: channels_of(course.source, rows))
        count = len(course.labels)
        trees = Trees.fit(*sample_ticks(channels, allowed, TREE_ROWS, rng), count, TREE_ROUNDS, course.recipe.seed)
        if isinstance(course.base, DefaultExpert):
            network = course.base.network.with_classes(count)
        else:
            network = Network.untrained(channels[:500], count, rng)
        steps = round(STEPS_PER_EPISODE.get(course.source, USUAL_STEPS_PER_EPISODE) * len(channels))
        network.train(channels, allowed, steps, rng, progress)
        return cls(course.source, course.labels, course.prior(allowed), network, trees)

    def predict(self, windows: Array) -> Array:
        channels = channels_of(self.source, windows)
        opinions = self.network.predict(channels)
        # Most of the time nothing is going on, and the trees could not overturn that.
        busy = opinions[:, self.labels.index(IDLE)] < SURELY_IDLE
        if busy.any():
            second = self.trees.predict(summarise(channels[busy]))
            opinions[busy] = log_pool([opinions[busy], second], [NETWORK_WEIGHT, TREES_WEIGHT])
        return opinions

    def save(self, stem: Path) -> None:
        np.savez_compressed(f"{stem}.npz", **self.network.weights)  # type: ignore[arg-type]
        self.trees.save(stem)

    @classmethod
    def load(cls, stem: Path, source: str, labels: list[str], prior: Array) -> "DefaultExpert":
        with np.load(f"{stem}.npz") as weights:
            return cls(source, labels, prior, Network(dict(weights)), Trees.load(stem))


EXPERT = DefaultExpert
