"""Teach the activities of a room, from its switches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import xgboost

from har_ros.errors import HarError
from har_ros.labels import Label
from har_ros.models.experts import ARRAYS, TREES
from har_ros.models.model import ROOM_EXAMPLES, Model
from har_ros.models.room_expert import RoomExpert
from har_ros.models.runtime import pack_arrays, unpack_arrays
from har_ros.observations import IDLE, IGNORE, Switching
from har_ros.recordings.labels import Span
from har_ros.skeleton import Array
from har_ros.sources.switches import DELAYS_S, MAX_SWITCHES, ROOM, SwitchFeed, name_among

# Boosted forests: a home gives few examples, which single trees would learn by heart.
PARAMETERS = {
    "objective": "multi:softprob",
    "eta": 0.3,
    "max_depth": 6,
    "num_parallel_tree": 5,
    "subsample": 0.7,
    "colsample_bynode": 0.3,
    "min_child_weight": 0.5,
    "max_bin": 64,
    "nthread": 1,
}
ROUNDS, MAX_MOMENTS = 20, 50_000
LATER_WEIGHT = 0.3  # of a moment between switchings


@dataclass(frozen=True)
class RoomLog:
    """One recording's switchings and its labels, on the wall clock where it has one."""

    switchings: list[Switching]
    spans: list[Span]  # the room's, and `ignore`
    end_s: float

    def moments(self, names: Sequence[str]) -> Iterator[tuple[float, Array, bool]]:
        """Those at which the recognizer would classify the room: the time, the features, and whether one switched."""
        feed, due_s = SwitchFeed(), list[float]()
        for one in [*self.switchings, Switching(self.end_s, "", False)]:
            while due_s and due_s[0] < one.stamp_s:
                yield due_s[0], feed.features(names, due_s.pop(0)), False
            if name := name_among(one.name, names):
                is_news = feed.is_news(one := replace(one, name=name))
                feed.take(one)
                if is_news:
                    due_s = [one.stamp_s + delay_s for delay_s in DELAYS_S[1:]]
                    yield one.stamp_s, feed.features(names, one.stamp_s), True

    def labels_at(self, times_s: Array) -> Array:
        labels = np.full(len(times_s), IDLE, object)
        for span in sorted(self.spans, key=lambda one: one.label == IGNORE):
            labels[np.searchsorted(times_s, span.start_s - 1e-3) : np.searchsorted(times_s, span.end_s + 1e-3)] = (
                span.label
            )
        return labels


def with_room(model: Model, logs: list[RoomLog], seed: int = 0) -> Model:
    """What `model` was taught of the room before is learned anew with these. A recording that it has counts once."""
    logs = [one for one in logs if one.switchings]
    if not any(span.label not in (IDLE, IGNORE) for one in logs for span in one.spans):
        return model
    firsts = {one.switchings[0] for one in logs}
    logs = [one for one in _stored(model) if one.switchings[0] not in firsts] + logs
    expert = fit_room(logs, seed)
    labels = model.labels | {
        name: model.labels.get(name, Label("action", tier="room", duration="repeated")) for name in expert.labels[1:]
    }
    attachments = model.attachments | {ROOM_EXAMPLES: _packed(logs)}
    return replace(
        model, labels=dict(sorted(labels.items())), experts=model.experts | {ROOM: expert}, attachments=attachments
    )


def fit_room(logs: list[RoomLog], seed: int = 0) -> RoomExpert:
    names: list[str] = []
    for log in logs:
        names += sorted(name for name in {one.name for one in log.switchings} if not name_among(name, names))
    if len(names) > MAX_SWITCHES:
        raise HarError(f"there are {len(names)} switches, and the limit is {MAX_SWITCHES}")
    step = sum(len(one.switchings) for one in logs) // MAX_MOMENTS + 1
    rows = []
    for log in logs:
        moments = list(islice(log.moments(names), 0, None, step))
        labels = log.labels_at(np.array([time_s for time_s, _, _ in moments]))
        rows += [(*moment[1:], label) for moment, label in zip(moments, labels, strict=True) if label != IGNORE]
    classes = [IDLE, *sorted({label for _, _, label in rows} - {IDLE})]
    if missing := {span.label for log in logs for span in log.spans} - {*classes, IGNORE}:
        raise HarError(f"no switch goes on or off during {min(missing)}, or shortly before, so the room cannot show it")
    features, is_switching, labels = (np.array(column) for column in zip(*rows, strict=True))
    table = xgboost.DMatrix(
        features, [classes.index(one) for one in labels], weight=np.where(is_switching, 1, LATER_WEIGHT), nthread=1
    )
    trees = xgboost.train(PARAMETERS | {"num_class": len(classes), "seed": seed}, table, ROUNDS)
    files = {TREES: bytes(trees.save_raw("ubj")), ARRAYS: pack_arrays({"switches": np.array(names)})}
    return RoomExpert(ROOM, classes, (labels[:, None] == classes).mean(axis=0), files)


def _packed(logs: list[RoomLog]) -> bytes:
    arrays: dict[str, Array] = {}
    for number, log in enumerate(logs):
        columns = {
            "times_s": [one.stamp_s for one in log.switchings],
            "names": [one.name for one in log.switchings],
            "are_on": [one.is_on for one in log.switchings],
            "spans_s": [(one.start_s, one.end_s) for one in log.spans],
            "labels": [one.label for one in log.spans],
            "end_s": log.end_s,
        }
        arrays |= {f"{number}/{name}": np.array(column) for name, column in columns.items()}
    return pack_arrays(arrays)


def _stored(model: Model) -> Iterator[RoomLog]:
    arrays = unpack_arrays(model.attachments[ROOM_EXAMPLES]) if ROOM_EXAMPLES in model.attachments else {}
    for number in dict.fromkeys(key.partition("/")[0] for key in arrays):
        own = {key.partition("/")[2]: one.tolist() for key, one in arrays.items() if key.startswith(f"{number}/")}
        spans = [
            Span(start_s, end_s, label) for (start_s, end_s), label in zip(own["spans_s"], own["labels"], strict=True)
        ]
        yield RoomLog(list(map(Switching, own["times_s"], own["names"], own["are_on"])), spans, own["end_s"])
