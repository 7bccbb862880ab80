"""Perform an example at another pace, and draw out one that is held or repeated."""

from collections.abc import Callable, Mapping

import numpy as np

from har_ros.labels import Label
from har_ros.skeleton import Array, length
from har_ros.teaching.example import Example
from har_ros.teaching.synthesis.motions import Rng, wander

HELD_TICKS = (8, 150)  # some outlast what a network remembers of the arm going up


def retimed(
    example: Example,
    labels: Mapping[str, Label],
    rng: Rng,
    states: Array,
    peak_of: Callable[[Array], int] = lambda ticks: ticks[len(ticks) // 2],
    may_loop: Callable[[int, int], bool] = lambda early, late: True,
) -> tuple[Array, float]:
    """The fractional ticks at which to read it, and its speed.

    `states` (T, ...) tell which ticks are alike. Something held pauses at the `peak_of` its middle ticks.
    """
    speed, last = float(np.exp(rng.normal(0.04, 0.22))), len(states) - 1
    duration, count = (
        labels[example.label].duration if example.label in labels else "brief",
        max(round(len(states) / speed), 2),
    )
    unevenness = 0.8 * wander(rng, count, (), 1.0) * np.sin(np.linspace(0, np.pi, count))
    ticks = np.clip(np.linspace(0, last, count) + unevenness, 0, last)
    if duration == "brief" or not example.is_whole or rng.random() > 0.35:
        return ticks, speed
    own = np.flatnonzero(example.frame_labels == example.annotation)
    middle = own[len(own) * 3 // 10 : len(own) * 3 // 4]
    if len(middle) < 5:
        return ticks, speed
    if duration == "held":
        moment = peak_of(middle)
        pause = moment + rng.uniform(0, 0.7) * wander(rng, int(np.exp(rng.uniform(*np.log(HELD_TICKS)))), (), 0.6)
        return np.concatenate([ticks[ticks < moment], pause.clip(0, last), ticks[ticks >= moment]]), speed
    # Go back to the most similar earlier moment, as often as wanted.
    state = np.nan_to_num(states.reshape(len(states), -1))
    state = np.hstack([state[middle], state[middle - 1]])
    gaps = length(state[:, None] - state) + 1e3 * (middle[:, None] - middle < len(middle) // 2)
    late, early = middle[list(np.unravel_index(gaps.argmin(), gaps.shape))]
    if not may_loop(early, late):
        return ticks, speed
    loop = np.tile(np.arange(early, late, speed), int(rng.uniform(10, 50) / (late - early)) + 1)
    return np.concatenate([ticks[ticks < late], loop, ticks[ticks >= early]]), speed
