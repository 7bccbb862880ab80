"""Labels that are described in words, and need no recording."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from har_ros.errors import HarError
from har_ros.labels import ALL, Label
from har_ros.models.image_experts import SAME_MEANING, DescribedExpert, likeness
from har_ros.models.model import Model
from har_ros.observations import IDLE, IGNORE, UNKNOWN
from har_ros.recordings.labels import label_from
from har_ros.sources.crops import DESCRIBED
from har_ros.vision.encoders import TextEncoder

MAX_DESCRIBED = 200
# The shipped labels that are not described, for telling which a phrase resembles.
IN_WORDS = {
    "drink": "drinking",
    "phone": "talking on the phone",
    "wave": "waving",
    "clap": "clapping",
    "point": "pointing",
    "walk": "walking",
    "jog": "running",
    "bend": "bending over",
    "fall": "falling",
    "on_floor": "lying on the floor",
    "hug": "hugging",
    "handshake": "shaking hands",
    "raise_hand": "raising a hand",
}


def phrases_from(arguments: Sequence[str]) -> dict[str, str]:
    """By label, from `NAME=PHRASE`s."""
    phrases: dict[str, str] = {}
    for argument in arguments:
        name, _, phrase = (" ".join(part.split()) for part in unicodedata.normalize("NFKC", argument).partition("="))
        if not re.search(r"\w", phrase):
            raise HarError(f'{argument!r} is not NAME=PHRASE; put each in quotes, as in "mop=mopping the floor"')
        if (label := label_from(name)) in (IDLE, UNKNOWN, IGNORE, ALL):
            raise HarError(f"{label!r} has a meaning of its own, so it cannot be described")
        if phrases.setdefault(label, phrase) != phrase:
            raise HarError(f"{label!r} is described twice; give it one phrase")
    return phrases


def check_describable(base: Model, phrases: Mapping[str, str]) -> None:
    """Before the text half is downloaded."""
    if known := sorted(name for name in phrases if name in base.labels and not base.labels[name].phrase):
        raise HarError(
            f"the model has a label {known[0]!r} already, which it knows by other means; choose another name"
        )
    if len({*phrases, *(name for name, label in base.labels.items() if label.phrase)}) > MAX_DESCRIBED:
        raise HarError(f"a model holds at most {MAX_DESCRIBED} described labels")


def describe(base: Model, phrases: Mapping[str, str], encode: TextEncoder) -> Model:
    embeddings = dict(zip(phrases, encode(list(map(sentence_of, phrases.values()))), strict=True))
    labels = base.labels | {name: Label.described(phrase) for name, phrase in phrases.items()}
    experts = base.experts | {DESCRIBED: described_expert(base).with_phrases(embeddings)}
    return replace(base, labels=dict(sorted(labels.items())), experts=experts)


def described_expert(model: Model) -> DescribedExpert:
    """A model of an earlier format, or of another method, borrows the shipped one's bank."""
    expert = model.experts.get(DESCRIBED) or Model.load().experts[DESCRIBED]
    assert isinstance(expert, DescribedExpert)
    return expert if DESCRIBED in model.experts else expert.only(())


def resemblances(model: Model, names: Sequence[str], encode: TextEncoder) -> dict[str, list[str]]:
    """For each of those described labels, the model's others that mean much the same, the likest first."""
    words = {name: one.phrase or IN_WORDS[name] for name, one in model.labels.items() if one.phrase or name in IN_WORDS}
    embeddings, labels = encode(list(map(sentence_of, words.values()))), list(words)
    table = dict(zip(labels, likeness(embeddings, embeddings, described_expert(model).bank), strict=True))
    return {
        name: [labels[n] for n in np.argsort(-table[name]) if table[name][n] >= SAME_MEANING and labels[n] != name]
        for name in names
    }


def sentence_of(phrase: str) -> str:
    """The model was trained on captions. A phrase may name its own subject, as in "a child crying"."""
    has_subject = re.match(r"(an?|the|someone|somebody|person|people|two)\b", phrase, re.IGNORECASE)
    return f"a photo of {'' if has_subject else 'a person '}{phrase.rstrip('.')}."
