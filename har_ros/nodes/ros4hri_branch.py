"""ROS4HRI's `bodies` or `persons`: the lists of their ids, and the topics of each."""

from collections.abc import Collection, Mapping
from typing import Any

from rclpy.node import Node

from har_ros.nodes.inputs import LATCHED

UNDISCOVERED = "_NODE_NAME_UNKNOWN_"


class Branch:
    def __init__(
        self, node: Node, path: str, lists: Mapping[str, Any], topics: Mapping[str, Any], latched: Mapping[str, Any]
    ) -> None:
        """`lists`, `topics` and `latched` give each topic's message class by its last name."""
        self._node, self.path, self._topics, self._latched = node, path, topics, latched
        self._lists = [node.create_publisher(kind, f"{path}/{name}", 1) for name, kind in lists.items()]
        self.publishers: dict[str, dict[str, Any]] = {}  # by id, then topic

    def publish(self, ids: Any) -> set[str]:
        """Send an IdsList, and keep publishers for just those ids. Returns the ids that are new."""
        self._drop(self.publishers.keys() - set(ids.ids))
        new = set(ids.ids) - self.publishers.keys()
        for name in new:
            self.publishers[name] = {
                topic: self._node.create_publisher(
                    kind, f"{self.path}/{name}/{topic}", LATCHED if topic in self._latched else 1
                )
                for topic, kind in {**self._topics, **self._latched}.items()
            }
        for publisher in self._lists:
            publisher.publish(ids)
        return new

    def close(self) -> None:
        self._drop(list(self.publishers))
        for publisher in self._lists:
            self._node.destroy_publisher(publisher)

    def _drop(self, names: Collection[str]) -> None:
        for name in names:
            for publisher in self.publishers.pop(name).values():
                self._node.destroy_publisher(publisher)


def is_taken(node: Node, topic: str) -> bool:
    """Whether another node publishes it. One with our name is an earlier run that DDS has not yet given up on."""
    others = {(one.node_namespace, one.node_name) for one in node.get_publishers_info_by_topic(topic)}
    return any(name != UNDISCOVERED for _, name in others - {(node.get_namespace(), node.get_name())})
