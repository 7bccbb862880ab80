"""`format2/taught` was made by release 0.2.0, and `expected.json` is what its experts gave there."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from command import har
from numpy.lib.recfunctions import repack_fields
from staging import bag_of, ended, labels

from har_ros.features.poses import POSE
from har_ros.features.sequences import last_ticks
from har_ros.lab.benchmarks.streams import Staging, stream_of
from har_ros.models.model import EXAMPLES, MOTIONS, Model
from har_ros.models.runtime import pack_arrays

FOLDER = Path(__file__).parent / "format2"


@pytest.mark.parametrize("is_saved_again", [False, True])
def test_its_experts_and_heads_give_the_same_probabilities(tmp_path, is_saved_again):
    model = Model.load(FOLDER / "taught")
    if is_saved_again:
        model.save(tmp_path / "model")
        model = Model.load(tmp_path / "model")
    experts = model.experts | {f"head of {head.source}": head for head in model.heads}
    for name, expected in json.loads((FOLDER / "expected.json").read_text()).items():
        sequence, expert = model.arrays(EXAMPLES)[expected["example"]], experts[name]
        [found] = expert.predict(last_ticks(sequence[: len(sequence) // 2], expert.context_ticks)[None])
        found = {label: found[expert.labels.index(label)] for label in expected["probabilities"]}
        assert found == pytest.approx(expected["probabilities"], abs=1e-3), name
    assert model.labels["stop"].halts


def test_its_classes_are_learned_again_from_its_examples_beside_a_new_one(utd, tmp_path):
    bag = bag_of(stream_of([utd("squat", subject) for subject in (1, 2)], Staging(wearable=False)), tmp_path / "bag")
    (tmp_path / "bag.csv").write_text((tmp_path / "bag.csv").read_text().replace("squat", "duck"))
    har("train", bag, "--base", FOLDER / "taught", "--out", tmp_path / "model", "--effort", 0.3)
    inputs = stream_of([utd("bowling"), utd("squat")], Staging(wearable=False)).inputs
    assert labels(ended(inputs, Model.load(tmp_path / "model"))) == ["my_bow", "duck"]


def test_stored_poses_that_lack_a_field_get_its_default():
    poses = next(one for key, one in Model.load().arrays(MOTIONS).items() if key.startswith("person/"))
    stored = repack_fields(poses[["joints", "camera"]])
    [loaded] = replace(Model.load(), attachments={MOTIONS: pack_arrays({"person/x": stored})}).arrays(MOTIONS).values()
    assert loaded.dtype == POSE and not loaded["hidden"].any()
    np.testing.assert_array_equal(loaded["joints"], poses["joints"])
