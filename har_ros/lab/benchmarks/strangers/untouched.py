"""The shipped model itself, on four sets that nothing was trained, tuned or designed on."""

from har_ros.evaluation.scoring import Score
from har_ros.lab.benchmarks.bench import Bench, Figures, share
from har_ros.lab.benchmarks.strangers.protocol import Outcome, play
from har_ros.lab.benchmarks.strangers.scoring import false_rate, labels_of, score_outcome
from har_ros.lab.datasets.catalogue import UNTOUCHED
from har_ros.models.model import Model


def outcomes_of(bench: Bench, name: str) -> list[Outcome]:
    model = Model.load()
    return [play(clip, model) for clip in UNTOUCHED[name].load(bench.data)]


def figures_of(sets: dict[str, list[Outcome]]) -> Figures:
    waves = [one for own in sets.values() for one in own if labels_of(one) == {"wave"}]
    figures: Figures = {"waves_found": share([bool(score_outcome(one).hits) for one in waves])}
    for name, outcomes in sets.items():
        classes = Score.total(map(score_outcome, outcomes)).summary()["classes"]
        found = {label: one for label, one in classes.items() if one["right"] + one["missed"]}
        figures[name] = {"classes": found, "false_events": false_rate(outcomes)}
    return figures
