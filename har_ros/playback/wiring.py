"""Whether the nodes have found each other, for whoever must not lose the first message.

DDS may take seconds longer to introduce two nodes to each other than to a third, so seeing both proves nothing.
But an `Input` turns reliable only once it has seen its publishers, and everyone can see that.
"""

from typing import Any

from rclpy.node import Node

from har_ros.bringup.graph import LINKS, STAGES
from har_ros.nodes.inputs import reliability_for

SETTLE_S = 1.0  # after that, for the publishers to see the new subscriptions


def stages_are_linked(node: Node, namespace: str) -> bool:
    topics = [f"{namespace.rstrip('/')}/{link}" for link in LINKS]
    return all(node.count_publishers(topic) and any(_stages_following(node, topic)) for topic in topics)


def is_heard(node: Node, publisher: Any) -> bool:
    return publisher.get_subscription_count() > 0 and all(_stages_following(node, publisher.topic_name))


def _stages_following(node: Node, topic: str) -> list[bool]:
    """For each stage that listens to `topic`, whether it has taken on its publishers' reliability."""
    wanted = reliability_for(node.get_publishers_info_by_topic(topic))
    listeners = node.get_subscriptions_info_by_topic(topic)
    return [one.qos_profile.reliability == wanted for one in listeners if one.node_name in STAGES]
