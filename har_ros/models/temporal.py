"""Run the default method's network, which takes one tick at a time and is handed back what it needs of earlier ones."""

import numpy as np

from har_ros.network import Network
from har_ros.skeleton import Array

DILATIONS = (1, 2, 4, 8, 8)  # of its blocks. Each has three taps: now, and one and two dilations ago
RECEPTIVE_FIELD_TICKS = 1 + 2 * sum(DILATIONS)
_TAPS = (-np.outer(DILATIONS, (2, 1)), np.arange(len(DILATIONS))[:, None])


def run(network: Network, features: Array, state: Array) -> tuple[Array, Array]:
    """(T, width) embeddings of (T, features), and the state after them. A state holds each block's latest inputs."""
    embeddings = []
    for tick in features:
        outputs = network(np.concatenate([tick, state[_TAPS].ravel()])[None]).reshape(-1, state.shape[2])
        embeddings.append(outputs[0])
        state = np.concatenate([state[1:], outputs[None, 1:]])
    return np.array(embeddings), state


def first_state(network: Network, tick: Array, width: int) -> Array:
    """Someone who has just appeared is taken to have stood so before. Each pass settles one more block."""
    state = np.zeros((2 * max(DILATIONS), len(DILATIONS), width), np.float32)
    for _ in DILATIONS:
        state[:] = run(network, tick[None], state)[1][-1]
    return state
