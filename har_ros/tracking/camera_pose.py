"""Hold each frame of bodies until the camera's pose at its stamp is known, but never for long."""

from collections import deque

import numpy as np

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.observations import Bodies
from har_ros.sensors.transforms import Transforms
from har_ros.skeleton import Array, level, unlevel

MAX_WAIT_S = 0.3
STALE_S = 1.0
MAX_WAITING = 30
UPWARD = 0.7
# With no fixed frame named, this one is used when TF leads to it: it is smooth, where `map` jumps.
AUTO_FRAME, NO_FRAME = "odom", "none"


class CameraLocator:
    def __init__(self, fixed_frame: str, transforms: Transforms, faults: Faults) -> None:
        self.fixed_frame = fixed_frame or AUTO_FRAME
        self._required = bool(fixed_frame)
        self._transforms, self._faults = transforms, faults
        self.is_body_frame = False  # whether the camera's frame has z up, against the convention
        self._waiting: deque[Bodies] = deque()

    def update(self, found: Bodies | None, now_s: float) -> list[tuple[Bodies, Array | None]]:
        """The frames that are ready, each with the camera's (4, 4) pose, or None to track in the camera's frame."""
        self._waiting.extend([found] if found else [])
        ready = []
        while self._waiting:
            camera, late_s = self._locate(self._waiting[0])
            patient = 0 <= now_s - self._waiting[0].received_s < MAX_WAIT_S and len(self._waiting) < MAX_WAITING
            if 0 < late_s < STALE_S and patient:
                break
            if late_s >= STALE_S:
                self._faults.note(
                    f"tf: the camera's pose in {self.fixed_frame} is stale, so the last known one is used"
                )
            ready.append((self._waiting.popleft(), camera))
        return ready

    def robot_in(self, found: Bodies, camera: Array | None, robot_frame: str) -> Array | None:
        """The origin of `robot_frame`, in the frame that the people are tracked in."""
        if robot_frame == NO_FRAME or not self._transforms.knows(robot_frame):
            return None
        try:
            pose, _ = self._transforms.lookup(
                found.frame_id if camera is None else self.fixed_frame, robot_frame, found.stamp_s
            )
        except HarError:
            return None
        return unlevel(pose[:3, 3]) if camera is None and pose[2, 2] > UPWARD else pose[:3, 3]

    def latest(self, frame_id: str, stamp_s: float) -> tuple[Array | None, float]:
        """The camera's pose at the last moment up to `stamp_s` that TF covers, and that moment."""
        _, late_s = self._locate(Bodies(stamp_s, stamp_s, [], frame_id=frame_id))
        stamp_s -= max(late_s, 0)
        return self._locate(Bodies(stamp_s, stamp_s, [], frame_id=frame_id))[0], stamp_s

    def _locate(self, found: Bodies) -> tuple[Array | None, float]:
        if self.fixed_frame == NO_FRAME:
            return None, 0
        try:
            camera, late_s = self._transforms.lookup(self.fixed_frame, found.frame_id, found.stamp_s)
        except HarError as error:
            if self._required and found.bodies:
                self._faults.note(f"tf: {error}, so people are tracked in the camera's frame")
            return None, 0
        self.is_body_frame = bool(camera[2, 2] > UPWARD)  # no camera that watches people looks straight up
        if self.is_body_frame:
            self._faults.note(f"tf: {found.frame_id} has z up, so it is taken as a body frame, not an optical one")
            camera[:3, :3] = camera[:3, :3] @ level(np.eye(3)).T
        return camera, late_s
