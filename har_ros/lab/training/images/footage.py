"""The footage that the image experts are fitted to, and what each piece of it is known to show."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import takewhile
from pathlib import Path

import numpy as np

from har_ros.lab.datasets import check_videos, fall_videos, stanford40, ut_interaction
from har_ros.lab.datasets.stills import Wall, held
from har_ros.lab.datasets.video_poses import video_frames
from har_ros.lab.training.images.watching import Watched, watch
from har_ros.labels import FIGHTS
from har_ros.models.model import Model
from har_ros.observations import IDLE, Frame
from har_ros.parallel import in_parallel
from har_ros.recordings.video import Video
from har_ros.skeleton import Array

HELD_S, CHUNK = 2.4, 25
PHOTOS = {"ours": 100, "lookalike": 35, "other": 14}  # of each class
POSTERS, SCREENS = 160, 100
UPRIGHT, NOT_LYING = ("other",), ("other", "sitting", "on_furniture")
INTERACTIONS = {"handshake": ("handshake",), "hug": ("hug",), "kiss": (IDLE, "hug"), check_videos.FIGHT: FIGHTS}
LAST_S, FIRST_S = (0.0, 0.2, 0.4), (0.0, 0.5)  # of a fall video: before its end, and after its start


@dataclass(frozen=True)
class Piece:
    """Each tuple holds the answers of which any is right. An empty one says nothing."""

    dataset: str
    name: str  # pieces of one name show the same people
    label: str  # the data set's own class
    frames: Callable[[], Iterable[Frame]]
    states: tuple[str, ...] = UPRIGHT
    action: tuple[str, ...] = (IDLE,)
    interaction: tuple[str, ...] = (IDLE,)
    watched: Watched | None = None


def watched_pieces(data: Path, jobs: int | None) -> list[Piece]:
    pieces = [*_falls(data), *_interactions(data), *_pictures(data), *_photos(data)]
    chunks = [(pieces[start : start + CHUNK],) for start in range(0, len(pieces), CHUNK)]
    return [one for chunk in in_parallel("watching", _watched, chunks, jobs) for one in chunk]


def _watched(pieces: list[Piece]) -> list[Piece]:
    model = Model.load()
    model = replace(model, experts={name: one for name, one in model.experts.items() if one.evidence.leads})
    return [replace(one, watched=watch(one.frames(), model)) for one in pieces]


def _photos(data: Path) -> Iterator[Piece]:
    for label, photos in stanford40.photos(data, training=True).items():
        ours = stanford40.OUR_LABELS.get(label)
        for photo in photos[: PHOTOS["ours" if ours else "lookalike" if label in stanford40.LOOKALIKES else "other"]]:
            yield Piece(
                stanford40.NAME, photo.path.name, label, partial(_still, photo.image), NOT_LYING, (ours or IDLE,)
            )


def _interactions(data: Path) -> Iterator[Piece]:
    for video in check_videos.labelled(data, tuning=True):
        dataset = check_videos.SURVEILLANCE if video.label.endswith(check_videos.FIGHT) else check_videos.TV
        states = (*NOT_LYING, "lying") if video.label == check_videos.FIGHT else UPRIGHT
        shown = INTERACTIONS.get(video.label, (IDLE,))
        yield Piece(dataset, video.path.name, video.label, partial(Video, video.path), states, interaction=shown)
    for path in ut_interaction.videos(data):
        _, sequence, category = path.stem.split("_")
        if sequence in ut_interaction.DATASET.tuning_people:
            label, frames = ut_interaction.LABELS[int(category)], partial(video_frames, path, ut_interaction.RATE_HZ)
            yield Piece(ut_interaction.NAME, sequence, label, frames, interaction=(label.replace("point", IDLE),))


def _falls(data: Path) -> Iterator[Piece]:
    """Stills, from before the fall and after it, and their mirror images."""
    for dataset in fall_videos.CREDITS:
        for video in fall_videos.videos(dataset, data):
            end_s = Video(video.path).duration_s - 0.1
            moments: dict[float, tuple[str, ...]] = dict.fromkeys(FIRST_S, UPRIGHT)
            if video.is_fall:
                moments |= {end_s - one: ("on_furniture",) if video.ends_on_a_bed else ("lying",) for one in LAST_S}
            for (time_s, states), step in ((moment, step) for moment in moments.items() for step in (1, -1)):
                frames = partial(_still, partial(image_at, video.path, time_s), step)
                yield Piece(dataset, video.name, "", frames, states)


def _pictures(data: Path) -> Iterator[Piece]:
    """Synthetic: photos and TV clips on walls, of which some are those of the fall videos' rooms."""
    photos = [own[-number] for number in range(1, 5) for own in stanford40.photos(data, training=True).values()]
    shows = [one.path for one in check_videos.labelled(data, tuning=True) if check_videos.TV in one.path.parts]
    pictures = [(one.path.name, one.image) for one in photos[:POSTERS]]
    pictures += [
        (path.name, partial(image_at, path, 0.3 * (n // len(shows))))
        for n, path in zip(range(SCREENS), shows * SCREENS, strict=False)
    ]
    for seed, (name, image) in enumerate(pictures):
        yield Piece("pictures", name, "", partial(_still, partial(_on_a_wall, image, data, seed)), ("picture",), (), ())


def _on_a_wall(image: Callable[[], Array], data: Path, seed: int) -> Array:
    picture = image()
    return Wall.drawn(picture.shape[1] / picture.shape[0], _rooms(data), np.random.default_rng(seed)).showing(picture)


@cache
def _rooms(data: Path) -> list[Array]:
    """The upper part of each, where nobody lies at the end of a fall."""
    videos = [one.path for name in fall_videos.CREDITS for one in fall_videos.videos(name, data) if one.is_fall]
    images = (image_at(path, Video(path).duration_s - 0.1) for path in videos)
    return [image[: len(image) // 2] for image in images]


def _still(image: Callable[[], Array], step: int = 1) -> Iterator[Frame]:
    return held(np.ascontiguousarray(image()[:, ::step]), HELD_S)


@cache
def image_at(video: Path, time_s: float) -> Array:
    frames = takewhile(lambda frame: frame.stamp_s <= time_s + 0.1, Video(video))
    return min(frames, key=lambda frame: abs(frame.stamp_s - time_s)).colour
