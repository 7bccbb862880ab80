"""Carry a belief over time with an EKF whose state is the class logits, observed through softmax."""

import math

import numpy as np
from filterpy.kalman import ExtendedKalmanFilter

from har_ros.features.sequences import TICK_S
from har_ros.skeleton import Array

FLOOR = 1e-3  # no label is ruled out so firmly that it would be slow to come back


class BeliefFilter:
    """The observation is the logarithm of softmax, whose slope stays useful when one class is near certain."""

    def __init__(self, size: int) -> None:
        self._filter = ExtendedKalmanFilter(dim_x=size, dim_z=size)
        self._filter.x = np.zeros(size)
        self._filter.P *= 100
        self._identity = np.eye(size)

    def update(self, probabilities: Array, memory_s: float) -> Array:
        kept = math.exp(-TICK_S / max(memory_s, 0.01))  # of the old belief, each tick, once the gain has settled
        self._filter.Q = self._identity * (1 - kept) ** 2 / kept
        self._filter.predict()
        self._filter.update(_log_softmax(np.log(probabilities + FLOOR)), self._jacobian, _log_softmax)
        # Softmax cannot see a shift of all logits, so that direction's variance would grow for ever.
        self._filter.x -= self._filter.x.mean()
        self._filter.P -= self._filter.P.mean()
        belief = np.maximum(np.exp(_log_softmax(self._filter.x)) * (1 + FLOOR * len(probabilities)) - FLOOR, 0)
        return belief / belief.sum()

    def _jacobian(self, logits: Array) -> Array:
        return self._identity - np.exp(_log_softmax(logits))


def _log_softmax(logits: Array) -> Array:
    return logits - np.logaddexp.reduce(logits)
