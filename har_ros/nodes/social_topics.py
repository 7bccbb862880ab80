"""What is known of people beside their skeletons. None of it is computed unless someone listens."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from std_msgs.msg import Header

import har_ros.msg as msg
from har_ros.nodes.convert import MESSAGES
from har_ros.social.scene import Scene

Topics = dict[str, tuple[Any, Callable[[Scene, Header], Any]]]  # each one's class, and what makes its message
FOR_EACH_FRAME: Topics = {
    "hands": (msg.Hands, lambda scene, head: MESSAGES.hands(scene.people, head)),
    "heads": (msg.Heads, lambda scene, head: MESSAGES.heads(scene.people, scene.heads, head)),
    "whereabouts": (msg.Whereabouts, lambda scene, head: MESSAGES.whereabouts(scene.people, head)),
}
PACED: Topics = {
    "attention": (msg.Attentions, MESSAGES.attentions),
    "groups": (msg.Groups, lambda scene, head: MESSAGES.groups(scene.groups, head)),
}


class SocialTopics:
    def __init__(self, node: Node, topics: Topics, depth: int) -> None:
        self._topics = [(node.create_publisher(kind, name, depth), make) for name, (kind, make) in topics.items()]

    def publish(self, scene: Scene, head: Header) -> None:
        for publisher, make in self._topics:
            if publisher.get_subscription_count():
                publisher.publish(make(scene, head))
