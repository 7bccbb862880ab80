"""`har fit-image`: the classifier of a crop's state, the two experts on crops, and the described labels."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import logsumexp
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression

from har_ros.lab.datasets import stanford40
from har_ros.lab.training.images import phrases
from har_ros.lab.training.images.classifiers import Bag, fit_classifier, left_out_classifiers
from har_ros.lab.training.images.footage import Piece
from har_ros.lab.training.images.pooling import fit_expert
from har_ros.lab.training.public import CROPS_CREDIT
from har_ros.labels import Label
from har_ros.models.image_experts import SAME_MEANING, DescribedExpert, likeness
from har_ros.models.model import Model
from har_ros.observations import IDLE, CropKind
from har_ros.skeleton import Array, length
from har_ros.sources.crops import DESCRIBED, HAND_CROPS, INTERACTION_S, PAIR_CROPS
from har_ros.teaching.describe import sentence_of
from har_ros.vision.encoders import LOGIT_SCALE, TextEncoder
from har_ros.vision.phrases import PhraseClassifier

CREDIT = (
    f"{CROPS_CREDIT}: {stanford40.CREDIT}, UT-Interaction's tuning sequences, and every second clip of "
    "TV Human Interactions (Patron-Perez et al. 2010) and of the surveillance fights (Aktı et al. 2019)"
)
EVERYDAY_CROPS = 200
STATES_STRAYING_COST = 2e-5  # phrases alone say little of whether a person is a picture
ABSENT_WEIGHT = 0.12  # of a phrase that does not fit. One of 40 classes is rarer than what a user cares to describe


def fit_states(pieces: Sequence[Piece], encode: TextEncoder) -> PhraseClassifier:
    """A whole view that holds a picture may hold people too, so only a body's crop is ever a picture."""
    bags = [
        Bag(embeddings, one.states, one.dataset, one.name)
        for one in pieces
        if len(embeddings := _embeddings(one, ("body",) if "picture" in one.states else ("body", "patch", "pair")))
    ]
    return fit_classifier(
        _encoded(phrases.STATES, encode),
        bags,
        dict.fromkeys(("sitting", "on_furniture"), "lying"),
        STATES_STRAYING_COST,
    )


def with_image_experts(
    model: Model, pieces: Sequence[Piece], encode: TextEncoder
) -> tuple[Model, dict[str, dict[str, float]]]:
    """Also what each expert does on the footage, cross-validated."""
    experts, figures = dict(model.experts), {}
    for source, words, kinds, part in (
        (HAND_CROPS, phrases.HANDS, ("hands",), "action"),
        (PAIR_CROPS, phrases.PAIRS, tuple(INTERACTION_S), "interaction"),
    ):
        bags = [
            Bag(embeddings, answers, one.dataset, one.name, answers == (IDLE,))
            for one in pieces
            if (answers := getattr(one, part)) and len(embeddings := _embeddings(one, kinds))
        ]
        encoded = _encoded(words, encode)
        classifiers = fit_classifier(encoded, bags), left_out_classifiers(encoded, bags)
        experts[source], figures[source] = fit_expert(source, list(words), *classifiers, pieces, model)
    shipped = dict(zip(phrases.DESCRIBED, encode(list(map(sentence_of, phrases.DESCRIBED.values()))), strict=True))
    experts[DESCRIBED] = _blank_described(pieces, encode).with_phrases(shipped)
    labels = model.labels | {
        name: Label.described(phrase, on_by_default=False) for name, phrase in phrases.DESCRIBED.items()
    }
    credits = list(dict.fromkeys([*model.training_data, CREDIT]))
    weights = model.weights | {source: own["weight"] for source, own in figures.items()}
    fitted = replace(model, labels=dict(sorted(labels.items())), experts=experts, weights=weights)
    return replace(fitted, training_data=credits), figures


def _blank_described(pieces: Sequence[Piece], encode: TextEncoder) -> DescribedExpert:
    """Calibrated on the names of Stanford 40's classes, less those that the benchmark describes."""
    bank = encode(list(map(sentence_of, phrases.ORDINARY)))
    names = sorted({one.label for one in pieces if one.dataset == stanford40.NAME} - {*stanford40.DESCRIBED})
    described = encode([sentence_of(stanford40.phrase_of(name)) for name in names])
    crops = [(one.label, embedding) for one in pieces if one.action for embedding in _embeddings(one, ("body",))[:1]]
    embeddings = np.array([embedding for _, embedding in crops])
    rivals = logsumexp(
        LOGIT_SCALE * (embeddings @ bank.T)[:, None], axis=-1, b=likeness(described, bank, bank) < SAME_MEANING
    )
    logits = np.column_stack([LOGIT_SCALE * (embeddings @ described.T).ravel(), rivals.ravel()])
    fits = (np.array([label for label, _ in crops])[:, None] == names).ravel()
    line = LogisticRegression().fit(logits, fits, 100 * np.where(fits, 1, ABSENT_WEIGHT))
    everyday = KMeans(EVERYDAY_CROPS, n_init=1, random_state=0).fit(embeddings).cluster_centers_
    return DescribedExpert.blank(bank, np.append(line.coef_, line.intercept_), everyday / length(everyday)[:, None])


def _embeddings(piece: Piece, kinds: Iterable[CropKind | str]) -> Array:
    assert piece.watched is not None
    return np.array([crop.embedding for crop in piece.watched.crops if crop.kind in kinds])


def _encoded(words: Mapping[str, list[str]], encode: TextEncoder) -> dict[str, Array]:
    return {name: encode([f"a photo of {phrase}." for phrase in own]) for name, own in words.items()}
