"""Why an activity was missed, or an event was false: the beliefs around it."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import cv2

from har_ros.api import Step
from har_ros.evaluation.scoring import Score
from har_ros.labels import FALL
from har_ros.observations import IDLE, Event, Frame, track_open
from har_ros.recordings.beliefs_file import BeliefRecord
from har_ros.recordings.labels import Span
from har_ros.skeleton import Array, Joint
from har_ros.social import overlay
from har_ros.social.scene import Scene
from har_ros.sources.switches import ROOM

MARGIN_S, BUSY_BELOW = 1.5, 0.9  # around each; of the belief in idle, for a tick to be kept where nothing is labelled
MAX_EXPLAINED, MAX_POINTS, MAX_PICTURES = 100, 300, 2000  # for a recording; of a curve; that are held meanwhile
PICTURE_SIDE_PX, JPEG_QUALITY = 360, 75


@dataclass(frozen=True)
class Explanation:
    what: Span | Event  # a miss, or a false event
    threshold: float | None  # None: the label is off, or the model has none such
    times_s: list[float]
    curve: list[float]  # of its label, for the subject that believed it most. Empty: nobody was there
    runner_up: str
    runner_up_curve: list[float]
    experts: dict[str, float]  # each one's highest probability of the label
    was_ruled_out: bool
    joints_seen: dict[str, float]  # the share of the ticks; empty without a skeleton
    picture: bytes = b""  # JPEG


class Explainer:
    """Keeps, from a recording's steps, what may be needed once it has been scored."""

    def __init__(self, truth: list[Span], with_pictures: bool) -> None:
        self._with_pictures = with_pictures
        self._starts_s, self._ends_s = sorted(one.start_s for one in truth), sorted(one.end_s for one in truth)
        self._beliefs: list[BeliefRecord] = []
        self._pictures: dict[Span | int, bytes] = {}  # by span, or by an event's id
        self._unpictured = sorted(truth, key=lambda one: -one.start_s - one.end_s)
        self._colour: Array | None = None
        self._scene: Scene | None = None
        self._open: dict[int, Event] = {}

    def add(self, step: Step) -> None:
        self._beliefs += [
            one
            for one in step.beliefs
            if one.belief.get(IDLE, 0) < BUSY_BELOW or FALL in one.belief or self._is_labelled(one.time)
        ]
        if not self._with_pictures or not (sensed := step.output.sensed):
            return
        self._colour = sensed.colour if isinstance(sensed, Frame) else self._colour
        self._scene = [self._scene, *step.output.scenes][-1]
        track_open(self._open, step.output.events)
        due: list[Span | int] = [one.id for one in step.output.events if one.phase == "started"]
        while (
            self._unpictured
            and (one := self._unpictured[-1])
            and one.start_s + one.end_s <= 2 * (sensed.received_s - step.recording.start_s)
        ):
            due.append(self._unpictured.pop())
        if due and (self._colour is not None or self._scene) and len(self._pictures) < MAX_PICTURES:
            self._pictures |= dict.fromkeys(due, self._picture())

    def explanations(self, score: Score, thresholds: Mapping[str, float]) -> list[Explanation]:
        self._beliefs.sort(key=lambda one: one.time)
        wrong: list[Span | Event] = [*score.missed, *score.false, *score.withdrawn]
        return [self._explained(one, thresholds) for one in sorted(wrong, key=lambda one: one.start_s)[:MAX_EXPLAINED]]

    def _is_labelled(self, time_s: float) -> bool:
        return bisect_right(self._starts_s, time_s + MARGIN_S) > bisect_left(self._ends_s, time_s - MARGIN_S)

    def _explained(self, what: Span | Event, thresholds: Mapping[str, float]) -> Explanation:
        label, ticks = (
            what.label,
            max(
                self._subjects(what),
                key=lambda own: (max(one.belief.get(what.label, 0) for one in own), len(own)),
                default=[],
            ),
        )
        during = [one for one in ticks if what.start_s <= one.time <= what.end_s] or ticks
        totals: Counter[str] = Counter()
        for one in during:
            totals.update({name: belief for name, belief in one.belief.items() if name not in (IDLE, label)})
        runner_up = max(totals, key=totals.__getitem__, default="")
        experts = {
            name: max(one.experts.get(name, {}).get(label, 0.0) for one in during)
            for name in {name: None for one in during for name in one.experts}
        }
        seen = Counter(joint for one in during for joint in one.joints_seen)
        size = len(ticks) // MAX_POINTS + 1
        shown = [
            max(ticks[start : start + size], key=lambda one: one.belief.get(label, 0))
            for start in range(0, len(ticks), size)
        ]
        curves = ([one.belief.get(name, 0.0) for one in shown] for name in (label, runner_up))
        return Explanation(
            what,
            thresholds.get(label),
            [one.time for one in shown],
            next(curves),
            runner_up,
            next(curves),
            experts,
            any(label in one.ruled_out for one in during),
            {
                joint.name.lower(): seen[joint.name.lower()] / len(during)
                for joint in Joint
                if any(one.people for one in during)
            },
            self._pictures.get(what.id if isinstance(what, Event) else what, b""),
        )

    def _subjects(self, what: Span | Event) -> Iterator[list[BeliefRecord]]:
        """The ticks of each subject that it may be about."""
        first, end = (
            bisect_left(self._beliefs, time_s, key=lambda one: one.time)
            for time_s in (what.start_s - MARGIN_S, what.end_s + MARGIN_S)
        )
        by_subject = defaultdict(list)
        for one in self._beliefs[first:end]:
            if one.kind == what.kind and set(what.people) <= set(one.people or what.people):
                by_subject[tuple(one.people), one.wearer, ROOM in one.experts].append(one)
        return iter(by_subject.values())

    def _picture(self) -> bytes:
        people, shown = (self._scene.people, overlay.Shown.of(self._scene)) if self._scene else (None, [])
        canvas = overlay.draw(overlay.canvas_for(self._colour), people, shown, self._open.values())
        factor = PICTURE_SIDE_PX / max(canvas.shape)
        small = cv2.resize(canvas, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
        return cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()
