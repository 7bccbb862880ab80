"""The whole camera path with the image model, on photos and videos that nothing was fitted to."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

import numpy as np

from har_ros.lab.benchmarks.bench import Bench, Figures, share
from har_ros.lab.benchmarks.falls import FALL_SETS, camera_model
from har_ros.lab.datasets import check_videos, fall_videos, stanford40
from har_ros.lab.datasets.stills import RATE_HZ, Wall, frames_of, held
from har_ros.lab.training.images.fitting import fit_states
from har_ros.lab.training.images.footage import Piece, image_at, watched_pieces
from har_ros.lab.training.images.watching import perception_with
from har_ros.labels import FALL, FIGHTS, ON_FLOOR
from har_ros.models.model import Model
from har_ros.observations import UNKNOWN, Frame, People
from har_ros.parallel import in_parallel
from har_ros.pipeline import recognise
from har_ros.recognition.recognizer import Recognizer
from har_ros.recordings.video import Video
from har_ros.settings import Settings
from har_ros.skeleton import Array
from har_ros.teaching.describe import describe
from har_ros.vision.encoders import TextEncoder
from har_ros.vision.phrases import PhraseClassifier

HELD_S, SETTLED_S, CHUNK = 6, 3.0, 20
PHOTOS = {"ours": 50, "described": 15, "lookalike": 12, "other": 4}  # the first of each class
POSTERS, SCREENS, SHOW_S = 40, 8, 10
GREETINGS = ("handshake", "hug")


def images(bench: Bench) -> Figures:
    parts = {"clips": _clips, "photos": _photos, "falls": _falls, "pictures": _pictures}
    return {name: parts[name](bench) for name in bench.chosen(list(parts))}


def _play(
    frames: Iterable[Frame], model: Model, states: PhraseClassifier | None = None
) -> tuple[set[str], set[str], list[People]]:
    """The labels of the events that ended; those of all that started; and the people."""
    settings, events, people = Settings(), [], []
    perception = perception_with(states or PhraseClassifier.of_states(), settings)
    for output in recognise(frames, perception, Recognizer(settings.recognizer, model)):
        events += output.events
        people += [one for one in output.evidence if isinstance(one, People)]
    return {one.label for one in events if one.phase == "ended"}, {one.label for one in events}, people


def _clips(bench: Bench) -> Figures:
    videos = check_videos.labelled(bench.data, bench.tuning)
    paths = [one.path for one in videos] + check_videos.unlabelled(bench.data)
    found = in_parallel("clips", _labels_in_video, [(path,) for path in paths], bench.jobs)
    labelled = list(zip((one.label for one in videos), found, strict=False))
    kinds = Model.load().kinds
    contacts = {
        name for name, label in Model.load().labels.items() if label.silences_actions and kinds[name] == "interaction"
    }
    return {
        "tv_handshakes_and_hugs_found": share([label in ended for label, (ended, _) in labelled if label in GREETINGS]),
        "quiet_tv_clips_with_an_interaction": share(
            [
                any(kinds.get(name) == "interaction" for name in started - {UNKNOWN})
                for label, (_, started) in labelled
                if label == "negative"
            ]
        ),
        "of_those_with_more_than_approach_or_depart": share(
            [bool(started & contacts) for label, (_, started) in labelled if label == "negative"]
        ),
        "fights_found": share(
            [bool(ended & {*FIGHTS}) for label, (ended, _) in labelled if label == check_videos.FIGHT]
        ),
        "other_surveillance_clips_with_a_fight": share(
            [bool(started & {*FIGHTS}) for label, (_, started) in labelled if label == "nofight"]
        ),
        "videos_without_a_fight_with_on_floor": share(
            [
                ON_FLOOR in started
                for path, (_, started) in zip(paths, found, strict=True)
                if path.parent.name.lower() != check_videos.FIGHT
            ]
        ),
    }


def _labels_in_video(path: Path) -> tuple[set[str], set[str]]:
    return _play(Video(path), Model.load())[:2]


def _photos(bench: Bench) -> Figures:
    """With `--tuning`, the last photos of the training part."""
    groups = {"lookalike": stanford40.LOOKALIKES, "described": stanford40.DESCRIBED, "ours": stanford40.OUR_LABELS}
    counts = {label: PHOTOS[group] for group, labels in groups.items() for label in labels}
    by_class = stanford40.photos(bench.data, training=bench.tuning)
    photos = [
        one
        for label, own in by_class.items()
        for one in own[:: -1 if bench.tuning else 1][: counts.get(label, PHOTOS["other"])]
    ]
    names = {label: f"a_{label.lower()}" for label in stanford40.DESCRIBED}
    model = describe(Model.load(), {name: stanford40.phrase_of(label) for label, name in names.items()}, TextEncoder())
    tasks = [(photos[start : start + CHUNK], model) for start in range(0, len(photos), CHUNK)]
    found = list(
        zip(
            (one.label for one in photos),
            chain(*in_parallel("photos", _labels_in_photos, tasks, bench.jobs)),
            strict=True,
        )
    )
    ours = {*stanford40.OUR_LABELS.values()}
    return {
        "photos_with_a_person": share([has_people for _, (_, _, has_people) in found]),
        **{
            f"{name}_found": share([name in one[0] for label, one in found if label == own])
            for own, name in stanford40.OUR_LABELS.items()
        },
        "lookalikes_taken_for_them": share(
            [bool(one[1] & ours) for label, one in found if label in stanford40.LOOKALIKES]
        ),
        "described_classes_found": share([names[label] in one[0] for label, one in found if label in names]),
        "photos_with_a_false_described_label": share(
            [bool(one[1] & {*names.values()} - {names.get(label)}) for label, one in found]
        ),
        "photos_with_on_floor": share([ON_FLOOR in one[1] for _, one in found]),
    }


def _labels_in_photos(photos: list[stanford40.Photo], model: Model) -> list[tuple[set[str], set[str], bool]]:
    played = (_play(held(photo.image(), HELD_S), model) for photo in photos)
    return [(ended, started, any(one.people for one in people)) for ended, started, people in played]


def _falls(bench: Bench) -> Figures:
    """Each set is left out of the fall trees and of the states' classifier. The shipped ones get the set for checks."""
    pieces = bench.cached("watched", lambda: watched_pieces(bench.data, bench.jobs))
    bench.training_clips()
    runs = bench.each(_left_out_falls, [*FALL_SETS, fall_videos.FOR_CHECKS], pieces)
    found = [one for run in runs.values() for one in run]
    falls = [one for one in found if one[0].is_fall]
    return {
        "videos_with_fall_or_on_floor": share([bool(whole & {FALL, ON_FLOOR}) for _, whole, _ in falls]),
        "last_seconds_with_on_floor": share([ON_FLOOR in last for _, _, last in falls]),
        "missed": ", ".join(video.name for video, whole, _ in falls if not whole & {FALL, ON_FLOOR}),
        "missed_in_the_last_second": ", ".join(video.name for video, _, last in falls if ON_FLOOR not in last),
        "other_videos_with_on_floor": share(
            [ON_FLOOR in whole | last for video, whole, last in found if not video.is_fall]
        ),
    }


