"""What a model costs: its size, and its time per decision against the shipped default in the same run."""

from timeit import timeit

from har_ros.features.sequences import last_ticks
from har_ros.lab.benchmarks.bench import Figures
from har_ros.models.experts import Expert
from har_ros.models.model import MOTIONS, Model
from har_ros.skeleton import Array
from har_ros.sources.appearance import APPEARANCE, SCENE
from har_ros.sources.skeletons import PAIR, PERSON

BUSY = {PERSON: "person/throw", PAIR: "pair/handshake"}
ROUNDS, CALLS = 7, 10


def cost(model: Model) -> Figures:
    """A decision is one call of each skeleton or wearable expert, in the middle of an activity."""
    shipped, times_s = Model.load(), [0.0, 0.0]
    for source, expert in model.experts.items():
        if source not in (APPEARANCE, SCENE, "right_thigh"):
            rows = shipped.arrays(MOTIONS)[BUSY.get(source, "right_wrist/throw")]
            rivals = (expert, shipped.experts[source if source in BUSY else "right_wrist"])
            rounds = [[_seconds(one, rows[: len(rows) // 2]) for one in rivals] for _ in range(ROUNDS)]
            times_s = [total + min(own) for total, own in zip(times_s, zip(*rounds, strict=True), strict=True)]
    size_mb = sum(len(content) for expert in model.experts.values() for content in expert.files.values()) / 1e6
    return {"model_mb": size_mb} | ({"decision_time_against_default": times_s[0] / times_s[1]} if times_s[1] else {})


def _seconds(expert: Expert, rows: Array) -> float:
    window = last_ticks(rows, expert.context_ticks)[None]
    return timeit(lambda: expert.predict(window), number=CALLS)
