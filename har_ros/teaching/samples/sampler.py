"""Choose which example to train on next: classes evenly, then data sets, and more often those that went wrong."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping

import numpy as np

from har_ros.labels import Label
from har_ros.observations import IDLE, UNKNOWN
from har_ros.teaching.example import Example
from har_ros.teaching.synthesis.motions import Rng

DEFAULT_LABEL_ODDS = 3.0  # against a label that is off by default
MINED_ODDS = 4.0


class Sampler:
    def __init__(
        self, examples: list[Example], labels: Mapping[str, Label], negative_shares: tuple[float, float], rng: Rng
    ) -> None:
        """`negative_shares` are those of idle and of unknown motion. An example of another class counts as idle."""
        self._rng = rng
        self.examples: dict[str, list[Example]] = defaultdict(list)
        for example in examples:
            self.examples[example.label if example.label in (*labels, UNKNOWN) else IDLE].append(example)
        # A class that several labs show has more to teach.
        odds = {
            name: (DEFAULT_LABEL_ODDS if label.on_by_default else 1) * len({one.dataset for one in own}) ** 0.5
            for name, label in labels.items()
            if (own := self.examples[name])
        }
        shares = {name: (1 - sum(negative_shares)) * own / sum(odds.values()) for name, own in odds.items()}
        self._labels = [IDLE, UNKNOWN, *shares]
        self._label_odds = np.cumsum([*negative_shares, *shares.values()])
        self.favour(())

    def favour(self, mined: Collection[Example]) -> None:
        self._odds = {}
        for label, own in self.examples.items():
            sizes = Counter(one.dataset for one in own)
            self._odds[label] = np.cumsum([sizes[one.dataset] ** -0.6 * MINED_ODDS ** (one in mined) for one in own])

    def label(self) -> str:
        return self._labels[np.searchsorted(self._label_odds, self._rng.random() * self._label_odds[-1])]

    def example(self, label: str) -> Example:
        return self.examples[label][np.searchsorted(odds := self._odds[label], self._rng.random() * odds[-1])]
