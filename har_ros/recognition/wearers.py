"""Work out which tracked person wears which IMU, by comparing how fast the limb turns in both."""

from collections import defaultdict

import numpy as np

from har_ros.features.geometry import neck, unit
from har_ros.features.sequences import TICK_HZ, last_ticks
from har_ros.skeleton import Array, Joint, length
from har_ros.sources.wearables import Wearable

SPAN_TICKS = 40
MAX_LAG_TICKS = 4
STILL_RAD_S, SEEN_STILL_RAD_S = 0.35, 2.5  # a camera's joints jitter
SIZE_TOLERANCE = 1.7  # one sensor may find a motion this much larger than the other does
CLAIM, KEEP, MARGIN = 0.7, 0.4, 0.1  # agreement to become the wearer, to stay it, and lead over the next person
UNDECIDED = 0.4
GAIN_NEW, GAIN_SETTLED = 0.5, 0.1
FADING = 0.01  # for each tick of silence, so that a wearable that is back within seconds is still its wearer's


def limb_of(placement: str) -> tuple[list[int], list[int]]:
    """The joints at the two ends of the bones that a wearable at `placement` turns with."""
    side, _, part = placement.upper().rpartition("_")
    chains = {"WRIST": ("SHOULDER", "ELBOW", "WRIST"), "THIGH": ("HIP", "KNEE"), "ANKLE": ("KNEE", "ANKLE")}
    if part not in chains:
        return [Joint.LEFT_SHOULDER, Joint.LEFT_SHOULDER], [Joint.RIGHT_SHOULDER, Joint.LEFT_HIP]
    joints = [int(Joint[f"{side}_{name}"]) for name in chains[part]]
    return joints[:-1], joints[1:]


def agreement(samples: Array, poses: Array, placement: str) -> float | None:
    """From 0 to 1, for a wearable's (T, 5, 6) history and a person's (T,) poses. None: there is nothing to go by."""
    felt = length(last_ticks(samples, SPAN_TICKS)[..., 3:]).mean(axis=1)
    if not felt.any():  # without a gyroscope, by how fast the acceleration turns
        felt = length(np.diff(unit(last_ticks(samples, SPAN_TICKS + 1)[..., :3].mean(axis=1)), axis=0)) * TICK_HZ
    starts, ends = limb_of(placement)
    joints = last_ticks(poses, SPAN_TICKS + 1)["joints"]
    seen = np.fmax.reduce(length(np.diff(unit(joints[:, ends] - joints[:, starts]), axis=0)), axis=1) * TICK_HZ
    # Before someone came into view their limb is unknown, not still.
    known = min(len(poses), len(samples), SPAN_TICKS)
    felt, seen = felt[-known:], seen[-known:]
    if known < 3 * MAX_LAG_TICKS or np.isnan(seen).mean() > 0.3:
        return None
    if felt[-5:].mean() < STILL_RAD_S and np.nan_to_num(seen[-5:]).mean() < SEEN_STILL_RAD_S:
        return None
    felt, seen = (np.sqrt(np.convolve(np.nan_to_num(speed), [1 / 3] * 3, "valid")) for speed in (felt, seen))
    count = len(felt) - MAX_LAG_TICKS
    starts_at = [(lag, MAX_LAG_TICKS) for lag in range(MAX_LAG_TICKS + 1)]
    starts_at += [(MAX_LAG_TICKS, lag) for lag in range(MAX_LAG_TICKS)]
    first = np.array([felt[start : start + count] for start, _ in starts_at])
    second = np.array([seen[start : start + count] for _, start in starts_at])
    correlations = (_standardised(first) * _standardised(second)).sum(axis=1)
    sizes = sorted([felt.max(), seen.max()])
    return float(max(correlations.max(), 0) * min(1, SIZE_TOLERANCE * sizes[0] / (sizes[1] + 1e-6)))


def _standardised(speeds: Array) -> Array:
    return unit(speeds - speeds.mean(axis=1, keepdims=True))


class WearerMatcher:
    def __init__(self) -> None:
        self.person_of: dict[str, int] = {}
        self._scores: dict[tuple[str, int], float] = {}
        self._fixed: dict[str, str] = {}
        self._unbroken: dict[Wearable, int] = {}  # ticks since its last gap; older samples are out of step

    def update(self, wearables: dict[Wearable, Array], people: dict[int, Array], worn_by: tuple[str, ...]) -> None:
        """`wearables` and `people` are histories. `worn_by` holds the entries that the user has fixed."""
        wearers = {wearer for wearer, _ in wearables}
        self._fixed = fixed = {wearer: who for wearer, _, who in (entry.partition("=") for entry in worn_by)}
        self._unbroken = {key: self._unbroken.get(key, 0) + 1 for key in wearables}
        self._scores = {
            (wearer, person): score if wearer in wearers else score + FADING * (UNDECIDED - score)
            for (wearer, person), score in self._scores.items()
            if person in people
        }
        found: dict[tuple[str, int], list[float]] = defaultdict(list)
        for (wearer, placement), samples in wearables.items():
            unbroken = samples[-self._unbroken[wearer, placement] :]
            for person, poses in people.items():
                if wearer not in fixed and (value := agreement(unbroken, poses, placement)) is not None:
                    found[wearer, person].append(value)
        for key, values in found.items():
            gain = GAIN_SETTLED if key[0] in self.person_of else GAIN_NEW
            score = self._scores.get(key, UNDECIDED)
            self._scores[key] = score + gain * (max(values) - score)

        self.person_of = {
            wearer: person
            for wearer, person in self.person_of.items()
            if wearer in wearers
            and self._scores.get((wearer, person), 0) >= KEEP
            and self._lead(wearer, person) > -2 * MARGIN
        }
        for wearer in wearers & fixed.keys():
            nearest = min(people, key=lambda person: _range_m(people[person][-1]), default=0)
            person = nearest if fixed[wearer] == "nearest" else int(fixed[wearer])
            self.person_of.pop(wearer, None)
            if person in people:
                self.person_of[wearer] = person
        for (wearer, person), score in sorted(self._scores.items(), key=lambda item: -item[1]):
            free = wearer not in self.person_of and wearer not in fixed and person not in self.person_of.values()
            if free and wearer in wearers and score >= CLAIM and self._lead(wearer, person) >= MARGIN:
                self.person_of[wearer] = person

    def is_guessed(self, wearer: str) -> bool:
        """Whether they are taken to be whoever is nearest, who may be a bystander."""
        return self._fixed.get(wearer) == "nearest"

    def is_fixed(self, wearer: str) -> bool:
        return wearer in self._fixed

    def may_be_in_view(self, wearer: str) -> bool:
        """Whether someone in view moves enough like this wearer to be them."""
        return any(name == wearer and score > UNDECIDED for (name, _), score in self._scores.items())

    def _lead(self, wearer: str, person: int) -> float:
        rivals = [score for (name, other), score in self._scores.items() if name == wearer and other != person]
        return self._scores[wearer, person] - max(rivals, default=0)


def _range_m(pose: Array) -> float:
    return float(length(neck(pose) - pose["camera"]))
