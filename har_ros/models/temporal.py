"""Run the default method's network, which takes one tick at a time and is handed back what it needs of earlier ones."""

from collections.abc import Sequence

import numpy as np

from har_ros.network import Network
from har_ros.skeleton import Array

DILATIONS = (1, 2, 4, 8, 8)  # of its blocks. Each has three taps: now, and one and two dilations ago
RECEPTIVE_FIELD_TICKS = 1 + 2 * sum(DILATIONS)
KEPT_TICKS, BLOCKS = 2 * max(DILATIONS), np.arange(len(DILATIONS))[:, None]
_TAPS = [((now - np.outer(DILATIONS, (2, 1))) % KEPT_TICKS, BLOCKS) for now in range(KEPT_TICKS)]


class State:
    """Each block's latest inputs, in a ring."""

    def __init__(self, width: int) -> None:
        self._inputs, self._now = np.zeros((KEPT_TICKS, len(DILATIONS), width), np.float32), 0

    def taps(self) -> Array:
        return self._inputs[_TAPS[self._now]].ravel()

    def push(self, inputs: Array) -> None:
        self._inputs[self._now], self._now = inputs, (self._now + 1) % KEPT_TICKS

    def fill(self, inputs: Array) -> None:
        self._inputs[:] = inputs


def step(network: Network, features: Array, states: Sequence[State]) -> Array:
    """The (N, width) embeddings of one tick's (N, features), each of which moves its state on."""
    outputs = _outputs(network, features, states)
    for state, own in zip(states, outputs, strict=True):
        state.push(own[1:])
    return outputs[:, 0]


def first_states(network: Network, features: Array, width: int) -> list[State]:
    """Someone who has just appeared is taken to have stood so before. Each pass settles one more block."""
    states = [State(width) for _ in features]
    for _ in DILATIONS:
        for state, own in zip(states, _outputs(network, features, states), strict=True):
            state.fill(own[1:])
    return states


def _outputs(network: Network, features: Array, states: Sequence[State]) -> Array:
    inputs = np.concatenate([features, [state.taps() for state in states]], axis=1)
    return network.all_at_once(inputs).reshape(len(features), 1 + len(DILATIONS), -1)
