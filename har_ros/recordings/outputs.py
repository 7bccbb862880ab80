"""Our output messages, for the nodes and for `har run --bag` alike."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from har_ros.hand import Hands
from har_ros.labels import Roles
from har_ros.lens import Lens
from har_ros.observations import Activity, Body, Event, People, Person
from har_ros.recognition.alarms import Alarm
from har_ros.recognition.recognizer import Recognizer
from har_ros.sensors.messages import Messages
from har_ros.skeleton import Array
from har_ros.social.cues import Cues
from har_ros.social.groups import Group
from har_ros.social.heads import Head
from har_ros.social.scene import Attention, Scene

NO_SOURCE_ID, ORIGIN = -1, (0.0, 0.0, 0.0)


class Outputs(Messages):
    def own(self, name: str, /, **fields: Any) -> Any:
        return self.make(f"har_ros/{name}", **fields)

    def lens(self, lens: Lens | None) -> Any:
        if lens is None:
            return self.own("Lens")
        fx, fy, cx, cy = map(float, (lens.fx, lens.fy, lens.cx, lens.cy))
        return self.own("Lens", width=lens.width, height=lens.height, fx=fx, fy=fy, cx=cx, cy=cy)

    def body(self, body: Body) -> Any:
        return self.own(
            "Body",
            joints=list(map(self.point, body.joints.tolist())),
            confidence=body.confidence.astype(np.float32),
            has_depth=bool(body.has_depth),
            clothing=[] if body.clothing is None else body.clothing.ravel().tolist(),
            source_id=NO_SOURCE_ID if body.source_id is None else body.source_id,
        )

    def people(self, people: People, cues: Sequence[Cues], head: Any) -> Any:
        return self.own(
            "People",
            header=head,
            received=self.time(people.received_s),
            people=list(map(self._person, people.people, cues)),
            in_fixed_frame=people.camera is not None,
            lens=self.lens(people.lens),
            **({} if people.camera is None else {"camera": self.pose(people.camera)}),
        )

    def hand_list(self, owned: Iterable[tuple[int, Hands]]) -> list[Any]:
        return [
            self.own(
                "Hand",
                person=person,
                side=side,
                shape=hand.shape,
                probabilities=hand.shapes.astype(np.float32),
                relaxed=hand.relaxed,
                points=hand.points.astype(np.float32).ravel(),
                palm=self.xyz(hand.palm),
            )
            for person, hands in owned
            for side, hand in enumerate(hands)
            if hand
        ]

    def hands(self, people: People, head: Any) -> Any:
        return self.own("Hands", header=head, hands=self.hand_list((one.id, one.hands) for one in people.people))

    def heads(self, people: People, heads: Sequence[Head], head: Any) -> Any:
        """The `heads` have their directions in the frame of the people."""
        own = [
            self.own("Head", person=person.id, **vars(one) | {"direction": self.xyz(one.direction)})
            for person, one in zip(people.people, heads, strict=True)
        ]
        return self.own("Heads", header=head, heads=own)

    def whereabouts(self, people: People, head: Any) -> Any:
        own = [self.own("Whereabout", person=one.id, areas=people.area_names(one)) for one in people.people]
        return self.own("Whereabouts", header=head, people=own)

    def attentions(self, scene: Scene, head: Any) -> Any:
        events = [
            self.own(
                "PlacedEvent",
                event=self.event(one.event, head.frame_id),
                position=self.point(one.position),
                at_robot=one.at_robot,
            )
            for one in scene.events
        ]
        return self.own(
            "Attentions",
            header=head,
            people=list(map(self._attention, scene.people.people, scene.attention, scene.approaches)),
            events=events,
        )

    def groups(self, groups: Iterable[Group], head: Any) -> Any:
        own = [
            self.own("Group", id=one.id, members=one.members, centre=self.point(one.centre), radius_m=one.radius_m)
            for one in groups
        ]
        return self.own("Groups", header=head, groups=own)

    def event(self, event: Event, frame_id: str) -> Any:
        return self.own(
            "ActivityEvent",
            header=self.header(event.stamp_s, frame_id),
            id=event.id,
            phase=event.phase,
            kind=event.kind,
            label=event.label,
            confidence=float(event.confidence),
            people=event.people,
            actor=event.actor or 0,
            wearers=list(event.wearers),
            sensors=list(event.sensors),
            start=self.time(event.start_s),
            end=self.time(event.end_s),
            first_seen=self.time(event.first_seen_s),
        )

    def located(self, event: Event, frame_id: str) -> dict[str, Any]:
        """The fields of a LocatedEvent, which the result of WaitForEvent has too."""
        return {"event": self.event(event, frame_id), **self._place(event)}

    def activities(
        self,
        activities: Iterable[Activity],
        open_events: Iterable[int],
        recognizer: Recognizer,
        now_s: float,
        head: Any,
    ) -> Any:
        histories = recognizer.histories
        live = histories.clock.live_streams(now_s)
        return self.own(
            "Activities",
            header=head,
            activities=list(map(self._activity, activities)),
            open_events=list(open_events),
            camera_alive=histories.people.stream in live,
            wearables_alive=[
                "/".join(wearable) for wearable, one in histories.wearables.by_wearable.items() if one in live
            ],
        )

    def alarms(self, alarms: Iterable[Alarm], silent_wearables: list[str], head: Any) -> Any:
        own = [
            self.own(
                "Alarm",
                id=one.id,
                label=one.label,
                person=one.person or 0,
                wearers=list(one.wearers),
                since=self.time(one.since_s),
                observed=one.observed,
                frame_id=one.frame_id,
                **self._place(one),
            )
            for one in alarms
        ]
        return self.own("Alarms", header=head, alarms=own, silent_wearables=silent_wearables)

    def labels(self, recognizer: Recognizer) -> Any:
        actions, interactions = (recognizer.model.labels_of(kind) for kind in ("action", "interaction"))
        return self.own("Labels", actions=actions, interactions=interactions, enabled=recognizer.enabled)

    def roles(self, roles: Roles) -> Any:
        return self.own("LabelRoles", **vars(roles))

    def _place(self, one: Event | Alarm) -> dict[str, Any]:
        return {
            "has_position": bool(one.position),
            "position": self.point(one.position or ORIGIN),
            "areas": list(one.areas),
        }

    def _activity(self, activity: Activity) -> Any:
        return self.own(
            "Activity",
            kind=activity.kind,
            people=activity.people,
            wearer=activity.wearer,
            label=activity.label,
            confidence=activity.belief[activity.label],
            probabilities=list(activity.belief.values()),
            event_id=activity.event_id or 0,
        )

    def _person(self, person: Person, found: Cues) -> Any:
        origin, direction = found.pointing or (ORIGIN, ORIGIN)
        ray = {
            "pointing": bool(found.pointing),
            "pointing_origin": self.point(origin),
            "pointing_direction": self.xyz(direction),
        }
        return self.own(
            "Person",
            id=person.id,
            visible=person.visible,
            position=self.point(person.position),
            velocity=self.xyz(person.velocity),
            covariance=person.covariance.ravel(),
            body=self.body(Body(person.joints, person.confidence, person.has_depth)),
            **vars(found) | ray,
        )

    def _attention(self, person: Person, one: Attention, approach: Array | None) -> Any:
        return self.own(
            "Attention",
            id=person.id,
            position=self.point(person.position),
            heading=self.xyz(one.heading),
            heading_deviation_rad=one.heading_deviation_rad,
            engagement=one.engagement,
            engaged_s=float(one.engaged_s),
            on_floor_s=float(one.on_floor_s),
            gesture_at_robot=one.gesture_at_robot,
            group_id=one.group_id,
            has_offered_hand=one.offered_hand is not None,
            offered_hand=self.point(ORIGIN if one.offered_hand is None else one.offered_hand),
            has_pointed_at=one.pointed_at is not None,
            pointed_at=self.point(ORIGIN if one.pointed_at is None else one.pointed_at),
            has_approach=approach is not None,
            **({} if approach is None else {"approach": self.pose(approach)}),
        )
