"""Attention and groups. Neither is computed unless someone listens."""

from geometry_msgs.msg import Point, Pose
from rclpy.node import Node
from std_msgs.msg import Header

import har_ros.msg as msg
from har_ros.nodes import convert
from har_ros.observations import People, Person
from har_ros.social.observer import Attention, Observer


class SocialTopics:
    def __init__(self, node: Node, observer: Observer) -> None:
        self._observer = observer
        self._attention = node.create_publisher(msg.Attentions, "attention", 10)
        self._groups = node.create_publisher(msg.Groups, "groups", 10)

    def publish(self, people: People, head: Header) -> None:
        if self._attention.get_subscription_count():
            self._attention.publish(self._attentions(people, head))
        if self._groups.get_subscription_count():
            groups = [
                msg.Group(id=one.id, members=one.members, centre=convert.point(one.centre), radius_m=one.radius_m)
                for one in self._observer.groups()
            ]
            self._groups.publish(msg.Groups(header=head, groups=groups))

    def _attentions(self, people: People, head: Header) -> msg.Attentions:
        events = [
            msg.PlacedEvent(
                event=convert.event_message(one.event, head.frame_id),
                position=convert.point(one.position),
                at_robot=one.at_robot,
            )
            for one in self._observer.events()
        ]
        own = [_attention(*one) for one in zip(people.people, self._observer.attention(), strict=True)]
        return msg.Attentions(header=head, people=own, events=events)


def _attention(person: Person, one: Attention) -> msg.Attention:
    return msg.Attention(
        id=person.id,
        position=convert.point(person.position),
        heading=convert.MESSAGES.xyz(one.heading),
        heading_deviation_rad=one.heading_deviation_rad,
        engagement=one.engagement,
        engaged_s=float(one.engaged_s),
        on_floor_s=float(one.on_floor_s),
        gesture_at_robot=one.gesture_at_robot,
        group_id=one.group_id,
        has_offered_hand=one.offered_hand is not None,
        offered_hand=Point() if one.offered_hand is None else convert.point(one.offered_hand),
        has_pointed_at=one.pointed_at is not None,
        pointed_at=Point() if one.pointed_at is None else convert.point(one.pointed_at),
        has_approach=one.approach is not None,
        approach=Pose() if one.approach is None else convert.pose(one.approach),
    )
