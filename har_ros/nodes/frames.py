"""The camera node's latest images, subscribed to only while they are wanted."""

from rclpy.node import Node
from std_msgs.msg import Header

import har_ros.msg as msg
from har_ros.nodes.on_demand import OnDemand
from har_ros.sensors.images import unpack
from har_ros.skeleton import Array


class RecentFrames(OnDemand[msg.Frame]):
    def __init__(self, node: Node) -> None:
        super().__init__(node, msg.Frame, "frame", kept=20)

    def at(self, head: Header) -> Array | None:
        """The colour image of that stamp, or else the latest."""
        frame = next((one for one in self.messages if one.header.stamp == head.stamp), None)
        frame = frame or (self.messages[-1] if self.messages else None)
        return unpack(frame.colour) if frame else None
