"""Does someone who leaves and returns get their id back, and nobody else?

Real detections are spliced: some frames of one person, 1 to 30 s of nobody, then other frames of them or of another.
"""

from dataclasses import replace
from itertools import product

import numpy as np

from har_ros.lab.benchmarks.bench import Bench, Figures, share
from har_ros.lab.benchmarks.strangers.protocol import is_scored
from har_ros.lab.datasets import check_videos, ut_interaction
from har_ros.lab.datasets.video_poses import bodies_in
from har_ros.observations import Bodies
from har_ros.recordings.video import Video
from har_ros.settings import TrackerSettings
from har_ros.skeleton import SHOULDERS, centre
from har_ros.tracking.tracker import Tracker

GAPS_S = (1, 30)
PART_S, VISIT_PART_S = 1.5, 6.0
Appearances = list[tuple[list[Bodies], list[Bodies]]]  # for each of several people: before leaving, and on returning


def returns(bench: Bench) -> Figures:
    """A visitor leaves as filmed, and returns by their earlier entry. In UT-Interaction, the other is the partner."""
    frames = bodies_in(Video(check_videos.visitors(bench.data)))
    visits = [
        (_between(frames, end_s - VISIT_PART_S, end_s), _between(frames, start_s, start_s + VISIT_PART_S))
        for start_s, end_s in check_videos.VISITS_S
    ]
    clips = [
        clip for clip in bench.clips(ut_interaction.NAME) if is_scored(bench, clip) and clip.duration_s > 2 * PART_S
    ]
    pairs = [
        [
            (_one_of_two(_between(clip.frames, 0, PART_S), side), _one_of_two(_between(clip.frames, late_s, 99), side))
            for side in (0, 1)
        ]
        for clip in clips
        if clip.label in ("handshake", "hug", "kick", "punch", "push") and (late_s := clip.duration_s - PART_S)
    ]
    return {"visitors": _trials([visits]), ut_interaction.NAME: _trials(pairs)}


def _trials(scenes: list[Appearances]) -> Figures:
    rng, same, other = np.random.default_rng(0), list[bool](), list[bool]()
    for people in scenes:
        for (first, (before, _)), (second, (_, after)) in product(enumerate(people), repeat=2):
            if (kept := _keeps_id(before, after, rng.uniform(*GAPS_S))) is not None:
                (same if first == second else other).append(kept)
    return {"same_id_for_the_same_person": share(same), "same_id_for_another": share(other)}


def _keeps_id(before: list[Bodies], after: list[Bodies], gap_s: float) -> bool | None:
    """None if either of them is never tracked."""
    if not before or not after:
        return None
    tracker, left_s = Tracker(TrackerSettings()), before[-1].stamp_s
    nobody = [Bodies(s, s, []) for s in np.arange(left_s + 0.1, left_s + gap_s, 0.4)]
    shift_s = left_s + gap_s - after[0].stamp_s
    later = [replace(one, stamp_s=one.stamp_s + shift_s, received_s=one.stamp_s + shift_s) for one in after]
    first, _, second = (
        [person.id for people in map(tracker.update, part) if people for person in people.people if person.visible]
        for part in (before, nobody, later)
    )
    return second[-1] in first if first and second else None


def _between(frames: list[Bodies], start_s: float, end_s: float) -> list[Bodies]:
    return [frame for frame in frames if start_s <= frame.stamp_s < end_s and frame.view.was_searched]


def _one_of_two(frames: list[Bodies], side: int) -> list[Bodies]:
    """The left or the right person, in the frames that show exactly two."""
    return [
        replace(frame, bodies=[sorted(frame.bodies, key=lambda one: centre(one.joints, SHOULDERS)[0])[side]])
        for frame in frames
        if len(frame.bodies) == 2
    ]
