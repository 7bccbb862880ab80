"""Events among people who idle or pass each other, composed from recordings of single, held-out people."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from scipy.spatial.transform import Rotation

from har_ros.features.sequences import at_ticks
from har_ros.lab.benchmarks.bench import Bench, Figures
from har_ros.lab.benchmarks.strangers.protocol import LABS, is_scored, model_of
from har_ros.lab.benchmarks.streams import joints_of
from har_ros.lab.datasets import utd_mhad, utkinect
from har_ros.lab.datasets.clip import Clip
from har_ros.observations import Bodies, Body
from har_ros.pipeline import events_in
from har_ros.skeleton import HIPS, SHOULDERS, Array, Joint, centre, length
from har_ros.teaching.synthesis.motions import Rng

RUN = next(run for run, datasets in LABS.items() if {utd_mhad.NAME, utkinect.NAME} <= set(datasets))
RATE_HZ = 15
MINUTES = 20
ONE_ARMED = ("swipe", "wave", "draw", "knock")


def quiet(bench: Bench) -> Figures:
    """Events among idle people, and interactions among passing people, of labs that the model never saw."""
    model_of(bench, RUN)
    return bench.each(_count, bench.chosen(["idle", "passing"]))


def _count(bench: Bench, scene: str) -> Figures:
    rng = np.random.default_rng(0)
    gestures, recordings = (
        [clip for clip in bench.clips(name) if is_scored(bench, clip)] for name in (utd_mhad.NAME, utkinect.NAME)
    )
    standers = [clip for clip in gestures if clip.label.startswith(ONE_ARMED)]
    walks = [walk for clip in recordings for walk in _walks(clip)]
    frames: list[Bodies] = []
    meetings = 0
    while len(frames) < MINUTES * 60 * RATE_HZ:
        meetings += 1
        people = _idling(standers, rng) if scene == "idle" else _passing(standers, walks, rng)
        turn = Rotation.from_euler("y", rng.uniform(0, 2 * np.pi)).as_matrix()
        a_second_of_nobody = [()] * RATE_HZ
        for joints in [*(people @ turn + (0, -0.3, 4)), *a_second_of_nobody]:
            bodies = [Body(one, np.ones(len(one)), source_id=n) for n, one in enumerate(joints, 2 * meetings)]
            frames.append(Bodies(len(frames) / RATE_HZ, len(frames) / RATE_HZ, bodies))
    events = [one for one in events_in(frames, model_of(bench, RUN)) if scene == "idle" or one.kind == "interaction"]
    per_10_minutes = len(events) * 600 * RATE_HZ / len(frames)
    return {
        "events_per_10_minutes": per_10_minutes,
        "meetings": meetings,
        "labels": dict(Counter(one.label for one in events)),
    }


def _standing(clips: list[Clip], frames: int, rng: Rng) -> Array:
    """Real sway: one subject's one-armed gestures, with the busy arm replaced by the mirror of the other."""
    subject = clips[rng.integers(len(clips))].fold
    own = [clip for clip in clips if clip.fold == subject]
    parts: list[Array] = []
    while sum(map(len, parts)) < frames:
        clip = own[rng.integers(len(own))]
        joints = at_ticks(joints_of(clip)[:, 0], np.linspace(0, len(clip.frames) - 1, int(clip.duration_s * RATE_HZ)))
        left_arm = joints[:, [Joint.LEFT_ELBOW, Joint.LEFT_WRIST]] - joints[:, [Joint.LEFT_SHOULDER]]
        joints[:, [Joint.RIGHT_ELBOW, Joint.RIGHT_WRIST]] = joints[:, [Joint.RIGHT_SHOULDER]] + left_arm * (-1, 1, 1)
        joints -= centre(joints[0], SHOULDERS)
        parts += [*([np.linspace(parts[-1][-1], joints[0], RATE_HZ // 2)] if parts else []), joints]
    return np.concatenate(parts)[:frames]


def _walks(clip: Clip) -> Iterator[Array]:
    """Its labelled walks of over a metre, each turned to run along x with its middle at the origin."""
    stamps_s, joints = np.array([frame.stamp_s for frame in clip.frames]), joints_of(clip)[:, 0]
    for span in clip.spans:
        walk = at_ticks(
            joints, np.interp(np.arange(span.start_s, span.end_s, 1 / RATE_HZ), stamps_s, range(len(joints)))
        )
        path = centre(walk, HIPS)
        if span.label == "walk" and length(path[-1] - path[0]) > 1:
            x, _, z = path[-1] - path[0]
            walk -= centre(walk[[0, -1]], SHOULDERS).mean(axis=0)
            yield walk @ Rotation.from_euler("y", -np.arctan2(z, x)).as_matrix()


def _idling(standers: list[Clip], rng: Rng) -> Array:
    first, second = (_standing(standers, 30 * RATE_HZ, rng) for _ in range(2))
    facing = Rotation.from_euler("y", rng.normal(np.pi, 0.6)).as_matrix()
    return np.stack([first, second @ facing - (0, 0, rng.uniform(0.7, 2))], axis=1)


def _passing(standers: list[Clip], walks: list[Array], rng: Rng) -> Array:
    walk, oncoming = (walks[index] for index in rng.integers(len(walks), size=2))
    if rng.random() < 0.5:
        other = at_ticks(oncoming, np.linspace(0, len(oncoming) - 1, len(walk))) * (-1, 1, -1)
    else:
        other = _standing(standers, len(walk), rng) @ Rotation.from_euler("y", rng.uniform(0, 2 * np.pi)).as_matrix()
    return np.stack([walk, other + (0, 0, rng.choice([-1, 1]) * rng.uniform(0.7, 1.5))], axis=1)
