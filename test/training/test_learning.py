"""Quick versions of the main figures, on people who were not trained on."""

from dataclasses import replace

import numpy as np
import pytest
from mishaps import swapped, tilted, turned
from staging import bag_of

from har_ros.lab.benchmarks.bench import Bench
from har_ros.lab.benchmarks.clips import label_by_appearance
from har_ros.lab.benchmarks.hapt import hapt_people
from har_ros.lab.benchmarks.streams import Staging, stream_of
from har_ros.lab.benchmarks.trimmed import accuracy, predictions
from har_ros.lab.datasets import sbu, ut_interaction, utd_mhad
from har_ros.lab.datasets.catalogue import track
from har_ros.lab.datasets.unlabelled import read_unlabelled
from har_ros.lab.training import public
from har_ros.lab.training.methods.parts.grey_wolf import select_features
from har_ros.lab.training.trainer import train
from har_ros.models import temporal
from har_ros.models.model import Model
from har_ros.network import Network
from har_ros.recordings.recording import Reading
from har_ros.teaching.config import TrainingConfig

ACTIONS = ("wave", "clap", "throw", "draw_x", "boxing", "bowling")


@pytest.fixture(scope="module")
def interactions(clips, torch):
    tracked = track(clips(sbu), 1)
    return [one for one in tracked if one.clip.fold != "2"], [one for one in tracked if one.clip.fold == "2"]


@pytest.fixture(scope="module")
def actions(clips, torch):
    tracked = track([clip for clip in clips(utd_mhad) if clip.label in ACTIONS and clip.name[-1] in "12"], 1)
    return [one for one in tracked if one.clip.fold not in "13"], [one for one in tracked if one.clip.fold in "13"]


def trained(tracked, config, sources=()):
    model = train(public.examples_of(tracked), config, sources)
    return replace(model, labels={name: replace(one, on_by_default=True) for name, one in model.labels.items()})


def test_interaction_floors(interactions, clips):
    model = trained(interactions[0], TrainingConfig(effort=0.6), ["pair"])
    assert accuracy(predictions(model, interactions[1], "interaction")) >= 0.9
    tested = [clip for clip in clips(sbu) if clip.fold == "2"][::2]
    summary = stream_of(tested, Staging(rates_hz=(10, 30), views=(turned, tilted, swapped))).score(model).summary()
    assert summary["f1"] >= 0.8 and summary["false_starts_per_activity"] <= 0.1
    assert summary["delay_share"] <= 0.7 and summary["closing_delay_s"] <= 0.7


def test_action_floors(actions, clips):
    model = trained(actions[0], TrainingConfig(effort=0.4))
    assert accuracy(predictions(model, actions[1], "action")) >= 0.95
    tested = [
        clip for clip in clips(utd_mhad) if clip.label in ACTIONS and clip.fold in "13" and clip.name.endswith("t1")
    ]
    assert stream_of(tested, Staging()).score(model).f1 >= 0.9
    assert stream_of(tested[::2], Staging(joined=True)).score(model).f1 >= 0.8
    assert stream_of(tested, Staging(camera=False)).score(model).f1 >= 0.7


@pytest.mark.parametrize(
    ("method", "source", "pretraining"),
    [
        *((method, "person", "") for method in ("bukht2024", "fuad2018", "ddnet", "resgcn", "lstm")),
        *((method, "right_wrist", "") for method in ("fuad2018", "lstm", "deepconvlstm")),
        ("dense", "right_wrist", "autoencoder"),
        ("cnn", "right_wrist", "rbm"),
    ],
)
def test_each_method_learns_and_runs_from_its_folder(actions, utd, tmp_path, method, source, pretraining):
    trained(actions[0], TrainingConfig(method, 0.15, pretraining=pretraining), [source]).save(tmp_path / "model")
    model = Model.load(tmp_path / "model")
    assert accuracy(predictions(model, actions[1], "action")) >= 0.5  # chance is 1 in 6
    stream_of([utd("bowling")], Staging()).score(model)


def test_a_wearable_network_tells_postures_and_gaits_of_strangers(data, torch, tmp_path):
    bench = Bench(data, tmp_path, TrainingConfig("cnn", 0.2), only_folds=("validation",))
    assert hapt_people(bench)["accuracy"] >= 0.9


def test_appearance_alone_names_interactions_in_unseen_videos(data, pose_model, torch):
    paths = [
        path for path in ut_interaction.videos(data) if int(path.stem.split("_")[1]) <= 4 and path.stem[-1] in "012"
    ]
    tracked = track([ut_interaction.clip(path) for path in paths], 1)
    model = trained([one for one in tracked if one.clip.fold != "1"], TrainingConfig(), ["scene"])
    tested = [one for one in tracked if one.clip.fold == "1"]
    assert [label_by_appearance(model, one) for one in tested] == [one.clip.label for one in tested]


def test_the_same_seed_gives_the_same_model_however_many_processes_draw(actions):
    config = TrainingConfig(effort=0.02)
    first, again, other = (
        trained(actions[0], one, ["right_wrist"]).experts["right_wrist"].files
        for one in (config, replace(config, workers=1), replace(config, seed=1))
    )
    assert first == again != other


def test_experts_that_are_trained_in_parallel_are_the_same(actions):
    examples, config = public.examples_of(actions[0]), TrainingConfig(effort=0.02, workers=1)
    alone, parallel = (train(examples, config, jobs=jobs).experts for jobs in (1, 2))
    assert [one.files for one in alone.values()] == [one.files for one in parallel.values()]


def test_the_exported_network_gives_what_training_sees_at_every_tick(torch):
    from har_ros.lab.training.methods.parts.fitting import export
    from har_ros.lab.training.methods.parts.temporal import TemporalNetwork

    features = np.random.default_rng(0).normal(size=(3, 60, 9)).astype(np.float32)
    network = TemporalNetwork({"person": features}, {}, 16).eval()
    expected, step = network("person", torch.tensor(features)).detach().numpy(), network.for_robot("person")
    exported = Network(export(step, np.zeros((1, sum(step.sizes)))))
    states = temporal.first_states(exported, features[:, 0], 16)
    found = np.stack([temporal.step(exported, tick, states) for tick in features.swapaxes(0, 1)], axis=1)
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_grey_wolves_keep_what_informs_and_drop_noise():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(300, 60))
    chosen = select_features(features, (features[:, :3].sum(axis=1) > 0).astype(int), np.arange(300), seed=1)
    assert chosen[:3].all() and chosen.sum() < 45


def test_unlabelled_recordings_keep_their_placements_apart(utd, tmp_path):
    bags = [
        bag_of(stream_of([utd(label)], Staging(camera=False)), tmp_path / label) for label in ("wave", "clap", "jog")
    ]
    found = read_unlabelled(bags, Reading())
    assert {placement: len(rows) for placement, rows in found.items()} == {"right_wrist": 2, "right_thigh": 1}
