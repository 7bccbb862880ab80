"""Are those who stand together found to be a group, and nobody else?"""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from har_ros.features.geometry import placed
from har_ros.lab.benchmarks.bench import Bench, Figures, share
from har_ros.lab.benchmarks.strangers.protocol import is_scored
from har_ros.lab.datasets import cocktail_party, uol_social
from har_ros.lab.datasets.clip import frames_of
from har_ros.observations import Bodies, People
from har_ros.pipeline import Perception
from har_ros.settings import Settings
from har_ros.skeleton import Array, unlevel
from har_ros.social.observer import Observer
from har_ros.teaching.synthesis.motions import POSE_AT_EASE

RATE_HZ, MOMENT_S, MOVING_S = 5, 5, 1.0
FORMING_S, MATCHING = 3.0, 2 / 3
CAMERA_AT = np.array([-3, 3, -0.3])


def groups(bench: Bench) -> Figures:
    talks = [clip for clip in bench.clips(uol_social.NAME) if clip.label == "conversation" and is_scored(bench, clip)]
    together = [bool(found) for clip in talks for time_s, found in groups_in(clip.frames) if time_s > FORMING_S]
    queue = [np.array([(0.8 * n, 3, 0) for n in range(5)])] * 3
    passing = [
        np.array([(x, 2.6, 0), (6 - x, 3.3, math.pi), (3, 4, -math.pi / 2)]) for x in np.arange(0, 6, 1 / RATE_HZ)
    ]
    return {
        "cocktail_party_f1": _cocktail_party(bench),
        "uol_conversations_that_are_one_group": share(together),
        "synthetic_queue_with_a_group": share([bool(found) for _, found in groups_in(standing_at(_glided(queue)))]),
        "synthetic_passing_with_a_group": share([bool(found) for _, found in groups_in(standing_at(passing))]),
    }


def groups_in(frames: Iterable[Bodies]) -> Iterator[tuple[float, list[set[int]]]]:
    """Each frame's time, and its groups."""
    perception, observer = Perception(Settings()), Observer()
    for people in (one for frame in frames for one in perception.update(frame) if isinstance(one, People)):
        yield people.stamp_s, [set(group.members) for group in observer.scene(people).groups]


def standing_at(places: list[Array]) -> list[Bodies]:
    """Synthetic skeletons, for each frame's (people, 3) x, y and heading."""
    poses = [
        [placed(POSE_AT_EASE[None, None], (x, y, 0), heading)[0, 0]["joints"] for x, y, heading in one]
        for one in places
    ]
    return frames_of(unlevel(np.array(poses) - CAMERA_AT), np.arange(len(places)) / RATE_HZ)


def _glided(moments: list[Array]) -> list[Array]:
    """People go to each moment's places, and stay."""
    shares = np.minimum(np.arange(1, RATE_HZ * MOMENT_S + 1) / (RATE_HZ * MOVING_S), 1)
    steps = np.diff([moments[0], *moments], axis=0)
    steps[..., 2] = (steps[..., 2] + math.pi) % math.tau - math.pi
    return [moment - (1 - one) * step for moment, step in zip(moments, steps, strict=True) for one in shares]


def _cocktail_party(bench: Bench) -> float:
    """Its later half; with `--tuning`, the earlier. A group is right if two thirds of its members match."""
    moments = cocktail_party.load(bench.data)
    moments = moments[: len(moments) // 2] if bench.tuning else moments[len(moments) // 2 :]
    places = [np.array([moment.places[person] for person in sorted(moment.places)]) for moment in moments]
    found = [own for _, own in groups_in(standing_at(_glided(places)))][RATE_HZ * MOMENT_S - 1 :: RATE_HZ * MOMENT_S]
    right = claimed = real = 0
    for own, moment in zip(found, moments, strict=True):
        right += sum(
            any(len(one & other) >= MATCHING * max(len(one), len(other)) for other in own) for one in moment.groups
        )
        claimed, real = claimed + len(own), real + len(moment.groups)
    return 2 * right / (claimed + real)
