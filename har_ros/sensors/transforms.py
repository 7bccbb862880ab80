"""Where the camera is in a fixed frame, from TF or odometry, live or from a bag."""

import bisect
import re
from collections import deque
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from har_ros.errors import HarError
from har_ros.sensors.stamps import seconds
from har_ros.skeleton import Array

MEMORY_S = 10.0
MAX_EXTRAPOLATION_S = 0.5
MAX_FRAMES = 1000
PERSON_FRAME = re.compile(r"(body|person)_(\w+_)?p\d+")  # our own, which would only pile up here
AS_OPTICAL = ("_as_optical", "_as_optical_left", "_as_optical_back", "_as_optical_right")  # by quarter turns about z
OPTICAL_QUATERNION = np.array([-0.5, 0.5, -0.5, 0.5])  # of an optical frame in its body frame


def as_optical(frame_id: str, quarter_turns: int = 0) -> str:
    """Our name for a frame with z up, once it is turned as a camera's that looks along x, or to a side of that."""
    return frame_id and frame_id + AS_OPTICAL[quarter_turns]


def optical_rotation(quarter_turns: int) -> Rotation:
    """Of such a frame in its parent."""
    return Rotation.from_euler("z", quarter_turns * np.pi / 2) * Rotation.from_quat(OPTICAL_QUATERNION)


def optical_link(frame_id: str) -> tuple[str, Array] | None:
    """The parent of a frame that `as_optical` named, and its quaternion there."""
    for quarter_turns, suffix in enumerate(AS_OPTICAL):
        if frame_id.endswith(suffix):
            return frame_id.removesuffix(suffix), optical_rotation(quarter_turns).as_quat()
    return None


class Link:
    """A frame's recent poses in its parent."""

    def __init__(self, parent: str, static: bool) -> None:
        self.parent, self.static = parent, static
        self.stamps_s: deque[float] = deque(maxlen=5000)
        self._poses: deque[Array] = deque(maxlen=5000)  # x, y, z and a quaternion

    def add(self, stamp_s: float, pose: Array) -> None:
        if self.stamps_s and (self.static or abs(stamp_s - self.stamps_s[-1]) > 1):
            self.stamps_s.clear()
            self._poses.clear()
        if not self.stamps_s or stamp_s > self.stamps_s[-1]:
            self.stamps_s.append(stamp_s)
            self._poses.append(pose)
        while stamp_s - self.stamps_s[0] > MEMORY_S:
            self.stamps_s.popleft()
            self._poses.popleft()

    def at(self, stamp_s: float) -> Array:
        pose = self._poses[-1]
        if len(self._poses) > 1:
            after = min(max(bisect.bisect(self.stamps_s, stamp_s), 1), len(self._poses) - 1)
            first = self._poses[after - 1]
            second = self._poses[after].copy()
            (first_s, second_s) = (self.stamps_s[after - 1], self.stamps_s[after])
            second[3:] *= 1 if first[3:] @ second[3:] >= 0 else -1
            reached_s = min(max(stamp_s, first_s), second_s + MAX_EXTRAPOLATION_S)
            pose = first + (second - first) * (reached_s - first_s) / (second_s - first_s)
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = Rotation.from_quat(pose[3:]).as_matrix(), pose[:3]
        return matrix


class Transforms:
    def __init__(self) -> None:
        self._links: dict[str, Link] = {}
        self._by_odometry: set[str] = set()

    def add_tf(self, message: Any, static: bool) -> None:
        for one in message.transforms:
            if (child := one.child_frame_id.lstrip("/")) in self._by_odometry:
                self._by_odometry.remove(child)
                self._links.pop(child, None)
            self._add_message(one, one.transform.translation, one.transform.rotation, static)

    def add_odometry(self, message: Any) -> None:
        """Only for a frame that TF does not place: the two may well disagree."""
        child = message.child_frame_id.lstrip("/")
        if child in self._by_odometry or child not in self._links:
            self._by_odometry.add(child)
            self._add_message(message, message.pose.pose.position, message.pose.pose.orientation, static=False)

    def add(self, parent: str, child: str, stamp_s: float, pose: Array, static: bool = False) -> None:
        """`pose` is the child's x, y, z and quaternion (x, y, z, w) in the parent."""
        if not (np.isfinite(pose).all() and pose[3:].any()):
            raise HarError(f"a transform of {child} is not a pose, and was dropped")
        if PERSON_FRAME.fullmatch(child):
            return
        if child not in self._links and len(self._links) >= MAX_FRAMES:
            del self._links[
                min(self._links, key=lambda name: (self._links[name].static, self._links[name].stamps_s[-1]))
            ]
        if child not in self._links or self._links[child].parent != parent:
            self._links[child] = Link(parent, static)
        self._links[child].add(stamp_s, pose)

    def knows(self, frame: str) -> bool:
        frame = frame.lstrip("/")
        return frame in self._links or any(link.parent == frame for link in self._links.values())

    def lookup(self, fixed_frame: str, frame: str, stamp_s: float) -> tuple[Array, float]:
        """The (4, 4) pose of `frame`, and by how long `stamp_s` is later than the transforms that are known."""
        if (name := frame.lstrip("/")) not in self._links and (own := optical_link(name)):
            self.add(own[0], name, 0, np.r_[0, 0, 0, own[1]], static=True)
        ours, theirs = self._chain(frame.lstrip("/")), self._chain(fixed_frame.lstrip("/"))
        common = next((name for name in ours if name in theirs), None)
        if common is None:
            raise HarError(f"no transform leads from {frame or 'a camera with no frame_id'} to {fixed_frame}")
        poses, late_s = [np.eye(4), np.eye(4)], -np.inf
        for side, chain in enumerate((ours, theirs)):
            for link in (self._links[name] for name in chain[: chain.index(common)]):
                poses[side] = link.at(stamp_s) @ poses[side]
                late_s = late_s if link.static else max(late_s, stamp_s - link.stamps_s[-1])
        return np.linalg.solve(poses[1], poses[0]), late_s

    def _add_message(self, stamped: Any, position: Any, rotation: Any, static: bool) -> None:
        pose = np.array([position.x, position.y, position.z, rotation.x, rotation.y, rotation.z, rotation.w], float)
        parent, child = stamped.header.frame_id.lstrip("/"), stamped.child_frame_id.lstrip("/")
        self.add(parent, child, seconds(stamped.header.stamp), pose, static)

    def _chain(self, frame: str) -> list[str]:
        chain = [frame]
        while chain[-1] in self._links and self._links[chain[-1]].parent not in chain:
            chain.append(self._links[chain[-1]].parent)
        return chain
