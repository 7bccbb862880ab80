"""Hands and heads, through the whole camera path, on people whom nothing was fitted to."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from har_ros.hand import WRIST
from har_ros.lab.benchmarks.bench import Bench, Figures, share
from har_ros.lab.benchmarks.camera.footage import watch
from har_ros.lab.datasets import aflw2000, check_videos, hagrid, ut_interaction
from har_ros.lab.datasets.check_videos import HAND_SHAPES, HAND_SHAPES_S
from har_ros.lab.datasets.fall_videos import CREDITS
from har_ros.lab.datasets.files import find
from har_ros.labels import LABELS
from har_ros.models.model import Model
from har_ros.observations import UNKNOWN, Frame, People
from har_ros.pipeline import Perception, events_in
from har_ros.recordings.video import Video
from har_ros.settings import BodySettings, Settings
from har_ros.skeleton import SHOULDERS, Array, Joint, length
from har_ros.social.engagement import Level
from har_ros.vision.head import head_turn
from har_ros.vision.pose import load_backend

SHOWN_FRAMES, CLEAR_SCORE = 20, 0.3
SMALL_HAND_PX, CANVAS = 30, (480, 640, 3)
FACE_PX, FACE_NOISE_PX = 20, 1.0  # the spread of a face's points at about 1.5 m, and their noise, at the working size


def hands(bench: Bench) -> Figures:
    return bench.each(_part, bench.chosen(list(PARTS)))


def _part(bench: Bench, name: str) -> Figures:
    return PARTS[name](bench.data)


def _photos(data: Path) -> Figures:
    """Those in which the bare pose network clearly sees a head and both shoulders."""
    backend, own_size, small = load_backend(BodySettings()), [], []
    for path, shape in hagrid.photos(data).items():
        image = cv2.imread(str(path))
        assert image is not None
        if (backend.detect(image)[0][:1, [Joint.HEAD, *SHOULDERS], 2] > CLEAR_SCORE).sum() < 3:
            continue
        named, hand_px = middle_hand(image)
        own_size.append((shape, named))
        small += [(shape, middle_hand(_shrunk(image, SMALL_HAND_PX / hand_px))[0])] if hand_px else []
    return {"as_they_are": _named(own_size), f"with_the_hand_{SMALL_HAND_PX}_px_long": _named(small)}


def middle_hand(image: Array) -> tuple[str, float]:
    """The shape and the length in pixels of the hand in the middle of a still image. Empty and zero without one."""
    perception = Perception(Settings())
    shown = (perception.update(Frame(number / 10, number / 10, image)) for number in range(SHOWN_FRAMES))
    people = [one for evidence in shown for one in evidence if isinstance(one, People)][-1]
    assert people.lens is not None
    lens, size = people.lens.resized(*image.shape[1::-1]), np.array(image.shape[1::-1])
    found = [(hand.shape, lens.project(hand.points)) for person in people.people for hand in person.hands if hand]
    if not found:
        return "", 0.0
    shape, pixels = min(found, key=lambda one: length(one[1].mean(axis=0) - size / 2))
    return shape, float(length(pixels - pixels[WRIST]).max())


def _shrunk(image: Array, factor: float) -> Array:
    """In the middle of a camera's image."""
    small, canvas = (
        cv2.resize(image, None, fx=min(factor, 1), fy=min(factor, 1), interpolation=cv2.INTER_AREA),
        np.full(CANVAS, 128, np.uint8),
    )
    top, left = (np.subtract(CANVAS, small.shape) // 2)[:2]
    canvas[top : top + len(small), left : left + small.shape[1]] = small
    return canvas


def _named(found: list[tuple[str, str]]) -> Figures:
    """From the truth and what it was called. A hand that was not looked at is not right."""
    return {
        "five_shapes_right": share([named == shape for shape, named in found if shape != "other"]),
        "other_shapes_right": share([named == shape for shape, named in found if shape == "other"]),
        "called_a_wrong_shape": share([named not in (shape, "other", "") for shape, named in found]),
        "not_looked_at": share([not named for _, named in found]),
    }


def _video(data: Path) -> Figures:
    scenes, events = watch(Video(data / HAND_SHAPES))
    found = [
        (shape, "".join(person.hands[1].shape for person in scene.people.people[:1] if person.hands[1]))
        for scene in scenes
        for shape, start_s, end_s in HAND_SHAPES_S
        if start_s <= scene.people.stamp_s <= end_s
    ]
    return _named(found) | {"events": " ".join(event.label for event in events)}


def _signing(data: Path) -> Figures:
    figures: Figures = {}
    for path in find(data, check_videos.SIGNING, "*.mp4"):
        scenes, events = watch(Video(path))
        figures[path.stem] = {
            "events": " ".join(event.label for event in events if event.label != UNKNOWN),
            "looking_at_the_robot": share([one.looking_at_robot for scene in scenes for one in scene.heads]),
            "engaged": share([one.engagement == Level.ENGAGED for scene in scenes for one in scene.attention]),
        }
    return figures


def _thumbs(data: Path) -> Figures:
    """In all other footage, where nobody answers a robot."""
    model, labels, minutes = Model.load(), Counter[str](), 0.0
    for path in _other_footage(data):
        video = Video(path)
        labels.update(
            event.label for event in events_in(video, model) if event.label in LABELS and LABELS[event.label].is_signal
        )
        minutes += video.duration_s / 60
    answers = sum(count for label, count in labels.items() if LABELS[label].answers)
    return {"thumbs_up_or_down": answers, "minutes": minutes, "all_signals": dict(labels)}


def _other_footage(data: Path) -> Iterator[Path]:
    for name in (check_videos.TV, check_videos.SURVEILLANCE, check_videos.EVERYDAY, check_videos.SIGNING, *CREDITS):
        yield from find(data, name, "*.mp4")
    yield from ut_interaction.videos(data)


def _yaw(data: Path) -> Figures:
    """A head that gets no direction counts as an error of 90 degrees."""
    (points, yaws), rng, errors = aflw2000.load(data), np.random.default_rng(0), []
    for face, yaw in zip(points, yaws, strict=True):
        small = face * FACE_PX / np.nanmax(length(face[:, None] - face)).clip(1) + rng.normal(
            0, FACE_NOISE_PX, face.shape
        )
        turn = head_turn(np.column_stack([np.nan_to_num(small), np.where(np.isnan(face[:, 0]), 0, 0.7)]))
        errors.append(90 if turn is None else abs(np.degrees(np.arctan2(turn[0], -turn[2])) - yaw))
    return {"median_error_deg": float(np.median(errors)), "without_a_direction": share([one == 90 for one in errors])}


PARTS = {"photos": _photos, "video": _video, "signing": _signing, "thumbs": _thumbs, "yaw": _yaw}
