"""`fall` and `on_floor`. They are followed apart from other actions, so that nothing silences or replaces them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from har_ros.features.falls import WINDOW_TICKS, was_dropped
from har_ros.features.posture import is_upright
from har_ros.features.sequences import last_ticks
from har_ros.labels import FALL, ON_FLOOR
from har_ros.models.experts import FallExpert
from har_ros.models.model import Model
from har_ros.observations import CAMERA, Event
from har_ros.recognition.casualty import LYING_S, SETTLING_S, Casualty
from har_ros.recognition.lying import Lying
from har_ros.recognition.places import is_resting
from har_ros.recognition.rising import FeltRising, is_on_furniture
from har_ros.recognition.vacancy import Background
from har_ros.recognition.wearers import WearerMatcher
from har_ros.settings import RecognizerSettings
from har_ros.skeleton import Array
from har_ros.sources.catalogue import Histories, falls_of
from har_ros.sources.crops import IMAGE
from har_ros.sources.skeletons import PERSON
from har_ros.tracking.fallen import may_be_them

AGREEING_BELIEF = 0.35  # enough from each, if the camera and a wearable both say so
STEADY_TICKS = 2
FALL_BEFORE_S, FALL_AFTER_S = 1.3, 0.7  # around the moment at which it is noticed
SAME_FALL_S = 2.0  # the camera and a wearable notice one fall at most this far apart


@dataclass(frozen=True)
class Suspect:
    """Someone who may be falling: a person in view with what they wear, or a wearer out of view."""

    person: int | None
    wearers: tuple[str, ...] = ()


class FallDetector:
    def __init__(self, ids: Iterator[int]) -> None:
        self._ids = ids
        self.casualties: list[Casualty] = []
        self.beliefs: dict[Suspect, dict[str, float]] = {}  # in a fall, at the last tick, by sensor
        self._streaks: dict[int | str, int] = {}  # ticks in a row that look like a fall, by person or wearer
        self._lying = Lying()
        self._first_seen_s: dict[int, float] = {}
        self._background = Background()
        self._now_s, self._began_s = -math.inf, math.inf

    def configure(self, model: Model, settings: RecognizerSettings) -> None:
        self._model, self._settings = model, settings
        # A user of an earlier release may have taught classes of these names, which are then like any other.
        has_experts = any(isinstance(expert, FallExpert) for expert in model.experts.values())
        self._enabled = {FALL, ON_FLOOR} & set(model.enabled(settings.enabled_labels)) if has_experts else set()

    @property
    def down(self) -> set[int]:
        """The people who are falling or lie on the floor."""
        falling = {key for key, streak in self._streaks.items() if streak and isinstance(key, int)}
        return falling | {one.person for one in self.casualties if one.person and (one.events or one.down_s > 0)}

    def update(self, histories: Histories, matcher: WearerMatcher) -> list[Event]:
        events = self.close() if histories.clock.stamp_s < self._now_s or not self._enabled else []  # a new recording
        self._now_s = histories.clock.stamp_s
        self._began_s = min(self._began_s, self._now_s)
        if not self._enabled:
            return events
        self._first_seen_s = {person: self._first_seen_s.get(person, self._now_s) for person in histories.people}
        self._streaks = {key: n for key, n in self._streaks.items() if isinstance(key, str) or key in histories.people}
        suspects, self.beliefs = self._suspects(histories, matcher), {}
        self._seen = self._seen_falling(histories)
        self._identify(histories, suspects)
        events += [event for suspect in suspects for event in self._notice_fall(suspect, histories)]
        self._lying.update(histories, self.casualties, self._settings.start_belief)
        self._look_at_places(histories)
        return events + [event for one in list(self.casualties) for event in self._follow(one, histories)]

    def wait(self, silent_s: float) -> list[Event]:
        """For when every sensor has been silent for this long. A fall is over, but nobody has got up."""
        events = [self._finish(one, FALL, self._now_s) for one in self.casualties if FALL in one.events]
        for one in list(self.casualties):
            if (limit_s := one.known_s + self._settings.on_floor_timeout_s) < self._now_s + silent_s:
                events += self._dismiss(one, limit_s)
        return events

    def close(self) -> list[Event]:
        self._streaks, self._lying, self._background = {}, Lying(), Background()
        return [event for one in list(self.casualties) for event in self._dismiss(one, self._now_s)]

    def _suspects(self, histories: Histories, matcher: WearerMatcher) -> list[Suspect]:
        """A wearable goes with a person in view only if that is sure enough for the camera to overrule it."""
        worn: dict[int, tuple[str, ...]] = dict.fromkeys(histories.people, ())
        unseen = []
        for wearer in histories.wearables.wearers:
            person = None if matcher.is_guessed(wearer) else matcher.person_of.get(wearer)
            if person and not matcher.is_fixed(wearer) and _is_seen_upright(histories.people[person][-1]):
                person = (
                    None if _has_tipped(histories.wearables.worn_by([wearer])) else person
                )  # then it is someone else's
            if person:
                worn[person] += (wearer,)
            else:
                unseen.append(Suspect(None, (wearer,)))
        return [Suspect(*one) for one in worn.items()] + unseen

    def _identify(self, histories: Histories, suspects: list[Suspect]) -> None:
        """A newcomer where someone was lost may be them, and a casualty may turn out to be a wearer."""
        for one in self.casualties:
            taken = {other.person for other in self.casualties}
            if one.place and histories.people.frame and not _is_seen(histories, one.person):
                camera = histories.people.frame.camera_position
                lost = histories.people.frame.upright(one.place.joints) - camera
                for person, since_s in self._first_seen_s.items():
                    pose = histories.people[person][-1]
                    is_new = person not in taken and self._now_s - since_s < LYING_S
                    if is_new and may_be_them(
                        lost, pose["joints"] - camera, one.place.has_depth and not pose["no_depth"]
                    ):
                        one.person = person
            for suspect in suspects:
                if one.person and suspect.person == one.person:
                    one.wearers = tuple(dict.fromkeys(one.wearers + suspect.wearers))

    def _notice_fall(self, suspect: Suspect, histories: Histories) -> list[Event]:
        beliefs = self._beliefs(suspect, histories)
        self.beliefs[suspect] = beliefs
        ranked = sorted(beliefs.values(), reverse=True)
        is_agreed = min(beliefs.get(CAMERA, 0), sum(ranked[1:2])) > AGREEING_BELIEF
        is_fall = sum(ranked[:1]) >= self._settings.fall_belief or is_agreed
        is_fall = is_fall and not _is_on_furniture(histories, suspect.person)
        key = suspect.person or suspect.wearers[0]
        streak = (self._streaks.pop(key, 0) + 1) * is_fall
        self._streaks |= {key: streak} if streak else {}
        if streak != STEADY_TICKS:
            return []
        sensors = tuple(name for name, belief in beliefs.items() if belief > AGREEING_BELIEF)
        late_s = [late_s for (wearer, _), late_s in histories.wearables.late_s.items() if wearer in suspect.wearers]
        fell_s = self._now_s - (0 if CAMERA in sensors else max(late_s, default=0))
        felt = FeltRising(histories.wearables.worn_by(suspect.wearers))
        if same := next((one for one in self.casualties if _is_same(one, suspect, fell_s)), None):
            same.person, same.wearers = same.person or suspect.person, same.wearers or suspect.wearers
            same.felt = same.felt if same.felt and same.felt.upright else felt
            if ON_FLOOR in same.events or fell_s - same.fell_s < SETTLING_S:
                return []
            self.casualties.remove(same)
        self.casualties.append(one := Casualty(self._now_s, suspect.person, suspect.wearers, fell_s=fell_s, felt=felt))
        return self._start(one, FALL, ranked[0], fell_s - FALL_BEFORE_S, sensors)

    def _beliefs(self, suspect: Suspect, histories: Histories) -> dict[str, float]:
        """By sensor. While the camera sees someone upright, a jolt of their wearable is no fall."""
        sequences = {
            at: own for at, own in histories.wearables.worn_by(suspect.wearers).items() if not was_dropped(own)
        }
        if suspect.person:
            poses = histories.people[suspect.person]
            sequences = {} if sequences and _is_seen_upright(poses[-1]) else sequences
        beliefs = {
            expert.evidence.sensor: float(expert.predict(last_ticks(own, WINDOW_TICKS)[None])[0, 1])
            for source, own in sequences.items()
            if (expert := self._model.experts.get(falls_of(source)))
        }
        return beliefs | ({CAMERA: self._seen[suspect.person]} if suspect.person in self._seen else {})

    def _seen_falling(self, histories: Histories) -> dict[int | None, float]:
        """The camera's belief, by person."""
        expert, people = self._model.experts.get(falls_of(PERSON)), histories.people
        if not (expert and people):
            return {}
        windows = expert.evidence.stacked([people.window((one,), WINDOW_TICKS) for one in people])
        return dict(zip(people, expert.predict(windows)[:, 1].tolist(), strict=True))

    def _look_at_places(self, histories: Histories) -> None:
        if (frame := histories.people.frame) and (thumbnail := histories.thumbnails.take(frame)):
            places = [one.place for one in self.casualties if one.place]
            self._background.update(thumbnail, frame, places)
            for place in places:
                place.look(thumbnail, frame, self._background)

    def _follow(self, one: Casualty, histories: Histories) -> list[Event]:
        if (limit_s := one.known_s + self._settings.on_floor_timeout_s) < self._now_s:
            return self._dismiss(one, limit_s)
        one.follow(histories)
        if FALL in one.events:
            is_over = self._now_s - one.events[FALL].first_seen_s >= FALL_AFTER_S
            return [self._finish(one, FALL, self._now_s)] if is_over else []
        if ON_FLOOR in one.events:
            return self._dismiss(one, self._now_s) if one.has_left else []
        if one.is_lying and not one.has_left:
            sensors = (CAMERA,) * bool(one.place) + (IMAGE,) * one.is_by_image
            sensors = sensors or tuple(one.felt.upright if one.felt else ())
            return self._start(one, ON_FLOOR, self._settings.fall_belief, self._now_s - LYING_S, sensors)
        return (
            self._dismiss(one, self._now_s) if one.watched_s > SETTLING_S and (one.has_left or not one.down_s) else []
        )

    def _start(self, one: Casualty, label: str, belief: float, start_s: float, sensors: tuple[str, ...]) -> list[Event]:
        if label not in self._enabled:
            return []
        times_s = (max(start_s, self._began_s), self._now_s, self._now_s, self._now_s)
        people = (one.person,) if one.person else ()
        one.events[label] = Event(
            next(self._ids), "started", "action", label, belief, *times_s, people, one.person, one.wearers, sensors
        )
        return [one.events[label]]

    def _dismiss(self, one: Casualty, end_s: float) -> list[Event]:
        self.casualties.remove(one)
        return [self._finish(one, label, end_s) for label in list(one.events)]

    def _finish(self, one: Casualty, label: str, end_s: float) -> Event:
        event, people = one.events.pop(label), (one.person,) if one.person else ()
        end_s = max(end_s, event.first_seen_s)
        ended = replace(event, phase="ended", end_s=end_s, stamp_s=max(end_s, self._now_s))
        return replace(ended, people=people, actor=one.person, wearers=one.wearers)


def _is_same(one: Casualty, suspect: Suspect, fell_s: float) -> bool:
    """A wearer who was not recognised in view falls once, not twice."""
    if (suspect.person and suspect.person == one.person) or set(suspect.wearers) & set(one.wearers):
        return True
    is_other_half = not one.person if suspect.person else not one.wearers
    return is_other_half and abs(fell_s - one.fell_s) < SAME_FALL_S


def _has_tipped(worn: dict[str, Array]) -> bool:
    return FeltRising(worn).is_up(worn) is False


def _is_seen(histories: Histories, person: int | None) -> bool:
    return person is not None and person in histories.people and bool(histories.people[person][-1]["hidden"] < 0.5)


def _is_on_furniture(histories: Histories, person: int | None) -> bool:
    frame = histories.people.frame
    if not (person and frame and person in histories.people):
        return False
    return is_resting(person, frame) or (
        _is_seen(histories, person) and is_on_furniture(histories.people[person], frame)
    )


def _is_seen_upright(pose: Array) -> bool:
    return not pose["hidden"] and is_upright(pose["joints"])
