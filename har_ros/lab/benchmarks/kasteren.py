"""A room taught as `har train` teaches it, with one day left out. Each switching is scored from the past alone."""

from itertools import groupby

import numpy as np

from har_ros.lab.benchmarks.bench import Bench, Figures
from har_ros.lab.datasets import kasteren
from har_ros.observations import IDLE, IGNORE
from har_ros.recordings.labels import Span
from har_ros.sources.switches import SwitchFeed
from har_ros.teaching.room import RoomLog, fit_room


def days(bench: Bench) -> Figures:
    rows = kasteren.load(bench.data)
    said = [
        one
        for day in bench.each(_left_out, bench.chosen(sorted({row.day for row in rows})), rows).values()
        for one in day
    ]
    right = {
        label: [found == label for own, found in said if own == label] for label in sorted({own for own, _ in said})
    }
    return {
        "accuracy": float(np.mean([own == found for own, found in said])),
        "switchings": len(said),
        "recall": {label: float(np.mean(flags)) for label, flags in right.items()},
    }


def _left_out(bench: Bench, day: str, rows: list[kasteren.Row]) -> list[tuple[str, str]]:
    """The true label of each of that day's switchings, and the likeliest."""
    runs = (
        (label, [row.switching.stamp_s for row in own])
        for label, own in groupby(rows, lambda row: IGNORE if row.day == day else row.label)
    )
    spans = [Span(times_s[0], times_s[-1], label) for label, times_s in runs if label != IDLE]
    expert = fit_room([RoomLog([row.switching for row in rows], spans, rows[-1].switching.stamp_s)], bench.config.seed)
    feed, said = SwitchFeed(), []
    for row in rows:
        feed.take(row.switching)
        if row.day == day:
            probabilities = expert.predict(feed.features(expert.switches, row.switching.stamp_s)[None])[0]
            said.append((row.label, expert.labels[probabilities.argmax()]))
    return said
