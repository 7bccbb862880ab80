"""The `recognizer` stage: align the evidence, ask the experts, and follow each subject's belief into events."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from har_ros.errors import HarError
from har_ros.observations import CAMERA, IDLE, KINDS, UNKNOWN, Activity, Event, Evidence, Kind, Recognition
from har_ros.recognition.actors import actor_of
from har_ros.recognition.alignment import Aligner, Tick
from har_ros.recognition.events import FIGHTS, Rules, Watch
from har_ros.recognition.histories import KEPT_TICKS, Histories, Pair
from har_ros.recognition.model import Model
from har_ros.recognition.motion import TICK_HZ
from har_ros.recognition.panel import Panel, Scene
from har_ros.recognition.wearers import WearerMatcher
from har_ros.settings import RecognizerSettings
from har_ros.skeleton import ANKLES, KNEES, WRISTS, Array

Subject = int | Pair | Scene | str  # a person, a pair, whatever moves, or a wearer who is out of view
ON_FOOT = ("approach", "depart")
STRIKES_WITH = {"kick": KNEES + ANKLES, "punch": WRISTS, "push": WRISTS}
ENGAGED_BELIEF = 0.5
AFTERMATH_S = 1.0  # lowering an arm or regaining balance still belongs to the interaction
RECOIL_S = 1.5


class Recognizer:
    def __init__(
        self, settings: RecognizerSettings, model: Model | None = None, ids: Iterator[int] | None = None
    ) -> None:
        self._ids = ids or itertools.count(1)
        self._watches: dict[Subject, Watch] = {}
        self._stamp_s = 0.0
        self._forget(settings)
        self.configure(settings, model or Model.load(settings.model))

    def _forget(self, settings: RecognizerSettings) -> None:
        self.aligner = Aligner(settings.sensor_timeout_s)
        self.matcher = WearerMatcher()
        self._histories = Histories()
        self._engaged_s: dict[int, float] = {}  # when each person was last in an interaction
        self._fought_s: dict[int, float] = {}

    def configure(self, settings: RecognizerSettings, model: Model) -> list[Event]:
        """Change settings or model while running. A new model ends the open events, which are returned."""
        if strange := set(settings.enabled_labels) - {*model.labels, UNKNOWN}:
            raise HarError(f"enabled_labels names {min(strange)!r}, but the model has {', '.join(model.labels)}")
        ended = self._drop(list(self._watches)) if self._watches and model is not self.model else []
        self.model: Model = model
        self._settings, self._panel = settings, Panel(model)
        self._rules = {kind: Rules.of(model, kind, settings) for kind in KINDS}
        self.aligner.timeout_s = settings.sensor_timeout_s
        for watch in self._watches.values():
            watch.rules = self._rules[watch.rules.kind]
        return ended

    def update(self, observation: Evidence | None, now_s: float) -> Recognition:
        """Take in an observation. With None, only time passes, so that a silent sensor is noticed."""
        if observation is not None:
            self.aligner.add(observation, now_s)
        ticks = self.aligner.take(now_s)
        events = [event for tick in ticks for event in self._step(tick)]
        return Recognition(self._stamp_s, self._activities() if ticks else None, events)

    def reset(self) -> Recognition:
        """Use up what is buffered, end every open event, and start afresh."""
        last = self.update(None, math.inf)
        self._forget(self._settings)
        return last

    def _step(self, tick: Tick) -> list[Event]:
        self._stamp_s = tick.stamp_s
        histories, worn_before = self._histories, dict(self.matcher.person_of)
        histories.add(tick)
        self.matcher.update(histories.bands, histories.people, self._settings.worn_by)
        events = self._hand_over(worn_before)

        busy = {key for key, watch in self._watches.items() if isinstance(key, tuple) and key and watch.event}
        pairs = histories.near_pairs(self._settings.pair_distance_m, busy)
        opinions = self._panel.on_pairs(histories, pairs)
        events += self._follow_pairs(opinions)
        subjects, action_events = self._follow_individuals()
        return events + action_events + self._drop([key for key in self._watches if key not in {*opinions, *subjects}])

    def _follow_pairs(self, opinions: dict[Pair | Scene, tuple[Array, list[str]]]) -> list[Event]:
        events, now_s, labels = [], self._stamp_s, self._rules["interaction"].labels
        for times_s in (self._engaged_s, self._fought_s):
            for person in [person for person, then_s in times_s.items() if not 0 <= now_s - then_s < RECOIL_S]:
                del times_s[person]
        for pair, (opinion, sensors) in opinions.items():
            if any(person in self._fought_s for person in pair):
                opinion = _without(opinion, np.isin(labels, ON_FOOT))  # being thrown back is not departing
            if pair:  # a fight is never guessed from limbs that are out of view
                unseen = [label for label, limbs in STRIKES_WITH.items() if not self._histories.shows(pair, limbs)]
                opinion = _without(opinion, np.isin(labels, unseen)) if unseen else opinion
            watch = self._watch(pair, "interaction")
            watch.describe = partial(self._describe_pair, pair, sensors)
            events += watch.update(opinion, now_s)
            if watch.belief @ ~np.isin(labels, (IDLE, UNKNOWN, *ON_FOOT)) > ENGAGED_BELIEF:
                self._engaged_s |= dict.fromkeys(pair, now_s)
            if watch.belief @ np.isin(labels, FIGHTS) > ENGAGED_BELIEF:
                self._fought_s |= dict.fromkeys(pair, now_s)
        return events

    def _follow_individuals(self) -> tuple[list[Subject], list[Event]]:
        engaged = {person for person, then_s in self._engaged_s.items() if self._stamp_s - then_s < AFTERMATH_S}
        seen = self._panel.on_people(self._histories, engaged)
        wearers: dict[Subject, list[str]] = {person: [] for person in seen}
        for wearer in sorted({wearer for wearer, _ in self._histories.bands}):
            wearers.setdefault(self.matcher.person_of.get(wearer, wearer), []).append(wearer)

        subjects, events = [], []
        for subject, names in wearers.items():
            people = (subject,) if isinstance(subject, int) else ()
            bands = {band: samples for band, samples in self._histories.bands.items() if band[0] in names}
            opinion, placements = self._panel.with_bands(seen.get(people[0]) if people else None, bands)
            if opinion is None:
                continue
            watch = self._watch(subject, "action")
            watch.describe = partial(
                _describe, people, tuple(names), [CAMERA, *placements] if subject in seen else placements
            )
            if subject in engaged:
                # A punch at someone is not also boxing. The walk that led up to it did happen, though.
                began_before = watch.event and self._stamp_s - watch.event.start_s > 2 * AFTERMATH_S
                events += watch.close(self._stamp_s) if began_before else watch.withdraw(self._stamp_s)
                opinion = np.eye(len(opinion))[0]  # idle, whatever a wearable says
            elif isinstance(subject, str) and not watch.event and self.matcher.may_be_in_view(subject):
                events += watch.withdraw(self._stamp_s)  # or one activity would be reported twice
            events += watch.update(opinion, self._stamp_s)
            subjects.append(subject)
        return subjects, events

    def _hand_over(self, worn_before: dict[str, int]) -> list[Event]:
        """An activity goes on as one event when its wearer leaves the view or is found in it."""
        events = []
        for wearer, person in worn_before.items():
            if person not in self._histories.people and person in self._watches and wearer not in self._watches:
                self._watches[wearer] = self._watches.pop(person)
        for wearer, person in self.matcher.person_of.items():
            if unseen := self._watches.pop(wearer, None):
                if unseen.event and not (person in self._watches and self._watches[person].event):
                    self._watches[person] = unseen
                else:
                    events += unseen.withdraw(self._stamp_s)
        return events

    def _watch(self, subject: Subject, kind: Kind) -> Watch:
        if subject not in self._watches:
            self._watches[subject] = Watch(self._rules[kind], self._ids)
        return self._watches[subject]

    def _drop(self, subjects: list[Subject]) -> list[Event]:
        return [event for subject in subjects for event in self._watches.pop(subject).close(self._stamp_s)]

    def _describe_pair(self, pair: Pair | Scene, sensors: list[str], event: Event) -> Event:
        actor = event.actor
        if pair and set(pair) <= self._histories.people.keys():
            ticks = min(round((self._stamp_s - event.start_s) * TICK_HZ) + 3, KEPT_TICKS)
            side = actor_of(event.label, self._histories.of_pair(pair, ticks))
            actor = None if side is None else pair[side]
        wearers = tuple(wearer for wearer, person in self.matcher.person_of.items() if person in pair)
        return replace(_describe(pair, wearers, sensors, event), actor=actor)

    def _activities(self) -> list[Activity]:
        wearer_of = {person: wearer for wearer, person in self.matcher.person_of.items()}
        activities = []
        for subject, watch in self._watches.items():
            people: tuple[int, ...]
            if isinstance(subject, str):
                people, wearer = (), subject
            elif isinstance(subject, int):
                people, wearer = (subject,), wearer_of.get(subject, "")
            else:
                people, wearer = subject, ""
            belief = _without(watch.belief, np.isinf(watch.rules.threshold))
            named = dict(zip(watch.rules.labels, belief.tolist(), strict=True))
            activities.append(
                Activity(watch.rules.kind, people, wearer, named, watch.event.id if watch.event else None)
            )
        return activities


def _describe(people: tuple[int, ...], wearers: tuple[str, ...], sensors: list[str], event: Event) -> Event:
    """Add who is involved now, and which sensors spoke, to what the event already says."""
    people = people or event.people
    return replace(
        event,
        people=people,
        actor=people[0] if len(people) == 1 else None,
        wearers=tuple(dict.fromkeys(event.wearers + wearers)),
        sensors=tuple(dict.fromkeys((*event.sensors, *sensors))),
    )


def _without(probabilities: Array, ruled_out: Array) -> Array:
    """The share of the labels that are ruled out goes to idle, never to their rivals."""
    kept = probabilities * ~ruled_out
    kept[0] += 1 - kept.sum()
    return kept
