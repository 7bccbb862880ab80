"""The folders in `format1/` were made by release 0.1.0, and the expected labels are what it gave."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from command import har
from staging import bag_of, ended, labels
from typer.testing import CliRunner

from har_ros.cli.main import app
from har_ros.errors import HarError
from har_ros.lab.benchmarks.streams import Staging, stream_of
from har_ros.lab.datasets import sbu
from har_ros.models.model import MANIFEST, Model
from har_ros.pipeline import Perception, recognise
from har_ros.recognition.recognizer import Recognizer
from har_ros.settings import Settings

FOLDERS = Path(__file__).parent / "format1"
OF_0_1_0 = ["wave", "boxing", "my_bow", "clap", "kick", "hug"]


@pytest.fixture(scope="module")
def inputs(utd, clips):
    pairs = [next(one for one in clips(sbu) if (one.label, one.fold) == (label, "3")) for label in ("kick", "hug")]
    return stream_of([utd(label, 6) for label in ("wave", "boxing", "bowling", "clap")] + pairs, Staging()).inputs


def test_a_taught_model_gives_the_same_labels_all_on_by_default(inputs):
    assert labels(ended(inputs, Model.load(FOLDERS / "taught"))) == OF_0_1_0


def test_a_wearable_without_the_gyroscope_that_it_needs_is_named(utd):
    samples = stream_of([utd("wave")], Staging(camera=False)).inputs
    bare = [replace(one, reading=one.reading * (1, 1, 1, 0, 0, 0)) for one in samples]
    for inputs, is_named in ((samples, False), (bare, True)):
        perception, settings = Perception(Settings()), Settings().recognizer
        list(recognise(inputs, perception, Recognizer(settings, Model.load(FOLDERS / "taught"))))
        assert ("needs a gyroscope" in "".join(perception.faults.counts)) == is_named


def test_sorting_the_manifests_keys_and_saving_again_change_nothing(inputs, tmp_path):
    folder = shutil.copytree(FOLDERS / "taught", tmp_path / "model")
    (folder / MANIFEST).write_text(json.dumps(json.loads((folder / MANIFEST).read_text()), sort_keys=True))
    Model.load(folder).save(folder)
    assert labels(ended(inputs, Model.load(folder))) == OF_0_1_0


def test_it_can_be_taught_more(inputs, utd, tmp_path):
    bag = bag_of(stream_of([utd("squat", subject) for subject in (1, 2)], Staging(wearable=False)), tmp_path / "bag")
    labels_file = tmp_path / "bag.csv"
    labels_file.write_text(labels_file.read_text().replace("squat", "duck"))
    har("train", bag, "--base", FOLDERS / "taught", "--out", tmp_path / "model", "--effort", 0.3)
    more = Model.load(tmp_path / "model")
    assert labels(ended(inputs, more)) == OF_0_1_0
    assert labels(ended(stream_of([utd("squat")], Staging(wearable=False)).inputs, more)) == ["duck"]


def test_a_deep_methods_model_needs_one_command(inputs, torch, tmp_path):
    with pytest.raises(HarError, match="har convert"):
        Model.load(FOLDERS / "cnn")
    assert CliRunner().invoke(app, ["convert", str(FOLDERS / "cnn"), "--out", str(tmp_path / "new")]).exit_code == 0
    found = labels(ended(inputs, Model.load(tmp_path / "new")))
    assert [label for label in found if label != "unknown"] == ["wave", "boxing", "clap"]
