"""Attention and groups. Neither is computed unless someone listens."""

from rclpy.node import Node
from std_msgs.msg import Header

import har_ros.msg as msg
from har_ros.nodes.convert import MESSAGES
from har_ros.observations import People
from har_ros.social.observer import Observer


class SocialTopics:
    def __init__(self, node: Node, observer: Observer) -> None:
        self._observer = observer
        self._attention = node.create_publisher(msg.Attentions, "attention", 10)
        self._groups = node.create_publisher(msg.Groups, "groups", 10)

    def publish(self, people: People, head: Header) -> None:
        if self._attention.get_subscription_count():
            self._attention.publish(
                MESSAGES.attentions(people, self._observer.attention(), self._observer.events(), head)
            )
        if self._groups.get_subscription_count():
            self._groups.publish(MESSAGES.groups(self._observer.groups(), head))
