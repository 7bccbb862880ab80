"""Fit a head for a user's classes: logistic regression on a frozen network's embedding, against its bank."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from har_ros.labels import is_named
from har_ros.models.experts import ARRAYS, NETWORK, EmbeddingExpert
from har_ros.models.model import BANK, Model
from har_ros.models.runtime import pack_arrays
from har_ros.skeleton import Array
from har_ros.teaching.samples.batch import Batch
from har_ros.teaching.samples.training_set import TrainingSet

SAMPLES_PER_ROOT_CLASS, MIN_SAMPLES = 300, 20
ROUNDS = 2  # the second learns from the ticks that the first finds likeliest
REGULARISATION, SHRINKAGE = 0.003, 0.1
TAUGHT_WEIGHT = 0.1  # of a tick of a taught class, against one of anything else
HELD_OUT_EVERY = 4  # of the bank's rows; the cost is measured on these
# With this share of the base model's belief in the examples, one of its classes is the same motion under another name.
SAME_AS_REPORTED, SAME_AS_UNREPORTED = 0.7, 0.2


def has_bank(model: Model, source: str) -> bool:
    return f"{_bank_name(source)}/labels" in model.arrays(BANK)


def _bank_name(source: str) -> str:
    return source.replace("left", "right")  # the two sides share their network


def fit_head(data: TrainingSet, base: Model, reported: list[str]) -> tuple[EmbeddingExpert, dict[str, float]]:
    """The head, and the share of the bank's ticks of each `reported` label that it claims. `base` must have a bank."""
    frozen, bank = base.experts[data.source], base.arrays(BANK)
    assert isinstance(frozen, EmbeddingExpert)
    source = _bank_name(data.source)
    known, names = bank[f"{source}/embeddings"] * bank[f"{source}/scale"], bank[f"{source}/labels"]
    count = round(SAMPLES_PER_ROOT_CLASS * len(data.classes) ** 0.5 * data.config.effort)
    batch = data.batch(max(count, MIN_SAMPLES))
    embeddings = np.array([frozen.embed_ticks(sequence) for sequence in batch.sequences])

    # At first, the later ticks are taken to show a class: they have seen more of it.
    probabilities = np.broadcast_to(np.linspace(0, 1, embeddings.shape[1])[:, None], batch.allowed.shape)
    same = _same_motions(frozen, embeddings, batch.targets(batch.choose(probabilities)), reported)
    held_out = np.arange(len(names)) % HELD_OUT_EVERY == 0
    negatives = known[~held_out & ~np.isin(names, [*same, *data.classes])]
    for _ in range(ROUNDS):
        expert = _fitted(data, frozen, embeddings, batch, probabilities, negatives)
        probabilities = expert.classify_embeddings(embeddings)
    claimed = expert.classify_embeddings(known[held_out])[:, 0] < 0.5
    others = sorted(set(names[held_out].tolist()) & set(reported) - set(data.classes))
    return expert, {name: float(claimed[names[held_out] == name].mean()) for name in others}


def _same_motions(frozen: EmbeddingExpert, embeddings: Array, targets: Array, reported: list[str]) -> set[str]:
    same = set()
    for shown in np.moveaxis(targets & ~targets[..., :1], -1, 0)[1:]:
        if shown.any():
            belief = frozen.classify_embeddings(embeddings[shown]).mean(axis=0)
            shares = zip(frozen.labels, belief * is_named(frozen.labels) / belief[1:].sum(), strict=True)
            same |= {
                name for name, share in shares if share > (SAME_AS_REPORTED if name in reported else SAME_AS_UNREPORTED)
            }
    return same


def _fitted(
    data: TrainingSet, frozen: EmbeddingExpert, embeddings: Array, batch: Batch, probabilities: Array, negatives: Array
) -> EmbeddingExpert:
    targets = batch.targets(batch.choose(probabilities))
    certain = targets.sum(axis=2) == 1
    certain[:, ::2] &= ~targets[:, ::2, 0]  # idle ticks are many, and much alike
    rows = np.concatenate([embeddings[certain], negatives])
    classes = np.pad(targets[certain].argmax(axis=1), (0, len(negatives)))
    whitening, fit = _whitening(negatives), LogisticRegression(max_iter=1000)
    fit.fit(rows @ whitening, classes, REGULARISATION * np.where(classes, TAUGHT_WEIGHT, 1))
    fitted = fit.classes_[-len(fit.coef_) :]
    weight, bias = np.zeros((len(data.labels), rows.shape[1]), np.float32), np.full(len(data.labels), -1e3, np.float32)
    bias[0] = 0  # of two classes, scikit-learn gives only the second's logit
    weight[fitted], bias[fitted] = fit.coef_ @ whitening.T, fit.intercept_
    files = {NETWORK: frozen.files[NETWORK], ARRAYS: pack_arrays({"weight": weight, "bias": bias})}
    return type(frozen)(data.source, data.labels, np.bincount(classes, minlength=len(bias)) / len(classes), files)


def _whitening(rows: Array) -> Array:
    """A matrix that evens out the rows' spread. Without it a head leans on what varies most, such as a lifted arm."""
    variances, directions = np.linalg.eigh(np.cov(rows.T))
    return directions / np.sqrt(variances + SHRINKAGE * variances.mean())
