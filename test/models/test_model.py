import json
import resource
import shutil
import subprocess
import sys
from functools import partial

import numpy as np
import pytest

from har_ros.errors import HarError
from har_ros.features.sequences import last_ticks, windows_at
from har_ros.labels import LABELS
from har_ros.models.experts import Memory
from har_ros.models.model import MANIFEST, MOTIONS, SHIPPED, Model
from har_ros.settings import PLACEMENTS
from har_ros.sources import crops
from har_ros.sources.catalogue import falls_of
from har_ros.vision import depth_guess


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SHIPPED, tmp_path / "model")


def test_the_shipped_model_is_small_and_has_every_label(model):
    on_crops = sum(len(file) for one in crops.SOURCES for file in model.experts[one.name].files.values())
    assert (
        on_crops < 1e6
        and sum(path.stat().st_size for path in (*SHIPPED.iterdir(), depth_guess.SHIPPED)) < 10e6 + on_crops
    )
    assert {name for name, label in model.labels.items() if not label.phrase} == set(LABELS)
    assert {*PLACEMENTS, *map(falls_of, PLACEMENTS)} <= model.experts.keys()
    assert {path.suffix for path in SHIPPED.iterdir()} == {".json", ".npz", ".onnx", ".ubj"}
    assert not any("HAPT" in source for source in model.training_data)


def test_a_saved_model_predicts_the_same(model, folder):
    model.save(folder)
    expert, again = model.experts["person"], Model.load(folder).experts["person"]
    window = last_ticks(model.arrays(MOTIONS)["person/throw"][:15], expert.context_ticks)[None]
    np.testing.assert_array_equal(expert.predict(window), again.predict(window))


def test_the_shipped_manifest_carries_the_table_of_labels(model):
    assert {name: label for name, label in model.labels.items() if not label.phrase} == LABELS
    described = {name: label.on_by_default for name, label in model.labels.items() if label.phrase}
    assert described == dict.fromkeys(("eat", "read", "write", "use_computer", "cook", "clean", "sleep"), False)


def test_a_full_disk_leaves_the_earlier_model_whole(folder):
    program = (
        "import sys, pathlib; from har_ros.models.model import Model; Model.load().save(pathlib.Path(sys.argv[1]))"
    )
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (4000, 4000))
    result = subprocess.run([sys.executable, "-c", program, folder], preexec_fn=limit, capture_output=True, text=True)
    assert f"HarError: cannot write {folder}" in result.stderr
    assert Model.load(folder).labels and list(folder.parent.iterdir()) == [folder]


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


@pytest.mark.parametrize(("source", "steps"), [("person", [1]), ("pair", [1]), ("right_wrist", [1, 0, 2, 1, 5])])
def test_an_expert_that_keeps_its_state_says_what_it_would_say_afresh(model, source, steps):
    expert, memory = model.experts[source], Memory()
    sequence = np.concatenate([one for key, one in model.arrays("motions.npz").items() if key.startswith(source)][:4])
    ticks = np.cumsum(steps * 200)
    for window in windows_at(sequence, ticks[ticks < len(sequence)], expert.context_ticks):
        np.testing.assert_allclose(expert.predict_next(window[None], [memory]), expert.predict(window[None]), atol=2e-3)
