"""A user's own recordings: read with their labels files, and turned into examples."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.ndimage import find_objects, label

from har_ros.errors import HarError
from har_ros.features.geometry import neck
from har_ros.features.sequences import TICK_HZ
from har_ros.observations import IDLE, IGNORE, UNKNOWN, Crops, Evidence, ImuWindow, Kind, People, Switching
from har_ros.progress import say
from har_ros.recordings.clock import Clock
from har_ros.recordings.labels import Span, read_labels
from har_ros.recordings.recording import Reading, open_recording
from har_ros.skeleton import length
from har_ros.sources.skeletons import PAIR, PERSON
from har_ros.teaching.annotation import ANY, Annotation, idle, shows
from har_ros.teaching.example import Example, TickSpan, around_spans, frame_labels_of
from har_ros.teaching.hands import hand_examples
from har_ros.teaching.images import LASTING_S, crop_examples
from har_ros.teaching.room import RoomLog
from har_ros.teaching.tracklets import Tracklet, Tracklets, tracklets_of

NOT_CLASSES = (IDLE, IGNORE, UNKNOWN)
CONTEXT_TICKS, MIN_IDLE_TICKS = 10, 10
MIN_EXAMPLE_S = 0.4
MOVED_M_S2 = 2.5


@dataclass(frozen=True)
class LabelledRecording:
    """Evidence is stamped from the recording's first message."""

    name: str  # of the labels file, for messages
    duration_s: float
    spans: list[Span]
    evidence: list[Evidence]
    origin_s: float = 0.0  # the time of that message. Switchings keep theirs, since the time of day matters

    @classmethod
    def read(cls, path: Path, labels: Path, reading: Reading, kinds: dict[str, Kind]) -> "LabelledRecording":
        with open_recording(path, reading) as recording:
            spans = read_labels(labels, recording.duration_s, kinds, recording.start_s)
            clock, perception = Clock(recording.start_s), recording.perception
            evidence: list[Evidence] = []
            perception.body.describes = any(
                one.label not in NOT_CLASSES and one.end_s - one.start_s >= LASTING_S for one in spans
            )
            for one in (one for sensed in recording.inputs() for one in perception.update(sensed)):
                if isinstance(one, Switching):
                    evidence.append(one)
                elif isinstance(one, People | ImuWindow | Crops):
                    clock.follow(one)
                    stamp_s, received_s = one.stamp_s - clock.origin_s, one.received_s - recording.start_s
                    evidence.append(replace(one, stamp_s=stamp_s, received_s=received_s))
        for warning in recording.warnings():
            say(warning)
        if all(isinstance(one, Switching) for one in evidence):
            spans = [replace(one, is_of_room=True) for one in spans]
        elif not any(isinstance(one, Switching) for one in evidence) and (
            own := [one for one in spans if one.is_of_room]
        ):
            raise HarError(f"{labels}: line {own[0].line}: its kind is room, but {path} has no switches")
        return cls(str(labels), recording.duration_s, spans, evidence, recording.start_s)

    @property
    def classes(self) -> list[Span]:
        return sorted((span for span in self.spans if span.label not in NOT_CLASSES), key=lambda span: span.start_s)

    def room_log(self) -> RoomLog:
        own = (one for one in self.spans if one.label == IGNORE or (one.is_of_room and one.label not in NOT_CLASSES))
        spans = [Span(self.origin_s + one.start_s, self.origin_s + one.end_s, one.label) for one in own]
        return RoomLog(
            [one for one in self.evidence if isinstance(one, Switching)], spans, self.origin_s + self.duration_s
        )

    def examples(self) -> Iterator[Example]:
        """One for each span of a class. Whatever was left unlabelled is idle."""
        tracked, by_people = (
            tracklets_of(one for one in self.evidence if not isinstance(one, Switching)),
            defaultdict(list),
        )
        felt = {placement: self._felt(one, tracked) for placement, one in tracked.wearables.items()}
        for span in (one for one in self.classes if not one.is_of_room):
            if not any(span in spans for spans in felt.values()) or _present(tracked, span):
                by_people[_who(tracked, span, self.name)].append(span)
        for (person, *others), span in ((ids, span) for ids, spans in by_people.items() for span in spans):
            frames = (
                one for one in self.evidence if isinstance(one, People) and span.start_s <= one.stamp_s <= span.end_s
            )
            yield from () if others else hand_examples(frames, person, span.label)
        yield from crop_examples(tracked, by_people, self.spans)
        for placement, spans in felt.items():
            yield from _examples(
                placement, tracked.wearables[placement], spans, [one for one in self.spans if one not in spans]
            )
        for ids in [*combinations(tracked.people, 1), *combinations(tracked.people, 2)]:
            if tracklet := tracked.together(ids):
                doubtful = [one for one in self.spans if _leaves_doubt(one, ids)]
                yield from _examples(PAIR if len(ids) == 2 else PERSON, tracklet, by_people[ids], doubtful)

    def _felt(self, wearable: Tracklet, tracked: Tracklets) -> list[Span]:
        """The actions during which it moved, if they were its wearer's: the only one, with nobody else in view."""
        if len({one.wearer for one in self.evidence if isinstance(one, ImuWindow)}) > 1:
            return []
        spans = [
            one
            for one in self.classes
            if one.kind == "action" and not one.is_of_room and len(_present(tracked, one)) <= 1
        ]
        parts = ((one, wearable.between(one.start_s, one.end_s)[..., :3].mean(axis=1)) for one in spans)
        return [
            span
            for span, own in parts
            if len(own) >= MIN_EXAMPLE_S * TICK_HZ and length(np.ptp(own, axis=0)) > MOVED_M_S2
        ]


