"""People as ROS4HRI (REP-155) has them. What changes with each frame is computed only while someone listens."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import Bool, Float32, Header, String

from har_ros.nodes import convert
from har_ros.nodes.frames import RecentFrames
from har_ros.nodes.ros4hri_branch import Branch, is_taken
from har_ros.observations import People, Person
from har_ros.sensors.layouts import OPENPOSE18
from har_ros.skeleton import SHOULDERS, Array
from har_ros.social.scene import Scene

NECK, MARGIN = 1, 0.12
POSTURES = {"standing": "STANDING", "sitting": "SITTING", "lying": "LAYING", "unknown": "OTHER"}
RAISED = {(): "OTHER", (0,): "LEFT_HAND_RAISED", (1,): "RIGHT_HAND_RAISED", (0, 1): "BOTH_HANDS_RAISED"}
GESTURES = {"wave": "WAVING", "cross_arms": "ARMS_CROSSED"}  # by our label
PERSON_LISTS = ("known", "tracked")

Topics = dict[str, tuple[Any, Callable[[Person, Scene, Header], Any]]]  # each one's class, and what makes its message


class Ros4hriTopics:
    """A body and its person have the same id, since faces and voices are not known."""

    def __init__(self, node: Node, hri: Any, root: str) -> None:
        self._node, self._hri, self._root = node, hri, root
        self._frames = RecentFrames(node)
        self._body_topics: Topics = {
            "roi": (hri.NormalizedRegionOfInterest2D, self._roi),
            "skeleton2d": (hri.Skeleton2D, self._skeleton),
            "cropped": (Image, self._cropped),
            "posture": (hri.BodyPosture, self._posture),
            "gesture": (hri.Gesture, self._gesture),
        }
        self._person_topics: Topics = {
            "engagement_status": (hri.EngagementLevel, self._engagement),
            "location_confidence": (Float32, self._location_confidence),
        }
        self._bodies = self._open_bodies(root)
        self._persons, self._groups = self._open_persons(root)

    def follow(self) -> None:
        """A listener takes each list for the whole truth, so a list that another node publishes is left to that node.

        A person manager finds our bodies where they are. Our persons are no use without our bodies.
        """
        aside = f"{self._node.get_namespace()}/humans"
        bodies_taken = is_taken(self._node, f"{self._root}/bodies/tracked")
        persons_taken = bodies_taken or any(is_taken(self._node, f"{self._root}/persons/{one}") for one in PERSON_LISTS)
        if self._bodies.path != f"{(root := aside if bodies_taken else self._root)}/bodies":
            self._bodies.close()
            self._bodies = self._open_bodies(root)
            self._node.get_logger().info(f"our ROS4HRI bodies are now under {root}")
        if self._persons.path != f"{(root := aside if persons_taken else self._root)}/persons":
            self._persons.close()
            self._node.destroy_publisher(self._groups)
            self._persons, self._groups = self._open_persons(root)
            self._node.get_logger().info(f"our ROS4HRI persons are now under {root}")

    def publish_ids(self, named: dict[str, Person], head: Header) -> None:
        ids = self._hri.IdsList(header=head, ids=list(named))
        self._bodies.publish(ids)
        for name in self._persons.publish(ids):
            self._persons.publishers[name]["body_id"].publish(String(data=name))
            self._persons.publishers[name]["anonymous"].publish(Bool(data=True))

    def publish(self, named: dict[str, Person], scene: Scene, head: Header) -> None:
        self.publish_ids(named, head)
        for branch, topics in ((self._bodies, self._body_topics), (self._persons, self._person_topics)):
            for (name, person), (topic, (_, make)) in product(named.items(), topics.items()):
                publisher = branch.publishers[name][topic]
                if publisher.get_subscription_count() and (message := make(person, scene, head)):
                    publisher.publish(message)
        self._frames.want(any(own["cropped"].get_subscription_count() for own in self._bodies.publishers.values()))
        names = {person.id: name for name, person in named.items()}
        for group in scene.level_groups if self._groups.get_subscription_count() else ():
            members = [names[one] for one in group.members]
            self._groups.publish(self._hri.Group(header=head, group_id=f"g{group.id}", members=members))

    def _open_bodies(self, root: str) -> Branch:
        return Branch(self._node, f"{root}/bodies", {"tracked": self._hri.IdsList}, _classes(self._body_topics), {})

    def _open_persons(self, root: str) -> tuple[Branch, Any]:
        """Also the publisher of groups, whose members are persons."""
        lists, latched = dict.fromkeys(PERSON_LISTS, self._hri.IdsList), {"body_id": String, "anonymous": Bool}
        persons = Branch(self._node, f"{root}/persons", lists, _classes(self._person_topics), latched)
        return persons, self._node.create_publisher(self._hri.Group, f"{root}/interactions/groups", 10)

    def _roi(self, person: Person, scene: Scene, head: Header) -> Any:
        if (people := scene.people).lens is None:
            return None
        (xmin, ymin), (xmax, ymax) = _box(person, people).tolist()
        box = {"xmin": xmin, "ymin": ymin, "xmax": xmax, "ymax": ymax}
        return self._hri.NormalizedRegionOfInterest2D(header=head, c=float(person.confidence.mean()), **box)

    def _skeleton(self, person: Person, scene: Scene, head: Header) -> Any:
        if (people := scene.people).lens is None:
            return None
        points = np.zeros((OPENPOSE18.joint_count, 3))
        points[OPENPOSE18.indices] = ours = np.nan_to_num(np.column_stack([_shares(person, people), person.confidence]))
        points[NECK] = ours[SHOULDERS].mean(axis=0)
        skeleton = [self._hri.NormalizedPointOfInterest2D(x=x, y=y, c=c) for x, y, c in points.tolist()]
        return self._hri.Skeleton2D(header=head, skeleton=skeleton)

    def _cropped(self, person: Person, scene: Scene, head: Header) -> Image | None:
        if (people := scene.people).lens is None or (colour := self._frames.at(head)) is None:
            return None
        (left, top), (right, bottom) = (_box(person, people, MARGIN) * colour.shape[1::-1]).astype(int)
        return convert.image(colour[top:bottom, left:right], "bgr8", head) if left < right and top < bottom else None

    def _posture(self, person: Person, scene: Scene, head: Header) -> Any:
        kind = self._hri.BodyPosture
        return kind(header=head, posture=getattr(kind, POSTURES[scene.statuses[person.id].posture]))

    def _gesture(self, person: Person, scene: Scene, head: Header) -> Any:
        """ROS4HRI has no name for a hand's shape, so a hand that shows one counts as raised."""
        own = (one.event for one in scene.events if one.event.people == (person.id,))
        names = (GESTURES[one.label] for one in own if one.phase == "started" and one.label in GESTURES)
        shown = {side for side, hand in enumerate(person.hands) if hand and hand.shape != "other"}
        name = next(names, RAISED[tuple(sorted({*scene.statuses[person.id].hands.raised, *shown}))])
        return self._hri.Gesture(header=head, gesture=getattr(self._hri.Gesture, name))

    def _engagement(self, person: Person, scene: Scene, head: Header) -> Any:
        return self._hri.EngagementLevel(header=head, level=int(scene.statuses[person.id].engagement))

    def _location_confidence(self, person: Person, _: Scene, _head: Header) -> Float32:
        """libhri gives no position without it."""
        return Float32(data=1.0 if person.visible else 0.5)


def _classes(topics: Topics) -> dict[str, Any]:
    return {name: kind for name, (kind, _) in topics.items()}


def _shares(person: Person, people: People) -> Array:
    """(13, 2), of the image's width and height."""
    assert people.lens is not None
    return np.clip(people.lens.project(people.in_camera(person.joints)) / (people.lens.width, people.lens.height), 0, 1)


def _box(person: Person, people: People, margin: float = 0) -> Array:
    corners = np.array([pick(_shares(person, people), axis=0) for pick in (np.nanmin, np.nanmax)])
    return np.clip(corners + margin * np.ptp(corners, axis=0).max() * np.array([[-1], [1]]), 0, 1)
