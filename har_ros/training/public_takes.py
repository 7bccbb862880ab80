"""What each public data set teaches: its classes, and everything in it that is no class."""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import uniform_filter1d

from har_ros.datasets import sbu, ut_interaction, utd_mhad, utkinect
from har_ros.datasets.tracked import Tracked
from har_ros.observations import IDLE, UNKNOWN
from har_ros.recognition.actors import actor_of
from har_ros.recognition.channels import GROUND, PAIR, PERSON, same_distance
from har_ros.recognition.events import FIGHTS
from har_ros.recognition.glimpse import APPEARANCE, SCENE
from har_ros.recognition.motion import JOINTS, TICK_HZ
from har_ros.skeleton import ANKLES, HIPS, SHOULDERS, WRISTS, Array, centre, length
from har_ros.training.take import CONTEXT_TICKS, Take, either, mark

WALKING_M_S, STANDING_M_S = 0.55, 0.15


def takes_of(tracked: Tracked, shared_labels: bool = True) -> list[Take]:
    """With `shared_labels`, UTKinect's classes become those of the other sets, or `unknown`."""
    if tracked.clip.dataset == utkinect.NAME:
        return list(_utkinect(tracked, shared_labels))
    recipes = {sbu.NAME: _sbu, utd_mhad.NAME: _utd_mhad, ut_interaction.NAME: _ut_interaction}
    return list(recipes.get(tracked.clip.dataset, _plain)(tracked))


def _plain(tracked: Tracked) -> Iterator[Take]:
    """Every span as it is labelled, from whichever sensor the clip has."""
    person, glimpses = tracked.main(1), tracked.glimpses(SCENE)[1]
    if len(glimpses):
        yield Take.throughout(SCENE, tracked.clip.label, glimpses)
    for source, stretch in (tracked.bands | ({PERSON: person} if person else {})).items():
        for span in tracked.clip.spans:
            yield Take.throughout(
                source, span.label, stretch.rows[stretch.tick_of(span.start_s) : stretch.tick_of(span.end_s)]
            )


def _sbu(tracked: Tracked) -> Iterator[Take]:
    label, pair = tracked.clip.label, tracked.main(2)
    if pair is None:
        return
    take = Take.marked(PAIR, label, pair.rows, (0, len(pair.rows)))
    if label in FIGHTS:  # a step towards someone is not yet a blow
        take.marks[: max(_contact(pair.rows, label)[0] - 1, 0)] = either(IDLE, label)
    yield take
    yield from _looks(tracked, take.marks)
    actor = actor_of(label, pair.rows)
    for side in (0, 1):
        rows = pair.rows[:, [side]]
        if label not in ("approach", "depart"):
            yield Take.throughout(PERSON, UNKNOWN, rows, either(IDLE, UNKNOWN))
        else:  # the one who waits is real idling
            yield Take.throughout(PERSON, IDLE, rows, either(IDLE, "walk") if side == actor else IDLE)


def _utd_mhad(tracked: Tracked) -> Iterator[Take]:
    label, person = tracked.clip.label, tracked.main(1)
    if person is None:
        return
    # The clips begin and end with a rest of varying length.
    joints = person.rows[:, 0][JOINTS]
    yield Take.marked(PERSON, label, person.rows, _busy(np.sort(length(np.diff(joints, axis=0)))[:, -3:].mean(axis=1)))
    for placement, band in tracked.bands.items():
        yield Take.marked(placement, label, band.rows, _busy(length(band.rows[..., 3:]).mean(axis=1)))


def _ut_interaction(tracked: Tracked) -> Iterator[Take]:
    takes = list(_ut_skeletons(tracked))
    yield from takes
    yield from _looks(tracked, takes[0].marks if tracked.main(2) else None)


