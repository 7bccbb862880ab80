"""The camera path with the real image model, on footage that it was fitted to or that serves for nothing else."""

import json

import cv2
import numpy as np
import pytest
from command import har
from staging import labels

from har_ros.faults import Faults
from har_ros.lab.datasets.stills import Wall, frames_of, held
from har_ros.lab.training.images.footage import image_at
from har_ros.models.model import Model
from har_ros.pipeline import Perception, Stages, events_in
from har_ros.recognition.recognizer import Recognizer
from har_ros.recordings.recording import Reading
from har_ros.recordings.video import Video
from har_ros.settings import Settings
from har_ros.teaching.config import TrainingConfig
from har_ros.teaching.labelled_recording import LabelledRecording
from har_ros.teaching.teach import teach

WITHOUT = Settings().changed("body", {"image_looks_hz": 0})


def write_video(path, images, rate_hz=10):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), rate_hz, images[0].shape[1::-1])
    list(map(writer.write, images))
    writer.release()
    return path


@pytest.fixture(scope="module")
def standing(data):
    return image_at(data / "home_falls" / "Fall01.mp4", 1.0)


def test_someone_who_already_lies_on_the_floor_raises_an_alarm_and_someone_on_a_bed_does_not(image_model, data, model):
    on_floor, on_bed = (image_at(data / "gmdcsa24" / "Subject 2" / "Fall" / f"{name}.mp4", 99) for name in (12, 14))
    [event] = events_in(held(on_floor, 4), model)
    assert event.label == "on_floor" and "image" in event.sensors and event.position and event.end_s > 3.5
    assert not events_in(held(on_bed, 4), model) and not events_in(held(on_floor, 4), model, WITHOUT)


def test_on_floor_by_the_image_ends_when_the_floor_is_empty_but_not_before(image_model, data, model):
    video = data / "ur_fall" / "fall-02-cam0.mp4"
    events = events_in(frames_of([image_at(video, 99)] * 50 + [image_at(video, 0)] * 50), model)
    assert [0 <= one.start_s < 5 < one.end_s < 9 for one in events if one.label == "on_floor"] == [True]


def test_a_hug_on_tv_is_found_once(image_model, data, model):
    events = events_in(Video(data / "tv_interactions" / "hug_0003.mp4"), model)
    assert [(one.label, "image" in one.sensors) for one in events if one.kind == "interaction"] == [("hug", True)]


def test_a_screen_is_dropped_and_the_same_people_keeping_still_are_not(image_model, data, standing):
    def counts(image):
        perception = Perception(Settings())
        return [
            len(one.people) for frame in held(image, 4) for one in perception.update(frame) if hasattr(one, "people")
        ]

    actors = image_at(data / "tv_interactions" / "hug_0003.mp4", 1)
    on_the_wall = counts(Wall.drawn(16 / 9, [standing[:400]], np.random.default_rng(0)).showing(actors))
    assert any(on_the_wall[:15]) and not any(on_the_wall[30:])
    assert all(counts(actors)[10:]) and all(counts(standing)[10:])


def test_a_described_label_fires_where_it_fits_and_not_as_the_best_of_a_few(image_model, data, tmp_path, standing):
    said = har(
        "describe", "Sip=sipping tea", "juggle=juggling", "hold_book=holding a book", "--out", tmp_path / "model"
    )
    assert "sip: sipping tea; resembles drink" in said
    har(
        "run",
        data / "gmdcsa24" / "Subject 1" / "ADL" / "10.mp4",
        "--model",
        tmp_path / "model",
        "--events",
        tmp_path / "events.jsonl",
    )
    found = {json.loads(line)["label"] for line in (tmp_path / "events.jsonl").read_text().splitlines()}
    assert found & {"sip", "juggle", "hold_book", "read"} == {"hold_book"}
    assert not events_in(held(standing, 4), Model.load(tmp_path / "model"))
    assert "would be lost" in har("describe", "mop=mopping", "--out", tmp_path / "model", ok=False)


@pytest.mark.parametrize(
    ("argument", "cause"),
    [("mopping", "NAME=PHRASE"), ("wave=waving", "already"), ("idle=resting", "meaning of its own")],
)
def test_a_description_that_cannot_be_used_is_refused_before_any_download(tmp_path, monkeypatch, argument, cause):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert cause in har("describe", argument, "--out", tmp_path / "model", ok=False) and not list(tmp_path.iterdir())


def test_a_lasting_class_is_learned_from_images_where_the_skeleton_is_the_same(image_model, model, standing, tmp_path):
    def shown(is_marked, number):
        """Synthetic: the same pose, with red and blue swapped or not."""
        image = np.roll(cv2.resize(standing, None, fx=0.5, fy=0.5), 6 * number, axis=1)
        return image[..., ::-1].copy() if is_marked else image

    images = [shown(number % 2, number) for number in range(7) for _ in range(30)]
    video = write_video(tmp_path / "taught.avi", images, rate_hz=5)
    (tmp_path / "taught.csv").write_text(
        "start,end,label,kind\n6,12,tinted,action\n18,24,tinted,action\n30,36,tinted,action\n"
    )
    recording = LabelledRecording.read(video, tmp_path / "taught.csv", Reading(), model.kinds)
    taught = teach(model, [recording], TrainingConfig(effort=0.1))
    assert [labels(events_in(held(shown(is_marked, 9), 3), taught)) for is_marked in (True, False)] == [["tinted"], []]


def test_without_the_image_model_one_warning_says_so_and_the_rest_works(pose_model, standing, tmp_path, model):
    (tmp_path / "other.onnx").write_bytes(b"no network")
    for name, cause in (("none.onnx", "does not exist"), ("other.onnx", "is damaged")):
        settings, faults = Settings().changed("body", {"image_model": str(tmp_path / name)}), Faults()
        stages = Stages(Perception(settings, faults=faults), Recognizer(settings.recognizer, model))
        assert [stages.update(frame) for frame in held(standing, 1)][-1].evidence[-1].people
        assert [(cause in said, count) for said, count in faults.counts.items()] == [(True, 1)]
