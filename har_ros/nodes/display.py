"""RViz markers and a debug image. Neither is computed unless someone listens."""

from typing import Any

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
from har_ros.nodes.on_demand import OnDemand
from har_ros.observations import Event, People, Person
from har_ros.skeleton import Array, segments
from har_ros.social import overlay
from har_ros.social.engagement import Level

LIFETIME, WHITE = Duration(sec=1), ColorRGBA(r=1.0, g=1.0, b=1.0, a=0.7)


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
            markers = [
                marker
                for one in zip(people.people, shown, strict=True)
                for marker in _markers(*one, people, head, open_events)
            ]
            markers += _lines("groups", overlay.group_lines(people, shown), 0.02, header=head, color=WHITE)
            self._markers.publish(MarkerArray(markers=[Marker(header=head, action=Marker.DELETEALL), *markers]))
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


def _markers(
    person: Person, shown: overlay.Shown, people: People, head: Header, open_events: list[Event]
) -> list[Marker]:
    blue, green, red = (value / 255 for value in overlay.colour_of(person.id))
    colour = ColorRGBA(r=red, g=green, b=blue, a=1.0 if person.visible else 0.4)
    shared = {"header": head, "id": person.id % 2**31, "color": colour}
    above = Pose(position=convert.point(person.position + 0.5 * people.upright(np.eye(3))[:, 2]))
    labels = (event.label for event in open_events if person.id in event.people)
    text = " ".join([f"#{person.id}", *labels, *overlay.words_for(person, shown)])
    return [
        *_lines("skeletons", segments(person.joints), 0.03, **shared),
        Marker(
            ns="labels",
            type=Marker.TEXT_VIEW_FACING,
            scale=Vector3(z=0.15),
            pose=above,
            text=text,
            lifetime=LIFETIME,
            **shared,
        ),
        *_lines("rays", overlay.rays_of(person, shown), 0.015, **shared),
        *_lines("hands", overlay.hand_lines(person), 0.008, **shared),
    ]


def _lines(name: str, lines: Array, width_m: float, **fields: Any) -> list[Marker]:
    """For (N, 2, 3) lines. RViz complains of a marker without any."""
    points = [convert.point(end) for end in lines.reshape(-1, 3)]
    marker = Marker(
        ns=name, type=Marker.LINE_LIST, scale=Vector3(x=width_m), points=points, lifetime=LIFETIME, **fields
    )
    return [marker] if points else []
