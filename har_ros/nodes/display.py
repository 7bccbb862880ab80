"""RViz markers and a debug image. Neither is computed unless someone listens."""

from collections import deque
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
from har_ros.observations import Event, People, Person
from har_ros.sensors.images import unpack
from har_ros.skeleton import segments
from har_ros.vision import overlay


class Display:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._markers = node.create_publisher(MarkerArray, "markers", 1)
        self._images = node.create_publisher(Image, "debug_image", 1)
        self._frames: deque[msg.Frame] = deque(maxlen=20)
        self._subscription: Any = None

    def follow_listeners(self) -> None:
        wanted = self._images.get_subscription_count() > 0
        if wanted and self._subscription is None:
            self._subscription = self._node.create_subscription(
                msg.Frame, "frame", lambda one: self._frames.append(one), 5
            )
        elif not wanted and self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
            self._subscription = None
            self._frames.clear()

    def show(self, people: People, head: Header, open_events: list[Event]) -> None:
        if self._markers.get_subscription_count():
            markers = [marker for person in people.people for marker in _markers(person, people, head, open_events)]
            self._markers.publish(MarkerArray(markers=[Marker(header=head, action=Marker.DELETEALL), *markers]))
        if self._subscription is not None:
            frame = next((one for one in self._frames if one.header.stamp == head.stamp), None)
            frame = frame or (self._frames[-1] if self._frames else None)
            canvas = overlay.draw(overlay.canvas_for(unpack(frame.colour) if frame else None), people, open_events)
            self._images.publish(convert.image(canvas, "bgr8", head))


def _markers(person: Person, people: People, head: Header, open_events: list[Event]) -> list[Marker]:
    blue, green, red = (value / 255 for value in overlay.colour_of(person.id))
    colour = ColorRGBA(r=red, g=green, b=blue, a=1.0 if person.visible else 0.4)
    shared = {"header": head, "id": person.id % 2**31, "color": colour, "lifetime": Duration(sec=1)}
    points = [convert.point(end) for end in segments(person.joints).reshape(-1, 3)]
    above = Pose(position=convert.point(person.position + 0.5 * people.upright(np.eye(3))[:, 2]))
    text = " ".join([f"#{person.id}", *(event.label for event in open_events if person.id in event.people)])
    return [
        Marker(ns="skeletons", type=Marker.LINE_LIST, scale=Vector3(x=0.03), points=points, **shared),
        Marker(ns="labels", type=Marker.TEXT_VIEW_FACING, scale=Vector3(z=0.15), pose=above, text=text, **shared),
    ]
