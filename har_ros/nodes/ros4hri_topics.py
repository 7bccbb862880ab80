"""People as ROS4HRI (REP-155) has them. Beside the list of ids, each topic is sent only while someone listens."""

from collections.abc import Callable
from typing import Any

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from har_ros.nodes import convert
from har_ros.nodes.frames import RecentFrames
from har_ros.observations import People, Person
from har_ros.sensors.layouts import OPENPOSE18
from har_ros.skeleton import SHOULDERS, Array
from har_ros.social.observer import Observer

NECK, MARGIN = 1, 0.12
POSTURES = {"standing": "STANDING", "sitting": "SITTING", "lying": "LAYING", "unknown": "OTHER"}
RAISED = {(): "OTHER", (0,): "LEFT_HAND_RAISED", (1,): "RIGHT_HAND_RAISED", (0, 1): "BOTH_HANDS_RAISED"}
GESTURES = {"wave": "WAVING", "cross_arms": "ARMS_CROSSED"}  # by our label


class Ros4hriTopics:
    """A body and its person have the same id, since faces and voices are not known."""

    def __init__(self, node: Node, hri: Any, root: str, observer: Observer) -> None:
        self._node, self._hri, self._root, self._observer = node, hri, root, observer
        self._tracked = node.create_publisher(hri.IdsList, f"{root}/bodies/tracked", 1)
        self._persons = node.create_publisher(hri.IdsList, f"{root}/persons/tracked", 1)
        self._groups = node.create_publisher(hri.Group, f"{root}/interactions/groups", 10)
        self._frames = RecentFrames(node)
        self._publishers: dict[str, dict[str, Any]] = {}  # by id, then topic
        self._topics: dict[str, tuple[Any, Callable[[Person, People, Header], Any]]] = {
            "bodies/{}/roi": (hri.NormalizedRegionOfInterest2D, self._roi),
            "bodies/{}/skeleton2d": (hri.Skeleton2D, self._skeleton),
            "bodies/{}/cropped": (Image, self._cropped),
            "bodies/{}/posture": (hri.BodyPosture, self._posture),
            "bodies/{}/gesture": (hri.Gesture, self._gesture),
            "persons/{}/engagement_status": (hri.EngagementLevel, self._engagement),
        }

    def publish(self, named: dict[str, Person], people: People, head: Header) -> None:
        ids = self._hri.IdsList(header=head, ids=list(named))
        self._tracked.publish(ids)
        if self._persons.get_subscription_count():
            self._persons.publish(ids)
        for name in self._publishers.keys() - named.keys():
            for publisher in self._publishers.pop(name).values():
                self._node.destroy_publisher(publisher)
        for name, person in named.items():
            if name not in self._publishers:
                self._publishers[name] = {
                    topic: self._node.create_publisher(kind, f"{self._root}/{topic.format(name)}", 1)
                    for topic, (kind, _) in self._topics.items()
                }
            for topic, publisher in self._publishers[name].items():
                if publisher.get_subscription_count() and (message := self._topics[topic][1](person, people, head)):
                    publisher.publish(message)
        self._frames.want(any(own["bodies/{}/cropped"].get_subscription_count() for own in self._publishers.values()))
        names = {person.id: name for name, person in named.items()}
        for group in self._observer.groups() if self._groups.get_subscription_count() else ():
            members = [names[one] for one in group.members]
            self._groups.publish(self._hri.Group(header=head, group_id=f"g{group.id}", members=members))

    def _roi(self, person: Person, people: People, head: Header) -> Any:
        if people.lens is None:
            return None
        (xmin, ymin), (xmax, ymax) = _box(person, people).tolist()
        box = {"xmin": xmin, "ymin": ymin, "xmax": xmax, "ymax": ymax}
        return self._hri.NormalizedRegionOfInterest2D(header=head, c=float(person.confidence.mean()), **box)

    def _skeleton(self, person: Person, people: People, head: Header) -> Any:
        if people.lens is None:
            return None
        points = np.zeros((OPENPOSE18.joint_count, 3))
        points[OPENPOSE18.indices] = ours = np.nan_to_num(np.column_stack([_shares(person, people), person.confidence]))
        points[NECK] = ours[SHOULDERS].mean(axis=0)
        skeleton = [self._hri.NormalizedPointOfInterest2D(x=x, y=y, c=c) for x, y, c in points.tolist()]
        return self._hri.Skeleton2D(header=head, skeleton=skeleton)

    def _cropped(self, person: Person, people: People, head: Header) -> Image | None:
        if people.lens is None or (colour := self._frames.at(head)) is None:
            return None
        (left, top), (right, bottom) = (_box(person, people, MARGIN) * colour.shape[1::-1]).astype(int)
        return convert.image(colour[top:bottom, left:right], "bgr8", head) if left < right and top < bottom else None

    def _posture(self, person: Person, _: People, head: Header) -> Any:
        kind = self._hri.BodyPosture
        return kind(header=head, posture=getattr(kind, POSTURES[self._observer.cues(person).posture]))

    def _gesture(self, person: Person, _: People, head: Header) -> Any:
        own = (one.event for one in self._observer.events() if one.event.people == (person.id,))
        names = (GESTURES[one.label] for one in own if one.phase == "started" and one.label in GESTURES)
        name = next(names, RAISED[self._observer.watched[person.id].hands.raised])
        return self._hri.Gesture(header=head, gesture=getattr(self._hri.Gesture, name))

    def _engagement(self, person: Person, _: People, head: Header) -> Any:
        return self._hri.EngagementLevel(header=head, level=int(self._observer.watched[person.id].engagement.level))


def _shares(person: Person, people: People) -> Array:
    """(13, 2), of the image's width and height."""
    assert people.lens is not None
    return np.clip(people.lens.project(people.in_camera(person.joints)) / (people.lens.width, people.lens.height), 0, 1)


def _box(person: Person, people: People, margin: float = 0) -> Array:
    corners = np.array([pick(_shares(person, people), axis=0) for pick in (np.nanmin, np.nanmax)])
    return np.clip(corners + margin * np.ptp(corners, axis=0).max() * np.array([[-1], [1]]), 0, 1)