def _looks(tracked: Tracked, pair_marks: Array | None) -> Iterator[Take]:
    """What the skeletons say of when it happens also marks the images."""
    label, pair = tracked.clip.label, tracked.main(2)
    for source in (APPEARANCE, SCENE):
        ticks, glimpses = tracked.glimpses(source)
        marks = np.full(len(ticks), IDLE, object)
        if label == "point":
            marks[len(marks) // 3 :] = label if source == SCENE else IDLE
        elif label != IDLE and pair and pair_marks is not None:
            marks = pair_marks[np.clip(ticks - pair.first, 0, len(pair.rows) - 1)]
        elif label != IDLE:
            continue
        if len(ticks):
            yield Take.throughout(source, label if label in marks else IDLE, glimpses, marks)


def _ut_skeletons(tracked: Tracked) -> Iterator[Take]:
    label, pair = tracked.clip.label, tracked.main(2)
    if label in (IDLE, "point"):
        if pair:
            yield Take.throughout(PAIR, IDLE, pair.rows)
        people = [one.rows for one in tracked.people.values() if len(one.rows) > TICK_HZ]
        reaches = [_sideways_reach(rows[:, 0][JOINTS]) for rows in people]
        pointer = int(np.argmax([reach.max() for reach in reaches])) if label == "point" and people else None
        for index, (rows, reach) in enumerate(zip(people, reaches, strict=True)):
            # The negatives are noisy: an outstretched arm in one may well be a point.
            marks = np.where(reach > 0.4, either(IDLE, UNKNOWN, "point"), _unlabelled(rows))
            if index == pointer:
                held = np.flatnonzero(reach > 0.75 * reach.max())
                span = (max(int(held[0]) - 2, 0), int(held[-1]) + 1)
                mark(marks, *span, label)
                yield Take(PERSON, label, rows, marks, span)
            else:
                yield Take.throughout(PERSON, IDLE, rows, marks)
    elif pair:
        start, end = _contact(pair.rows, label)
        marks = np.full(len(pair.rows), IDLE, object)
        marks[max(start - 6, 0) : end + 5] = either(IDLE, label)
        mark(marks, start, end, label)
        yield Take(PAIR, label, pair.rows, marks, (start, end))


def _utkinect(tracked: Tracked, shared_labels: bool) -> Iterator[Take]:
    for person in tracked.people.values():
        spans = [(person.tick_of(span.start_s), person.tick_of(span.end_s), span.label) for span in tracked.clip.spans]
        spans = [span for span in spans if span[1] - span[0] > 2]
        marks = _unlabelled(person.rows) if shared_labels else np.full(len(person.rows), IDLE, object)
        if shared_labels:
            spans = [(start, end, utkinect.SHARED_LABELS.get(label, UNKNOWN)) for start, end, label in spans]
            for start, end, label in spans:
                if label == UNKNOWN:  # some of these look much like a wave or a two-handed push
                    marks[start:end] = either(UNKNOWN, IDLE, "wave")
        for start, end, label in spans:
            if label != UNKNOWN:
                mark(marks, start, end, label)
        for start, end, label in spans:
            yield Take(PERSON, label, person.rows, marks, (start, end)).cut(start - CONTEXT_TICKS, end + CONTEXT_TICKS)
        for start in range(0, len(marks) - 20, 40):
            yield Take.throughout(PERSON, IDLE, person.rows[start : start + 60], marks[start : start + 60])


def _unlabelled(rows: Array) -> Array:
    """Marks for a person whom nobody labelled, from how fast they travel and move their hands."""
    joints = rows[:, 0][JOINTS]
    neck = centre(joints, SHOULDERS)
    speed = length(uniform_filter1d(np.gradient(neck * GROUND, axis=0), 9, axis=0)) * TICK_HZ
    hands = np.nan_to_num(length(np.gradient(joints[:, WRISTS] - neck[:, None], axis=0))).max(axis=1) * TICK_HZ
    calm = (speed < STANDING_M_S) & (uniform_filter1d(hands, 15) < 0.35)
    marks = np.full(len(rows), either(IDLE, UNKNOWN, "walk"), object)
    marks[speed > WALKING_M_S] = "walk"
    marks[calm] = IDLE
    return marks


def _busy(speed: Array) -> tuple[int, int]:
    """From the first to the last tick at which `speed` is well above rest."""
    speed = uniform_filter1d(speed, 3)
    moving = np.flatnonzero(speed >= 0.25 * np.quantile(speed, 0.85))
    return int(moving[0]), int(moving[-1]) + 1


def _sideways_reach(joints: Array) -> Array:
    reach = length((joints[:, WRISTS] - centre(joints, SHOULDERS)[:, None]) * GROUND)
    return uniform_filter1d(np.nan_to_num(reach).max(axis=1), 3)


def _contact(rows: Array, label: str) -> tuple[int, int]:
    """The ticks around the closest contact, in a video that also shows people stepping up and away."""
    people = same_distance(rows[:, 0], rows[:, 1])
    limbs = {"kick": ANKLES, "hug": SHOULDERS}.get(label, WRISTS)
    gaps = [
        length(own[:, limbs] - centre(other, target)[:, None])
        for own, other in (people, people[::-1])
        for target in {"kick": [HIPS], "handshake": [WRISTS[:1], WRISTS[1:]]}.get(label, [SHOULDERS])
    ]
    gap = uniform_filter1d(np.fmin.reduce(np.concatenate(gaps, axis=1), axis=1, initial=2), 3)
    far = np.flatnonzero(gap > gap.min() + 0.25)
    before, after = far[far < gap.argmin()], far[far > gap.argmin()]
    start, end = (before[-1] if len(before) else 0), (after[0] if len(after) else len(gap))
    return max(int(start) - 3, 0), min(int(end) + 3, len(gap))
