"""RViz markers and a debug image. Neither is computed unless someone listens."""

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Pose, Vector3
from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

import har_ros.msg as msg
from har_ros.nodes import convert
from har_ros.nodes.frames import RecentFrames
from har_ros.observations import Event, People, Person
from har_ros.skeleton import segments
from har_ros.social import overlay
from har_ros.social.cues import Cues


class Display:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._markers = node.create_publisher(MarkerArray, "markers", 1)
        self._images = node.create_publisher(Image, "debug_image", 1)
        self._frames = RecentFrames(node)

    def follow_listeners(self) -> None:
        self._frames.want(self._images.get_subscription_count() > 0)

    def show(self, people: People, message: msg.People, open_events: list[Event]) -> None:
        if not (self._markers.get_subscription_count() or self._frames.are_wanted):
            return
        head, cues = message.header, list(map(convert.cues_from, message.people))
        if self._markers.get_subscription_count():
            own = zip(people.people, cues, strict=True)
            markers = [marker for one in own for marker in _markers(*one, people, head, open_events)]
            self._markers.publish(MarkerArray(markers=[Marker(header=head, action=Marker.DELETEALL), *markers]))
        if self._frames.are_wanted:
            canvas = overlay.draw(overlay.canvas_for(self._frames.at(head)), people, cues, open_events)
            self._images.publish(convert.image(canvas, "bgr8", head))


def _markers(person: Person, cues: Cues, people: People, head: Header, open_events: list[Event]) -> list[Marker]:
    blue, green, red = (value / 255 for value in overlay.colour_of(person.id))
    colour = ColorRGBA(r=red, g=green, b=blue, a=1.0 if person.visible else 0.4)
    shared = {"header": head, "id": person.id % 2**31, "color": colour, "lifetime": Duration(sec=1)}
    points = [convert.point(end) for end in segments(person.joints).reshape(-1, 3)]
    above = Pose(position=convert.point(person.position + 0.5 * people.upright(np.eye(3))[:, 2]))
    text = " ".join(
        [
            f"#{person.id}",
            *(event.label for event in open_events if person.id in event.people),
            *overlay.words_for(cues),
        ]
    )
    if cues.pointing:
        points += map(convert.point, overlay.ray_of(cues))
    return [
        Marker(ns="skeletons", type=Marker.LINE_LIST, scale=Vector3(x=0.03), points=points, **shared),
        Marker(ns="labels", type=Marker.TEXT_VIEW_FACING, scale=Vector3(z=0.15), pose=above, text=text, **shared),
    ]
