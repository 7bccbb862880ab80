"""Run footage through the camera path, and keep the crops that it cuts and what the skeletons say meanwhile."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache

import joblib
import numpy as np

from har_ros.cache import cache_folder
from har_ros.models.model import Model
from har_ros.observations import CROP_STATES, EMBEDDING_WIDTH, Crop, Crops, Frame
from har_ros.pipeline import Perception
from har_ros.recognition.ensemble import Ensemble
from har_ros.settings import Settings
from har_ros.skeleton import Array
from har_ros.sources import crops
from har_ros.sources.catalogue import Histories
from har_ros.sources.subjects import Subject
from har_ros.vision.asking import Asker
from har_ros.vision.encoders import ImageEncoder, image_encoder
from har_ros.vision.image_model import REVISION, locate_image_half
from har_ros.vision.phrases import PhraseClassifier

# It takes nobody for a picture, so that every crop is kept.
NO_STATES = PhraseClassifier(
    np.zeros((len(CROP_STATES), EMBEDDING_WIDTH)), 20 * np.eye(len(CROP_STATES))[0], np.eye(len(CROP_STATES))
)
Track = list[tuple[int, Array]]  # one subject's ticks: the number of a crop, and the belief without it


@dataclass
class Watched:
    crops: list[Crop] = field(default_factory=list)
    tracks: dict[str, list[Track]] = field(default_factory=dict)  # by source
    has_people: bool = False


def perception_with(states: PhraseClassifier, settings: Settings) -> Perception:
    """Its embeddings are cached, since most of the time goes into them."""
    perception = Perception(settings)
    perception.body.asker = Asker(_cached_encoder(), states, settings.body.image_looks_hz, is_live=False)
    return perception


def watch(frames: Iterable[Frame], model: Model, looks_hz: float = 0.0) -> Watched:
    """`model` has no experts on crops. With `looks_hz`, the budget is not the default one."""
    settings = Settings().changed("body", {"hand_looks_hz": 0} | ({"image_looks_hz": looks_hz} if looks_hz else {}))
    perception, histories, ensemble = perception_with(NO_STATES, settings), Histories(1.0), Ensemble(model)
    perception.body.describes = True
    watched, numbers, tracks = Watched(), dict[tuple[str, bytes], int](), defaultdict[tuple[str, Subject], Track](list)
    for evidence in (one for frame in frames for one in perception.update(frame)):
        for crop in evidence.crops if isinstance(evidence, Crops) else ():
            if numbers.setdefault((crop.kind, crop.embedding.tobytes()), len(numbers)) == len(watched.crops):
                watched.crops.append(crop)
        histories.clock.add(evidence, evidence.received_s)
        for _ in histories.clock.ticks(evidence.received_s):
            watched.has_people |= bool(histories.people)
            subjects = [
                *map(Subject.person, histories.people),
                *histories.interacting(settings.recognizer.pair_distance_m, set()),
            ]
            said = ensemble.classify(histories, dict.fromkeys(subjects, ()))
            for source, subject in (
                (one, subject) for one in crops.SOURCES for subject in subjects if subject.about in one.speaks_of
            ):
                if own := source.crop_of(histories.crops, subject):
                    belief = (
                        said[subject].probabilities
                        if subject in said
                        else np.eye(len(model.labels_of(subject.kind)))[0]
                    )
                    tracks[source.name, subject].append(
                        (numbers[own.kind, own.embedding.tobytes()], belief.astype(np.float32))
                    )
    for (name, _), track in tracks.items():
        watched.tracks.setdefault(name, []).append(track)
    return watched


@cache
def _cached_encoder() -> Callable[[Array], Array]:
    encoder, cached = (
        image_encoder(locate_image_half()),
        joblib.Memory(cache_folder() / "crops", verbose=0).cache(_encoded, ignore=["encoder", "crop"]),
    )
    return lambda crop: cached((REVISION, crop.shape, hashlib.sha256(crop.data).hexdigest()), encoder, crop)


def _encoded(key: object, encoder: ImageEncoder, crop: Array) -> Array:
    return encoder(crop)
