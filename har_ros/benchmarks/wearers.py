"""Who wears the wearable, and what it does for the result when it is worn or timed wrongly."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from har_ros.benchmarks.bench import Bench, Figures
from har_ros.benchmarks.untrimmed import sample
from har_ros.datasets import utd_mhad
from har_ros.evaluation.scoring import Score
from har_ros.evaluation.streams import Staging, Stream, stream_of
from har_ros.observations import Bodies, ImuSample
from har_ros.pipeline import events_in

BURST_S = 0.2
FAULTS: dict[str, Callable[[ImuSample], ImuSample]] = {
    "worn_properly": lambda one: one,
    "other_way_round": lambda one: replace(one, reading=one.reading * (-1, -1, 1, -1, -1, 1)),
    # A clock that is an hour off and gains 0.1%, and samples that arrive in bursts which share a stamp.
    "own_clock_and_bursts": lambda one: replace(
        one, received_s=(sent_s := BURST_S * np.ceil(one.stamp_s / BURST_S)), stamp_s=3600 + 1.001 * sent_s
    ),
}


def wearers(bench: Bench) -> Figures:
    """UTD-MHAD's wrist actions: event F1 with a faulty wearable, and who gets it when two people act at once."""
    folds = list(bench.each(_one_subject, bench.folds(utd_mhad.NAME)).values())
    scores = {name: Score.total(scores[name] for scores, _ in folds).f1 for name in folds[0][0]}
    named = np.concatenate([named for _, named in folds], axis=0)
    shares = {"wearer_named": named[named[:, 0], 1].mean(), "bystander_named": named[~named[:, 0], 1].mean()}
    return {"f1": scores, "two_people_at_once": {name: float(share) for name, share in shares.items()}}


def _one_subject(bench: Bench, fold: str) -> tuple[dict[str, Score], list[tuple[bool, bool]]]:
    model = bench.model_without(utd_mhad.NAME, [fold])
    clips = [clip for clip in sample(bench, utd_mhad.NAME, fold) if clip.label in utd_mhad.WRIST_LABELS][
        int(fold) % 2 :: 2
    ]
    stream = stream_of(clips, Staging())
    scores = {"no_wearable": stream_of(clips, Staging(wearable=False)).score(model)}
    for name, fault in FAULTS.items():
        inputs = [fault(one) if isinstance(one, ImuSample) else one for one in stream.inputs]
        scores[name] = replace(stream, inputs=sorted(inputs, key=lambda one: one.received_s)).score(model)

    together = beside(
        stream_of(clips, Staging(joined=True)), stream_of(clips[::-1], Staging(joined=True, wearable=False))
    )
    events = [event for event in events_in(together.inputs, model) if event.kind == "action" and event.people]
    return scores, [(event.people == (1,), bool(event.wearers)) for event in events]


def beside(first: Stream, second: Stream, apart_m: float = 3.0) -> Stream:
    """`first`, with the people of `second` to one side. Both must have the same frame rate."""
    others = (one.bodies for one in second.inputs if isinstance(one, Bodies))
    inputs = [
        replace(
            one,
            bodies=one.bodies
            + [
                replace(body, joints=body.joints + (apart_m, 0, 0), source_id=n)
                for n, body in enumerate(next(others, []), 1000 + len(one.bodies))
            ],
        )
        if isinstance(one, Bodies)
        else one
        for one in first.inputs
    ]
    return replace(first, inputs=inputs)
