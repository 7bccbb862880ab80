"""Fit how an expert on crops is pooled with the skeletons: by what is then found, and what is false."""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d

from har_ros.lab.training.images.footage import Piece
from har_ros.labels import FIGHTS
from har_ros.models.experts import ARRAYS
from har_ros.models.image_experts import CropExpert
from har_ros.models.model import Model
from har_ros.models.runtime import pack_arrays
from har_ros.observations import IDLE
from har_ros.recognition.events import Rules, with_leading_fight
from har_ros.settings import RecognizerSettings
from har_ros.skeleton import Array
from har_ros.sources.catalogue import SOURCES
from har_ros.vision.phrases import PhraseClassifier

TEMPERS, HIDDEN = (0.7, 1.0, 1.5), (0.03, 0.06, 0.12, 0.25, 0.5)
# A crop of a pair may be from seconds before the blow, so its "none" must not silence the skeletons.
WEIGHTS = {"action": (0.4, 0.15, 0.02), "interaction": (1.0, 0.6, 0.4)}
MOST_EVIDENCE = 8.0
# A label that no footage shows cannot be calibrated. The image may double its odds or halve them, but not start it.
UNSHOWN_EVIDENCE, UNSHOWN_HIDDEN = 0.7, 0.01
FALSE_COST = 3.0  # of a clip with a false event, against one that is found


@dataclass(frozen=True)
class Pooling:
    temper: float
    hidden: float  # the odds of a label that the skeletons do not show
    weight: float  # the least that the image leaves of the skeletons' belief

    def arrays(self, is_shown: Array) -> tuple[Array, Array]:
        """The (2, classes) bounds of the evidence, and the prior."""
        bounds = np.where(is_shown, MOST_EVIDENCE, UNSHOWN_EVIDENCE) * [[-1], [1]]
        odds = np.append(1, np.where(is_shown, self.hidden, UNSHOWN_HIDDEN)[1:])
        return bounds, odds / odds.sum()


def fit_expert(
    source: str,
    classes: list[str],
    classifier: PhraseClassifier,
    left_out: Mapping[str, PhraseClassifier],
    pieces: Sequence[Piece],
    model: Model,
) -> tuple[CropExpert, dict[str, float]]:
    """Also the shares of the pieces that then have an event, by the `left_out` classifiers, and the `Pooling`."""
    rules = Rules.of(model, SOURCES[source].kind, RecognizerSettings())
    pieces = [one for one in pieces if getattr(one, rules.kind)]
    is_shown = np.isin(classes, [answer for one in pieces for answer in getattr(one, rules.kind)])
    tracks = [_tracks(one, source, left_out.get(one.name, classifier)) for one in pieces]

    def shares(pooling: Pooling) -> dict[str, float]:
        flags = defaultdict(list)
        for piece, own in zip(pieces, tracks, strict=True):
            started, right = (
                set[str]().union(*(_started(*one, classes, is_shown, pooling, rules) for one in own)),
                getattr(piece, rules.kind),
            )
            flags[f"false in {piece.dataset}"].append(bool(started - {*right, *FIGHTS * (right[0] in FIGHTS)}))
            if IDLE not in right:
                flags[f"found in {piece.dataset}"].append(bool(started & {*right}))
        return {name: round(float(np.mean(own)), 3) for name, own in flags.items()}

    def merit(pooling: Pooling) -> float:
        own = shares(pooling)
        found, false = ([share for name, share in own.items() if name.startswith(word)] for word in ("found", "false"))
        return float(np.mean(found) - FALSE_COST * (np.mean(false) + max(false)) / 2)

    best = max(itertools.starmap(Pooling, itertools.product(TEMPERS, HIDDEN, WEIGHTS[rules.kind])), key=merit)
    bounds, prior = best.arrays(is_shown)
    arrays = vars(classifier) | {"temper": np.array(best.temper), "bounds": bounds}
    return CropExpert(source, classes, prior, {ARRAYS: pack_arrays(arrays)}), shares(best) | vars(best)


def _tracks(piece: Piece, source: str, classifier: PhraseClassifier) -> list[tuple[Array, Array]]:
    """Each subject's (T, classes) log odds by the image, and (T, labels) beliefs by the skeletons."""
    assert piece.watched is not None
    if not (tracks := piece.watched.tracks.get(source)):
        return []
    logs = classifier(np.array([crop.embedding for crop in piece.watched.crops]))
    return [
        ((logs - logs[:, :1])[[number for number, _ in one]], np.array([belief for _, belief in one])) for one in tracks
    ]


def _started(
    log_odds: Array, beliefs: Array, classes: list[str], is_shown: Array, pooling: Pooling, rules: Rules
) -> set[str]:
    """What the pool and the detector would start, for all ticks at once."""
    (bounds, prior), own = pooling.arrays(is_shown), [rules.labels.index(name) for name in classes[1:]]
    ratios = np.exp(np.clip(pooling.temper * log_odds, *bounds))[:, 1:]
    masses = (beliefs[:, own] * np.maximum(ratios, pooling.weight) + ratios * prior[1:] / prior[0]) * rules.odds[own]
    pooled = masses / (masses.sum(axis=1) + np.maximum(1 - beliefs[:, own].sum(axis=1), 0))[:, None]
    pooled = with_leading_fight(pooled, np.isin(classes[1:], FIGHTS))
    peaks = uniform_filter1d(pooled, rules.fit.mean_ticks, axis=0, mode="constant").max(axis=0)
    return set(np.compress(peaks >= rules.threshold[own], classes[1:]).tolist())
