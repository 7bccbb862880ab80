import json
import shutil

import numpy as np
import pytest

from har_ros.datasets import sbu, utd_mhad
from har_ros.errors import HarError
from har_ros.models.model import MANIFEST, SHIPPED, Model
from har_ros.recognition.motion import last_ticks


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SHIPPED, tmp_path / "model")


def test_the_shipped_model_is_small_and_has_every_label(model):
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 10e6
    assert set(model.labels) == {*sbu.LABELS, *utd_mhad.LABELS, "point"}
    assert {path.suffix for path in SHIPPED.iterdir()} == {".json", ".npz", ".ubj"}
    assert not any("HAPT" in source for source in model.training_data)


def test_a_saved_model_predicts_the_same(model, folder):
    model.save(folder)
    expert, again = model.experts["person"], Model.load(folder).experts["person"]
    window = last_ticks(model.motions["person/throw"][:15], expert.context_ticks)[None]
    np.testing.assert_array_equal(expert.predict(window), again.predict(window))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda folder: (folder / MANIFEST).unlink(), "not a model folder"),
        (lambda folder: (folder / MANIFEST).write_text("{"), "broken"),
        (lambda folder: (folder / MANIFEST).write_text("[]"), "broken"),
        (lambda folder: (folder / MANIFEST).write_text(json.dumps({"format": 99})), "update har_ros"),
        (lambda folder: (folder / "pair.ubj").write_bytes(b"x"), "pair.ubj is missing or damaged"),
        (lambda folder: (folder / "person.npz").unlink(), "person.npz is missing or damaged"),
    ],
)
def test_a_broken_or_newer_model_is_refused(folder, spoil, cause):
    spoil(folder)
    with pytest.raises(HarError, match=cause):
        Model.load(folder)


def test_saving_never_replaces_other_files(model, folder):
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(HarError, match="not replaced"):
        model.save(folder)
    assert (folder / "notes.txt").read_text() == "mine"
