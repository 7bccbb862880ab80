"""What XGBoost adds to the networks: the left-out labs of `strangers`, with the same models less their trees."""

from dataclasses import replace

from har_ros.lab.benchmarks.bench import Bench, Figures
from har_ros.lab.benchmarks.strangers.figures import figures_of
from har_ros.lab.benchmarks.strangers.protocol import LABS, Outcome, model_of, play, tested_clips
from har_ros.models.experts import TREES


def without_trees(bench: Bench) -> Figures:
    return figures_of(bench.each(_outcomes, bench.chosen(list(LABS))))


def _outcomes(bench: Bench, run: str) -> list[Outcome]:
    model = model_of(bench, run)
    experts = {
        source: replace(expert, files={suffix: file for suffix, file in expert.files.items() if suffix != TREES})
        for source, expert in model.experts.items()
    }
    model = replace(model, experts=experts)
    return [play(clip, model) for clip in tested_clips(bench, run)]
