"""Quick versions of the main figures, on people who were not trained on."""

from dataclasses import replace

import numpy as np
import pytest
from staging import bag_of

from har_ros.benchmarks.bench import Bench
from har_ros.benchmarks.hapt import hapt_people
from har_ros.benchmarks.trimmed import accuracy, verdicts
from har_ros.datasets import sbu, ut_interaction, utd_mhad
from har_ros.evaluation.clips import name_video
from har_ros.evaluation.streams import Staging, stream_of, swapped, tilted, turned
from har_ros.methods.parts.convolution import SMOOTHING, Network
from har_ros.methods.parts.grey_wolf import select_features
from har_ros.methods.parts.layers import Layers
from har_ros.models.model import Model
from har_ros.recognition.motion import last_ticks
from har_ros.recordings.recording import Reading
from har_ros.training import public
from har_ros.training.lessons import read_unlabelled
from har_ros.training.public_takes import takes_of
from har_ros.training.recipe import Recipe
from har_ros.training.trainer import train

ACTIONS = ("wave", "clap", "throw", "draw_x", "boxing", "bowling")


@pytest.fixture(scope="module")
def interactions(clips):
    tracked = public.track(clips(sbu), 1)
    return [one for one in tracked if one.clip.fold != "2"], [one for one in tracked if one.clip.fold == "2"]


@pytest.fixture(scope="module")
def actions(clips):
    tracked = public.track([clip for clip in clips(utd_mhad) if clip.label in ACTIONS and clip.name[-1] in "12"], 1)
    return [one for one in tracked if one.clip.fold not in "13"], [one for one in tracked if one.clip.fold in "13"]


def trained(tracked, recipe, sources=None):
    return train([take for one in tracked for take in takes_of(one)], recipe, sources)


def test_interaction_floors(interactions, clips):
    model = trained(interactions[0], Recipe(effort=0.4))
    assert accuracy(verdicts(model, interactions[1], "interaction")) >= 0.9
    tested = [clip for clip in clips(sbu) if clip.fold == "2"][::2]
    summary = stream_of(tested, Staging(rates_hz=(10, 30), views=(turned, tilted, swapped))).score(model).summary()
    assert summary["f1"] >= 0.8 and summary["false_starts_per_activity"] <= 0.1
    assert summary["delay_share"] <= 0.7 and summary["closing_delay_s"] <= 0.7


def test_action_floors(actions, clips):
    model = trained(actions[0], Recipe(effort=0.4))
    assert accuracy(verdicts(model, actions[1], "action")) >= 0.95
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
def test_each_method_learns_and_runs_from_its_folder(actions, utd, request, tmp_path, method, source, pretraining):
    is_deep = not method[-1].isdigit()
    torch = request.getfixturevalue("torch") if is_deep else None
    trained(actions[0], Recipe(method, 0.15, pretraining=pretraining), [source]).save(tmp_path / "model")
    model = Model.load(tmp_path / "model")
    assert accuracy(verdicts(model, actions[1], "action")) >= 0.5  # chance is 1 in 6
    stream_of([utd("bowling")], Staging()).score(model)
    if is_deep:  # PyTorch and the numpy that a robot runs agree
        expert, one = model.experts[source], actions[1][0]
        rows = one.main(1).rows if source == "person" else one.bands[source].rows
        window = last_ticks(rows[:20], expert.context_ticks)[None]
        weights = {name: torch.tensor(values) for name, values in expert.weights.items()}
        logits = expert.logits(Layers(weights, torch), torch.tensor(expert.inputs(source, window)), len(expert.labels))
        np.testing.assert_allclose(expert.predict(window), logits.softmax(-1).numpy(), atol=1e-4)


def test_a_wearable_network_tells_postures_and_gaits_of_strangers(data, torch, tmp_path):
    bench = Bench(data, tmp_path, Recipe("cnn", 0.25), only_folds=("validation",))
    assert hapt_people(bench)["accuracy"] >= 0.9


def test_appearance_alone_names_interactions_in_unseen_videos(data, pose_model):
    paths = [
        path for path in ut_interaction.videos(data) if int(path.stem.split("_")[1]) <= 4 and path.stem[-1] in "012"
    ]
    tracked = public.track([ut_interaction.clip(path) for path in paths], 1)
    model = trained([one for one in tracked if one.clip.fold != "1"], Recipe(), ["scene"])
    tested = [one for one in tracked if one.clip.fold == "1"]
    assert [name_video(model, one)["scene"] for one in tested] == [one.clip.label for one in tested]


def test_the_same_seed_gives_the_same_model(actions):
    recipe = Recipe(effort=0.02)
    first, again, other = (
        trained(actions[0], one, ["right_wrist"]).experts["right_wrist"].network.weights["out"]
        for one in (recipe, recipe, replace(recipe, seed=1))
    )
    assert np.array_equal(first, again) and not np.array_equal(first, other)


def test_the_networks_gradients_and_its_quick_prediction_match_its_forward_pass():
    rng = np.random.default_rng(0)
    channels, truth = rng.normal(size=(2, 50, 4)), np.eye(3, dtype=bool)[rng.integers(3, size=(50, 2))]
    network = Network.untrained(channels, 3, rng)
    network.weights = {name: values.astype(float) for name, values in network.weights.items()}
    inputs = ((channels - network.weights["mean"]) * network.weights["scale"]).swapaxes(0, 1)

    def logs():
        logits = network.forward(inputs, None)[0]
        return logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True)

    def loss():
        return -(logs() * ((1 - SMOOTHING) * truth + SMOOTHING / 3)).sum(axis=-1).mean()

    np.testing.assert_allclose(network.predict(channels), np.exp(logs()[-1]), atol=1e-9)
    for name, gradient in network.gradients(inputs, truth, None).items():
        before, step = loss(), 1e-9 * rng.normal(size=gradient.shape)
        network.weights[name] += step
        assert loss() - before == pytest.approx(np.vdot(gradient, step), rel=0.01), name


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
