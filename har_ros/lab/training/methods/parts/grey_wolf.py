"""Grey Wolf Optimisation, in its binary form, as a feature selector for any expert."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import solve
from scipy.special import expit

from har_ros.skeleton import Array

WOLVES, HUNTS = 8, 12
SIZE_PENALTY = 0.02
FOLDS = 3
RIDGE = 0.05


def hunt(cost: Callable[[Array], float], size: int, rng: np.random.Generator) -> Array:
    """The boolean mask of lowest `cost` that the pack finds. Alpha, beta and delta, the best three so far, lead."""
    pack = rng.random((WOLVES, size)) < 0.6
    pack[0] = True  # so that selecting is never worse, by this cost, than not selecting
    leaders: list[tuple[float, Array]] = []
    for daring in np.linspace(2, 0, HUNTS):
        leaders = sorted([*leaders, *((cost(wolf), wolf) for wolf in pack if wolf.any())], key=lambda one: one[0])[:3]
        prey = np.array([wolf for _, wolf in leaders], float)[:, None]
        pull, reach = (rng.random((len(prey), WOLVES, size)) for _ in range(2))
        goals = (prey - daring * (2 * pull - 1) * np.abs(2 * reach * prey - pack)).mean(axis=0)
        pack = rng.random(goals.shape) < expit(10 * (goals - 0.5))
    return leaders[0][1]


def select_features(features: Array, classes: Array, groups: Array, seed: int) -> Array:
    """A mask of columns, by cross-validated error plus a size penalty. Rows of one group share a fold.

    The error is a ridge classifier's, whose normal equations are summed once and then only sliced.
    """
    table = np.nan_to_num((features - np.nanmean(features, axis=0)) / (np.nanstd(features, axis=0) + 1e-6))
    targets = np.eye(classes.max() + 1, dtype=table.dtype)[classes]
    fold_of = np.unique(groups, return_inverse=True)[1] % FOLDS
    folds = []
    for held in (fold_of == fold for fold in np.unique(fold_of)):
        rest, offset = table[~held], targets[~held].mean(axis=0)
        gram = rest.T @ rest + RIDGE * len(table) * np.eye(table.shape[1], dtype=table.dtype)
        folds.append((gram, rest.T @ (targets[~held] - offset), offset, table[held], classes[held]))

    def cost(mask: Array) -> float:
        wrong = sum(
            np.count_nonzero(
                (rows[:, mask] @ solve(gram[mask][:, mask], moment[mask], assume_a="pos") + offset).argmax(axis=1)
                != truth
            )
            for gram, moment, offset, rows, truth in folds
        )
        return float(wrong / len(table) + SIZE_PENALTY * mask.mean())

    return hunt(cost, table.shape[1], np.random.default_rng(seed)) if len(folds) > 1 else np.ones(table.shape[1], bool)
