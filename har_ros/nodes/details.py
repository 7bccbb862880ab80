"""Hands and heads, which the released messages have no room for. Each is sent just before the one that it adds to."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Generic, TypeVar

import numpy as np
from rclpy.node import Node
from std_msgs.msg import Header

import har_ros.msg as msg
from har_ros.hand import Hand, Hands
from har_ros.nodes import convert
from har_ros.observations import Bodies, People

M = TypeVar("M")


class ByStamp(Generic[M]):
    """A topic's latest messages. Make it before subscribing to the topic that it adds to, so that it comes first."""

    def __init__(self, node: Node, kind: type[M], topic: str, depth: int) -> None:
        self._messages: deque[Any] = deque(maxlen=depth)
        node.create_subscription(kind, topic, lambda one: self._messages.append(one), depth)

    def at(self, head: Header) -> M | None:
        return next((one for one in self._messages if one.header.stamp == head.stamp), None)


def details_message(found: Bodies, head: Header) -> msg.BodyDetails | None:
    hands = convert.MESSAGES.hand_list(enumerate(body.hands for body in found.bodies))
    gazes = ((number, body.gaze) for number, body in enumerate(found.bodies) if body.gaze is not None)
    heads = [msg.Head(person=number, direction=convert.MESSAGES.xyz(gaze)) for number, gaze in gazes]
    return msg.BodyDetails(header=head, hands=hands, heads=heads) if hands or heads else None


def with_details(found: Bodies, message: msg.BodyDetails | None) -> Bodies:
    if message is None:
        return found
    gazes = {one.person: convert.xyz_from(one.direction) for one in message.heads}
    bodies = [replace(one, hands=_hands_of(n, message.hands), gaze=gazes.get(n)) for n, one in enumerate(found.bodies)]
    return replace(found, bodies=bodies)


def with_hands(people: People, message: msg.Hands | None) -> People:
    if message is None or not message.hands:
        return people
    return replace(people, people=[replace(one, hands=_hands_of(one.id, message.hands)) for one in people.people])


def _hands_of(person: int, messages: Sequence[msg.Hand]) -> Hands:
    own = {
        one.side: Hand(
            np.reshape(one.points, (-1, 3)), convert.xyz_from(one.palm), np.array(one.probabilities), one.relaxed
        )
        for one in messages
        if one.person == person
    }
    return own.get(0), own.get(1)