def _left_out_falls(
    bench: Bench, run: str, pieces: list[Piece]
) -> list[tuple[fall_videos.FallVideo, set[str], set[str]]]:
    name = FALL_SETS.get(run, (run,))[0]
    model, states = Model.load(), PhraseClassifier.of_states()
    if run in FALL_SETS:
        model, states = (
            camera_model(bench, run),
            fit_states([one for one in pieces if one.dataset != name], TextEncoder()),
        )
    return [
        (video, _play(Video(video.path), model, states)[1], _play(_last_second(video.path), model, states)[1])
        for video in fall_videos.videos(name, bench.data)
    ]


def _last_second(path: Path) -> Iterator[Frame]:
    """Then its last image, held."""
    video = Video(path)
    start_s, last = video.duration_s - 1, deque[Frame](maxlen=1)
    for frame in (one for one in video if one.stamp_s >= start_s):
        last.append(frame)
        yield replace(frame, stamp_s=frame.stamp_s - start_s, received_s=frame.stamp_s - start_s)
    yield from islice(held(last[0].colour, HELD_S + 1), RATE_HZ, None)


def _pictures(bench: Bench) -> Figures:
    """Synthetic: photos and TV clips on a plain wall, or on that of the visitors' empty room."""
    photos = [own[-1] for own in stanford40.photos(bench.data, training=bench.tuning).values()][:POSTERS]
    shows = [one.path for one in check_videos.labelled(bench.data, bench.tuning) if check_videos.TV in one.path.parts]
    tasks = [(partial(_poster, one), bench.data, seed) for seed, one in enumerate(photos, 1000)]
    tasks += [(partial(_programme, shows[start::SCREENS]), bench.data, 2000 + start) for start in range(SCREENS)]
    found = in_parallel("pictures", _frames_with_a_person, tasks, bench.jobs)
    return {
        "frames_of_posters_with_a_person": share([*chain(*found[: len(photos)])]),
        "frames_of_screens_with_a_person": share([*chain(*found[len(photos) :])]),
    }


def _poster(photo: stanford40.Photo) -> list[Array]:
    return [photo.image()] * HELD_S * RATE_HZ


def _programme(clips: list[Path]) -> list[Array]:
    return [frame.colour for frame in islice(chain(*map(Video, clips)), 0, 2 * SHOW_S * RATE_HZ, 2)]


def _frames_with_a_person(shown: Callable[[], list[Array]], data: Path, seed: int) -> list[bool]:
    pictures, room = shown(), image_at(check_videos.visitors(data), 0)
    wall = Wall.drawn(pictures[0].shape[1] / pictures[0].shape[0], [room], np.random.default_rng(seed))
    people = _play(frames_of(map(wall.showing, pictures)), Model.load())[2]
    return [bool(one.people) for one in people if one.stamp_s >= SETTLED_S]
