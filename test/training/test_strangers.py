"""Floors for a briefly trained model, on the tuning people of a lab that it never saw."""

import pytest

from har_ros.lab.benchmarks.bench import Bench
from har_ros.lab.benchmarks.falls import FALL_SETS, WORN_FALLS
from har_ros.lab.benchmarks.strangers.figures import figures_of
from har_ros.lab.benchmarks.strangers.protocol import LABS, PEOPLE, is_left_out, is_scored, play
from har_ros.lab.datasets import cad60, kard, kinder_gator, utd_mhad, utkinect
from har_ros.lab.datasets.catalogue import DATASETS, UNTOUCHED, track
from har_ros.lab.training import public
from har_ros.teaching.config import TrainingConfig

FLOORS = [
    ("wave", 0.7, 0.6),
    *((label, 0.7, 0.7) for label in ("clap", "walk", "bend", "sit_down", "stand_up")),
]


@pytest.fixture(scope="module")
def figures(clips, torch):
    shown = [*clips(kinder_gator)[::2], *clips(utd_mhad)[::4], *clips(utkinect), *clips(cad60)[::2]]
    model = public.build(track(shown), TrainingConfig(effort=0.5), ["person"])
    return figures_of({"2": [play(clip, model) for clip in clips(kard) if clip.fold in kard.DATASET.tuning_people]})


def test_strangers_actions_are_found(figures):
    assert figures["mean_f1_of_actions"] >= 0.7
    assert figures["withdrawn_for_each_true_event"] <= 0.1 and figures["first_published_at"] <= 0.7


@pytest.mark.parametrize(("label", "found", "f1"), FLOORS)
def test_each_class_has_its_floor(figures, label, found, f1):
    own = figures["left_out_labs"][label]
    assert own["recall"] >= found and own["f1"] >= f1, own


def test_most_untaught_motions_get_no_label(figures):
    assert figures["untaught_motions_given_a_default_label"]["share"] <= 0.1


def test_every_lab_is_left_out_once_and_no_reported_person_is_a_tuning_one(clips, data):
    groups = (*LABS.values(), *FALL_SETS.values(), WORN_FALLS, ["cmu"])  # the last two by people
    assert sorted(name for group in groups for name in group) == sorted(DATASETS)
    assert not DATASETS.keys() & UNTOUCHED.keys()
    reporting, tuning = Bench(data, data), Bench(data, data, tuning=True)
    for clip in clips(kinder_gator):
        assert is_scored(reporting, clip) != is_scored(tuning, clip)
        assert sum(is_left_out(run, clip) for run in PEOPLE) == 1
