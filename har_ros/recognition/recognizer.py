"""The `recognizer` stage: align the evidence, ask the experts, and follow each subject's belief into events."""

import itertools
import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from har_ros.features.sequences import TICK_HZ
from har_ros.labels import ALL, FALL, LEAVE_BED, ON_FLOOR
from har_ros.models.experts import SURELY_IDLE
from har_ros.models.model import Model
from har_ros.observations import KINDS, UNKNOWN, Activity, Belief, Event, Evidence, Recognition, Switching
from har_ros.recognition import activities
from har_ros.recognition.actors import actor_of
from har_ros.recognition.alarms import Alarms
from har_ros.recognition.beliefs import belief_of, notable, with_falls
from har_ros.recognition.ensemble import Ensemble
from har_ros.recognition.events import EventDetector, Rules
from har_ros.recognition.falls import FallDetector
from har_ros.recognition.fusion import Prediction
from har_ros.recognition.holds import Holds
from har_ros.recognition.places import Beds, Locator
from har_ros.recognition.room import RoomDetector
from har_ros.recognition.vetoes import Vetoes
from har_ros.recognition.wearers import WearerMatcher
from har_ros.settings import PLACEMENTS, RecognizerSettings
from har_ros.skeleton import Array
from har_ros.sources.catalogue import Histories
from har_ros.sources.clock import KEPT_TICKS, Tick
from har_ros.sources.crops import DESCRIBED, PAIR_CROPS
from har_ros.sources.skeletons import PAIR
from har_ros.sources.subjects import Subject
from har_ros.sources.switches import ROOM
from har_ros.sources.tiers import without

SILENCING_BELIEF = WALKING_BELIEF = 0.5
GAITS = ("walk", "jog")
ACTIONS_SILENT_S = 1.0  # lowering an arm or regaining balance still belongs to the interaction
LABELS_SILENT_S = 1.5
SILENT_S = 5.0
GYROSCOPE_TICKS = 20  # a wearable that moves for this long, and never turns, has none
EVERY_LABEL = np.array(True)  # as a mask


