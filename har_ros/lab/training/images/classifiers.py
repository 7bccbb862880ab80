"""Fit a classifier that starts from phrases, and strays from them only as far as the examples demand."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from sklearn.model_selection import GroupKFold

from har_ros.skeleton import Array
from har_ros.vision.encoders import LOGIT_SCALE
from har_ros.vision.phrases import PhraseClassifier

STRAYING_COST, OFFSET_COST, STEPS, FOLDS = 2e-4, 1e-3, 60, 4
SHOWING_SHARE = 0.4  # of a clip's crops


@dataclass(frozen=True)
class Bag:
    """Crops of one piece of footage."""

    embeddings: Array
    answers: tuple[str, ...]  # any of these is right
    dataset: str
    name: str
    is_throughout: bool = True  # False: only some of the crops show it


def fit_classifier(
    phrases: Mapping[str, Array],
    bags: Sequence[Bag],
    alike: Mapping[str, str] | None = None,
    cost: float = STRAYING_COST,
) -> PhraseClassifier:
    """`phrases` holds each class's embeddings. Every data set's answers weigh by the root of their number.

    A class strays together with the one that it is `alike`, so that only their phrases tell the two apart.
    One that nothing shows strays with the first, which stands for none of the others.
    """
    rows = torch.tensor(np.concatenate(list(phrases.values())) * LOGIT_SCALE, dtype=torch.float32)
    owners = torch.tensor(
        np.repeat(np.eye(len(phrases)), [len(one) for one in phrases.values()], axis=1), dtype=torch.float32
    )
    sizes, kinds = [len(one.embeddings) for one in bags], [(one.dataset, one.answers) for one in bags]
    embeddings = torch.tensor(np.concatenate([one.embeddings for one in bags]), dtype=torch.float32)
    is_right = torch.tensor(np.repeat([np.isin(list(phrases), one.answers) for one in bags], sizes, axis=0))
    counts = Counter(kinds)
    weights = np.array([counts[kind] ** -0.5 for kind in kinds])
    classes, shown = list(phrases), {answer for one in bags for answer in one.answers}
    leaders = [classes.index((alike or {}).get(name, name)) if name in shown else 0 for name in classes]
    middle = embeddings.mean(0)
    strayed, offsets, scale = (
        torch.zeros(shape, requires_grad=True) for shape in ((len(phrases), rows.shape[1]), (len(phrases), 1), (1,))
    )

    def parameters() -> tuple[torch.Tensor, torch.Tensor]:
        own, offset = (owners.T @ one[leaders] for one in (strayed, offsets))
        return scale.exp() * rows + own, offset[:, 0] - own @ middle

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        weight, bias = parameters()
        losses = -((((embeddings @ weight.T + bias).softmax(1) @ owners.T) * is_right).sum(1) + 1e-6).log()
        total = losses @ torch.tensor(_crop_weights(bags, weights / weights.sum(), losses.detach().numpy()))
        total = total + cost * strayed.square().sum() / 2 + OFFSET_COST * offsets.square().sum()
        total.backward()
        return total

    optimiser = torch.optim.LBFGS([strayed, offsets, scale], max_iter=STEPS, line_search_fn="strong_wolfe")
    optimiser.step(loss)
    weight, bias = (one.detach().numpy() for one in parameters())
    return PhraseClassifier(weight, bias, owners.numpy().astype(bool))


def left_out_classifiers(phrases: Mapping[str, Array], bags: Sequence[Bag]) -> dict[str, PhraseClassifier]:
    """For each name among the bags, one that was fitted without it."""
    names, found = [one.name for one in bags], dict[str, PhraseClassifier]()
    for kept, left_out in GroupKFold(FOLDS).split(names, groups=names):
        found |= dict.fromkeys((names[one] for one in left_out), fit_classifier(phrases, [bags[one] for one in kept]))
    return found


def _crop_weights(bags: Sequence[Bag], weights: Array, losses: Array) -> Array:
    """A bag's weight is shared by its crops, or by those that show its answer best."""
    sizes = np.array([len(one.embeddings) for one in bags])
    shares, ends = np.repeat(weights / sizes, sizes).astype(np.float32), np.cumsum(sizes)
    for number in (number for number, one in enumerate(bags) if not one.is_throughout):
        own, count = slice(ends[number] - sizes[number], ends[number]), math.ceil(SHOWING_SHARE * sizes[number])
        shares[own] = (losses[own].argsort().argsort() < count) * weights[number] / count
    return shares
