"""RViz markers and a debug image. Neither is computed unless someone listens."""

from rclpy.node import Node
from sensor_msgs.msg import Image
from visualization_msgs.msg import MarkerArray

import har_ros.msg as msg
from har_ros.nodes import convert
from har_ros.nodes.frames import RecentFrames
from har_ros.nodes.on_demand import OnDemand
from har_ros.observations import Event, People
from har_ros.recordings.markers import Markers
from har_ros.social import overlay
from har_ros.social.engagement import Level

MARKERS = Markers(convert.MESSAGES.make)


class Display:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._markers = node.create_publisher(MarkerArray, "markers", 1)
        self._images = node.create_publisher(Image, "debug_image", 1)
        self._frames = RecentFrames(node)
        self._heads, self._attention = OnDemand(node, msg.Heads, "heads"), OnDemand(node, msg.Attentions, "attention")

    def follow_listeners(self) -> None:
        self._frames.want(self._images.get_subscription_count() > 0)
        for topic in (self._heads, self._attention):
            topic.want(self._frames.is_wanted or self._markers.get_subscription_count() > 0)

    def show(self, people: People, message: msg.People, open_events: list[Event]) -> None:
        if not (self._markers.get_subscription_count() or self._frames.is_wanted):
            return
        head, shown = message.header, list(map(self._shown, message.people))
        if self._markers.get_subscription_count():
            self._markers.publish(MARKERS.of(people, shown, open_events, head))
        if self._frames.is_wanted:
            canvas = overlay.draw(overlay.canvas_for(self._frames.at(head)), people, shown, open_events)
            self._images.publish(convert.image(canvas, "bgr8", head))

    def _shown(self, person: msg.Person) -> overlay.Shown:
        heads = (one for message in self._heads.messages for one in message.heads if one.person == person.id)
        attentions = (one for message in self._attention.messages for one in message.people if one.id == person.id)
        head, attention = next(heads, msg.Head()), next(attentions, msg.Attention())
        gaze = convert.xyz_from(head.direction) if head.from_face else None
        return overlay.Shown(
            convert.cues_from(person), gaze, head.looking_at_robot, Level(attention.engagement), attention.group_id
        )