class Recognizer:
    detector_type = EventDetector

    def __init__(
        self, settings: RecognizerSettings, model: Model | None = None, ids: Iterator[int] | None = None
    ) -> None:
        self._ids = ids or itertools.count(1)
        self._detectors: dict[Subject, EventDetector] = {}
        self._falls, self._stamp_s = FallDetector(self._ids), 0.0
        self.alarms, self.room, self._beds, self._locator = (
            Alarms(),
            RoomDetector(self._ids),
            Beds(self._ids),
            Locator(),
        )
        self.explains = False  # whether each `Recognition` is to have its beliefs
        self._beliefs: list[Belief] = []
        self._ticked_s = math.inf  # when the last tick was taken, on the clock of `now_s`
        self._forget(settings)
        self.configure(settings, model or Model.load(settings.model))

    def _forget(self, settings: RecognizerSettings) -> None:
        self.matcher, self._holds = WearerMatcher(), Holds()
        self.histories = Histories(settings.sensor_timeout_s)
        self._engaged_s: dict[int, float] = {}  # when each person was last in an interaction that silences actions
        self._silenced_s: dict[tuple[int, str], float] = {}  # likewise for a person and one label

    def configure(self, settings: RecognizerSettings, model: Model) -> list[Event]:
        """Change settings or model while running. A new model ends the open events, which are returned."""
        self._rules = {kind: Rules.of(model, kind, settings) for kind in KINDS}
        self._vetoes = {kind: Vetoes(model, kind) for kind in KINDS}
        ended = self._drop(list(self._detectors)) if self._detectors and model is not self.model else []
        ended += self.room.close() if self.room.event and model is not self.model else []
        self._falls.configure(model, settings)
        self.room.configure(model, settings)
        self.model: Model = model
        self.enabled = list(
            dict.fromkeys(model.enabled(settings.enabled_labels) + [LEAVE_BED] * ({*settings.enabled_labels} <= {ALL}))
        )
        asked = model.describing(self.enabled)
        self._settings, self._ensemble, self.describes = settings, Ensemble(asked), DESCRIBED in asked.experts
        self.histories.clock.timeout_s = settings.sensor_timeout_s
        for subject, detector in self._detectors.items():
            detector.rules = self._rules[subject.kind]
        return list(map(self._located, ended))

    def update(self, observation: Evidence | None, now_s: float) -> Recognition:
        """Take in an observation. With None, only time passes, so that a silent sensor is noticed."""
        if observation is not None:
            self.histories.clock.add(observation, now_s)
        events, tick = (
            self.follow_room(observation, observation.received_s) if self.room.expert and observation else [],
            None,
        )
        for tick in self.histories.clock.ticks(now_s):
            events += self._step(tick)
        if now_s == math.inf:
            events += map(self._located, self._falls.close() + self.room.close())
        elif tick and not tick.is_break:
            self._ticked_s = now_s
        elif now_s - self._ticked_s > self._settings.sensor_timeout_s:
            events += map(self._located, self._falls.wait(now_s - self._ticked_s))
            self.alarms.lose_sight()
        beliefs, self._beliefs = self._beliefs, []
        return Recognition(self._stamp_s, self._activities() if tick or events else None, events, beliefs)

    @property
    def down(self) -> set[int]:
        """The people who have just fallen, or are on the floor."""
        return self._falls.down

    @property
    def thresholds(self) -> dict[str, float]:
        """The belief that each enabled label needs to start."""
        own = {
            name: float(one)
            for rules in self._rules.values()
            for name, one in zip(rules.labels, rules.threshold, strict=True)
        }
        own |= dict.fromkeys({FALL, ON_FLOOR} & own.keys(), self._settings.fall_belief)
        return {name: one for name, one in own.items() if name in self.enabled}

    def reset(self) -> Recognition:
        """Use up what is buffered, end every open event, and start afresh."""
        last = self.update(None, math.inf)
        self._forget(self._settings)
        return last

    def silent_wearables(self, now_s: float) -> list[str]:
        """Those that have sent and have stopped, each as wearer/placement."""
        streams = self.histories.wearables.by_wearable.items()
        return ["/".join(wearable) for wearable, one in streams if now_s - one.heard_s > SILENT_S + one.batch_s]

    def why_unused(self, wearer: str, placement: str) -> str:
        """Why a wearable gives no labels, if it does not."""
        experts, samples = self.model.experts, self.histories.wearables.get((wearer, placement), np.empty(0))
        if placement not in experts:
            usable = ", ".join(one for one in PLACEMENTS if one in experts) or "no placement"
            return f"the model has no expert for {placement}, so that wearable gives no labels; it has {usable}"
        if (
            len(samples) >= GYROSCOPE_TICKS
            and not experts[placement].can_use(samples)
            and not self.histories.wearables.is_at_rest(wearer)
        ):
            return f"the model's expert for {placement} needs a gyroscope, so that wearable gives no labels"
        return ""

    def follow_room(self, evidence: Evidence | None, received_s: float) -> list[Event]:
        """`update` calls it. Call it with None too while every sensor is silent, since the room goes on in time."""
        events = self.room.update(evidence if isinstance(evidence, Switching) else None, received_s, self.histories)
        for stamp_s, belief in self.room.beliefs if self.explains else ():
            self._beliefs.append(Belief(stamp_s, "action", (), "", notable(belief), {ROOM: notable(belief)}))
        return list(map(self._located, events))

    def _located(self, event: Event) -> Event:
        """And the alarm is raised, if it is one."""
        casualty = next((one for one in self._falls.casualties if one.events.get(event.label) is event), None)
        event = self._locator.located(event, self.histories.people.frame, casualty.position if casualty else None)
        if casualty:
            self.alarms.raise_for(event, casualty)
        return event

    def _step(self, tick: Tick) -> list[Event]:
        now_s = self._stamp_s = tick.stamp_s
        worn_before = dict(self.matcher.person_of)
        self.matcher.update(self.histories.wearables, self.histories.people, self._settings.worn_by)
        self._engaged_s = {key: s for key, s in self._engaged_s.items() if 0 <= now_s - s < ACTIONS_SILENT_S}
        self._silenced_s = {key: s for key, s in self._silenced_s.items() if 0 <= now_s - s < LABELS_SILENT_S}
        events = self._falls.wait(0) if tick.is_break else self._falls.update(self.histories, self.matcher)
        events += self._hand_over(worn_before)
        interacting, interactions = self._follow_interactions()
        acting, actions = self._follow_actions()
        self._holds.keep_only({event.id for one in self._detectors.values() for event in one.events.values()})
        gone = [subject for subject in self._detectors if subject not in interacting and subject not in acting]
        events += interactions + actions + self._drop(gone)
        if self.histories.people.frame and self.histories.people.frame.areas and LEAVE_BED in self.enabled:
            events += self._beds.update(self.histories.people.frame, self.histories.people, now_s)
        events = list(map(self._located, events))
        if self.alarms.known:
            self.alarms.update(self.histories, self.matcher, self._falls.casualties, {*_walking(acting, self.matcher)})
        return events

    def _follow_interactions(self) -> tuple[set[Subject], list[Event]]:
        busy = {one.people for one, own in self._detectors.items() if one.about == "pair" and own.events}
        subjects = self.histories.interacting(self._settings.pair_distance_m, busy)
        predictions = self._ensemble.classify(self.histories, dict.fromkeys(subjects, ()))
        events, labels = [], self.model.labels
        self._follow_merging(predictions)
        unpaired = [subject for subject in self._detectors if subject.about in ("merged", "scene")]
        for subject, prediction in predictions.items():
            wearers = [wearer for wearer, person in self.matcher.person_of.items() if person in subject.people]
            if (unpaired or subject.about != "pair") and self._is_told_of_another(subject):
                prediction = replace(prediction, probabilities=without(prediction.probabilities, EVERY_LABEL))
            events += self._follow(subject, wearers, prediction)
            if (detector := self._detectors[subject]).beliefs[0, 0] > 1 - SILENCING_BELIEF:
                continue
            if not detector.events and _is_only_suspected(prediction):
                continue
            believed = [
                (labels[name], one) for name, one in zip(detector.rules.labels[2:], detector.belief[2:], strict=True)
            ]
            if sum(one for label, one in believed if label.silences_actions) > SILENCING_BELIEF:
                self._engaged_s |= dict.fromkeys(subject.people, self._stamp_s)
            silenced = {name for label, _ in believed for name in label.silences}
            for name in silenced:
                if sum(one for label, one in believed if name in label.silences) > SILENCING_BELIEF:
                    self._silenced_s |= {(person, name): self._stamp_s for person in subject.people}
        return set(predictions), events

    def _follow_merging(self, subjects: Collection[Subject]) -> None:
        """An interaction goes on as one event when two skeletons become one, or part again."""
        for gone in [one for one, own in self._detectors.items() if own.events and one not in subjects]:
            for heir in (one for one in subjects if one.may_share_with(gone)):
                if gone in self._detectors and not self._detector(heir).events:
                    self._detectors[heir] = self._detectors.pop(gone)

    def _is_told_of_another(self, subject: Subject) -> bool:
        return any(
            subject.may_share_with(other)
            and any(
                self.model.labels[one.label].silences_actions for one in own.events.values() if one.label != UNKNOWN
            )
            for other, own in self._detectors.items()
        )

    def _follow_actions(self) -> tuple[dict[Subject, Prediction], list[Event]]:
        wearers: dict[Subject, list[str]] = {Subject.person(person): [] for person in self.histories.people}
        for wearer in self.histories.wearables.wearers:
            person = self.matcher.person_of.get(wearer)
            wearers.setdefault(Subject.unseen(wearer) if person is None else Subject.person(person), []).append(wearer)
        engaged = {Subject.person(person) for person in (*self._engaged_s, *self._falls.down)}
        engaged |= {Subject.unseen(wearer) for one in self._falls.casualties if one.events for wearer in one.wearers}
        predictions, events = self._ensemble.classify(self.histories, wearers, engaged), []
        for subject, prediction in predictions.items():
            detector = self._detector(subject)
            if subject in engaged:
                # A punch at someone is not also boxing. The walk that led up to it did happen, though.
                events += detector.withdraw(self._stamp_s, since_s=self._stamp_s - 2 * ACTIONS_SILENT_S)
                prediction = replace(prediction, probabilities=without(prediction.probabilities, EVERY_LABEL))
            elif subject.wearer and not detector.events and self.matcher.may_be_in_view(subject.wearer):
                events += detector.withdraw(self._stamp_s)  # or one activity would be reported twice
            events += self._follow(subject, wearers[subject], prediction)
        return predictions, events

    def _follow(self, subject: Subject, wearers: list[str], prediction: Prediction) -> list[Event]:
        detector, probabilities = self._detector(subject), prediction.probabilities
        if subject.people:
            probabilities = self._with_holds(subject, probabilities)
            ruled_out = self._ruled_out(subject, wearers, probabilities)
            probabilities = without(probabilities, ruled_out) if ruled_out.any() else probabilities
        elif subject.wearer and not detector.events and self.histories.wearables.is_at_rest(subject.wearer):
            probabilities = without(probabilities, EVERY_LABEL)
        detector.describe = partial(self._describe, subject, wearers, prediction)
        events = detector.update(probabilities, self._stamp_s)
        if self.explains:
            belief = belief_of(
                subject, self.histories, prediction, detector.rules.labels, probabilities, detector.belief
            )
            self._beliefs.append(with_falls(belief, self._falls.beliefs))
        return events

    def _ruled_out(self, subject: Subject, wearers: list[str], probabilities: Array) -> Array:
        detector = self._detectors[subject]
        ruled_out = detector.rules.among(name for person, name in self._silenced_s if person in subject.people)
        if probabilities[0] < SURELY_IDLE:
            is_open = detector.rules.among(one.label for one in detector.events.values())
            ruled_out |= self._vetoes[subject.kind].ruled_out(self.histories, subject.people, wearers, is_open)
        return ruled_out

    def _with_holds(self, subject: Subject, probabilities: Array) -> Array:
        """A hand's own sign ends when the hand says so."""
        detector, has_hands = self._detectors[subject], subject.people[0] in self.histories.hands
        for event in detector.events.values():
            label = self.model.labels.get(event.label)
            if label and label.duration == "held" and not (label.hand_sign and has_hands):
                index = detector.rules.labels.index(event.label)
                probabilities = self._holds.kept(probabilities, index, event.id, subject, self.histories.people)
        return probabilities

    def _hand_over(self, worn_before: dict[str, int]) -> list[Event]:
        """An activity goes on as one event when its wearer leaves the view or is found in it."""
        events, detectors = [], self._detectors
        for wearer, person in worn_before.items():
            seen, unseen = Subject.person(person), Subject.unseen(wearer)
            if person not in self.histories.people and seen in detectors and unseen not in detectors:
                detectors[unseen] = detectors.pop(seen)
        for wearer, person in self.matcher.person_of.items():
            if detector := detectors.pop(Subject.unseen(wearer), None):
                if detector.events and not self._detector(Subject.person(person)).events:
                    detectors[Subject.person(person)] = detector
                else:
                    events += detector.withdraw(self._stamp_s)
        return events

    def _detector(self, subject: Subject) -> EventDetector:
        if subject not in self._detectors:
            self._detectors[subject] = self.detector_type(self._rules[subject.kind], self._ids)
        return self._detectors[subject]

    def _drop(self, subjects: list[Subject]) -> list[Event]:
        return [event for subject in subjects for event in self._detectors.pop(subject).close(self._stamp_s)]

    def _describe(self, subject: Subject, wearers: list[str], prediction: Prediction, event: Event) -> Event:
        """Add who is involved now, and which sensors spoke, to what the event already says."""
        people = event.people if {*subject.people} < {*event.people} else subject.people or event.people
        actor = people[0] if len(people) == 1 and subject.kind == "action" else event.actor
        if len(people) == 2 and event.label in self.model.labels and set(people) <= self.histories.people.keys():
            ticks = min(round((self._stamp_s - event.start_s) * TICK_HZ) + 3, KEPT_TICKS)
            side = actor_of(self.model.labels[event.label], self.histories.people.window(people, ticks))
            actor = None if side is None else people[side]
        return replace(
            event,
            people=people,
            actor=actor,
            wearers=tuple(dict.fromkeys((*event.wearers, *wearers))),
            sensors=tuple(dict.fromkeys(event.sensors + prediction.sensors_for(event.label))),
        )

    def _activities(self) -> list[Activity]:
        actions = self._rules["action"].labels
        return [
            *activities.of_subjects(self._detectors, self.matcher.person_of),
            *activities.of_room(self.room, actions),
            *activities.of_casualties(self._falls.casualties, actions),
        ]


def _is_only_suspected(prediction: Prediction) -> bool:
    """By the image, whose doubts last for seconds. They must not silence what the people do meanwhile."""
    skeletons = prediction.said.get(PAIR)
    return PAIR_CROPS in prediction.said and (skeletons is None or skeletons.values[0] > 1 - SILENCING_BELIEF)


def _walking(predictions: dict[Subject, Prediction], matcher: WearerMatcher) -> Iterator[str]:
    """The wearers whose own wearable says so, whatever the camera does."""
    for subject, prediction in predictions.items():
        felt = (said for source, said in prediction.said.items() if source in PLACEMENTS)
        if any(said.values @ np.isin(said.labels, GAITS) > WALKING_BELIEF for said in felt):
            yield from [
                subject.wearer,
                *(one for one, person in matcher.person_of.items() if (person,) == subject.people),
            ]