def _present(tracked: Tracklets, span: Span) -> list[int]:
    ticks = {person: len(one.between(span.start_s, span.end_s)) for person, one in tracked.people.items()}
    return [person for person, count in ticks.items() if count > 0.5 * TICK_HZ * (span.end_s - span.start_s)]


def _leaves_doubt(span: Span, ids: tuple[int, ...]) -> bool:
    """Where a row names nobody, others in view may be doing it too."""
    return set(span.people) <= set(ids) if span.label == IGNORE else not (span.people or span.label in NOT_CLASSES)


def _examples(source: str, tracklet: Tracklet, own: list[Span], doubtful: list[Span]) -> Iterator[Example]:
    def in_ticks(span: Span, annotation: Annotation) -> TickSpan:
        return tracklet.tick_of(span.start_s), tracklet.tick_of(span.end_s), annotation

    sequence, nothing, anything = tracklet.sequence, idle(), idle(ANY)
    spans = [in_ticks(one, shows(one.label)) for one in own]
    loose = [in_ticks(one, anything if one.label == IGNORE else idle(one.label)) for one in doubtful]
    frame_labels = frame_labels_of(len(sequence), loose + spans, nothing)
    # What is ignored must not be learned from even as context, so it becomes a held pose.
    if len(shown := np.flatnonzero(frame_labels != anything)):
        held = shown[np.maximum(np.searchsorted(shown, np.arange(len(sequence)), "right") - 1, 0)]
        yield from around_spans(source, sequence[held], spans, frame_labels, CONTEXT_TICKS)
    for (ticks,) in find_objects(label(frame_labels == nothing)[0]):
        if ticks.stop - ticks.start >= MIN_IDLE_TICKS:
            yield from Example.throughout(source, sequence[ticks], nothing).pieces()


def _who(tracked: Tracklets, span: Span, labels_file: str) -> tuple[int, ...]:
    """The people whom the row names; otherwise the one who moves most, or the two who come closest."""
    length_s, where = span.end_s - span.start_s, f"{labels_file}: line {span.line}"
    if length_s < MIN_EXAMPLE_S:
        raise HarError(f"{where}: an example must last at least {MIN_EXAMPLE_S} s")
    present = _present(tracked, span)
    if absent := [person for person in span.people if person not in present]:
        in_view = ", ".join(map(str, present)) or "none"
        raise HarError(f"{where}: person {absent[0]} is not in view then; in view are: {in_view}")
    is_pair = span.kind == "interaction"
    candidates = {
        ids: one.between(span.start_s, span.end_s)
        for ids in combinations(present, 1 + is_pair)
        if set(span.people) <= set(ids) and (one := tracked.together(ids))
    }
    if not candidates:
        needed = "two people in view" if is_pair else "one wearer who moves, or a person in view"
        raise HarError(f"{where}: {span.label} needs {needed}, and {len(present)} can be seen then")

    def likelihood(ids: tuple[int, ...]) -> float:
        if is_pair:
            return float(-length(np.diff(neck(candidates[ids]), axis=1)).min(initial=9))
        return float(np.nansum(length(np.diff(candidates[ids]["joints"], axis=0))))

    return max(candidates, key=likelihood)
