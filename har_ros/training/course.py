"""Everything that one expert learns from: takes, chained into untrimmed episodes and augmented."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from har_ros.observations import IDLE, UNKNOWN
from har_ros.recognition.channels import PAIR, PERSON
from har_ros.recognition.expert import Expert
from har_ros.recognition.motion import EYE, FLAT, JOINTS, blend
from har_ros.skeleton import Array, length
from har_ros.training import augment, negatives
from har_ros.training.placing import anchor, placed
from har_ros.training.recipe import Recipe
from har_ros.training.synthetic import Rng
from har_ros.training.take import HELD, LASTING, Take, allowed_of, either

EPISODE_TICKS = 90
BASE_EPISODES, EPISODES_PER_CLASS, WEARABLE_EPISODES_PER_CLASS = 600, {PERSON: 135, PAIR: 260}, 90
STEADY_EPISODES_PER_CLASS = 500
HELD_TICKS = 30
CHUNK = 100
NEEDS_LEGS = ("walk", "jog", "lunge", "kick")
# For each kind of source, the share of takes that show nothing, and that show no known class.
NEGATIVE_SHARES = {PERSON: (0.16, 0.08), PAIR: (0.4, 0.0)}
WEARABLE_NEGATIVE_SHARES = (0.12, 0.05)
WALK_SHARE = 0.1  # the commonest action in life, and the most varied
MAX_POSE_JUMP_M = 0.22


@dataclass
class Course:
    source: str
    takes: list[Take]  # of every source: single people also make pairs
    recipe: Recipe
    base: Expert | None = None  # for a user's own classes: the expert to start from

    @cached_property
    def examples(self) -> list[Take]:
        """The recorded takes of this source that show a class."""
        return [take for take in self.takes if take.source == self.source and take.label not in (IDLE, UNKNOWN)]

    @cached_property
    def classes(self) -> list[str]:
        return sorted({take.label for take in self.examples})

    @property
    def episode_count(self) -> int:
        per_class = (
            STEADY_EPISODES_PER_CLASS
            if self.recipe.steady
            else EPISODES_PER_CLASS.get(self.source, WEARABLE_EPISODES_PER_CLASS)
        )
        return max(round((BASE_EPISODES + per_class * (len(self.labels) - 1)) * self.recipe.effort), 20)

    @cached_property
    def labels(self) -> list[str]:
        has_unknown = self.source != PAIR and self.base is None
        return [IDLE, UNKNOWN, *self.classes] if has_unknown else [IDLE, *self.classes]

    def episodes(self, describe: Callable[[Array], Array]) -> tuple[Array, Array]:
        """`describe` of (N, T, ...) episodes, and the (N, T, labels) booleans of what is right at each tick."""
        rng = np.random.default_rng(self.recipe.seed)
        make = self._steady_episode if self.recipe.steady else partial(self._episode, self._drawer(rng))
        described, allowed = [], []
        for done in range(0, self.episode_count, CHUNK):
            chunk = [make(rng) for _ in range(min(CHUNK, self.episode_count - done))]
            described.append(describe(np.array([rows for rows, _ in chunk])))
            allowed += [marks for _, marks in chunk]
        return np.concatenate(described), np.array(allowed)

    @staticmethod
    def prior(allowed: Array, chances: Array | None = None) -> Array:
        """Each label's share of the ticks, if each is drawn by its (N, T) `chances`, or else all alike."""
        parts = (allowed / allowed.sum(axis=-1, keepdims=True)).reshape(-1, allowed.shape[-1])
        shares: Array = np.average(parts, axis=0, weights=None if chances is None else chances.ravel())
        return shares

    def _drawer(self, rng: Rng) -> Callable[[], Take]:
        """Draws classes about equally often, whatever their number of takes."""
        invent = self.base is None  # a user's `walk` is theirs to define
        if self.source == PERSON:
            composed = negatives.for_people(self.takes, self.labels, rng, invent)
        elif self.source == PAIR:
            composed = negatives.for_pairs(self.takes, self.labels, rng, invent)
        else:
            composed = negatives.for_wearable(self.source, self.takes, rng)
        groups: dict[str, list[Take]] = defaultdict(list)
        for take in (*(take for take in self.takes if take.source == self.source), *composed):
            known = take.label in self.labels
            groups[take.label if known else IDLE].append(
                take if known else Take.throughout(self.source, IDLE, take.rows)
            )
        idle, unknown = (0.6, 0.0) if self.base else NEGATIVE_SHARES.get(self.source, WEARABLE_NEGATIVE_SHARES)
        each = (1 - idle - unknown) / len(groups.keys() - {IDLE, UNKNOWN})
        names = sorted(groups)
        odds = np.cumsum(
            [{IDLE: idle, UNKNOWN: unknown, "walk": max(each, WALK_SHARE)}.get(name, each) for name in names]
        )

        def draw() -> Take:
            group = groups[names[np.searchsorted(odds, rng.random() * odds[-1])]]
            return augment.performed_anew(group[rng.integers(len(group))], rng, may_mirror=self.base is None)

        return draw

    def _steady_episode(self, rng: Rng) -> tuple[Array, Array]:
        take = self.examples[rng.integers(len(self.examples))]
        rows = augment.held_anew(take.rows, EPISODE_TICKS, rng)
        return rows, allowed_of(np.full(EPISODE_TICKS, take.label, object), self.labels)

    def _episode(self, draw: Callable[[], Take], rng: Rng) -> tuple[Array, Array]:
        seen = self.source in (PERSON, PAIR)
        first = draw()
        rows, marks = first.rows, first.marks
        if rng.random() < 0.15:  # they come into view in the middle of it
            skipped = int(rng.integers(len(rows) * 3 // 5 + 1))
            unclear = 8 if first.label in LASTING else len(rows)
            rows, marks = rows[skipped:], marks[skipped:].copy()
            marks[:unclear] += f"|{either(IDLE, UNKNOWN)}" if first.label != IDLE else ""
        else:
            rows, marks = _joined([_rest(rows[0], rows[0], int(rng.integers(0, 20)), seen), (rows, marks)])

        for _ in range(8):
            if len(rows) >= EPISODE_TICKS or (seen and rows[FLAT].any()):
                break
            take, ticks = draw(), int(rng.choice([0, 3, 6, 12, 20]))
            following = _following(rows[-1], take.rows) if seen else take.rows
            if following is not None:
                jump = length(following[0] - rows[-1]).max() if seen else 0.4
                pause = _rest(rows[-1], following[0], max(ticks, int(np.nan_to_num(jump) / 0.08)), seen)
                rows, marks = _joined([(rows, marks), pause, (following, take.marks)])
        rows, marks = _joined([(rows, marks), _rest(rows[-1], rows[-1], max(EPISODE_TICKS - len(rows), 0), seen)])

        rows, allowed = rows[:EPISODE_TICKS], allowed_of(marks[:EPISODE_TICKS], self.labels)
        for held in (self.labels.index(label) for label in HELD if label in self.labels):
            # A clip that ends in an embrace is followed by that same pose, which may well still be one.
            for end in np.flatnonzero(allowed[:-1, held] & ~allowed[:-1, 0] & ~allowed[1:, held]):
                allowed[end : end + HELD_TICKS, held] = True
        if not seen:
            return augment.worn_anew(rows, rng), allowed
        rows, legless = augment.seen_anew(rows, rng, bool(allowed[:, 0].all()))
        if legless:
            allowed[:, 0] |= allowed[:, np.isin(self.labels, NEEDS_LEGS)].any(axis=1)
        return rows, allowed


def _following(last: Array, rows: Array) -> Array | None:
    """`rows`, moved to carry on from the row `last`; None if people could not get from the one pose to the other."""
    if rows[FLAT].any():
        return None
    rows = placed(rows, *anchor(last))
    rows[EYE] = last[EYE]
    return rows if np.nanmean(length(rows[0][JOINTS] - last[JOINTS])) < MAX_POSE_JUMP_M else None


def _rest(before: Array, after: Array, ticks: int, seen: bool) -> tuple[Array, Array]:
    """Idle ticks that lead from one row to the other."""
    if not seen:  # a wearable at rest feels gravity and no turning
        before, after = (np.tile(row.mean(axis=0) * (1, 1, 1, 0, 0, 0), (len(row), 1)) for row in (before, after))
    shares = np.linspace(0, 1, ticks + 2)[1:-1].reshape(-1, *[1] * before.ndim)
    return blend(before[None], after[None], shares).astype(np.float32), np.full(ticks, IDLE, object)


def _joined(parts: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    return np.concatenate([rows for rows, _ in parts]), np.concatenate([marks for _, marks in parts])
